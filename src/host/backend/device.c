/* The public calls on a device and its memory. */
#include "backend/backend.h"
#include "support/error.h"

colorsched_status find_backend(colorsched_device device, const backend **found,
                               colorsched_error *error) {
  switch (device) {
  case COLORSCHED_CPU:
    *found = &cpu_backend;
    return COLORSCHED_OK;
  case COLORSCHED_CUDA:
    *found = &cuda_backend;
    return COLORSCHED_OK;
  }
  return FAIL(error, COLORSCHED_ERROR_INVALID, "unknown `device` %d", (int)device);
}

colorsched_status begin_turn(const backend *device, stream_turns *turns, void *stream,
                             colorsched_error *error) {
  return device->begin_turn ? device->begin_turn(turns, stream, error) : COLORSCHED_OK;
}

colorsched_status end_turn(const backend *device, stream_turns *turns, void *stream,
                           colorsched_status status, colorsched_error *error) {
  /* Work that failed may have been queued in part. */
  colorsched_status ended =
      device->end_turn ? device->end_turn(turns, stream, status ? NULL : error) : COLORSCHED_OK;
  return status ? status : ended;
}

void release_turns(const backend *device, stream_turns *turns) {
  if (turns->last || turns->last_captured)
    device->release_turns(turns);
}

colorsched_status refuse_first_capture(const backend *device, void *stream,
                                       colorsched_error *error) {
  if (stream && device->is_capturing(stream))
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "the first call of its kind allocates, which a CUDA graph cannot capture: make the "
                "same call once before the capture");
  return COLORSCHED_OK;
}

colorsched_status check_headers(int version, colorsched_error *error) {
  if (version != COLORSCHED_DETAIL_VERSION)
    return FAIL(error, COLORSCHED_ERROR_RECOMPILE,
                "this program was built with the headers of another release: recompile it against "
                "colorsched %s",
                colorsched_version());
  return COLORSCHED_OK;
}

colorsched_on_bad_index reaction_to_faults(const colorsched_sets *sets, const backend *device,
                                           void *stream) {
  colorsched_on_bad_index asked = sets->on_bad_index;
  if (asked == COLORSCHED_ON_BAD_DEFER || (asked == COLORSCHED_ON_BAD_SKIP && !sets->offsets))
    return asked;
  bool cannot_wait = asked == COLORSCHED_ON_BAD_ASSERT || device->is_capturing(stream);
  return cannot_wait && !device->is_host ? COLORSCHED_ON_BAD_ASSERT : COLORSCHED_ON_BAD_FAIL;
}

colorsched_status colorsched_device_query(colorsched_device device, char *name, size_t name_size,
                                          colorsched_error *error) {
  const backend *on;
  device_facts facts;
  TRY(find_backend(device, &on, error));
  TRY(on->query(&facts, error));
  if (name)
    snprintf(name, name_size, "%s", facts.name);
  return COLORSCHED_OK;
}

colorsched_status colorsched_device_allocate(colorsched_device device, size_t bytes, void **memory,
                                             colorsched_error *error) {
  if (!memory)
    return FAIL_NULL(error, "memory");
  *memory = NULL;
  const backend *on;
  TRY(find_backend(device, &on, error));
  return on->allocate(bytes ? bytes : 1, memory, error);
}

void colorsched_device_free(colorsched_device device, void *memory) {
  const backend *on;
  if (memory && !find_backend(device, &on, NULL))
    on->release(memory);
}

colorsched_status colorsched_device_copy(colorsched_device device, void *to, const void *from,
                                         size_t bytes, void *stream, colorsched_error *error) {
  const backend *on;
  TRY(find_backend(device, &on, error));
  if (!bytes)
    return COLORSCHED_OK;
  if (!to || !from)
    return FAIL_NULL(error, to ? "from" : "to");
  return on->copy(to, from, bytes, stream, error);
}

colorsched_status colorsched_device_synchronize(colorsched_device device, void *stream,
                                                colorsched_error *error) {
  const backend *on;
  TRY(find_backend(device, &on, error));
  return on->synchronize(stream, error);
}
