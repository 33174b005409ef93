/* The fuzzers read and plan on the host, and are linked without the code that runs a plan. */
#include "order_free/jobs.h"
#include "support/error.h"

#include <stdlib.h>

const order_free_calls cpu_order_free = {0};

void cpu_scatter(const prepared_call *prepared, const colorsched_array *values,
                 const colorsched_array *out) {
  (void)prepared;
  (void)values;
  (void)out;
  abort();
}

colorsched_status cpu_assemble(const colorsched_detail_assembly *job, matrix_step step, int threads,
                               void *stream, colorsched_error *error) {
  (void)job;
  (void)step;
  (void)threads;
  (void)stream;
  (void)error;
  abort();
}

colorsched_status find_backend(colorsched_device device, const backend **found,
                               colorsched_error *error) {
  *found = NULL;
  return FAIL(error, COLORSCHED_ERROR_DEVICE, "a fuzzer has no device %d", (int)device);
}
