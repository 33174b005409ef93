/* Write sets as planners and the checker read them: lists and boxes alike, an element at a time. */
#ifndef COLORSCHED_SETS_VIEW_H
#define COLORSCHED_SETS_VIEW_H

#include "sets/lists.h"

typedef struct row_span {
  const int32_t *rows; /* may repeat; -1 if skipped */
  int32_t n;
} row_span;

/* Lists the rows of a box's cells that lie on the grid, and counts them. */
int32_t box_cells(const lists *sets, int32_t box, int32_t *rows);

/* The most rows that box_cells lists; 0 for lists. */
int32_t most_box_cells(const lists *sets);

/* For sets that are known not to be boxes. */
static inline row_span listed_rows(const lists *sets, int32_t element) {
  return (row_span){sets->rows + lists_first(sets, element), lists_arity(sets, element)};
}

/* `cells` has room for most_box_cells, and is overwritten by each call. */
static inline row_span rows_of(const lists *sets, int32_t element, int32_t *cells) {
  return sets->boxes.dims ? (row_span){cells, box_cells(sets, element, cells)}
                          : listed_rows(sets, element);
}

/* Starts to fetch the items of a table per row that a box will need, if there is such a
 * box. A box comes with too many instructions for the processor to look ahead itself. */
void prefetch_box(const lists *sets, int64_t box, const void *table, size_t item_size);
enum { BOXES_AHEAD = 3 };

/* For a loop that is at `place` in an order of `n` listed elements: starts to fetch the rows of a
 * later one, and for a nearer one their items in a table per row. */
enum { ELEMENTS_AHEAD = 16 };
__attribute__((always_inline)) static inline void prefetch_rows(const lists *sets,
                                                                const int32_t *order, int32_t place,
                                                                int32_t n, const void *table,
                                                                size_t item_size) {
  if (sets->boxes.dims || place >= n - 2 * ELEMENTS_AHEAD)
    return;
  __builtin_prefetch(listed_rows(sets, order[place + 2 * ELEMENTS_AHEAD]).rows);
  row_span span = listed_rows(sets, order[place + ELEMENTS_AHEAD]);
  for (int32_t i = 0; i < span.n; i++)
    __builtin_prefetch((const char *)table + (span.rows[i] < 0 ? 0 : span.rows[i]) * item_size);
}

/* Turns boxes into the lists of their cells. */
colorsched_status list_boxes(pool *owner, lists *view, colorsched_error *error);

/* Sets that give these lists again. They may point into `sets`. */
colorsched_status sets_of_lists(const lists *sets, pool *owner, colorsched_sets *out,
                                colorsched_error *error);

colorsched_status check_granule(int64_t granule, colorsched_error *error);

/* Gives sets with a row per granule, for which a table per row is never much larger than the
 * entries: a few boxes on a huge grid come back as lists. `view` may point into `sets`. */
colorsched_status conflict_view(const lists *sets, int64_t granule, pool *owner, lists *view,
                                colorsched_error *error);

#endif
