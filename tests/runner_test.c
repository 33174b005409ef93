/* What a runner chooses, and what it refuses. */
#include "engines/colors/colors.h"
#include "runner/runner.h"
#include "support/hard_shapes.h"
#include "support/plans.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <stdlib.h>

static const int32_t pairs[] = {0, 1, 1, 2};

static colorsched_plan *plan_of(colorsched_sets sets, colorsched_method method) {
  return plan_with(&sets, options_for(method));
}

#define ASSERT_REFUSED(method, change, status, words)                                              \
  do {                                                                                             \
    colorsched_plan *plan = plan_of(colorsched_sets_fixed_i32(2, 2, pairs, 3), method);            \
    colorsched_runner_options options = colorsched_runner_defaults();                              \
    colorsched_runner *runner = NULL;                                                              \
    options.change;                                                                                \
    ASSERT_FAILS(colorsched_runner_create(plan, &options, &runner, &error), status, words);        \
    ck_assert_ptr_null(runner);                                                                    \
    colorsched_plan_destroy(plan);                                                                 \
  } while (0)

START_TEST(bad_options_are_named) {
  ASSERT_REFUSED(COLORSCHED_GROW, width = 0, COLORSCHED_ERROR_INVALID, "width");
  ASSERT_REFUSED(COLORSCHED_GROW, width = INT64_MAX, COLORSCHED_ERROR_LIMIT, "width");
  ASSERT_REFUSED(COLORSCHED_GROW, threads = 100000, COLORSCHED_ERROR_INVALID, "threads");
  ASSERT_REFUSED(COLORSCHED_GROW, uses = 0, COLORSCHED_ERROR_INVALID, "uses");
  ASSERT_REFUSED(COLORSCHED_GREEDY, engine = COLORSCHED_ENGINE_TILES, COLORSCHED_ERROR_UNSUPPORTED,
                 "tiled plan");
  ASSERT_REFUSED(COLORSCHED_ORDERED, engine = COLORSCHED_ENGINE_GATHER,
                 COLORSCHED_ERROR_UNSUPPORTED, "ordered");
  if (colorsched_device_query(COLORSCHED_CUDA, NULL, 0, NULL))
    ASSERT_REFUSED(COLORSCHED_GROW, device = COLORSCHED_CUDA, COLORSCHED_ERROR_DEVICE, "no GPU");
}
END_TEST

START_TEST(bad_calls_are_named) {
  colorsched_plan *plan = plan_of(colorsched_sets_fixed_i32(2, 2, pairs, 3), COLORSCHED_GROW);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.width = 3;
  options.uses = COLORSCHED_USE_SCATTER;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  double values[12] = {0};
  double out[9] = {0};
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  ASSERT_FAILS(colorsched_scatter(runner, NULL, out, NULL, &error), invalid, "`values`");
  ASSERT_FAILS(colorsched_scatter(NULL, values, out, NULL, &error), invalid, "`runner`");
  ASSERT_FAILS(colorsched_for_each(runner, NULL, NULL, &error), invalid, "USE_EXCLUSIVE");
  colorsched_array from = colorsched_array_strided(values, 0, 0);
  colorsched_array two = colorsched_array_separate(out, out + 3, NULL);
  ASSERT_FAILS(colorsched_scatter_strided(runner, &from, &two, NULL, &error), invalid,
               "2 separate");
  colorsched_array four = colorsched_array_separate(out, out, out);
  four.separate[3] = out;
  ASSERT_FAILS(colorsched_scatter_strided(runner, &from, &four, NULL, &error), invalid,
               "4 separate");
  const colorsched_detail_call *call = NULL;
  ASSERT_FAILS(colorsched_detail_fetch(COLORSCHED_DETAIL_VERSION + 1, runner,
                                       COLORSCHED_DETAIL_SCATTER, NULL, NULL, &call, &error),
               COLORSCHED_ERROR_RECOMPILE, "recompile");
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
}
END_TEST

START_TEST(a_million_levels_take_one_pass) {
  enum { N = 1000000 };
  int32_t *links = malloc(sizeof *links * 2 * N);
  for (int32_t i = 0; i < 2 * N; i++)
    links[i] = (i + 1) / 2;
  colorsched_plan *plan =
      plan_of(colorsched_sets_fixed_i32(N, 2, links, N + 1), COLORSCHED_ORDERED);
  colorsched_runner *runner = NULL;
  ASSERT_OK(colorsched_runner_create(plan, NULL, &runner, &error));
  ck_assert_int_eq(plan->info.colors, N);
  ck_assert_int_eq(runner->info.scatter_engine, COLORSCHED_ENGINE_COLORS);
  ck_assert_int_eq(((const colorsched_detail_walk *)runner->calls[COLORSCHED_DETAIL_SCATTER]
                        .prepared.call.tables)
                       ->n_passes,
                   1);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  free(links);
}
END_TEST

START_TEST(tables_follow_the_entries_not_the_rows) {
  const int32_t far_apart[] = {5, 2000000000, 2000000000, 1000000000};
  colorsched_plan *plan =
      plan_of(colorsched_sets_fixed_i32(2, 2, far_apart, INT32_MAX), COLORSCHED_GROW);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = (colorsched_engine)_i;
  options.replace = 1;
  options.threads = 1;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  colorsched_runner_info info = colorsched_runner_info_defaults();
  ASSERT_OK(colorsched_runner_describe(runner, &info, &error));
  ck_assert_int_lt(info.table_bytes + info.scratch_bytes, 8192);
  ck_assert_int_eq(info.repeats, _i != COLORSCHED_ENGINE_ATOMIC);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
}
END_TEST

START_TEST(wide_rows_take_little_scratch) {
  sample sets = sample_hard(SHAPE_HUB);
  colorsched_plan *plan = plan_of(sets.sets, (colorsched_method)_i);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.width = 1 << 16;
  options.threads = 4;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  /* The hub's hundred pieces, and an element for each thread. */
  ck_assert_int_lt(runner->info.scratch_bytes, 128 * options.width * (int64_t)sizeof(double));
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

START_TEST(an_identity_changes_no_value) {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.type = (colorsched_type)(_i % COLORSCHED_DETAIL_N_TYPES);
  options.op = (colorsched_op)(_i / COLORSCHED_DETAIL_N_TYPES);
  sample sets = sample_hard(SHAPE_CHAIN);
  scatter_case made = scatter_case_make(&sets, options, false, 1);
  for (size_t at = 0; at < made.value_bytes; at += colorsched_type_size(options.type))
    ASSERT_OK(colorsched_op_identity(options.op, options.type, (char *)made.values + at, &error));
  colorsched_runner *runner = NULL;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets.sets, NULL, &options, &runner, &error));
  void *result = scatter_case_run(&made, runner, 0);
  ck_assert(!memcmp(result, made.before, made.out_bytes));
  ASSERT_FAILS(colorsched_op_identity(options.op, options.type, NULL, &error),
               COLORSCHED_ERROR_INVALID, "`scalar`");
  free(result);
  colorsched_runner_destroy(runner);
  scatter_case_free(&made);
  sample_free(&sets);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("runner", &tests);
  tcase_add_test(tests, bad_options_are_named);
  tcase_add_test(tests, bad_calls_are_named);
  tcase_add_loop_test(tests, an_identity_changes_no_value, 0,
                      COLORSCHED_DETAIL_N_TYPES * COLORSCHED_DETAIL_N_OPS);
  tcase_add_test(tests, a_million_levels_take_one_pass);
  tcase_add_loop_test(tests, tables_follow_the_entries_not_the_rows, 0, N_FAMILIES);
  tcase_add_loop_test(tests, wide_rows_take_little_scratch, COLORSCHED_GROW, COLORSCHED_METIS);
  return suite;
}
