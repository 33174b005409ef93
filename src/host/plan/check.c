/* In the order of (color, tile, step), any conflict on a row shows between two successive writers
 * of that row, so each row need only remember its last one. */
#include "plan/check.h"

#include "plan/digest.h"
#include "plan/plan.h"
#include "sets/sort.h"
#include "sets/view.h"
#include "support/error.h"
#include "support/numbers.h"

#include <inttypes.h>

colorsched_status coloring_read(const colorsched_coloring *given, int32_t n_elements,
                                colorsched_coloring *labels, colorsched_error *error) {
  if (!given)
    return FAIL_NULL(error, "coloring");
  *labels = *given;
  if (labels->n_elements != n_elements)
    return FAIL(error, COLORSCHED_ERROR_STALE,
                "the coloring has %" PRId64 " elements, but the write sets have %d",
                labels->n_elements, n_elements);
  if (n_elements && !labels->color)
    return FAIL_NULL(error, "color");
  if (!labels->tile != !labels->step)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "give both `tile` and `step`, or neither");
  return COLORSCHED_OK;
}

static colorsched_status sort_by_label(int32_t *order, int32_t n, const int32_t *label,
                                       const char *name, pool *scratch, colorsched_error *error) {
  for (int32_t e = 0; e < n; e++)
    if (label[e] < 0)
      return FAIL_AT(error, COLORSCHED_ERROR_INVALID, e, -1, -1,
                     "element %d has a negative %s (%d)", e, name, label[e]);
  return sort_by_key(order, n, label, scratch) ? COLORSCHED_OK : FAIL_MEMORY(error, "the checker");
}

static colorsched_status check_tile_colors(const colorsched_coloring *labels,
                                           const int32_t *by_tile, colorsched_error *error) {
  for (int64_t i = 1; i < labels->n_elements; i++) {
    int32_t a = by_tile[i - 1];
    int32_t b = by_tile[i];
    if (labels->tile[a] == labels->tile[b] && labels->color[a] != labels->color[b])
      return FAIL_AT(error, COLORSCHED_ERROR_CONFLICT, a, b, -1,
                     "elements %d and %d lie in tile %d but have the colors %d and %d: all of a "
                     "tile must have one color",
                     a, b, labels->tile[a], labels->color[a], labels->color[b]);
  }
  return COLORSCHED_OK;
}

/* The places in the order at which the present color, tile and step began. */
typedef struct beginnings {
  int32_t color;
  int32_t tile;
  int32_t step;
} beginnings;

/* In a flat plan, each element is a tile. */
static void note_beginnings(const colorsched_coloring *labels, const int32_t *order, int32_t place,
                            beginnings *began) {
  int32_t a = order[max32(place - 1, 0)];
  int32_t b = order[place];
  if (!labels->tile || labels->tile[a] != labels->tile[b]) {
    began->tile = began->step = place;
    if (labels->color[a] != labels->color[b])
      began->color = place;
  } else if (labels->step[a] != labels->step[b]) {
    began->step = place;
  }
}

static bool run_together(beginnings began, int32_t earlier, int32_t place) {
  return (earlier >= began.color) & (earlier != place) &
         ((earlier < began.tile) | (earlier >= began.step));
}

/* The element's row in the given granule, as the caller's indices name it. */
static int64_t row_in_granule(const lists *sets, int32_t element, int64_t granule, int32_t which,
                              int32_t *cells) {
  row_span span = rows_of(sets, element, cells);
  int64_t found = -1;
  for (int32_t i = 0; i < span.n && found < 0; i++)
    if (span.rows[i] >= 0 && lists_caller_row(sets, span.rows[i]) / granule == which)
      found = (int64_t)lists_caller_row(sets, span.rows[i]) + sets->base;
  return found;
}

static colorsched_status report(const colorsched_coloring *labels, int32_t a, int32_t b,
                                int64_t row, colorsched_error *error) {
  const char *how = !labels->tile                        ? ""
                    : labels->tile[a] == labels->tile[b] ? ", in one step of one tile"
                                                         : ", in different tiles";
  return FAIL_AT(error, COLORSCHED_ERROR_CONFLICT, a, b, row,
                 "elements %d and %d both write %srow %" PRId64 " and both have color %d%s", a, b,
                 labels->granule > 1 ? "the granule of " : "", row, labels->color[a], how);
}

static colorsched_status check_in_order(const lists *sets, const colorsched_coloring *labels,
                                        const int32_t *order, pool *scratch,
                                        colorsched_error *error) {
  lists view;
  TRY(conflict_view(sets, labels->granule, scratch, &view, error));
  int32_t *last_place = pool_filled(scratch, view.n_rows, -1);
  int32_t *cells = pool_array(scratch, most_box_cells(sets), sizeof *cells);
  if (!last_place || !cells)
    return FAIL_MEMORY(error, "the checker");
  beginnings began = {0};
  for (int32_t place = 0; place < view.n_elements; place++) {
    int32_t element = order[place];
    prefetch_rows(&view, order, place, view.n_elements, last_place, sizeof *last_place);
    if (labels->tile && place < view.n_elements - ELEMENTS_AHEAD) {
      __builtin_prefetch(&labels->tile[order[place + ELEMENTS_AHEAD]]);
      __builtin_prefetch(&labels->step[order[place + ELEMENTS_AHEAD]]);
    }
    note_beginnings(labels, order, place, &began);
    row_span span = rows_of(&view, element, cells);
    for (int32_t i = 0; i < span.n; i++) {
      int32_t row = span.rows[i];
      if (row < 0)
        continue;
      if (run_together(began, last_place[row], place))
        return report(
            labels, order[last_place[row]], element,
            row_in_granule(sets, element, labels->granule, lists_caller_row(&view, row), cells),
            error);
      last_place[row] = place;
    }
  }
  return COLORSCHED_OK;
}

static colorsched_status sort_and_check(const lists *sets, const colorsched_coloring *labels,
                                        pool *scratch, colorsched_error *error) {
  int32_t n = sets->n_elements;
  int32_t *order = identity_order(scratch, n);
  if (!order)
    return FAIL_MEMORY(error, "the checker");
  if (labels->tile) {
    TRY(sort_by_label(order, n, labels->step, "step", scratch, error));
    TRY(sort_by_label(order, n, labels->tile, "tile", scratch, error));
    TRY(check_tile_colors(labels, order, error));
  }
  TRY(sort_by_label(order, n, labels->color, "color", scratch, error));
  return check_in_order(sets, labels, order, scratch, error);
}

colorsched_status check_rule(const lists *sets, const colorsched_coloring *labels,
                             colorsched_error *error) {
  pool scratch = {0};
  colorsched_status status = sort_and_check(sets, labels, &scratch, error);
  pool_free(&scratch);
  return status;
}

colorsched_status colorsched_coloring_check(const colorsched_sets *sets,
                                            const colorsched_coloring *coloring,
                                            colorsched_error *error) {
  pool memory = {0};
  lists copy;
  colorsched_coloring labels;
  colorsched_status status = lists_from_sets(sets, &memory, &copy, error);
  if (!status)
    status = coloring_read(coloring, copy.n_elements, &labels, error);
  if (!status)
    status = check_rule(&copy, &labels, error);
  pool_free(&memory);
  return status;
}

colorsched_status check_fresh(int64_t n_elements, uint64_t fingerprint, const lists *sets,
                              colorsched_error *error) {
  if (n_elements != sets->n_elements)
    return FAIL(error, COLORSCHED_ERROR_STALE,
                "the plan is stale: it was made for %" PRId64 " elements, not %d", n_elements,
                sets->n_elements);
  if (fingerprint != sets_fingerprint(sets))
    return FAIL(error, COLORSCHED_ERROR_STALE,
                "the plan is stale: it was made for as many elements, but with other rows");
  return COLORSCHED_OK;
}

colorsched_status colorsched_plan_check(const colorsched_plan *plan, const colorsched_sets *sets,
                                        colorsched_error *error) {
  TRY(plan_on_host(plan, error));
  pool memory = {0};
  lists copy;
  colorsched_status status = lists_from_sets(sets, &memory, &copy, error);
  if (!status)
    status = check_fresh(plan->sets.n_elements, sets_fingerprint(&plan->sets), &copy, error);
  if (!status)
    status = check_rule(&copy, &plan->labels, error);
  pool_free(&memory);
  return status;
}
