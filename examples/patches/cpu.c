/* Patches as boxes, with their values in memory. */
#include "problem.h"

int main(void) {
  patches all = random_patches();
  for (int periodic = 0; periodic < 2; periodic++) {
    colorsched_sets sets = patch_sets(all.centers, periodic);
    float *image = zeros(N_PIXELS, sizeof *image);
    colorsched_output out = colorsched_output_f32(image, 1);
    CHECK(colorsched_plan_scatter(plan_with(&sets, NULL), all.values, &out, NULL, &error));
    check_image("from memory", all, periodic, image);
  }
  return finish();
}
