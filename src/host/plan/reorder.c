/* The storage order that runs fastest, and the plan for data stored that way.
 *
 * Elements go by the tiles that sums run on, or color by color in a flat plan, and rows in the
 * order of their first use. A structured grid in row order keeps its order, which is its
 * fastest. */
#include "plan/build.h"
#include "sets/grid.h"
#include "support/error.h"
#include "support/numbers.h"

typedef struct request {
  const colorsched_plan *plan;
  const int32_t *old_element;
  const int32_t *new_row;
} request;

static colorsched_status order_elements(const colorsched_plan *plan, int32_t *old_element,
                                        colorsched_error *error) {
  int32_t n = plan->sets.n_elements;
  pool scratch = {0};
  grouping order = {0};
  const int32_t *sorted = plan->schedule.elements;
  if (plan->info.tiled) {
    const int32_t *tile = plan->grown_tile ? plan->grown_tile : plan->labels.tile;
    bool grouped = group_by_label(tile, n, count_labels(tile, n), &scratch, &order);
    sorted = grouped ? order.members : NULL;
  }
  if (sorted && n)
    memcpy(old_element, sorted, (size_t)n * sizeof *sorted);
  pool_free(&scratch);
  return sorted ? COLORSCHED_OK : FAIL_MEMORY(error, "the order of the elements");
}

static void order_rows(const lists *sets, const int32_t *old_element, int32_t *new_row) {
  for (int32_t row = 0; row < sets->n_caller_rows; row++)
    new_row[row] = -1;
  int32_t next = 0;
  for (int32_t e = 0; e < sets->n_elements; e++) {
    row_span span = listed_rows(sets, old_element[e]);
    for (int32_t i = 0; i < span.n; i++) {
      int32_t row = lists_caller_row(sets, span.rows[i]);
      if (row >= 0 && new_row[row] < 0)
        new_row[row] = next++;
    }
  }
  for (int32_t row = 0; row < sets->n_caller_rows; row++)
    if (new_row[row] < 0)
      new_row[row] = next++;
}

static colorsched_status permute_boxes(const request *asked, colorsched_plan *plan,
                                       colorsched_error *error) {
  const lists *old = &asked->plan->sets;
  int32_t *origins = pool_array(&plan->memory, old->n_elements, 3 * sizeof *origins);
  if (!origins)
    return FAIL_MEMORY(error, "the reordered boxes");
  for (int64_t e = 0; e < old->n_elements; e++)
    memcpy(origins + 3 * e, old->boxes.origins + 3 * (int64_t)asked->old_element[e],
           3 * sizeof *origins);
  plan->sets.boxes.origins = origins;
  return COLORSCHED_OK;
}

static colorsched_status permute_lists(const request *asked, colorsched_plan *plan,
                                       colorsched_error *error) {
  const lists *old = &asked->plan->sets;
  int32_t *rows = pool_array(&plan->memory, old->n_entries, sizeof *rows);
  int32_t *start =
      old->start ? pool_zeros(&plan->memory, (int64_t)old->n_elements + 1, sizeof *start) : NULL;
  if (!rows || (old->start && !start))
    return FAIL_MEMORY(error, "the reordered sets");
  for (int32_t e = 0, next = 0; e < old->n_elements; e++) {
    row_span span = listed_rows(old, asked->old_element[e]);
    for (int32_t i = 0; i < span.n; i++) {
      int32_t row = lists_caller_row(old, span.rows[i]);
      rows[next++] = asked->new_row && row >= 0 ? asked->new_row[row] : row;
    }
    if (start)
      start[e + 1] = next;
  }
  plan->sets.start = start;
  return lists_adopt_rows(&plan->sets, rows, &plan->memory, error);
}

/* The colors are divided anew, so that each lists its elements in the order of storage. */
static colorsched_status permute_grown(const request *asked, colorsched_plan *plan,
                                       draft_labels labels, pool *scratch,
                                       colorsched_error *error) {
  int32_t *tile = pool_array(&plan->memory, plan->sets.n_elements, sizeof *tile);
  if (!tile)
    return FAIL_MEMORY(error, "the tiles");
  for (int32_t e = 0; e < plan->sets.n_elements; e++)
    tile[e] = asked->plan->grown_tile[asked->old_element[e]];
  plan->grown_tile = tile;
  grouping tiles;
  TRY(plan_divide_colors(plan, labels, 1, scratch, &tiles, error));
  return plan_finish(plan, &tiles, 1, scratch, error);
}

static colorsched_status fill_permuted(const void *context, colorsched_plan *plan, pool *scratch,
                                       colorsched_error *error) {
  const request *asked = context;
  const colorsched_coloring *old = &asked->plan->labels;
  plan->info = asked->plan->info;
  plan->sets = asked->plan->sets;
  TRY(plan->sets.boxes.dims ? permute_boxes(asked, plan, error)
                            : permute_lists(asked, plan, error));
  draft_labels labels;
  TRY(plan_draft_labels(plan, &labels, error));
  int32_t n = plan->sets.n_elements;
  for (int32_t e = 0; e < n; e++)
    labels.color[e] = old->color[asked->old_element[e]];
  if (!labels.tile)
    return plan_finish(plan, NULL, 1, scratch, error);
  if (asked->plan->grown_tile)
    return permute_grown(asked, plan, labels, scratch, error);
  for (int32_t e = 0; e < n; e++) {
    labels.tile[e] = old->tile[asked->old_element[e]];
    labels.step[e] = old->step[asked->old_element[e]];
  }
  grouping tiles;
  if (!group_by_label(labels.tile, n, (int32_t)plan->info.tiles, scratch, &tiles))
    return FAIL_MEMORY(error, "the tiles");
  return plan_finish(plan, &tiles, 1, scratch, error);
}

colorsched_status colorsched_plan_reorder(const colorsched_plan *plan, int32_t *old_element,
                                          int32_t *new_row, colorsched_plan **reordered,
                                          colorsched_error *error) {
  if (reordered)
    *reordered = NULL;
  TRY(plan_on_host(plan, error));
  if (!old_element && plan->sets.n_elements)
    return FAIL_NULL(error, "old_element");
  if (new_row && (plan->sets.boxes.dims || plan->info.granule > 1))
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "the rows of %s cannot move: pass NULL for `new_row`",
                plan->sets.boxes.dims ? "boxes" : "a plan with a granule");
  if (plan->info.tiled && find_grid_on_host(&plan->sets, 1, &(colorsched_detail_grid){0})) {
    /* A structured grid runs fastest as it is. */
    count_from(0, plan->sets.n_elements, old_element);
    if (new_row)
      count_from(0, plan->sets.n_caller_rows, new_row);
  } else {
    TRY(order_elements(plan, old_element, error));
    if (new_row)
      order_rows(&plan->sets, old_element, new_row);
  }
  return reordered
             ? plan_build(fill_permuted, &(request){plan, old_element, new_row}, reordered, error)
             : COLORSCHED_OK;
}
