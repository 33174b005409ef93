/* The same matrix on other devices, each made when it is first asked for. */
#include "matrix/matrix.h"

colorsched_sets sets_of_side(const colorsched_matrix *matrix, bool is_columns) {
  const colorsched_detail_side *side = is_columns ? &matrix->tables.columns : &matrix->tables.rows;
  colorsched_sets sets =
      colorsched_sets_fixed_i32(matrix->tables.n_elements, side->arity, side->indices,
                                is_columns ? matrix->n_column_indices : matrix->n_row_indices);
  sets.offsets = side->start;
  sets.device = matrix->info.device;
  return sets;
}

static colorsched_matrix *find_twin(colorsched_matrix *first, colorsched_device device,
                                    int ordinal) {
  colorsched_matrix *one = first;
  while (one && (one->info.device != device || one->facts.ordinal != ordinal))
    one = one->next_twin;
  return one;
}

/* The sets pass through the host, since one GPU may not reach another's memory. */
static colorsched_status add_twin(colorsched_matrix *first, colorsched_device device, pool *memory,
                                  colorsched_matrix **twin, colorsched_error *error) {
  colorsched_sets sides[2];
  bool is_square = first->tables.rows.indices == first->tables.columns.indices;
  for (int side = 0; side < (is_square ? 1 : 2); side++) {
    colorsched_sets held = sets_of_side(first, side);
    TRY(read_sets_fields(&held, &sides[side], error));
    TRY(download_sets(&sides[side], memory, error));
  }
  colorsched_matrix_options options = first->options;
  options.on_gpu = device == COLORSCHED_CUDA;
  TRY(colorsched_matrix_create(sides, is_square ? NULL : sides + 1, &options, twin, error));
  (*twin)->first_twin = first;
  (*twin)->next_twin = first->next_twin;
  first->next_twin = *twin;
  return COLORSCHED_OK;
}

colorsched_status matrix_on(colorsched_matrix *matrix, colorsched_device device, void *stream,
                            colorsched_matrix **same, colorsched_error *error) {
  colorsched_matrix *first = matrix->first_twin;
  const backend *on;
  int ordinal;
  TRY(find_backend(device, &on, error));
  TRY(on->current(&ordinal, error));
  *same = find_twin(first, device, ordinal);
  if (*same)
    return COLORSCHED_OK;
  if (!first->pattern.offsets || first->options.pattern_only)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "a matrix on the caller's pattern, or with `pattern_only`, serves one device, and "
                "this one lies on %s: make another from dofs on this device, or with `on_gpu`",
                first->info.device == COLORSCHED_CPU ? "the host"
                : device == COLORSCHED_CPU           ? "a GPU"
                                                     : "another GPU");
  TRY(refuse_first_capture(on, stream, error));
  pool memory = {0};
  pthread_mutex_lock(&first->lock);
  *same = find_twin(first, device, ordinal);
  colorsched_status status = *same ? COLORSCHED_OK : add_twin(first, device, &memory, same, error);
  pthread_mutex_unlock(&first->lock);
  pool_free(&memory);
  return status;
}

colorsched_status colorsched_matrix_on(colorsched_matrix *matrix, colorsched_device device,
                                       colorsched_matrix **same, colorsched_error *error) {
  if (!matrix || !same)
    return FAIL_NULL(error, matrix ? "same" : "matrix");
  return matrix_on(matrix, device, NULL, same, error);
}
