/* Complex sums: the alternating currents that leave each node of a ring of equal branches. */
#include "../support/example.h"

#include <complex.h>

enum { N_NODES = 1000, N_BRANCHES = N_NODES, WAVES = 37 };
#define PHASE_STEP (2 * PI * WAVES / N_NODES)
#define ADMITTANCE (0.3 - 0.4 * I)

static double complex voltage(int node) { return cexp(I * PHASE_STEP * node); }

int main(void) {
  int32_t *ends = zeros(2 * N_BRANCHES, sizeof *ends);
  double complex *currents = zeros(2 * N_BRANCHES, sizeof *currents);
  for (int branch = 0; branch < N_BRANCHES; branch++) {
    int32_t from = ends[2 * branch] = branch;
    int32_t to = ends[2 * branch + 1] = (branch + 1) % N_NODES;
    currents[2 * branch] = ADMITTANCE * (voltage(from) - voltage(to));
    currents[2 * branch + 1] = -currents[2 * branch];
  }
  colorsched_sets sets = colorsched_sets_fixed_i32(N_BRANCHES, 2, ends, N_NODES);
  colorsched_plan *plan = plan_with(&sets, NULL);

  double complex *leaving = zeros(N_NODES, sizeof *leaving);
  colorsched_output out = colorsched_output_of(COLORSCHED_COMPLEX_F64, leaving, 1);
  CHECK(colorsched_plan_scatter(plan, currents, &out, NULL, &error));

  /* A wave is an eigenvector of the ring. */
  double complex *exact = zeros(N_NODES, sizeof *exact);
  for (int node = 0; node < N_NODES; node++)
    exact[node] = ADMITTANCE * (2 - 2 * cos(PHASE_STEP)) * voltage(node);
  double distance = largest_difference((double *)leaving, (double *)exact, 2 * N_NODES);
  expect(distance < 1e-12, "the currents are those of the closed form, to within %.0e", distance);
  return finish();
}
