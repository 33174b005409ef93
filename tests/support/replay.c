#include "support/replay.h"

#include "support/suite.h"

#include <stdlib.h>

void stir_element(const sample *sets, int32_t element, int64_t width, int64_t *rows) {
  int64_t carry = element + 1;
  for (int64_t i = sets->start[element]; i < sets->start[element + 1]; i++)
    for (int64_t w = 0; w < width && sets->row[i] >= 0; w++)
      rows[sets->row[i] * width + w] = stir(rows[sets->row[i] * width + w], &carry);
}

int64_t *replayed(const sample *sets, const colorsched_plan *plan, int64_t width) {
  colorsched_schedule schedule = colorsched_schedule_defaults();
  ASSERT_OK(colorsched_plan_schedule(plan, &schedule, &error));
  int64_t *rows = calloc(sets->sets.n_rows * width + 1, sizeof *rows);
  if (!rows)
    abort();
  for (int64_t i = 0; i < schedule.n_elements; i++)
    stir_element(sets, schedule.elements[i], width, rows);
  return rows;
}
