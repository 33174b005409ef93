/* The CUDA back end of a build without CUDA. */
#include "backend/backend.h"
#include "support/error.h"

// NOLINTBEGIN(misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

static colorsched_status absent(colorsched_error *error) {
  return FAIL(error, COLORSCHED_ERROR_DEVICE, "no GPU: this colorsched was built without CUDA");
}

static colorsched_status query(device_facts *facts, colorsched_error *error) {
  return absent(error);
}
static colorsched_status current(int *ordinal, colorsched_error *error) { return absent(error); }
static colorsched_status synchronize(void *stream, colorsched_error *error) {
  return absent(error);
}
static void release(void *memory) {}

static colorsched_status allocate(size_t bytes, void **memory, colorsched_error *error) {
  return absent(error);
}

static colorsched_status copy(void *to, const void *from, size_t bytes, void *stream,
                              colorsched_error *error) {
  return absent(error);
}

static colorsched_status scatter(const prepared_call *prepared, const colorsched_array *values,
                                 const colorsched_array *out, void *stream,
                                 colorsched_error *error) {
  return absent(error);
}
// NOLINTEND(misc-unused-parameters)

const backend cuda_backend = {false,   query, current,     allocate,
                              release, copy,  synchronize, .scatter = scatter};
