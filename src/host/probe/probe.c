/* What verifying the element code of a runner and that of a matrix share. */
#include "probe/probe.h"

#include <inttypes.h>

void *probe_zeros(probe *own, int64_t count, size_t size) {
  void *array = own->queue.status ? NULL : pool_zeros(&own->memory, count, size);
  if (!array && !own->queue.status)
    own->queue.status = FAIL_MEMORY(own->queue.error, "verifying the element code");
  return array;
}

void *probe_upload(probe *own, const void *from, int64_t count, size_t size) {
  queue *to = &own->queue;
  device_block *block = probe_zeros(own, 1, sizeof *block);
  if (block)
    to->status = to->device->allocate(count * size + 1, &block->memory, to->error);
  if (!block || to->status)
    return NULL;
  block->next = own->blocks;
  own->blocks = block;
  queue_copy(to, block->memory, from, count * size);
  return block->memory;
}

void watch_all(probe *own, const colorsched_written *arrays, int64_t n_arrays) {
  for (int64_t i = 0; i < n_arrays; i++) {
    char name[32];
    snprintf(name, sizeof name, "array %" PRId64, i);
    watch_written(own, arrays + i, name);
  }
}

colorsched_status check_probe(const colorsched_written *arrays, int64_t n_arrays,
                              colorsched_call_fn *call, bool is_nested, colorsched_error *error) {
  if (!call || (n_arrays && !arrays))
    return FAIL_NULL(error, !call ? "call" : "arrays");
  if (is_nested)
    return FAIL(
        error, COLORSCHED_ERROR_UNSUPPORTED,
        "element code cannot be verified within another verification, or a graph's capture");
  return check_count(n_arrays, "n_arrays", error);
}

void call_once(probe *own, const int *n_runs, void *const *stream) {
  queue *to = &own->queue;
  if (!to->status)
    to->status = to->device->synchronize(to->stream, to->error);
  if (to->status)
    return;
  colorsched_error cause = {-1, -1, -1, COLORSCHED_OK, "`call` failed, and left no message"};
  cause.status = own->call(own->context, &cause);
  if (*n_runs)
    to->status = to->device->synchronize(*stream, to->error);
  if (cause.status)
    to->status = FAIL_AT(to->error, cause.status, cause.element, cause.other_element, cause.row,
                         "%s", cause.message);
  if (!to->status && *n_runs != 1)
    to->status =
        FAIL(to->error, COLORSCHED_ERROR_INVALID, "`call` made %d calls on `%s`; it must make one",
             *n_runs, own->runner ? "runner" : "matrix");
}

colorsched_status close_probe(probe *own, colorsched_status status) {
  own->queue.status = COLORSCHED_OK;
  own->queue.error = status ? NULL : own->queue.error;
  put_originals_back(own);
  for (const device_block *block = own->blocks; block; block = block->next)
    own->queue.device->release(block->memory);
  pool_free(&own->memory);
  return status ? status : own->queue.status;
}
