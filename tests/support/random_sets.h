/* Seeded write sets in every form that the API takes, each with a plain listing to check against.
 */
#ifndef TESTS_RANDOM_SETS_H
#define TESTS_RANDOM_SETS_H

#include "colorsched.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sample {
  colorsched_sets sets;
  int64_t n_entries;
  int64_t *start; /* per element, and one more */
  int64_t *row;   /* per listed entry, from 0; -1 if skipped */
  void *indices;
  void *offsets;
} sample;

uint64_t random_next(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t bound);

/* Fixed or mixed, either index size and base, maybe strided; with skipped, repeated and empty
 * entries; local, scattered, sparse or with a hub. */
sample sample_lists(uint64_t seed);

/* Boxes on a 1- to 3-D grid, each axis clipped or periodic. */
sample sample_boxes(uint64_t seed);

/* The same, with hundreds of them near one cell. */
sample sample_crowded_boxes(uint64_t seed);

/* Quadrilaterals or hexahedra in row order, with shuffled corners and padded lines of rows. */
sample sample_structured(uint64_t seed);

void sample_free(sample *made);

#ifdef __cplusplus
}
#endif

#endif
