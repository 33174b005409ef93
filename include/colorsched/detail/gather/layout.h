/* Internal: the tables of the gather engine, in which each row collects its values. Other engines
 * join their seams with them. */
#ifndef COLORSCHED_DETAIL_GATHER_LAYOUT_H
#define COLORSCHED_DETAIL_GATHER_LAYOUT_H

#include <stdint.h>

enum {
  COLORSCHED_DETAIL_MAX_DEGREE = 64, /* the most values that one thread combines for a row */
  COLORSCHED_DETAIL_MAX_LEVELS = 6,  /* 64^6 values exceed any row */
  COLORSCHED_DETAIL_SLICE = 32
};

/* Sliced ELL: value j of row r is the one numbered
 *
 *   sources[(slice_start[r / SLICE] + j) * SLICE + r % SLICE]
 *
 * and -1 pads a row to the length of its slice. A row with no value at all is none. */
typedef struct colorsched_detail_level {
  int32_t n_rows;
  int32_t mean_length;
  const int32_t *targets;
  const int32_t *slice_start;
  const int32_t *sources;
  const int32_t *degrees; /* of the whole rows, for means; NULL in the first level */
} colorsched_detail_level;

/* A row of over MAX_DEGREE values is cut into pieces, each of which makes a partial. The next level
 * collects those in the same way. */
typedef struct colorsched_detail_gather {
  int32_t n_levels;
  colorsched_detail_level levels[COLORSCHED_DETAIL_MAX_LEVELS];
} colorsched_detail_gather;

#endif
