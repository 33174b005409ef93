/* An ordered plan: threads give what the serial loop gives, bit for bit. */
#include "problem.h"

static int relax_batch(void *all, const int32_t *unknowns, int32_t n, int thread) {
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    relax_all_systems(*(const equations *)all, unknowns[i]);
  return 0;
}

static int follow_batch(void *sums, const int32_t *links, int32_t n, int thread) {
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    follow_link(sums, links[i]);
  return 0;
}

int main(void) {
  equations all = random_equations();
  colorsched_plan *plan = plan_sweep(all.stencil);
  colorsched_runner *runner = runner_on(COLORSCHED_CPU, plan, COLORSCHED_F64, 1);
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    CHECK(colorsched_for_each(runner, relax_batch, &all, &error));
  check_sweeps(all, plan, all.x);

  const int n_links = 1000000;
  int64_t *sums = zeros(n_links + 1, sizeof *sums);
  colorsched_plan *chain = plan_chain(n_links);
  runner = runner_on(COLORSCHED_CPU, chain, COLORSCHED_I64, 1);
  CHECK(colorsched_for_each(runner, follow_batch, sums, &error));
  check_chain(n_links, chain, sums);
  return finish();
}
