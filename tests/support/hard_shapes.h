/* Write sets that take a runner's rare paths. */
#ifndef TESTS_HARD_SHAPES_H
#define TESTS_HARD_SHAPES_H

#include "support/random_sets.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hard_shape {
  SHAPE_HUB,          /* one row long enough for three levels of pieces */
  SHAPE_CHAIN,        /* each element follows the last: a stretch of tiny colors */
  SHAPE_HUGE_ELEMENT, /* fits no tile, among small ones */
  SHAPE_HUGE_ARITY,   /* no element fits a tile */
  SHAPE_NO_LOCALITY,  /* every row is a seam */
  SHAPE_ALL_SKIPPED,
  SHAPE_ALL_EMPTY,
  N_HARD_SHAPES
} hard_shape;

sample sample_hard(hard_shape shape);

/* Every hard shape four times (once per method of random_plan), then lists and boxes in turn. */
enum { N_HARD_SEEDS = 4 * N_HARD_SHAPES };
sample sample_any(uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
