#include "sets/census.h"

#include "support/error.h"
#include "support/numbers.h"

/* Elements are counted from 1, in the order in which they are visited. */
typedef struct row_tally {
  int32_t last_element;
  int32_t writers;
} row_tally;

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
  for (int32_t row = 0; row < view->n_rows; row++) {
    total.entries += tally[row].writers;
    total.rows_touched += tally[row].writers > 0;
    total.max_degree = max32(total.max_degree, tally[row].writers);
  }
  *out = total;
  pool_free(&scratch);
  return COLORSCHED_OK;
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
