/* Matrix and right-hand side in one pass, under a plan made on the nodes. */
#include "problem.h"

static int add_elements(void *context, const int32_t *elements, int32_t n, int thread) {
  const assembly *job = context;
  shape table[MOST_POINTS * MOST_NODES] = {{0}};
  (void)thread;
  for (int32_t i = 0; i < n; i++) {
    tabulate(job->kind[elements[i]], table, 0, 1);
    add_element(job, elements[i], table, 0, 1);
  }
  return 0;
}

int main(void) {
  model mixed = mixed_model();
  colorsched_plan *plan = plan_by(&mixed.nodes, COLORSCHED_GREEDY);
  colorsched_runner *runner = runner_on(COLORSCHED_CPU, plan, COLORSCHED_F64, 1);
  CHECK(colorsched_for_each(runner, add_elements, &mixed.job, &error));
  check_assembly(&mixed, mixed.job.values, mixed.job.load);
  colorsched_matrix_destroy(mixed.matrix);
  return finish();
}
