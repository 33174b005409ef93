// An ordered plan with a warp per element, whose leader broadcasts to the others.
#include "../support/gpu.cuh"
#include "problem.h"

static void sweep(colorsched_runner *runner, equations all) {
  auto code = [=] __device__(int unknown, colorsched::warp_team team) {
    double inverse = team.rank() == 0 ? inverse_diagonal(all, unknown) : 0;
    inverse = team.broadcast(inverse); // all wait here for the leader
    relax(all, unknown, team.rank(), inverse);
  };
  CHECK(colorsched::for_each<colorsched::warp_team>(runner, code, nullptr, &error));
}

static void run_chain(int n_links) {
  int64_t *sums = gpu_zeros<int64_t>(n_links + 1);
  colorsched_plan *plan = plan_chain(n_links);
  colorsched_runner *runner = runner_on(COLORSCHED_CUDA, plan, COLORSCHED_I64, 1);
  auto code = [=] __device__(int link, colorsched::thread_team) { follow_link(sums, link); };
  size_t launches = run_as_graph(
      1, [&](cudaStream_t stream) { CHECK(colorsched::for_each(runner, code, stream, &error)); });
  check_chain(n_links, plan, to_host(sums, n_links + 1));
  expect(launches == 1, "it takes %zu launch", launches);
}

int main() {
  skip_without_gpu();
  const equations host = random_equations();
  const equations all = {to_gpu(host.stencil, STENCIL * N_UNKNOWNS),
                         to_gpu(host.weight, STENCIL * N_UNKNOWNS), to_gpu(host.b, N_VALUES),
                         gpu_zeros<double>(N_VALUES)};
  colorsched_plan *plan = plan_sweep(host.stencil);
  colorsched_runner *runner = runner_on(COLORSCHED_CUDA, plan, COLORSCHED_F64, 1);
  for (int i = 0; i < SWEEPS; i++)
    sweep(runner, all);
  check_sweeps(host, plan, to_host(all.x, N_VALUES));

  // TEST_SEEDS shortens the tests for compute-sanitizer, which takes long over each level.
  run_chain(getenv("TEST_SEEDS") ? 5000 : 1000000);
  return finish();
}
