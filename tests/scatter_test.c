/* Values in memory on the CPU, through every method and engine. */
#include "support/hard_shapes.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

START_TEST(every_engine_matches_the_serial_loop) {
  sample sets = sample_any(_i);
  colorsched_plan *plan = random_plan(&sets, _i);
  assert_engines_agree(&sets, plan, COLORSCHED_CPU, _i);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

static uint64_t result_hash(scatter_case *made, const colorsched_plan *plan, int threads) {
  made->options.threads = threads;
  return scatter_case_hash(made, plan);
}

START_TEST(one_hash_across_threads_and_rounding_modes) {
  sample sets = sample_hard(SHAPE_NO_LOCALITY);
  colorsched_plan *plan = random_plan(&sets, COLORSCHED_GROW);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = (colorsched_engine)_i;
  scatter_case made = scatter_case_make(&sets, options, false, 1);
  uint64_t hash = result_hash(&made, plan, 1);
  ck_assert_uint_eq(result_hash(&made, plan, 2), hash);
  ck_assert_uint_eq(result_hash(&made, plan, 7), hash);
  fesetround(FE_UPWARD);
  ck_assert_uint_eq(result_hash(&made, plan, 2), hash);
  ck_assert_int_eq(fegetround(), FE_UPWARD);
  scatter_case_free(&made);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

/* Some layouts are read a whole row at a time, and the others a component at a time. */
START_TEST(wide_rows_have_the_same_bits_in_every_layout) {
  enum { ENTRIES = 400, ROWS = 70 };
  static const int64_t widths[] = {8, 13, 64, 512, 513, 1100};
  uint64_t state = (uint64_t)_i;
  int32_t indices[ENTRIES];
  int64_t rows[ENTRIES];
  int64_t start[ENTRIES / 2 + 1];
  for (int i = 0; i < ENTRIES; i++) /* row 3 is cut into pieces, and some entries are skipped */
    rows[i] = indices[i] = i % 3 ? (int32_t)random_below(&state, ROWS) - 1 : 3;
  for (int e = 0; e <= ENTRIES / 2; e++)
    start[e] = 2 * e;
  sample sets = {.sets = colorsched_sets_fixed_i32(ENTRIES / 2, 2, indices, ROWS),
                 .n_entries = ENTRIES,
                 .start = start,
                 .row = rows};
  colorsched_plan *plan = random_plan(&sets, COLORSCHED_GROW);
  colorsched_runner_options options = random_runner_options(_i);
  options.width = widths[_i % 6];
  options.engine = COLORSCHED_ENGINE_GATHER;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  for (int exact = 0; exact < 2; exact++) {
    scatter_case made = scatter_case_make(&sets, options, exact, _i);
    void *first = scatter_case_run(&made, runner, 0);
    for (int layout = 1; layout < 12; layout++) {
      void *out = scatter_case_run(&made, runner, layout);
      ck_assert_mem_eq(out, exact ? made.serial : first, made.out_bytes);
      free(out);
    }
    free(first);
    scatter_case_free(&made);
  }
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
}
END_TEST

START_TEST(zeros_and_nans_combine_in_any_order) {
  const int32_t rows[] = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4};
  const double values[] = {0.0, -0.0, -0.0, 0.0, NAN, 1, 1, NAN, -0.0, -0.0};
  colorsched_sets sets = colorsched_sets_fixed_i32(10, 1, rows, 6);
  colorsched_plan *plan = NULL;
  ASSERT_OK(colorsched_plan_create(&sets, NULL, &plan, &error));
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = (colorsched_engine)(_i / 3);
  options.op = (colorsched_op)(_i % 3);
  options.replace = 1;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  double out[] = {7, 7, 7, 7, 7, 7};
  ASSERT_OK(colorsched_scatter(runner, values, out, NULL, &error));
  for (int row = 0; row < 2; row++) {
    ck_assert(out[row] == 0 && !signbit(out[row]) == (options.op != COLORSCHED_MIN));
    ck_assert(isnan(out[2 + row]));
  }
  ck_assert(out[4] == 0 && signbit(out[4]));
  ck_assert(out[5] == 7);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("scatter", &tests);
  tcase_add_loop_test(tests, every_engine_matches_the_serial_loop, 0, 240);
  tcase_add_loop_test(tests, one_hash_across_threads_and_rounding_modes, COLORSCHED_ENGINE_AUTO,
                      COLORSCHED_ENGINE_ATOMIC);
  tcase_add_loop_test(tests, wide_rows_have_the_same_bits_in_every_layout, 0, 36);
  tcase_add_loop_test(tests, zeros_and_nans_combine_in_any_order, 0, 3 * N_SCATTER_FAMILIES);
  return suite;
}
