/* Distance constraints as exclusive updates. */
#include "problem.h"

typedef struct cloth {
  const int32_t *ends;
  double *x;
} cloth;

static int restore_batch(void *context, const int32_t *links, int32_t n, int thread) {
  const cloth *sheet = context;
  (void)thread;
  restore_links(sheet->ends, links, n, sheet->x);
  return 0;
}

int main(void) {
  cloth sheet = {cloth_links(), flat_cloth(1, 0)};
  double *previous = flat_cloth(1, 0);
  colorsched_plan *plan = plan_links(sheet.ends);
  colorsched_runner *runner = runner_on(COLORSCHED_CPU, plan, COLORSCHED_F64, 3);
  for (int step = 0; step < STEPS; step++) {
    for (int point = 0; point < N_POINTS; point++)
      move_point(sheet.x, previous, point);
    CHECK(colorsched_for_each(runner, restore_batch, &sheet, &error));
  }
  check_cloth(plan, sheet.ends, sheet.x);
  return finish();
}
