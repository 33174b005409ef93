// Contacts that are found, colored and solved on the GPU in each step.
#include "../support/gpu.cuh"
#include "problem.h"

__global__ void move_discs(cloud *discs) {
  if (thread_number() < N_DISCS)
    move_disc(discs, thread_number());
}

__global__ void find_all_contacts(const double *x, int32_t *pairs) {
  if (thread_number() < N_DISCS)
    find_contacts(x, thread_number(), pairs);
}

static void solve(colorsched_runner *runner, const int32_t *pairs, double *x) {
  auto code = [] __device__(int, colorsched::rows<double, 2, 2> &mine) {
    if (mine.skipped(0))
      return;
    double a[2] = {mine(0, 0), mine(0, 1)};
    double b[2] = {mine(1, 0), mine(1, 1)};
    push_apart(a, b);
    for (int axis = 0; axis < 2; axis++) {
      mine(0, axis) = a[axis];
      mine(1, axis) = b[axis];
    }
  };
  const colorsched_sets sets = contact_sets(COLORSCHED_CUDA, pairs);
  CHECK(colorsched_runner_replan(runner, &sets, nullptr, &error));
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    CHECK(colorsched::update(runner, x, code, nullptr, &error));
}

static const cloud *simulate(colorsched_runner *runner, const cloud *start) {
  cloud *discs = to_gpu(start, 1);
  for (int step = 0; step < STEPS; step++) {
    move_discs<<<blocks_for(N_DISCS), block_size>>>(discs);
    find_all_contacts<<<blocks_for(N_DISCS), block_size>>>(discs->x, discs->pairs[step]);
    CHECK_CUDA(cudaGetLastError());
    solve(runner, discs->pairs[step], discs->x);
  }
  return to_host(discs, 1);
}

int main() {
  skip_without_gpu();
  const cloud *start = loose_cloud();
  colorsched_runner *runner = contact_runner(COLORSCHED_CUDA);
  const cloud *first = simulate(runner, start);
  check_runs(start, first, simulate(runner, start));
  colorsched_runner_destroy(runner);
  return finish();
}
