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
  colorsched_sets links = colorsched_sets_fixed_i32(N_LINKS, 2, sheet.ends, N_POINTS);
  colorsched_plan *plan = plan_with(&links, NULL);
  for (int step = 0; step < STEPS; step++) {
    for (int point = 0; point < N_POINTS; point++)
      move_point(sheet.x, previous, point);
    CHECK(colorsched_plan_update(plan, restore_batch, &sheet, &error));
  }
  check_cloth(sheet.ends, schedule_of(plan).elements, sheet.x);
  return finish();
}
