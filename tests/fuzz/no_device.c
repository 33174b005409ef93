/* The fuzzers read and plan on the host, and are linked without the back ends. */
#include "backend/backend.h"
#include "support/error.h"

colorsched_status find_backend(colorsched_device device, const backend **found,
                               colorsched_error *error) {
  *found = NULL;
  return FAIL(error, COLORSCHED_ERROR_DEVICE, "a fuzzer has no device %d", (int)device);
}
