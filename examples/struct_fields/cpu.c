/* Whole fields need no schedule; bit-fields need a granule. On a CPU the race between bit-fields
 * strikes too seldom to show, so the checker points it out instead. */
#include "problem.h"

static int count_batch(void *records, const int32_t *counters, int32_t n, int thread) {
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    count_in_bits(records, counters[i]);
  return 0;
}

int main(void) {
  whole_bytes *bytes = zeros(N_RECORDS, sizeof *bytes);
#pragma omp parallel for schedule(static, 1) num_threads(FIELDS)
  for (int counter = 0; counter < N_COUNTERS; counter++)
    count_in_bytes(bytes, counter);
  expect(lost_in_bytes(bytes) == 0, "8-, 16- and 32-bit fields lose nothing without a schedule");

  colorsched_sets sets = counter_sets();
  colorsched_coloring all_at_once = colorsched_coloring_defaults();
  all_at_once.n_elements = N_COUNTERS;
  all_at_once.color = zeros(N_COUNTERS, sizeof(int32_t));
  all_at_once.granule = FIELDS;
  colorsched_error conflict = {0};
  colorsched_status status = colorsched_coloring_check(&sets, &all_at_once, &conflict);
  expect(status == COLORSCHED_ERROR_CONFLICT, "bit-fields would race: %s", conflict.message);

  bit_fields *bits = zeros(N_RECORDS, sizeof *bits);
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.granule = FIELDS;
  CHECK(colorsched_plan_update(plan_with(&sets, &options), count_batch, bits, &error));
  expect(lost_in_bits(bits) == 0, "bit-fields lose nothing with a granule of %d", FIELDS);
  return finish();
}
