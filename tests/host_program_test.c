/* Living in someone else's program: its forks, and its floating-point traps. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for the traps

#include "support/plans.h"
#include "support/quick_case.h"
#include "support/suite.h"

#include <fenv.h>
#include <signal.h>
#include <stdatomic.h>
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

enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

static int note_lost_traps(void *n_lost, const int32_t *elements, int32_t n, int thread) {
  (void)elements;
  (void)thread;
  if (fegetexcept() != TRAPS || fegetround() != FE_TONEAREST)
    atomic_fetch_add((atomic_int *)n_lost, n);
  return 0;
}

static int divide_by_zero(void *zero, const int32_t *elements, int32_t n, int thread) {
  (void)thread;
  volatile double quotient = elements[n - 1] == 8999 ? 1 / *(volatile double *)zero : 0;
  return quotient < 0;
}

static colorsched_runner *runner_of_three_threads(void) {
  sample sets = sample_scattered(9000, 1, 1000000);
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_runner *runner;
  how.threads = 3;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets.sets, NULL, &how, &runner, &error));
  sample_free(&sets);
  return runner;
}

/* The threads exist before the traps are set, so they have not inherited them. */
START_TEST(element_code_has_the_callers_traps_and_flags) {
  colorsched_runner *runner = runner_of_three_threads();
  double zero = 0;
  feclearexcept(FE_ALL_EXCEPT);
  ASSERT_OK(colorsched_for_each(runner, divide_by_zero, &zero, &error));
  ck_assert_int_eq(fetestexcept(TRAPS), FE_DIVBYZERO);
  feclearexcept(FE_ALL_EXCEPT);
  if (feenableexcept(TRAPS) >= 0) { /* some processors have none */
    atomic_int n_lost = 0;
    fesetround(FE_UPWARD);
    ASSERT_OK(colorsched_for_each(runner, note_lost_traps, &n_lost, &error));
    ck_assert(!n_lost && fegetexcept() == TRAPS && fegetround() == FE_UPWARD);
  }
  fesetenv(FE_DFL_ENV);
  colorsched_runner_destroy(runner);
}
END_TEST

START_TEST(the_library_itself_springs_no_trap) {
  sample made = _i < 2 ? sample_grid(3, 20, _i) : sample_lists(_i);
  double *points = calloc(made.sets.n_elements + 1, sizeof *points);
  for (int64_t e = 0; points && _i % 2 && e < made.sets.n_elements; e++)
    points[e] = (double)(e % 17);
  made.sets.points = _i % 3 == 2 ? points : NULL;
  made.sets.point_dims = 1;
  feenableexcept(TRAPS);
  for (colorsched_method method = COLORSCHED_GROW; method <= COLORSCHED_QUICK_FLAT; method++) {
    if (method == COLORSCHED_IMPORTED)
      continue;
    colorsched_plan *plan = plan_with(&made.sets, options_within(&made.sets, method, 200));
    ASSERT_OK(colorsched_verify_plan(plan, &made.sets, NULL, NULL, &error));
    colorsched_plan_destroy(plan);
  }
  fesetenv(FE_DFL_ENV);
  free(points);
  sample_free(&made);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("in a host program", &tests);
  tcase_add_test(tests, a_forked_child_plans_and_runs);
  tcase_add_test(tests, element_code_has_the_callers_traps_and_flags);
  tcase_add_loop_test(tests, the_library_itself_springs_no_trap, 0, 32);
  return suite;
}
