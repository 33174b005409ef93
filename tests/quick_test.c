/* The quick methods on the CPU, which takes the same steps as a GPU. */
#include "support/cards.h"
#include "support/hard_shapes.h"
#include "support/plans.h"
#include "support/replan_case.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static sample lists_or_hard(int seed) {
  return seed < N_HARD_SEEDS ? sample_any(seed) : sample_lists(seed);
}

START_TEST(plans_obey_the_rule_and_their_runners_follow_them) {
  sample made = lists_or_hard(_i);
  assert_quick_agrees(&made, random_quick_options(_i), COLORSCHED_CPU, _i);
  sample_free(&made);
}
END_TEST

START_TEST(every_engine_runs_a_quick_plan) {
  sample made = _i < N_HARD_SEEDS ? sample_any(_i) : sample_lists(_i);
  colorsched_plan_options planning = random_quick_options(_i + 1);
  colorsched_plan *plan = plan_with(&made.sets, planning);
  colorsched_coloring labels = labels_of(plan);
  ck_assert(_i < N_HARD_SEEDS || obeys_rule(&made, &labels));
  assert_engines_agree(&made, plan, COLORSCHED_CPU, _i);
  colorsched_plan_destroy(plan);
  sample_free(&made);
}
END_TEST

START_TEST(a_saved_plan_and_a_runner_from_sets_keep_the_bits) {
  sample made = sample_lists(_i);
  colorsched_plan_options planning = random_quick_options(_i);
  colorsched_plan *plan = plan_with(&made.sets, planning);
  char path[] = "/tmp/colorsched-quick-XXXXXX";
  close(mkstemp(path));
  colorsched_plan *loaded;
  ASSERT_OK(colorsched_plan_save(plan, path, &error));
  ASSERT_OK(colorsched_plan_load(path, &made.sets, &loaded, &error));
  unlink(path);
  ck_assert(same_labels(plan, loaded) && info_of(loaded).method == planning.method);
  scatter_case real = scatter_case_make(&made, colorsched_runner_defaults(), false, _i);
  colorsched_runner *runners[2] = {runner_if_supported(loaded, &real.options)};
  ASSERT_OK(colorsched_runner_create_from_sets(&made.sets, &planning, NULL, runners + 1, &error));
  void *results[2] = {scatter_case_run(&real, runners[0], 0),
                      scatter_case_run(&real, runners[1], 0)};
  ck_assert(!memcmp(results[0], results[1], real.out_bytes));
  ck_assert(scatter_case_hash(&real, plan) == scatter_case_hash(&real, loaded));
  for (int i = 0; i < 2; i++) {
    free(results[i]);
    colorsched_runner_destroy(runners[i]);
  }
  scatter_case_free(&real);
  colorsched_plan_destroy(loaded);
  colorsched_plan_destroy(plan);
  sample_free(&made);
}
END_TEST

START_TEST(awkward_shapes_plan_and_run) {
  sample made = sample_awkward((awkward_shape)(_i / 2), 60000);
  colorsched_plan_options planning = options_for(_i % 2 ? COLORSCHED_QUICK_FLAT : COLORSCHED_QUICK);
  assert_quick_agrees(&made, planning, COLORSCHED_CPU, _i);
  if (_i % 2)
    ck_assert_int_le(checked_info(&made.sets, planning).colors,
                     4 * checked_info(&made.sets, options_for(COLORSCHED_GREEDY)).colors + 8);
  sample_free(&made);
}
END_TEST

START_TEST(tiles_are_full_and_compact) {
  sample made = sample_grid(2 + _i, _i ? 40 : 256, true);
  colorsched_plan_info quick = checked_info(&made.sets, options_for(COLORSCHED_QUICK));
  ck_assert_int_eq(quick.tiles, made.n_entries / quick.tile_entries);
  ck_assert_double_lt(quick.tiles_per_row, _i ? 2.4 : 1.4);
  ck_assert_int_le(checked_info(&made.sets, options_for(COLORSCHED_QUICK_FLAT)).colors,
                   _i ? 22 : 12);
  sample_free(&made);
}
END_TEST

/* The grid's lines crowd towards one corner, and one point lies far away. */
START_TEST(points_of_a_graded_mesh_give_compact_tiles) {
  enum { SIDE = 40 };
  sample made = sample_grid(3, SIDE, true);
  double *points = malloc(3 * made.sets.n_elements * sizeof *points);
  ck_assert(points);
  for (int64_t e = 0; e < made.sets.n_elements; e++)
    for (int64_t axis = 0, row = made.row[8 * e]; axis < 3; axis++, row /= SIDE + 1)
      points[3 * e + axis] = 1e6 + pow(_i ? 1.3 : 1.001, (double)(row % (SIDE + 1)));
  points[0] = 1e30;
  made.sets.points = points;
  made.sets.point_dims = 3;
  ck_assert_double_lt(checked_info(&made.sets, options_for(COLORSCHED_QUICK)).tiles_per_row,
                      _i ? 2.6 : 1.9);
  free(points);
  sample_free(&made);
}
END_TEST

START_TEST(a_replanned_runner_equals_a_new_one) { assert_replans_agree(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(small_sets_fit_a_capacity) { assert_small_sets_fit(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(halves_are_cleared) { assert_halves_are_cleared(COLORSCHED_CPU); }
END_TEST

START_TEST(faults_are_reported) {
  assert_faults_are_reported(COLORSCHED_CPU, _i % 2 ? COLORSCHED_USE_ALL : COLORSCHED_USE_SCATTER,
                             _i / 2 ? COLORSCHED_ON_BAD_DEFER : COLORSCHED_ON_BAD_FAIL);
}
END_TEST

START_TEST(no_schedule_goes_stale) {
  assert_no_schedule_goes_stale(COLORSCHED_CPU, _i ? COLORSCHED_QUICK : COLORSCHED_QUICK_FLAT);
}
END_TEST

START_TEST(wide_fused_code_gets_smaller_quick_tiles) {
  sample made = sample_grid(3, 12, true);
  colorsched_plan *plan =
      plan_with(&made.sets, options_for(_i ? COLORSCHED_QUICK_FLAT : COLORSCHED_QUICK));
  colorsched_runner_options options = colorsched_runner_defaults();
  options.width = 9;
  options.threads = 2;
  colorsched_runner *runner = runner_for_card(plan, &options, SM_75_SHARED);
  ck_assert_str_eq(runner_info_of(runner).accumulate_engine_name, "tiles");
  scatter_case exact = scatter_case_make(&made, options, true, 1);
  void *result = scatter_case_accumulate(&exact, runner);
  ck_assert(!memcmp(result, exact.serial, exact.out_bytes));
  free(result);
  scatter_case_free(&exact);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&made);
}
END_TEST

/* Such rows lie in many tiles. Only a runner that may wait finds that out, and scatters twice. */
START_TEST(a_second_scatter_leaves_the_bits_alone) {
  sample made = sample_scattered(300000, 1 + _i % 2, _i < 2 ? 3000 : 40);
  colorsched_plan_options planning = options_for(COLORSCHED_QUICK);
  planning.tile_entries = _i < 4 ? 0 : 32;
  scatter_case real = scatter_case_make(&made, colorsched_runner_defaults(), false, _i);
  void *results[2];
  for (int i = 0; i < 2; i++) {
    colorsched_runner *runner;
    real.options.uses = COLORSCHED_USE_SCATTER;
    real.options.max_elements = i * made.sets.n_elements;
    ASSERT_OK(
        colorsched_runner_create_from_sets(&made.sets, &planning, &real.options, &runner, &error));
    ck_assert_str_eq(way_of(runner, COLORSCHED_DETAIL_SCATTER), i ? "tiles" : "tiles-twice");
    results[i] = scatter_case_run(&real, runner, 0);
    colorsched_runner_destroy(runner);
  }
  ck_assert(!memcmp(results[0], results[1], real.out_bytes));
  free(results[0]);
  free(results[1]);
  scatter_case_free(&real);
  sample_free(&made);
}
END_TEST

START_TEST(misuse_of_a_capacity_is_refused) {
  const int32_t rows[] = {0, 1, 1, 2};
  colorsched_sets sets = colorsched_sets_fixed_i32(2, 2, rows, 3);
  colorsched_plan_options planning = options_for(COLORSCHED_QUICK);
  colorsched_runner_options options = colorsched_runner_defaults();
  colorsched_runner *runner;
  colorsched_runner *other;
#define CREATE(how) colorsched_runner_create_from_sets(&sets, how, &options, &runner, &error)
  ASSERT_OK(CREATE(&planning));
  ASSERT_FAILS(colorsched_runner_replan(runner, &sets, NULL, &error), COLORSCHED_ERROR_INVALID,
               "`max_elements`");
  colorsched_runner_destroy(runner);
  options.max_rows = 5;
  ASSERT_FAILS(CREATE(&planning), COLORSCHED_ERROR_INVALID, "`max_elements` is 0");
  options.max_elements = 1;
  ASSERT_FAILS(CREATE(&planning), COLORSCHED_ERROR_LIMIT, "have 2 elements");
  options.max_elements = INT32_MAX;
  ASSERT_FAILS(CREATE(&planning), COLORSCHED_ERROR_LIMIT, "times the arity");
  options.max_elements = 2;
  ASSERT_FAILS(CREATE(NULL), COLORSCHED_ERROR_UNSUPPORTED, "quick method");
  ASSERT_OK(CREATE(&planning));
  ASSERT_FAILS(colorsched_runner_create_sharing(runner, NULL, NULL, &other, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "does not share");
  sets.device = COLORSCHED_CUDA;
  ASSERT_FAILS(colorsched_runner_replan(runner, &sets, NULL, &error), COLORSCHED_ERROR_INVALID,
               "runner's device");
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
  sets.device = 7;
  ASSERT_FAILS(colorsched_runner_replan(runner, &sets, NULL, &error), COLORSCHED_ERROR_INVALID,
               "unknown");
  sets.device = COLORSCHED_CPU;
  colorsched_runner_destroy(runner);
  planning.effort = 1;
  ASSERT_FAILS(CREATE(&planning), COLORSCHED_ERROR_INVALID, "neither effort nor balance");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("quick", &tests);
  tcase_add_loop_test(tests, plans_obey_the_rule_and_their_runners_follow_them, 0, 300);
  tcase_add_loop_test(tests, every_engine_runs_a_quick_plan, 0, 120);
  tcase_add_loop_test(tests, a_saved_plan_and_a_runner_from_sets_keep_the_bits, 0, 40);
  tcase_add_loop_test(tests, awkward_shapes_plan_and_run, 0, 2 * N_AWKWARD_SHAPES);
  tcase_add_loop_test(tests, tiles_are_full_and_compact, 0, 2);
  tcase_add_loop_test(tests, points_of_a_graded_mesh_give_compact_tiles, 0, 2);
  tcase_add_loop_test(tests, a_replanned_runner_equals_a_new_one, 0, 100);
  tcase_add_loop_test(tests, small_sets_fit_a_capacity, 0, N_ROOMY_CAPACITIES);
  tcase_add_test(tests, halves_are_cleared);
  tcase_add_loop_test(tests, faults_are_reported, 0, 4);
  tcase_add_loop_test(tests, no_schedule_goes_stale, 0, 2);
  tcase_add_loop_test(tests, wide_fused_code_gets_smaller_quick_tiles, 0, 2);
  tcase_add_loop_test(tests, a_second_scatter_leaves_the_bits_alone, 0, 6);
  tcase_add_test(tests, misuse_of_a_capacity_is_refused);
  return suite;
}
