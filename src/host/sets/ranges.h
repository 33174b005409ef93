/* Passes over lists in which each thread owns a range of the rows, and picks out their entries. So
 * threads share no cache line of a table per row, and each sees its rows' writers in order. */
#ifndef COLORSCHED_SETS_RANGES_H
#define COLORSCHED_SETS_RANGES_H

#include "sets/view.h"

typedef struct row_range {
  int32_t first;
  int32_t last;
} row_range;

typedef struct row_ranges {
  const lists *view;
  int n;
  row_range *blocks; /* the rows that each block of entries spans, so that others can skip it */
} row_ranges;

typedef struct picked_entry {
  int32_t element;
  int32_t row;
} picked_entry;

typedef void entry_visitor(void *context, const picked_entry *entries, int32_t n);

/* Returns false if memory ran out. */
bool divide_rows(const lists *view, int threads, pool *owner, row_ranges *out);

/* Visits each entry that has a row, a batch at a time. */
void visit_by_ranges(const row_ranges *ranges, entry_visitor *visit, void *context);

#endif
