// A runner with a capacity plans again in each step, on its device and with no allocation.
#include "../support/device.hpp"
#include "discs.h"

// It starts with no contacts, and has room for all.
static colorsched_runner *contact_runner() {
  colorsched_sets sets = colorsched_sets_fixed_i32(0, 2, nullptr, N_DISCS);
  colorsched_plan_options planning = colorsched_plan_options_defaults();
  planning.method = COLORSCHED_QUICK_FLAT;
  colorsched_runner_options how = colorsched_runner_defaults();
  sets.device = how.device = device;
  how.width = 2;
  how.uses = COLORSCHED_USE_EXCLUSIVE;
  how.max_elements = N_CONTACTS;
  colorsched_runner *runner;
  CHECK(colorsched_runner_create_from_sets(&sets, &planning, &how, &runner, &error));
  return runner;
}

static void solve(colorsched_runner *runner, const int32_t *pairs, double *x) {
  colorsched_sets sets = colorsched_sets_fixed_i32(N_CONTACTS, 2, pairs, N_DISCS);
  CHECK(colorsched_runner_replan(runner, &sets, nullptr, &error));

  auto code = [] HOST_DEVICE(int, colorsched::rows<double, 2, 2> &mine) {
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
  for (int sweep = 0; sweep < SWEEPS; sweep++)
#ifdef __CUDACC__
    CHECK(colorsched::update(runner, x, code, nullptr, &error));
#else
    CHECK(colorsched::cpu::update(runner, x, code, &error));
#endif
}

static const cloud *simulate(colorsched_runner *runner, const cloud *start) {
  cloud *discs = to_device(start, 1);
  for (int step = 0; step < STEPS; step++) {
    int32_t *pairs = discs->pairs[step];
    parallel_for(N_DISCS, [=] HOST_DEVICE(int disc) { move_disc(discs, disc); });
    parallel_for(N_DISCS, [=] HOST_DEVICE(int disc) { find_contacts(discs->x, disc, pairs); });
    solve(runner, pairs, discs->x);
  }
  return to_host(discs, 1);
}

int main() {
  skip_without_device();
  const cloud *start = loose_cloud();
  colorsched_runner *runner = contact_runner();
  const cloud *first = simulate(runner, start);
  check_runs(start, first, simulate(runner, start));
  colorsched_runner_destroy(runner);
  return finish();
}
