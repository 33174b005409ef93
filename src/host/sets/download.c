/* Copies of sets that lie on a GPU, for the code that works on the host. */
#include "backend/backend.h"
#include "sets/input.h"
#include "support/error.h"
#include "support/numbers.h"

static colorsched_status download(const colorsched_sets *sets, const void *from, int64_t count,
                                  size_t size, pool *owner, const void **to,
                                  colorsched_error *error) {
  const backend *device;
  TRY(find_backend(sets->device, &device, error));
  if (!from)
    return COLORSCHED_OK;
  void *copy = pool_array(owner, count, size);
  if (!copy)
    return FAIL_MEMORY(error, "a copy of the sets");
  *to = copy;
  return count ? device->copy(copy, from, count * size, sets->stream, error) : COLORSCHED_OK;
}

/* Faulty offsets give 0. The caller then refuses them, and reads no index. */
static int64_t count_indices(const colorsched_sets *sets) {
  int64_t n = sets->n_elements;
  if (!sets->offsets)
    return n && sets->arity
               ? (n - 1) * sets->element_stride + (sets->arity - 1) * sets->corner_stride + 1
               : 0;
  int64_t first = index_at(sets->offsets, sets->offset_type, 0);
  bool sound = first == 0 || first == 1;
  for (int64_t e = 0; e < n; e++)
    sound &= index_at(sets->offsets, sets->offset_type, e) <=
             index_at(sets->offsets, sets->offset_type, e + 1);
  int64_t count = sound ? index_at(sets->offsets, sets->offset_type, n) - first : 0;
  return count > COLORSCHED_MAX_COUNT ? 0 : count;
}

colorsched_status download_sets(colorsched_sets *sets, pool *owner, colorsched_error *error) {
  if (sets->device == COLORSCHED_CPU)
    return COLORSCHED_OK;
  const void *points = NULL;
  TRY(download(sets, sets->offsets, sets->n_elements + 1, colorsched_type_size(sets->offset_type),
               owner, &sets->offsets, error));
  TRY(download(sets, sets->indices, count_indices(sets), colorsched_type_size(sets->index_type),
               owner, &sets->indices, error));
  TRY(download(sets, sets->points, sets->n_elements * sets->point_dims, sizeof(double), owner,
               &points, error));
  sets->points = points;
  sets->device = COLORSCHED_CPU;
  return COLORSCHED_OK;
}
