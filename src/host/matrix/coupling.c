#include "matrix/coupling.h"

#include "support/error.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

colorsched_status check_same_elements(int64_t of_rows, int64_t of_columns,
                                      colorsched_error *error) {
  if (of_rows != of_columns)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`rows` has %" PRId64 " elements, but `columns` has %" PRId64, of_rows, of_columns);
  return COLORSCHED_OK;
}

colorsched_status check_block(int64_t n_indices, int32_t max_arity, int64_t block, const char *name,
                              colorsched_error *error) {
  if (block < 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s_block` is %" PRId64 ", not 1 or more", name,
                block);
  if (block > (COLORSCHED_MAX_COUNT - 1) / max64(1, max64(n_indices, max_arity)))
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "with `%s_block` %" PRId64 ", the matrix or an element has %d %ss or more", name,
                block, COLORSCHED_MAX_COUNT, name);
  return COLORSCHED_OK;
}

static int64_t matrix_size(const coupling *pairs, int32_t element) {
  return (int64_t)lists_arity(&pairs->rows, element) * pairs->row_block *
         lists_arity(&pairs->columns, element) * pairs->column_block;
}

static colorsched_status lay_out_matrices(coupling *pairs, pool *owner, colorsched_error *error) {
  int32_t n = pairs->rows.n_elements;
  int64_t total = 0;
  bool one_size = true;
  for (int32_t e = 0; e < n; e++) {
    total += matrix_size(pairs, e);
    one_size &= matrix_size(pairs, e) == matrix_size(pairs, 0);
    if (total >= COLORSCHED_MAX_COUNT)
      return FAIL_AT(error, COLORSCHED_ERROR_LIMIT, e, -1, -1,
                     "the matrices of elements 0 to %d have %d entries or more, too many for "
                     "slots: set `pattern_only`",
                     e, COLORSCHED_MAX_COUNT);
  }
  pairs->n_entries = (int32_t)total;
  if (one_size)
    return COLORSCHED_OK;
  pairs->matrix_start = pool_array(owner, (int64_t)n + 1, sizeof *pairs->matrix_start);
  if (!pairs->matrix_start)
    return FAIL_MEMORY(error, "the offsets of the element matrices");
  for (int32_t e = 0; e < n; e++)
    pairs->matrix_start[e] = (int32_t)matrix_size(pairs, e);
  counts_to_starts(pairs->matrix_start, n);
  return COLORSCHED_OK;
}

static bool find_writers(coupling *pairs, pool *scratch) {
  const lists *rows = &pairs->rows;
  int32_t skipped = rows->n_caller_rows; /* the group of skipped entries, which is never read */
  int32_t *label = pool_array(scratch, rows->n_entries, sizeof *label);
  if (!label)
    return false;
  for (int32_t i = 0; i < rows->n_entries; i++)
    label[i] = rows->rows[i] < 0 ? skipped : lists_caller_row(rows, rows->rows[i]);
  if (!group_by_label(label, (int32_t)rows->n_entries, skipped + 1, scratch, &pairs->writers))
    return false;
  if (!rows->start) {
    pool_drop(scratch, label);
    return true;
  }
  for (int32_t e = 0; e < rows->n_elements; e++)
    for (int32_t i = rows->start[e]; i < rows->start[e + 1]; i++)
      label[i] = e;
  pairs->element_of = label;
  return true;
}

colorsched_status coupling_create(const colorsched_sets *rows, const colorsched_sets *columns,
                                  const colorsched_matrix_options *options, pool *owner,
                                  pool *scratch, coupling *out, colorsched_error *error) {
  *out = (coupling){0};
  TRY(lists_from_sets(rows, scratch, &out->rows, error));
  out->columns = out->rows;
  if (columns)
    TRY(lists_from_sets(columns, scratch, &out->columns, error));
  TRY(check_same_elements(out->rows.n_elements, out->columns.n_elements, error));
  TRY(check_block(out->rows.n_caller_rows, out->rows.max_arity, options->row_block, "row", error));
  TRY(check_block(out->columns.n_caller_rows, out->columns.max_arity, options->column_block,
                  "column", error));
  out->row_block = (int32_t)options->row_block;
  out->column_block = (int32_t)options->column_block;
  out->n_rows = out->rows.n_caller_rows * out->row_block;
  out->n_columns = out->columns.n_caller_rows * out->column_block;
  out->n_keys = out->columns.n_rows * out->column_block;
  if (!options->pattern_only)
    TRY(lay_out_matrices(out, owner, error));
  return find_writers(out, scratch) ? COLORSCHED_OK : FAIL_MEMORY(error, "the rows' elements");
}

static int compare_indices(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

int32_t key_of_column(const coupling *pairs, int32_t column) {
  const int32_t *listed = pairs->columns.caller_row;
  if (!listed)
    return column < pairs->n_keys ? column : -1;
  int32_t index = column / pairs->column_block;
  const int32_t *found =
      bsearch(&index, listed, (size_t)pairs->columns.n_rows, sizeof index, compare_indices);
  return found ? (int32_t)(found - listed) * pairs->column_block + column % pairs->column_block
               : -1;
}
