// An ordered plan with a warp per element, whose leader broadcasts to the others.
#include "../support/device.hpp"
#include "problem.h"

static void run_sweeps(equations host) {
  const equations all = {to_device(host.stencil, STENCIL * N_UNKNOWNS),
                         to_device(host.weight, STENCIL * N_UNKNOWNS), to_device(host.b, N_VALUES),
                         device_zeros<double>(N_VALUES)};
  colorsched::plan plan(sweep_sets(host.stencil), COLORSCHED_ORDERED);
  auto code = [=] __device__(int unknown, colorsched::warp_team team) {
    double inverse = team.rank() == 0 ? inverse_diagonal(all, unknown) : 0;
    inverse = team.broadcast(inverse); // all wait here for the leader
    relax(all, unknown, team.rank(), inverse);
  };
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    plan.for_each<colorsched::warp_team>(all.x, code);
  check_sweeps(host, plan.schedule().n_colors, to_host(all.x, N_VALUES));
}

static void run_chain(int n_links) {
  int64_t *sums = device_zeros<int64_t>(n_links + 1);
  colorsched::plan plan(chain_sets(n_links), COLORSCHED_ORDERED);
  auto code = [=] __device__(int link, colorsched::thread_team) { follow_link(sums, link); };
  size_t launches =
      run_as_graph(1, [&](cudaStream_t stream) { plan.for_each(sums, code, stream); });
  check_chain(n_links, plan.schedule().n_colors, to_host(sums, n_links + 1));
  expect(launches == 1, "it takes %zu launch", launches);
}

int main() {
  skip_without_device();
  run_sweeps(random_equations());
  // TEST_SEEDS shortens the tests for compute-sanitizer, which takes long over each level.
  run_chain(getenv("TEST_SEEDS") ? 5000 : 1000000);
  return finish();
}
