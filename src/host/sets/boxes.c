#include "sets/input.h"
#include "sets/view.h"
#include "support/error.h"
#include "support/numbers.h"

#include <inttypes.h>

static colorsched_status check_axis(const colorsched_sets *sets, int axis,
                                    colorsched_error *error) {
  int64_t grid = sets->grid[axis];
  int64_t extent = sets->extent[axis];
  if (grid < 1 || extent < 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "axis %d has a grid of %" PRId64 " and an extent of %" PRId64
                ": both must be positive",
                axis, grid, extent);
  if (sets->anchor[axis] < 0 || sets->anchor[axis] >= extent)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "anchor[%d] is %" PRId64 ", outside a box of extent %" PRId64, axis,
                sets->anchor[axis], extent);
  return COLORSCHED_OK;
}

static colorsched_status read_shape(const colorsched_sets *sets, lists *out,
                                    colorsched_error *error) {
  if (sets->grid_dims < 1 || sets->grid_dims > 3)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`grid_dims` is %d, not 0 to 3", sets->grid_dims);
  if (sets->offsets || sets->arity != sets->grid_dims)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "boxes take no `offsets`, and an `arity` equal to `grid_dims`");
  out->boxes = (colorsched_detail_boxes){sets->grid_dims, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}, NULL};
  out->n_rows = out->max_arity = 1;
  for (int axis = 0; axis < sets->grid_dims; axis++) {
    TRY(check_axis(sets, axis, error));
    if (__builtin_mul_overflow(out->n_rows, sets->grid[axis], &out->n_rows))
      return FAIL(error, COLORSCHED_ERROR_LIMIT, "the grid has more than %d cells",
                  COLORSCHED_MAX_COUNT);
    if (__builtin_mul_overflow(out->max_arity, sets->extent[axis], &out->max_arity))
      return FAIL(error, COLORSCHED_ERROR_LIMIT, "a box has more than %d cells",
                  COLORSCHED_MAX_COUNT);
    out->boxes.grid[axis] = (int32_t)sets->grid[axis];
    out->boxes.extent[axis] = (int32_t)sets->extent[axis];
    out->boxes.periodic[axis] = sets->periodic[axis] != 0;
  }
  if (sets->n_rows != out->n_rows)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`n_rows` is %" PRId64 ", but the grid has %d cells", sets->n_rows, out->n_rows);
  out->n_caller_rows = out->n_rows;
  out->n_entries = sets->n_elements * out->max_arity;
  return COLORSCHED_OK;
}

static int32_t origin_of(const colorsched_sets *sets, int axis, int64_t coordinate) {
  int64_t grid = sets->grid[axis];
  int64_t shift = sets->base + sets->anchor[axis];
  if (sets->periodic[axis])
    return (int32_t)((coordinate % grid - shift % grid + 2 * grid) % grid);
  return (int32_t)(max64(min64(coordinate, grid + shift), shift - sets->extent[axis]) - shift);
}

static bool wrap_onto_themselves(const colorsched_detail_boxes *boxes) {
  for (int axis = 0; axis < 3; axis++)
    if (boxes->periodic[axis] && boxes->extent[axis] > boxes->grid[axis])
      return true;
  return false;
}

static int32_t row_after_any_wraps(const colorsched_detail_boxes *boxes, int64_t box,
                                   int32_t cell) {
  int64_t row = 0;
  int64_t pitch = 1;
  for (int axis = 0; axis < 3; axis++) {
    int64_t at = (int64_t)boxes->origins[3 * box + axis] + cell % boxes->extent[axis];
    cell /= boxes->extent[axis];
    if (boxes->periodic[axis])
      at %= boxes->grid[axis];
    if (at < 0 || at >= boxes->grid[axis])
      return -1;
    row += at * pitch;
    pitch *= boxes->grid[axis];
  }
  return (int32_t)row;
}

/* The planners and engines for boxes count on a box's cells being distinct; lists may repeat. */
static colorsched_status turn_into_lists(pool *owner, lists *sets, colorsched_error *error) {
  if (sets->n_entries > COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "boxes longer than a periodic axis may have %d cells in all", COLORSCHED_MAX_COUNT);
  int32_t *rows = pool_array(owner, sets->n_entries, sizeof *rows);
  if (!rows)
    return FAIL_MEMORY(error, "the cells of the boxes");
  for (int64_t i = 0; i < sets->n_entries; i++)
    rows[i] =
        row_after_any_wraps(&sets->boxes, i / sets->max_arity, (int32_t)(i % sets->max_arity));
  sets->boxes = (colorsched_detail_boxes){0};
  sets->base = 0;
  return lists_adopt_rows(sets, rows, owner, error);
}

colorsched_status lists_from_boxes(const colorsched_sets *sets, pool *owner, lists *out,
                                   colorsched_error *error) {
  TRY(read_shape(sets, out, error));
  if (sets->n_elements && !sets->indices)
    return FAIL_NULL(error, "indices");
  int32_t *origins = pool_zeros(owner, 3 * sets->n_elements, sizeof *origins);
  if (!origins)
    return FAIL_MEMORY(error, "a copy of the boxes");
  for (int64_t e = 0; e < sets->n_elements; e++)
    for (int axis = 0; axis < sets->grid_dims; axis++) {
      int64_t at = e * sets->element_stride + axis * sets->corner_stride;
      int64_t coordinate = index_at(sets->indices, sets->index_type, at);
      int32_t origin = origins[3 * e + axis] = origin_of(sets, axis, coordinate);
      if (sets->strict && !sets->periodic[axis] &&
          (origin < 0 || origin + sets->extent[axis] > sets->grid[axis]))
        return FAIL_AT(error, COLORSCHED_ERROR_INVALID, e, -1, -1,
                       "box %" PRId64 " lies at %" PRId64
                       " on axis %d and leaves the grid, but `strict` allows no clipping",
                       e, coordinate, axis);
    }
  out->boxes.origins = origins;
  return wrap_onto_themselves(&out->boxes) ? turn_into_lists(owner, out, error) : COLORSCHED_OK;
}

static inline int64_t wrapped(int64_t at, int64_t grid) { return at < grid ? at : at - grid; }

int32_t box_cells(const lists *sets, int32_t box, int32_t *rows) {
  const colorsched_detail_boxes boxes = sets->boxes;
  int64_t low[3];
  int64_t high[3];
  for (int axis = 0; axis < 3; axis++) {
    int64_t origin = boxes.origins[3 * (int64_t)box + axis];
    int64_t end = origin + boxes.extent[axis];
    low[axis] = max64(origin, 0);
    high[axis] = boxes.periodic[axis] ? end : min64(end, boxes.grid[axis]);
  }
  int32_t n = 0;
  for (int64_t z = low[2]; z < high[2]; z++)
    for (int64_t y = low[1]; y < high[1]; y++) {
      int64_t line = wrapped(y, boxes.grid[1]) + boxes.grid[1] * wrapped(z, boxes.grid[2]);
      for (int64_t x = low[0]; x < high[0]; x++)
        rows[n++] = (int32_t)(wrapped(x, boxes.grid[0]) + boxes.grid[0] * line);
    }
  if (sets->cell_granule > 1)
    for (int32_t i = 0; i < n; i++)
      rows[i] /= sets->cell_granule;
  return n;
}

void prefetch_box(const lists *sets, int64_t box, const void *table, size_t item_size) {
  enum { MOST_LINES = 32, CACHE_LINE = 64 };
  const colorsched_detail_boxes *boxes = &sets->boxes;
  if (box >= sets->n_elements || sets->cell_granule > 1)
    return;
  const int32_t *origin = boxes->origins + 3 * box;
  int64_t width = min32(boxes->extent[0], MOST_LINES);
  int64_t lines = min32(boxes->extent[1] * boxes->extent[2], MOST_LINES);
  for (int64_t y = 0, z = 0; lines > 0; lines--) {
    int64_t row = origin[0] + boxes->grid[0] * (origin[1] + y + boxes->grid[1] * (origin[2] + z));
    if (row >= 0 && row + width <= sets->n_rows) {
      const char *first = (const char *)table + row * item_size;
      for (size_t at = 0; at < width * item_size; at += CACHE_LINE)
        __builtin_prefetch(first + at);
      __builtin_prefetch(first + width * item_size - 1);
    }
    if (++y == boxes->extent[1]) {
      y = 0;
      z++;
    }
  }
}

int32_t most_box_cells(const lists *sets) {
  int32_t cells = sets->boxes.dims ? 1 : 0;
  for (int axis = 0; axis < sets->boxes.dims; axis++)
    cells *= min32(sets->boxes.extent[axis], sets->boxes.grid[axis]);
  return cells;
}
