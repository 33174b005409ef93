#include "sets/view.h"

#include "support/error.h"
#include "support/numbers.h"

#include <inttypes.h>

/* Listing and numbering a cell takes about twice the bytes of a table's row. */
enum { ROWS_PER_LISTED_CELL = 4 };

colorsched_status list_boxes(pool *owner, lists *view, colorsched_error *error) {
  int32_t most = most_box_cells(view);
  if ((int64_t)view->n_elements * most > COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "the boxes have more than %d cells to list",
                COLORSCHED_MAX_COUNT);
  int32_t *start = pool_zeros(owner, (int64_t)view->n_elements + 1, sizeof *start);
  int32_t *rows = pool_array(owner, (int64_t)view->n_elements * most, sizeof *rows);
  if (!start || !rows)
    return FAIL_MEMORY(error, "the cells of the boxes");
  for (int32_t e = 0; e < view->n_elements; e++)
    start[e + 1] = start[e] + box_cells(view, e, rows + start[e]);
  *view = (lists){.n_elements = view->n_elements,
                  .n_entries = start[view->n_elements],
                  .max_arity = most,
                  .start = start,
                  .n_caller_rows = view->n_caller_rows};
  return lists_adopt_rows(view, rows, owner, error);
}

colorsched_status sets_of_lists(const lists *sets, pool *owner, colorsched_sets *out,
                                colorsched_error *error) {
  const colorsched_detail_boxes *boxes = &sets->boxes;
  if (boxes->dims) {
    *out = colorsched_sets_fixed_i32(sets->n_elements, boxes->dims, boxes->origins, sets->n_rows);
    out->element_stride = 3;
    out->grid_dims = boxes->dims;
    for (int axis = 0; axis < boxes->dims; axis++) {
      out->grid[axis] = boxes->grid[axis];
      out->extent[axis] = boxes->extent[axis];
      out->periodic[axis] = boxes->periodic[axis];
    }
    return COLORSCHED_OK;
  }
  int32_t *indices = pool_array(owner, sets->n_entries, sizeof *indices);
  if (!indices)
    return FAIL_MEMORY(error, "a copy of the sets");
  for (int64_t i = 0; i < sets->n_entries; i++)
    indices[i] = lists_caller_row(sets, sets->rows[i]) + sets->base;
  *out = colorsched_sets_fixed_i32(sets->n_elements, sets->max_arity, indices, sets->n_caller_rows);
  out->offsets = sets->start;
  out->base = sets->base;
  return COLORSCHED_OK;
}

colorsched_status check_granule(int64_t granule, colorsched_error *error) {
  if (granule < 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`granule` is %" PRId64 ", not 1 or more",
                granule);
  return COLORSCHED_OK;
}

colorsched_status conflict_view(const lists *sets, int64_t granule, pool *owner, lists *view,
                                colorsched_error *error) {
  TRY(check_granule(granule, error));
  int32_t divisor = (int32_t)min64(granule, INT32_MAX);
  *view = *sets;
  view->n_caller_rows = (int32_t)divide_up(sets->n_caller_rows, divisor);
  if (sets->boxes.dims) {
    view->cell_granule = divisor;
    view->n_rows = view->n_caller_rows;
    bool few =
        (int64_t)sets->n_elements * most_box_cells(sets) < view->n_rows / ROWS_PER_LISTED_CELL;
    return few ? list_boxes(owner, view, error) : COLORSCHED_OK;
  }
  if (divisor == 1)
    return COLORSCHED_OK;
  int32_t *rows = pool_array(owner, sets->n_entries, sizeof *rows);
  if (!rows)
    return FAIL_MEMORY(error, "the rows' granules");
  for (int64_t i = 0; i < sets->n_entries; i++)
    rows[i] = sets->rows[i] < 0 ? -1 : lists_caller_row(sets, sets->rows[i]) / divisor;
  return lists_adopt_rows(view, rows, owner, error);
}
