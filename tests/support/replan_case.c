#include "support/replan_case.h"

#include "support/plans.h"
#include "support/suite.h"

/* Returns what the replan reports, itself or later. Each entry then adds 1 to its row, unless
 * `expected` is NULL: then the run must fail as the replan did. */
static colorsched_error replan_and_count(colorsched_runner *runner, colorsched_device device,
                                         colorsched_on_bad_index reaction, colorsched_sets sets,
                                         const int32_t *expected) {
  const int32_t ones[] = {1, 1, 1, 1, 1, 1, 1, 1};
  const int32_t zeros[3] = {0};
  sets.on_bad_index = reaction;
  colorsched_sets placed = place_sets(&sets, device);
  colorsched_error found = {.status = COLORSCHED_OK};
  if (!colorsched_runner_replan(runner, &placed, NULL, &found) &&
      reaction == COLORSCHED_ON_BAD_DEFER)
    colorsched_runner_replan_status(runner, NULL, &found);
  void *values = placed_copy(ones, sizeof ones, device);
  void *out = placed_copy(zeros, sizeof zeros, device);
  for (int run = 0; run < 2 && !expected; run++) {
    ASSERT_FAILS(colorsched_runner_replan_status(runner, NULL, &error), found.status,
                 found.message);
    ASSERT_FAILS(colorsched_scatter(runner, values, out, NULL, &error), found.status,
                 found.message);
  }
  if (expected) {
    ASSERT_OK(colorsched_runner_replan_status(runner, NULL, &error));
    ASSERT_OK(colorsched_scatter(runner, values, out, NULL, &error));
  }
  assert_holds(device, out, expected ? expected : zeros, 3);
  colorsched_device_free(device, values);
  colorsched_device_free(device, out);
  free_placed_sets(&placed);
  return found;
}

#define ASSERT_FAULT(sets, expected, kind, at, words)                                              \
  do {                                                                                             \
    colorsched_error found = replan_and_count(runner, device, reaction, sets, expected);           \
    ck_assert_int_eq(found.status, COLORSCHED_ERROR_##kind);                                       \
    ck_assert_int_eq(found.element, at);                                                           \
    ck_assert_msg(strstr(found.message, words), "%s", found.message);                              \
  } while (0)

void assert_faults_are_reported(colorsched_device device, uint32_t uses,
                                colorsched_on_bad_index reaction) {
  const int64_t good[] = {0, 1, 1, 2, 2, 0, 0, 0, 0};
  const int64_t bad[] = {0, -1, 1, 2, INT64_C(1) << 32, 0, -2, INT64_MAX};
  const int64_t offsets[][5] = {
      {0, 1, 3, 5, 8}, {2, 3, 4, 5, 6}, {0, 3, 2, 4, 6}, {0, 1, 5, 6, 8}, {0, 3, 6, 9, 9}};
  const int32_t skipped[] = {2, 1, 1};
  const int32_t of_good[] = {4, 2, 2};
  const int32_t nothing[] = {0, 0, 0};
  const int32_t *of_bad = reaction == COLORSCHED_ON_BAD_DEFER ? skipped : NULL;
  const int32_t *none = of_bad ? nothing : NULL;
  colorsched_plan_options planning = options_for(COLORSCHED_QUICK);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.device = device;
  options.type = COLORSCHED_I32;
  options.uses = uses;
  options.max_elements = 4;
  options.max_entries = 8;
  options.max_arity = 3;
  colorsched_sets sets = colorsched_sets_fixed_i64(4, 2, bad, 3);
  colorsched_sets placed = place_sets(&sets, device);
  colorsched_runner *runner;
  placed.on_bad_index = reaction;
  ASSERT_FAILS(colorsched_runner_create_from_sets(&placed, &planning, &options, &runner, &error),
               COLORSCHED_ERROR_INVALID, "element 2 lists row 4294967296");
  placed.n_elements = 0;
  ASSERT_OK(colorsched_runner_create_from_sets(&placed, &planning, &options, &runner, &error));
  free_placed_sets(&placed);

  ASSERT_FAULT(sets, of_bad, INVALID, 2, "but there are 3 rows");
  ASSERT_FAULT(colorsched_sets_fixed_i64(1, 1, bad + 6, 3), none, INVALID, 0, "only -1 is padding");
  ck_assert(!replan_and_count(runner, device, COLORSCHED_ON_BAD_SKIP, sets, skipped).status);
  sets.strict = 1;
  ASSERT_FAULT(sets, of_bad, INVALID, 0, "lists -1 at corner 1");
  ASSERT_FAULT(colorsched_sets_mixed_i64(4, offsets[0], bad, 3), of_bad, INVALID, 2, "4294967296");
  ASSERT_FAULT(colorsched_sets_mixed_i64(4, offsets[1], good, 3), none, INVALID, -1,
               "offsets[0] is 2");
  ASSERT_FAULT(colorsched_sets_mixed_i64(4, offsets[2], good, 3), none, INVALID, 1,
               "fall from 3 to 2");
  ASSERT_FAULT(colorsched_sets_mixed_i64(4, offsets[3], good, 3), none, LIMIT, 1, "`max_arity`");
  ASSERT_FAULT(colorsched_sets_mixed_i64(4, offsets[4], good, 3), none, LIMIT, 2, "`max_entries`");
  sets = colorsched_sets_mixed_i64(4, offsets[2], good, 3);
  ck_assert(replan_and_count(runner, device, COLORSCHED_ON_BAD_SKIP, sets, NULL).status);
  sets = colorsched_sets_fixed_i64(4, 2, good, 3);
  ck_assert(!replan_and_count(runner, device, reaction, sets, of_good).status);

  ASSERT_FAULT(colorsched_sets_fixed_i64(3, 3, good, 3), NULL, LIMIT, -1, "`max_entries` is 8");
  ASSERT_FAULT(colorsched_sets_fixed_i64(5, 1, good, 3), NULL, LIMIT, -1, "`max_elements` is 4");
  ASSERT_FAULT(colorsched_sets_fixed_i64(1, 4, good, 3), NULL, LIMIT, -1, "`max_arity` is 3");
  ASSERT_FAULT(colorsched_sets_fixed_i64(1, 1, good, 4), NULL, LIMIT, -1, "`max_rows` is 3");
  ck_assert(!replan_and_count(runner, device, reaction, sets, of_good).status);
  colorsched_runner_destroy(runner);
}

void assert_no_schedule_goes_stale(colorsched_device device, colorsched_method method) {
  const int32_t apart[] = {0, 1, 2, 3};
  const int32_t clashing[] = {0, 1, 1, 2, 2, 0, 0, 3};
  colorsched_sets sets[] = {colorsched_sets_fixed_i32(2, 2, apart, 4),
                            colorsched_sets_fixed_i32(4, 2, clashing, 4)};
  colorsched_sets placed[] = {place_sets(sets, device), place_sets(sets + 1, device)};
  colorsched_plan_options planning = options_for(method);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.device = device;
  options.max_elements = 8;
  colorsched_runner *runner;
  const colorsched_schedule *live;
  colorsched_schedule copy;
  ASSERT_OK(colorsched_runner_create_from_sets(placed, &planning, &options, &runner, &error));
  ASSERT_OK(colorsched_runner_live_schedules(runner, &live, NULL, &error));
  ck_assert_int_eq(live->color_start[live->n_colors], 2);
  ASSERT_OK(colorsched_runner_replan(runner, placed + 1, NULL, &error));
  ck_assert(live->n_colors >= 3 && live->color_start[live->n_colors] == 4);
  ASSERT_OK(colorsched_runner_schedule(runner, &copy, &error));
  ASSERT_FAILS(colorsched_runner_replan(runner, placed, NULL, &error), COLORSCHED_ERROR_INVALID,
               "colorsched_runner_live_schedules");
  ck_assert_int_eq(copy.color_start[copy.n_colors], 4);
  colorsched_runner_destroy(runner);
  free_placed_sets(placed);
  free_placed_sets(placed + 1);
}
