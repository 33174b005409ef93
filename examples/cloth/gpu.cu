// Distance constraints through colorsched::update, which keeps a tile's points in shared memory.
#include "../support/gpu.cuh"
#include "problem.h"

__global__ void move_points(double *x, double *previous) {
  if (thread_number() < N_POINTS)
    move_point(x, previous, thread_number());
}

static void restore(colorsched_runner *runner, const int32_t *ends, double *x,
                    cudaStream_t stream) {
  auto code = [=] __device__(int link, colorsched::rows<double, 2, 3> &mine) {
    double a[3] = {mine(0, 0), mine(0, 1), mine(0, 2)};
    double b[3] = {mine(1, 0), mine(1, 1), mine(1, 2)};
    restore_length(ends + 2 * link, a, b);
    for (int axis = 0; axis < 3; axis++) {
      mine(0, axis) = a[axis];
      mine(1, axis) = b[axis];
    }
  };
  CHECK(colorsched::update(runner, x, code, stream, &error));
}

int main() {
  skip_without_gpu();
  const int32_t *ends = cloth_links();
  colorsched_plan *plan = plan_links(ends);
  colorsched_runner *runner = runner_on(COLORSCHED_CUDA, plan, COLORSCHED_F64, 3);
  const int32_t *ends_on_gpu = to_gpu(ends, 2 * N_LINKS);
  double *x = to_gpu(flat_cloth(1, 0), 3 * N_POINTS);
  double *previous = to_gpu(flat_cloth(1, 0), 3 * N_POINTS);
  run_as_graph(STEPS, [&](cudaStream_t stream) {
    move_points<<<blocks_for(N_POINTS), block_size, 0, stream>>>(x, previous);
    CHECK_CUDA(cudaGetLastError());
    restore(runner, ends_on_gpu, x, stream);
  });
  check_cloth(plan, ends, to_host(x, 3 * N_POINTS));
  return finish();
}
