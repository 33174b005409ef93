/* Telling the elements that list a shared row from the interior ones. */
#include "runner.h"

static int64_t number_at(const void *numbers, colorsched_type type, int64_t i) {
  return type == COLORSCHED_I64 ? ((const int64_t *)numbers)[i] : ((const int32_t *)numbers)[i];
}

static int64_t fixed_place(const colorsched_sets *sets, int64_t element, int64_t corner) {
  return element * (sets->element_stride ? sets->element_stride : sets->arity) +
         corner * (sets->corner_stride ? sets->corner_stride : 1);
}

static int64_t fixed_index(const colorsched_sets *sets, int64_t element, int64_t corner) {
  return number_at(sets->indices, sets->index_type, fixed_place(sets, element, corner));
}

static int64_t list_start(const colorsched_sets *sets, int64_t element) {
  return number_at(sets->offsets, sets->offset_type, element) -
         number_at(sets->offsets, sets->offset_type, 0);
}

static bool list_meets(const colorsched_sets *sets, int64_t element, const bool *is_shared) {
  const int64_t start = sets->offsets ? list_start(sets, element) : 0;
  const int64_t arity = sets->offsets ? list_start(sets, element + 1) - start : sets->arity;
  for (int64_t corner = 0; corner < arity; corner++) {
    int64_t index = sets->offsets ? number_at(sets->indices, sets->index_type, start + corner)
                                  : fixed_index(sets, element, corner);
    if (index >= sets->base && index - sets->base < sets->n_rows && is_shared[index - sets->base])
      return true;
  }
  return false;
}

/* Looks along `axis` and those below it. `outer` numbers the box's place on the axes above. */
static bool box_meets(const colorsched_sets *sets, int64_t box, int axis, int64_t outer,
                      const bool *is_shared) {
  if (axis < 0)
    return is_shared[outer];
  const int64_t grid = sets->grid[axis];
  const int64_t named = fixed_index(sets, box, axis);
  for (int64_t step = 0; step < sets->extent[axis]; step++) {
    const int64_t shift = step - sets->anchor[axis] - sets->base;
    if (!sets->periodic[axis] && (named < -shift || named >= grid - shift))
      continue;
    const int64_t at = (named % grid + shift % grid + 2 * grid) % grid;
    if (box_meets(sets, box, axis - 1, outer * grid + at, is_shared))
      return true;
  }
  return false;
}

static colorsched_status download(const colorsched_sets *sets, const void **numbers,
                                  colorsched_type type, int64_t count, pool *owner,
                                  colorsched_error *error) {
  if (!count)
    return COLORSCHED_OK;
  const void *there = *numbers;
  void *copy = pool_array(owner, count, colorsched_type_size(type));
  if (!copy)
    return FAIL_MEMORY(error, "a copy of the sets");
  *numbers = copy;
  return colorsched_device_copy(sets->device, copy, there, count * colorsched_type_size(type),
                                sets->stream, error);
}

static colorsched_status bring_to_host(colorsched_sets *sets, pool *owner,
                                       colorsched_error *error) {
  const int64_t n = sets->n_elements;
  if (sets->device == COLORSCHED_CPU || !n)
    return COLORSCHED_OK;
  int64_t n_indices = 0;
  if (sets->offsets) {
    TRY(download(sets, &sets->offsets, sets->offset_type, n + 1, owner, error));
    n_indices = list_start(sets, n);
  } else if (sets->arity) {
    n_indices = fixed_place(sets, n - 1, sets->arity - 1) + 1;
  }
  return download(sets, &sets->indices, sets->index_type, n_indices, owner, error);
}

/* Returns the number of boundary elements. */
static int32_t split(const colorsched_sets *sets, const bool *is_shared, int32_t *order) {
  const int32_t n = (int32_t)sets->n_elements;
  int32_t n_first = 0;
  for (int32_t e = 0; e < n; e++)
    if (sets->grid_dims ? box_meets(sets, e, sets->grid_dims - 1, 0, is_shared)
                        : list_meets(sets, e, is_shared))
      order[n_first++] = e;
  for (int32_t e = 0, passed = 0; e < n; e++)
    if (passed < n_first && order[passed] == e)
      passed++;
    else
      order[n_first + e - passed] = e;
  return n_first;
}

colorsched_status colorsched_mpi_split_elements(const colorsched_mpi_runner *runner,
                                                const colorsched_sets *sets, int32_t *order,
                                                int64_t *n_boundary, colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  if (!n_boundary)
    return FAIL_NULL(error, "n_boundary");
  colorsched_sets_info unread = colorsched_sets_info_defaults();
  if (!sets)
    return FAIL_NULL(error, "sets");
  colorsched_sets known = *sets;
  TRY(colorsched_sets_describe(&known, &unread, error)); /* validates them */
  if (known.n_rows != runner->n_rows)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`sets` has %lld rows, but the runner has %d",
                (long long)known.n_rows, runner->n_rows);
  if (known.n_elements && !order)
    return FAIL_NULL(error, "order");

  pool copies = {0};
  colorsched_status status = bring_to_host(&known, &copies, error);
  if (!status)
    *n_boundary = split(&known, runner->is_shared, order);
  pool_free(&copies);
  return status;
}
