/* The CPU as a device. */
#include "backend/backend.h"
#include "support/error.h"
#include "support/pool.h"

#include <stdlib.h>

// NOLINTBEGIN(misc-unused-parameters): the table of calls sets the parameters
#pragma GCC diagnostic ignored "-Wunused-parameter"

static colorsched_status query(device_facts *facts, colorsched_error *error) {
  *facts = (device_facts){.name = "CPU"};
  return COLORSCHED_OK;
}

static colorsched_status current(int *ordinal, colorsched_error *error) {
  *ordinal = 0;
  return COLORSCHED_OK;
}

static colorsched_status allocate(size_t bytes, void **memory, colorsched_error *error) {
  *memory = bytes < PTRDIFF_MAX / 2 ? malloc(bytes) : NULL;
  if (!*memory)
    return FAIL(error, COLORSCHED_ERROR_MEMORY, "out of memory for %zu bytes", bytes);
  prefer_huge_pages(*memory, bytes);
  return COLORSCHED_OK;
}

static void release(void *memory) { free(memory); }

static colorsched_status allocate_in_stream(size_t bytes, void **memory, void *stream,
                                            colorsched_error *error) {
  return allocate(bytes, memory, error);
}

static void release_in_stream(void *memory, void *stream) { release(memory); }

static colorsched_status copy(void *to, const void *from, size_t bytes, void *stream,
                              colorsched_error *error) {
  memcpy(to, from, bytes);
  return COLORSCHED_OK;
}

static colorsched_status synchronize(void *stream, colorsched_error *error) {
  return COLORSCHED_OK;
}

static colorsched_status scatter(const prepared_call *prepared, const colorsched_array *values,
                                 const colorsched_array *out, void *stream,
                                 colorsched_error *error) {
  cpu_scatter(prepared, values, out);
  return COLORSCHED_OK;
}

static bool is_capturing(void *stream) { return false; }
// NOLINTEND(misc-unused-parameters)

const backend cpu_backend = {true,
                             query,
                             current,
                             allocate,
                             release,
                             copy,
                             synchronize,
                             scatter,
                             .is_capturing = is_capturing,
                             .kernels = &cpu_kernels,
                             .order_free = &cpu_order_free,
                             .assemble = cpu_assemble,
                             .allocate_in_stream = allocate_in_stream,
                             .release_in_stream = release_in_stream};
