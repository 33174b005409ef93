/* The atomic engine: elements in input order, with no tables of its own. */
#include "engines/engine.h"
#include "support/numbers.h"

static void run_atomic(cpu_run *run, const void *tables) {
  (void)tables;
  int32_t n_elements = run->operands.call->sets.n_elements;
  int32_t batch = run->workers->batch_elements;
#pragma omp for schedule(static)
  for (int64_t first = 0; first < n_elements; first += batch) {
    int32_t elements[MAX_BATCH_ELEMENTS];
    int32_t n = (int32_t)min64(batch, n_elements - first);
    run_batch(run, count_from(first, n, elements), n, true);
  }
}

static bool writes_in_place(const void *tables, const engine_request *request) {
  (void)tables;
  (void)request;
  return true;
}

const engine atomic_engine = {
    .name = "atomic", .writes_in_place = writes_in_place, .run_on_cpu = run_atomic};
