/* The public calls on a device and its memory. */
#include "runner/gpu.h"
#include "support/error.h"

#include <stdlib.h>

static colorsched_status check_device(colorsched_device device, colorsched_error *error) {
  if (device != COLORSCHED_CPU && device != COLORSCHED_CUDA)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "unknown device %d", (int)device);
  return COLORSCHED_OK;
}

colorsched_status colorsched_device_query(colorsched_device device, char *name, size_t name_size,
                                          colorsched_error *error) {
  TRY(check_device(device, error));
  gpu_facts facts = {.name = "CPU"};
  if (device == COLORSCHED_CUDA)
    TRY(gpu_query(&facts, error));
  if (name)
    snprintf(name, name_size, "%s", facts.name);
  return COLORSCHED_OK;
}

colorsched_status colorsched_device_allocate(colorsched_device device, size_t bytes, void **memory,
                                             colorsched_error *error) {
  if (!memory)
    return FAIL_NULL(error, "memory");
  *memory = NULL;
  TRY(check_device(device, error));
  if (device == COLORSCHED_CUDA)
    return gpu_allocate(bytes ? bytes : 1, memory, error);
  *memory = malloc(bytes ? bytes : 1);
  if (!*memory)
    return FAIL(error, COLORSCHED_ERROR_MEMORY, "out of memory for %zu bytes", bytes);
  return COLORSCHED_OK;
}

void colorsched_device_free(colorsched_device device, void *memory) {
  if (device == COLORSCHED_CPU)
    free(memory);
  else if (memory)
    gpu_free(memory);
}

colorsched_status colorsched_device_copy(colorsched_device device, void *to, const void *from,
                                         size_t bytes, void *stream, colorsched_error *error) {
  TRY(check_device(device, error));
  if (!bytes)
    return COLORSCHED_OK;
  if (!to || !from)
    return FAIL_NULL(error, to ? "from" : "to");
  if (device == COLORSCHED_CUDA)
    return gpu_copy(to, from, bytes, stream, error);
  memcpy(to, from, bytes);
  return COLORSCHED_OK;
}

colorsched_status colorsched_device_synchronize(colorsched_device device, void *stream,
                                                colorsched_error *error) {
  TRY(check_device(device, error));
  return device == COLORSCHED_CUDA ? gpu_synchronize(stream, error) : COLORSCHED_OK;
}
