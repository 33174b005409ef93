#include "matrix/coupling.h"

#include "matrix/device.h"
#include "support/error.h"

#include <stdlib.h>

struct colorsched_matrix {
  pool arrays;
  device_matrix device_arrays;
  colorsched_csr pattern; /* without offsets, if the caller brought it */
  colorsched_sets slots;  /* without indices, if only the pattern was asked for */
};

static colorsched_status check_options(const colorsched_matrix_options *options,
                                       colorsched_error *error) {
  if (options->pattern_only && options->pattern)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`pattern_only` builds a pattern, so `pattern` must be NULL");
  if (options->threads < 0)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`threads` is negative");
  return COLORSCHED_OK;
}

static colorsched_status fill_matrix(colorsched_matrix *matrix, const coupling *pairs,
                                     const colorsched_matrix_options *options, pool *scratch,
                                     colorsched_error *error) {
  colorsched_csr pattern = colorsched_csr_defaults();
  int64_t n_slots = 0;
  if (options->pattern) {
    pattern = *options->pattern;
    if (pattern.device)
      return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "a caller's `pattern` must lie on the host");
    TRY(check_pattern(&pattern, pairs, &n_slots, error));
    if (options->full_diagonal)
      TRY(check_diagonal(&pattern, error));
  } else {
    TRY(build_pattern(pairs, options, &matrix->arrays, scratch, &pattern, error));
    n_slots = ((const int32_t *)pattern.offsets)[pattern.n_rows];
    matrix->pattern = pattern;
  }
  if (options->pattern_only)
    return COLORSCHED_OK;
  int32_t *slots = pool_filled(&matrix->arrays, pairs->n_entries, -1);
  if (!slots)
    return FAIL_MEMORY(error, "the slots");
  int32_t n = pairs->rows.n_elements;
  matrix->slots = pairs->matrix_start
                      ? colorsched_sets_mixed_i32(n, pairs->matrix_start, slots, n_slots)
                      : colorsched_sets_fixed_i32(n, n ? pairs->n_entries / n : 0, slots, n_slots);
  return find_slots(pairs, &pattern, slots, scratch, error);
}

static colorsched_status fill_on_host(colorsched_matrix *matrix, const colorsched_sets *rows,
                                      const colorsched_sets *columns,
                                      const colorsched_matrix_options *options,
                                      colorsched_error *error) {
  pool scratch = {0};
  coupling pairs;
  colorsched_status status =
      coupling_create(rows, columns, options, &matrix->arrays, &scratch, &pairs, error);
  if (!status)
    status = fill_matrix(matrix, &pairs, options, &scratch, error);
  pool_free(&scratch);
  return status;
}

static colorsched_status fill_where_sets_lie(colorsched_matrix *matrix, const colorsched_sets *rows,
                                             const colorsched_sets *columns,
                                             const colorsched_matrix_options *options,
                                             colorsched_error *error) {
  colorsched_sets sides[2];
  TRY(read_sets_fields(rows, &sides[0], error));
  TRY(read_sets_fields(columns ? columns : rows, &sides[1], error));
  if (sides[0].device != sides[1].device)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`rows` and `columns` lie on different devices");
  if (sides[0].grid_dims || sides[1].grid_dims)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "a matrix needs listed dofs, not boxes");
  if (sides[0].device == COLORSCHED_CPU)
    return fill_on_host(matrix, rows, columns, options, error);
  if (options->pattern)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a caller's `pattern` needs the sets on the host; device code can search one with "
                "colorsched_csr_find");
  return build_device_matrix(sides, sides + !!columns, options, &matrix->device_arrays,
                             &matrix->pattern, &matrix->slots, error);
}

colorsched_status colorsched_matrix_create(const colorsched_sets *rows,
                                           const colorsched_sets *columns,
                                           const colorsched_matrix_options *options,
                                           colorsched_matrix **matrix, colorsched_error *error) {
  if (!matrix)
    return FAIL_NULL(error, "matrix");
  *matrix = NULL;
  if (!rows)
    return FAIL_NULL(error, "rows");
  colorsched_matrix_options chosen = colorsched_matrix_options_defaults();
  if (options)
    chosen = *options;
  TRY(check_options(&chosen, error));
  colorsched_matrix *made = calloc(1, sizeof *made);
  if (!made)
    return FAIL_MEMORY(error, "the matrix");
  colorsched_status status = fill_where_sets_lie(made, rows, columns, &chosen, error);
  if (status)
    colorsched_matrix_destroy(made);
  else
    *matrix = made;
  return status;
}

void colorsched_matrix_destroy(colorsched_matrix *matrix) {
  if (!matrix)
    return;
  pool_free(&matrix->arrays);
  free_device_matrix(&matrix->device_arrays);
  free(matrix);
}

colorsched_status colorsched_matrix_pattern(const colorsched_matrix *matrix,
                                            colorsched_csr *pattern, colorsched_error *error) {
  if (!matrix)
    return FAIL_NULL(error, "matrix");
  if (!matrix->pattern.offsets)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "this matrix lies on the caller's pattern, and kept no copy of it");
  return GIVE(pattern, matrix->pattern, error);
}

colorsched_status colorsched_matrix_slots(const colorsched_matrix *matrix, colorsched_sets *slots,
                                          colorsched_error *error) {
  if (!matrix)
    return FAIL_NULL(error, "matrix");
  if (!matrix->slots.indices)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "this matrix was made with `pattern_only`, and has no slots");
  return GIVE(slots, matrix->slots, error);
}
