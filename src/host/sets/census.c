#include "sets/census.h"

#include "support/error.h"
#include "support/numbers.h"

static void tally_entries(void *context, const picked_entry *entries, int32_t n) {
  row_tally *tally = context;
  for (int32_t i = 0; i < n; i++) {
    row_tally *row = &tally[entries[i].row];
    int32_t element = entries[i].element + 1;
    *row = (row_tally){element, row->writers + (row->last_element != element)};
  }
}

row_tally *tally_writers(const row_ranges *ranges, pool *owner) {
  int32_t n_rows = ranges->view->n_rows;
  row_tally *tally = pool_array(owner, n_rows, sizeof *tally);
  if (!tally)
    return NULL;
#pragma omp parallel for num_threads(ranges->n)
  for (int32_t row = 0; row < n_rows; row++)
    tally[row] = (row_tally){0};
  visit_by_ranges(ranges, tally_entries, tally);
  return tally;
}

static census sum_up(const row_tally *tally, int32_t n_rows, census total) {
  for (int32_t row = 0; row < n_rows; row++)
    count_row(&total, tally[row].writers);
  return total;
}

/* The writer's elements start with `first`. Returns whether an earlier one of them has such a row.
 */
static inline bool tally_rows(row_span span, int32_t first, int32_t element, row_tally *tally) {
  bool shared = false;
  for (int32_t i = 0; i < span.n; i++)
    if (span.rows[i] >= 0) {
      row_tally *row = &tally[span.rows[i]];
      shared |= (row->last_element >= first) & (row->last_element != element);
      *row = (row_tally){element, row->writers + (row->last_element < first)};
    }
  return shared;
}

colorsched_status take_census(const lists *view, const grouping *tiles, census *out,
                              colorsched_error *error) {
  pool scratch = {0};
  row_tally *tally = pool_zeros(&scratch, view->n_rows, sizeof *tally);
  int32_t *cells = pool_array(&scratch, most_box_cells(view), sizeof *cells);
  if (!tally || !cells) {
    pool_free(&scratch);
    return FAIL_MEMORY(error, "counting the rows' writers");
  }
  census total = {0};
  for (int32_t t = 0; tiles && t < tiles->n; t++)
    for (int32_t i = tiles->start[t]; i < tiles->start[t + 1]; i++) {
      prefetch_rows(view, tiles->members, i, view->n_elements, tally, sizeof *tally);
      total.shared_within_a_tile |=
          tally_rows(rows_of(view, tiles->members[i], cells), tiles->start[t] + 1, i + 1, tally);
    }
  for (int32_t e = 0; !tiles && e < view->n_elements; e++) {
    if (view->boxes.dims)
      prefetch_box(view, (int64_t)e + BOXES_AHEAD, tally, sizeof *tally);
    tally_rows(rows_of(view, e, cells), e + 1, e + 1, tally);
  }
  *out = sum_up(tally, view->n_rows, total);
  pool_free(&scratch);
  return COLORSCHED_OK;
}

colorsched_status take_census_in_parallel(const lists *view, int threads, census *out,
                                          colorsched_error *error) {
  if (view->boxes.dims || threads == 1)
    return take_census(view, NULL, out, error);
  pool scratch = {0};
  row_ranges ranges;
  const row_tally *tally =
      divide_rows(view, threads, &scratch, &ranges) ? tally_writers(&ranges, &scratch) : NULL;
  if (tally)
    *out = sum_up(tally, view->n_rows, (census){0});
  pool_free(&scratch);
  return tally ? COLORSCHED_OK : FAIL_MEMORY(error, "counting the rows' writers");
}

colorsched_status take_census_by_label(const lists *view, const int32_t *tile, census *out,
                                       colorsched_error *error) {
  pool scratch = {0};
  grouping tiles;
  int32_t n = view->n_elements;
  colorsched_status status = group_by_label(tile, n, count_labels(tile, n), &scratch, &tiles)
                                 ? take_census(view, &tiles, out, error)
                                 : FAIL_MEMORY(error, "the tiles");
  pool_free(&scratch);
  return status;
}

static colorsched_status describe(const colorsched_sets *sets, pool *scratch,
                                  colorsched_sets_info *info, colorsched_error *error) {
  lists copy;
  lists view;
  census rows;
  TRY(lists_from_sets(sets, scratch, &copy, error));
  TRY(conflict_view(&copy, 1, scratch, &view, error));
  TRY(take_census(&view, NULL, &rows, error));
  colorsched_sets_info found = colorsched_sets_info_defaults();
  found.elements = copy.n_elements;
  found.listed_entries = copy.n_entries;
  found.entries = rows.entries;
  found.rows_touched = rows.rows_touched;
  found.max_row_degree = rows.max_degree;
  found.min_arity = found.max_arity = copy.n_elements ? copy.max_arity : 0;
  for (int32_t e = 0; copy.start && e < copy.n_elements; e++)
    found.min_arity = min64(found.min_arity, lists_arity(&copy, e));
  return GIVE(info, found, error);
}

colorsched_status colorsched_sets_describe(const colorsched_sets *sets, colorsched_sets_info *info,
                                           colorsched_error *error) {
  pool scratch = {0};
  colorsched_status status = describe(sets, &scratch, info, error);
  pool_free(&scratch);
  return status;
}
