/* The conflict graph of lists, walked through the rows' writers and never stored. */
#ifndef COLORSCHED_GRAPH_NEIGHBORS_H
#define COLORSCHED_GRAPH_NEIGHBORS_H

#include "sets/sort.h"
#include "sets/view.h"

/* Groups the elements by the rows they write, each once per row. If `n_distinct` is set, it holds
 * each element's number of entries with a row, and those that repeat a row are taken off, unless
 * the number is negative. */
bool writers_by_row(const lists *view, int threads, pool *owner, grouping *writers,
                    int16_t *n_distinct);

static inline int32_t row_degree(const grouping *writers, int32_t row) {
  return row < 0 ? 0 : writers->start[row + 1] - writers->start[row];
}

typedef struct neighborhood {
  const lists *view;
  grouping writers;
  int32_t hub_degree; /* rows with more writers are left out; INT32_MAX at first */
  int32_t *found;     /* the neighbors of the element last asked about */
  int32_t n_found;
  int32_t *shared; /* per element: for those found, the rows in common */
  bool *row_seen;
  int64_t work; /* writers visited so far */
} neighborhood;

bool neighborhood_init(neighborhood *near, const lists *view, pool *owner);

/* Fills `found` and `shared`, and returns `n_found`. */
int32_t find_neighbors(neighborhood *near, int32_t element);

/* The work of finding every element's neighbors once. */
int64_t neighborhood_cost(const neighborhood *near);

#endif
