// Patches as boxes, with their values in memory or computed where they are needed.
#include "../support/device.hpp"
#include "problem.h"

int main() {
  skip_without_device();
  const patches all = random_patches();
  const float *values = to_device(all.values, N_VALUES);
  const float *amplitudes = to_device(all.amplitude, N_PATCHES);
  for (bool periodic : {false, true}) {
    colorsched::plan plan(patch_sets(all.centers, periodic));
    float *image = device_zeros<float>(N_PIXELS);
    plan.scatter(values, image);
    check_image("from memory", all, periodic, to_host(image, N_PIXELS));

    image = device_zeros<float>(N_PIXELS);
    auto code = [] __device__(float amplitude, colorsched::box_cell cell) {
      return patch_value(amplitude, cell.x, cell.y);
    };
    plan.accumulate_boxes(image, amplitudes, code);
    check_image("from element code", all, periodic, to_host(image, N_PIXELS));
  }
  return finish();
}
