/* Contacts that change in each step, as exclusive updates on one runner. */
#include "problem.h"

typedef struct solver {
  const int32_t *pairs;
  double *x;
} solver;

static int solve_batch(void *context, const int32_t *contacts, int32_t n, int thread) {
  const solver *now = context;
  (void)thread;
  solve_contacts(now->pairs, contacts, n, now->x);
  return 0;
}

static const cloud *simulate(colorsched_runner *runner, const cloud *start) {
  cloud *discs = copy_of(start);
  for (int step = 0; step < STEPS; step++) {
    begin_step_on_host(discs, step);
    solver now = {discs->pairs[step], discs->x};
    const colorsched_sets sets = contact_sets(COLORSCHED_CPU, now.pairs);
    CHECK(colorsched_runner_replan(runner, &sets, NULL, &error));
    for (int sweep = 0; sweep < SWEEPS; sweep++)
      CHECK(colorsched_for_each(runner, solve_batch, &now, &error));
  }
  return discs;
}

int main(void) {
  const cloud *start = loose_cloud();
  colorsched_runner *runner = contact_runner(COLORSCHED_CPU);
  const cloud *first = simulate(runner, start);
  check_runs(start, first, simulate(runner, start));
  colorsched_runner_destroy(runner);
  return finish();
}
