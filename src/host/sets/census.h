/* How many writers the rows have. */
#ifndef COLORSCHED_SETS_CENSUS_H
#define COLORSCHED_SETS_CENSUS_H

#include "sets/ranges.h"
#include "sets/sort.h"

typedef struct census {
  int64_t entries; /* pairs of a writer and a row */
  int32_t rows_touched;
  int32_t max_degree;
  bool shared_within_a_tile; /* two elements of one tile write one row */
} census;

typedef struct row_tally {
  int32_t last_element; /* counted from 1, in the order in which they are visited */
  int32_t writers;
} row_tally;

/* Counts the writers of each row of lists. Returns NULL if memory ran out. */
row_tally *tally_writers(const row_ranges *ranges, pool *owner);

static inline void count_row(census *rows, int32_t degree) {
  rows->entries += degree;
  rows->rows_touched += degree > 0;
  rows->max_degree = degree > rows->max_degree ? degree : rows->max_degree;
}

static inline double mean_degree(const census *rows) {
  return rows->rows_touched ? (double)rows->entries / rows->rows_touched : 0;
}

/* A writer is one of `tiles`, or an element if that is NULL. */
colorsched_status take_census(const lists *view, const grouping *tiles, census *out,
                              colorsched_error *error);

/* take_census of the elements, on up to `threads` threads. */
colorsched_status take_census_in_parallel(const lists *view, int threads, census *out,
                                          colorsched_error *error);

/* take_census, for tiles that are given as a label per element. */
colorsched_status take_census_by_label(const lists *view, const int32_t *tile, census *out,
                                       colorsched_error *error);

#endif
