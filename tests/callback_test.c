/* The caller's own code on the CPU: computed values, exclusive updates, and the schedule's arrays.
 */
#include "support/cards.h"
#include "support/hard_shapes.h"
#include "support/replay.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <stdlib.h>

START_TEST(accumulate_gives_the_bits_of_stored_values) {
  sample sets = sample_any(_i);
  colorsched_plan *plan = random_plan(&sets, _i);
  for (int family = 0; family < N_SCATTER_FAMILIES; family++) {
    colorsched_runner_options options = random_runner_options(_i);
    options.engine = (colorsched_engine)family;
    colorsched_runner *runner = runner_if_supported(plan, &options);
    if (runner && runner_info_of(runner).accumulate_engine) {
      /* Under auto the two calls may take different engines. */
      bool exact =
          family == COLORSCHED_ENGINE_AUTO || family == COLORSCHED_ENGINE_ATOMIC || _i % 5 == 0;
      scatter_case made = scatter_case_make(&sets, options, exact, _i);
      void *computed = scatter_case_accumulate(&made, runner);
      void *stored = scatter_case_run(&made, runner, 0);
      ck_assert(!memcmp(computed, exact ? made.serial : stored, made.out_bytes));
      free(computed);
      free(stored);
      scatter_case_free(&made);
    }
    colorsched_runner_destroy(runner);
  }
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

typedef struct stirring {
  const sample *sets;
  int64_t *rows;
} stirring;

/* Backwards, since the elements of a batch must not depend on each other. */
static int stir_batch(void *context, const int32_t *elements, int32_t n, int thread) {
  const stirring *job = context;
  while (n--)
    stir_element(job->sets, elements[n], 1, job->rows);
  return thread < 0;
}

static void stir_by_schedule(const colorsched_runner *runner, stirring *job) {
  colorsched_schedule plan = colorsched_schedule_defaults();
  ASSERT_OK(colorsched_runner_schedule(runner, &plan, &error));
  for (int32_t color = 0; color < plan.n_colors; color++)
    for (int32_t tile = plan.color_start[color + 1] - 1; tile >= plan.color_start[color]; tile--)
      for (int32_t step = plan.tile_start[tile]; step < plan.tile_start[tile + 1]; step++)
        stir_batch(job, plan.elements + plan.step_start[step],
                   plan.step_start[step + 1] - plan.step_start[step], 0);
}

START_TEST(exclusive_updates_match_a_serial_replay) {
  sample sets = sample_any(_i);
  colorsched_plan *plan = random_plan(&sets, _i);
  colorsched_runner_options options = random_runner_options(_i);
  options.op = COLORSCHED_ADD;
  options.replace = 0;
  options.uses = COLORSCHED_USE_EXCLUSIVE;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  int64_t *expected = replayed(&sets, plan, 1);
  colorsched_plan_destroy(plan);
  size_t bytes = sets.sets.n_rows * sizeof(int64_t);
  stirring job = {&sets, calloc(bytes + 1, 1)};
  ASSERT_OK(colorsched_for_each(runner, stir_batch, &job, &error));
  ck_assert(!memcmp(job.rows, expected, bytes));
  memset(job.rows, 0, bytes);
  stir_by_schedule(runner, &job);
  ck_assert(!memcmp(job.rows, expected, bytes));
  free(job.rows);
  free(expected);
  colorsched_runner_destroy(runner);
  sample_free(&sets);
}
END_TEST

static int refuse_batch(void *context, const int32_t *elements, int32_t n, int thread) {
  (void)context;
  (void)thread;
  return n > 0 && elements[0] >= 0 ? 42 : 0;
}

static int refuse_values(void *context, const int32_t *elements, int32_t n, void *values,
                         int thread) {
  (void)values;
  return refuse_batch(context, elements, n, thread);
}

START_TEST(a_failed_callback_ends_the_run) {
  sample sets = sample_hard(SHAPE_CHAIN);
  colorsched_plan *plan = random_plan(&sets, _i);
  colorsched_runner_options options = colorsched_runner_defaults();
  colorsched_runner *runner = runner_if_supported(plan, &options);
  double *out = calloc(sets.sets.n_rows, sizeof *out);
  colorsched_array rows = colorsched_array_strided(out, 0, 0);
  ASSERT_FAILS(colorsched_for_each(runner, refuse_batch, NULL, &error), COLORSCHED_ERROR_CALLBACK,
               "42");
  ASSERT_FAILS(colorsched_accumulate(runner, refuse_values, NULL, &rows, &error),
               COLORSCHED_ERROR_CALLBACK, "42");
  free(out);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("callbacks", &tests);
  tcase_add_loop_test(tests, accumulate_gives_the_bits_of_stored_values, 0, 120);
  tcase_add_loop_test(tests, exclusive_updates_match_a_serial_replay, 0, 120);
  tcase_add_loop_test(tests, a_failed_callback_ends_the_run, 0, 4);
  return suite;
}
