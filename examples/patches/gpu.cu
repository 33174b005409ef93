// Patches as boxes, with their values in memory or computed where they are needed.
#include "../support/gpu.cuh"
#include "problem.h"

static void add_computed(colorsched_runner *runner, const float *amplitudes, float *image) {
  auto code = [] __device__(float amplitude, colorsched::box_cell cell) {
    return patch_value(amplitude, cell.x, cell.y);
  };
  CHECK(colorsched::accumulate_boxes<float>(runner, image, amplitudes, code, nullptr, &error));
}

int main() {
  skip_without_gpu();
  patches all = random_patches();
  for (int periodic = 0; periodic < 2; periodic++) {
    colorsched_plan *plan = plan_patches(all.centers, periodic);
    colorsched_runner *runner = runner_on(COLORSCHED_CUDA, plan, COLORSCHED_F32, 1);
    float *image = gpu_zeros<float>(N_PIXELS);
    CHECK(colorsched_scatter(runner, to_gpu(all.values, N_VALUES), image, nullptr, &error));
    check_image("from memory", all, periodic, to_host(image, N_PIXELS));

    image = gpu_zeros<float>(N_PIXELS);
    add_computed(runner, to_gpu(all.amplitude, N_PATCHES), image);
    check_image("from fused code", all, periodic, to_host(image, N_PIXELS));
  }
  return finish();
}
