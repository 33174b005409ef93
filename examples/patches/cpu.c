/* Patches as boxes, with their values in memory. */
#include "problem.h"

int main(void) {
  patches all = random_patches();
  for (int periodic = 0; periodic < 2; periodic++) {
    colorsched_plan *plan = plan_patches(all.centers, periodic);
    colorsched_runner *runner = runner_on(COLORSCHED_CPU, plan, COLORSCHED_F32, 1);
    float *image = zeros(N_PIXELS, sizeof *image);
    CHECK(colorsched_scatter(runner, all.values, image, NULL, &error));
    check_image("from memory", all, periodic, image);
  }
  return finish();
}
