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
  colorsched_plan *plan = plan_by(sweep_sets(all.stencil), COLORSCHED_ORDERED);
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    CHECK(colorsched_plan_update(plan, relax_batch, &all, &error));
  check_sweeps(all, schedule_of(plan).n_colors, all.x);

  const int n_links = 1000000;
  int64_t *sums = zeros(n_links + 1, sizeof *sums);
  colorsched_plan *chain = plan_by(chain_sets(n_links), COLORSCHED_ORDERED);
  CHECK(colorsched_plan_update(chain, follow_batch, sums, &error));
  check_chain(n_links, schedule_of(chain).n_colors, sums);
  return finish();
}
