/* Living in someone else's program: its forks. */
#include "support/plans.h"
#include "support/suite.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool sums_count_the_entries(colorsched_runner *runner, const colorsched_sets *sets) {
  int64_t n_entries = sets->n_elements * sets->arity;
  double *values = malloc((size_t)n_entries * sizeof *values);
  double *out = calloc((size_t)sets->n_rows, sizeof *out);
  for (int64_t i = 0; values && i < n_entries; i++)
    values[i] = 1;
  bool ran = values && out && !colorsched_scatter(runner, values, out, NULL, NULL);
  for (int64_t row = 0; ran && row < sets->n_rows; row++)
    n_entries -= (int64_t)out[row];
  free(values);
  free(out);
  return !n_entries;
}

START_TEST(a_forked_child_plans_and_runs) {
  enum { SECONDS_BEFORE_A_HANG = 60 };
  sample grid = sample_grid(3, 44, false);
  colorsched_plan_options options = options_for(COLORSCHED_GROW);
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_runner *runner = NULL;
  options.threads = how.threads = 2;
  colorsched_plan *plan = plan_with(&grid.sets, options);
  ASSERT_OK(colorsched_runner_create(plan, &how, &runner, &error));
  ck_assert(sums_count_the_entries(runner, &grid.sets));
  pid_t child = fork();
  if (!child) {
    signal(SIGALRM, SIG_DFL);
    alarm(SECONDS_BEFORE_A_HANG);
    colorsched_plan *own_plan = NULL;
    colorsched_runner *own = NULL;
    _exit(colorsched_plan_create(&grid.sets, &options, &own_plan, NULL) ||
          colorsched_runner_create(own_plan, &how, &own, NULL) ||
          !sums_count_the_entries(own, &grid.sets) || !sums_count_the_entries(runner, &grid.sets));
  }
  int status = -1;
  ck_assert_int_eq(waitpid(child, &status, 0), child);
  ck_assert_int_eq(status, 0);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&grid);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("in a host program", &tests);
  tcase_add_test(tests, a_forked_child_plans_and_runs);
  return suite;
}
