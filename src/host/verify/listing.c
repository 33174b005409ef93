#include "verify/listing.h"

#include "support/error.h"
#include "support/numbers.h"

static int64_t integer_at(const void *array, colorsched_type type, int64_t at) {
  return type == COLORSCHED_I32 ? ((const int32_t *)array)[at] : ((const int64_t *)array)[at];
}

static int64_t fixed_index(const colorsched_sets *sets, int64_t element, int64_t corner) {
  int64_t element_stride = sets->element_stride ? sets->element_stride : sets->arity;
  int64_t corner_stride = sets->corner_stride ? sets->corner_stride : 1;
  return integer_at(sets->indices, sets->index_type,
                    element * element_stride + corner * corner_stride);
}

static int64_t box_row(const colorsched_sets *sets, int64_t box, int64_t cell) {
  int64_t row = 0;
  int64_t pitch = 1;
  for (int axis = 0; axis < sets->grid_dims; axis++) {
    int64_t size = sets->grid[axis];
    int64_t shift = cell % sets->extent[axis] - sets->anchor[axis] - sets->base;
    int64_t at = fixed_index(sets, box, axis);
    if (sets->periodic[axis])
      at = ((at % size + shift) % size + size) % size;
    else if (__builtin_add_overflow(at, shift, &at) || at < 0 || at >= size)
      return -1;
    row += pitch * at;
    pitch *= size;
    cell /= sets->extent[axis];
  }
  return row;
}

static int64_t first_entry(const colorsched_sets *sets, int64_t element) {
  if (sets->offsets)
    return integer_at(sets->offsets, sets->offset_type, element) -
           integer_at(sets->offsets, sets->offset_type, 0);
  int64_t length = sets->grid_dims ? 1 : sets->arity;
  for (int axis = 0; axis < sets->grid_dims; axis++)
    length *= sets->extent[axis];
  return element * length;
}

static int64_t row_of(const colorsched_sets *sets, int64_t element, int64_t first, int64_t entry) {
  if (sets->grid_dims)
    return box_row(sets, element, entry - first);
  int64_t index = sets->offsets ? integer_at(sets->indices, sets->index_type, entry)
                                : fixed_index(sets, element, entry - first);
  return index < sets->base || index - sets->base >= sets->n_rows ? -1 : index - sets->base;
}

colorsched_status listing_read(const colorsched_sets *given, pool *memory, listing *list,
                               colorsched_error *error) {
  colorsched_sets_info only_to_validate = colorsched_sets_info_defaults();
  if (!given)
    return FAIL_NULL(error, "sets");
  colorsched_sets sets = *given;
  if (sets.device)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "the serial loop needs the sets on the host; the plan may come from any device");
  TRY(colorsched_sets_describe(&sets, &only_to_validate, error));

  *list = (listing){.n_elements = sets.n_elements,
                    .n_rows = sets.n_rows,
                    .n_entries = first_entry(&sets, sets.n_elements),
                    .base = sets.grid_dims ? 0 : sets.base};
  list->start = pool_zeros(memory, list->n_elements + 1, sizeof *list->start);
  list->row = pool_array(memory, list->n_entries, sizeof *list->row);
  list->degree = pool_zeros(memory, list->n_rows, sizeof *list->degree);
  if (memory->failed)
    return FAIL_MEMORY(error, "the verifier's copy of the sets");

  for (int64_t e = 0; e < list->n_elements; e++) {
    list->start[e + 1] = first_entry(&sets, e + 1);
    for (int64_t i = list->start[e]; i < list->start[e + 1]; i++) {
      int64_t row = row_of(&sets, e, list->start[e], i);
      list->row[i] = (int32_t)row;
      if (row >= 0)
        list->max_degree = max64(list->max_degree, ++list->degree[row]);
    }
  }
  return COLORSCHED_OK;
}

int64_t listing_element_of(const listing *list, int64_t entry) {
  int64_t element = 0;
  while (list->start[element + 1] <= entry)
    element++;
  return element;
}
