/* What holds for every plan, on seeded sets of every form. */
#include "plan/plan.h"
#include "support/plans.h"
#include "support/replay.h"
#include "support/suite.h"

#include <stdlib.h>

static colorsched_plan_options random_options(const colorsched_sets *sets, colorsched_method method,
                                              uint64_t *state) {
  static const int64_t caps[] = {0, 0, 1, 5, 64, 300, COLORSCHED_MAX_TILE_ENTRIES};
  colorsched_plan_options options = options_within(sets, method, caps[random_below(state, 7)]);
  options.granule = random_below(state, 4) ? 1 : 2 + random_below(state, 7);
  if (method != COLORSCHED_ORDERED) {
    options.effort = random_below(state, 4) == 0;
    options.balance = random_below(state, 3) == 0;
  }
  return options;
}

/* Returns the tile's elements. */
static int32_t assert_tile(const sample *made, colorsched_coloring labels, int64_t cap,
                           const colorsched_schedule *schedule, int32_t color, int32_t t) {
  int32_t first = schedule->step_start[schedule->tile_start[t]];
  int32_t size = schedule->step_start[schedule->tile_start[t + 1]] - first;
  int64_t load = 0;
  bool right = size > 0;
  for (int32_t s = schedule->tile_start[t]; s < schedule->tile_start[t + 1]; s++) {
    right &= schedule->step_start[s] < schedule->step_start[s + 1];
    for (int32_t i = schedule->step_start[s]; i < schedule->step_start[s + 1]; i++) {
      int32_t e = schedule->elements[i];
      load += made->start[e + 1] - made->start[e] + (made->start[e + 1] == made->start[e]);
      right &= labels.color[e] == color;
      right &= i == schedule->step_start[s] || schedule->elements[i - 1] < e;
      right &= !labels.tile || (labels.tile[e] == labels.tile[schedule->elements[first]] &&
                                labels.tile[e] < schedule->n_tiles &&
                                labels.step[e] == s - schedule->tile_start[t]);
    }
  }
  if (!right || (size > 1 && load > cap))
    ck_abort_msg("tile %d, of %ld entries, disagrees with the labels or the cap", t, (long)load);
  return size;
}

static void assert_schedule_matches_labels(const sample *made, const colorsched_plan *plan) {
  colorsched_schedule schedule = colorsched_schedule_defaults();
  ASSERT_OK(colorsched_plan_tile_schedule(plan, &schedule, &error));
  colorsched_plan_info info = info_of(plan);
  colorsched_coloring labels = labels_of(plan);
  int64_t total = 0;
  for (int32_t c = 0; c < schedule.n_colors; c++) {
    ck_assert_int_lt(schedule.color_start[c], schedule.color_start[c + 1]);
    for (int32_t t = schedule.color_start[c]; t < schedule.color_start[c + 1]; t++)
      total += assert_tile(made, labels, info.tile_entries, &schedule, c, t);
  }
  ck_assert_int_eq(total, made->sets.n_elements);
  ck_assert_int_eq(info.tile_colors, schedule.n_colors);
  ck_assert_int_ge(info.tile_colors, info.lower_bound);
  ck_assert_int_eq(info.listed_entries, made->n_entries);
}

static void assert_import_gives_it_back(const sample *made, const colorsched_plan *plan) {
  colorsched_coloring labels = labels_of(plan);
  colorsched_plan *imported = NULL;
  ASSERT_OK(colorsched_plan_import(&made->sets, &labels, &imported, &error));
  ck_assert(same_labels(plan, imported));
  ck_assert_int_eq(info_of(imported).method, COLORSCHED_IMPORTED);
  ck_assert_int_eq(info_of(imported).lower_bound, info_of(plan).lower_bound);
  if (!plan->grown_tile) /* the labels leave those out */
    ck_assert(info_of(imported).tiles_per_row == info_of(plan).tiles_per_row);
  colorsched_plan_destroy(imported);
}

START_TEST(every_method_obeys_the_rule) {
  sample made = _i % 4 ? sample_lists(_i) : sample_boxes(_i);
  uint64_t state = _i;
  for (colorsched_method method = COLORSCHED_GROW; method <= COLORSCHED_ORDERED; method++) {
    colorsched_plan *plan = plan_with(&made.sets, random_options(&made.sets, method, &state));
    colorsched_coloring labels = labels_of(plan);
    ck_assert(obeys_rule(&made, &labels));
    bool tiled = !made.sets.grid_dims && (method == COLORSCHED_GROW || method == COLORSCHED_METIS);
    ck_assert_int_eq(info_of(plan).tiled, tiled);
    ck_assert_int_eq(labels.tile != NULL, tiled);
    assert_schedule_matches_labels(&made, plan);
    assert_import_gives_it_back(&made, plan);
    colorsched_plan_destroy(plan);
  }
  sample_free(&made);
}
END_TEST

START_TEST(ordered_keeps_the_writers_of_a_row_in_input_order) {
  sample made = _i % 4 ? sample_lists(_i) : sample_boxes(_i);
  colorsched_plan *plan = plan_with(&made.sets, options_for(COLORSCHED_ORDERED));
  const int32_t *color = labels_of(plan).color;
  int32_t *next = calloc((size_t)made.sets.n_rows + 1, sizeof *next);
  bool earliest = next != NULL;
  for (int64_t e = 0; earliest && e < made.sets.n_elements; e++) {
    int32_t level = 0;
    for (int64_t i = made.start[e]; i < made.start[e + 1]; i++)
      if (made.row[i] >= 0 && next[made.row[i]] > level)
        level = next[made.row[i]];
    earliest = color[e] == level;
    for (int64_t i = made.start[e]; i < made.start[e + 1]; i++)
      if (made.row[i] >= 0)
        next[made.row[i]] = level + 1;
  }
  free(next);
  ck_assert(earliest);
  colorsched_plan_destroy(plan);
  sample_free(&made);
}
END_TEST

/* Counts on nothing but `info.colors`, as a caller may. */
static void assert_colors_share_no_row(const sample *made, const colorsched_plan *plan) {
  colorsched_plan_info info = info_of(plan);
  colorsched_schedule schedule;
  colorsched_coloring labels;
  ASSERT_OK(colorsched_plan_schedule(plan, &schedule, &error));
  ASSERT_OK(colorsched_plan_coloring(plan, &labels, &error));
  ck_assert(!labels.tile && !labels.step && obeys_rule(made, &labels));
  ck_assert_int_eq(schedule.n_colors, info.colors);
  int64_t largest = 0;
  int64_t smallest = made->sets.n_elements;
  char *visits = calloc(made->sets.n_elements + 1, 1);
  bool is_right = visits;
  for (int64_t color = 0; is_right && color < info.colors; color++) {
    const int32_t *elements = schedule.elements + schedule.color_start[color];
    int64_t n = schedule.color_start[color + 1] - schedule.color_start[color];
    is_right = n > 0;
    for (int64_t i = 0; is_right && i < n; i++)
      is_right = labels.color[elements[i]] == color && !visits[elements[i]]++;
    largest = n > largest ? n : largest;
    smallest = n < smallest ? n : smallest;
  }
  free(visits);
  ck_assert(is_right);
  ck_assert_int_eq(schedule.color_start[info.colors], made->sets.n_elements);
  ck_assert(info.largest_color == largest && info.smallest_color == smallest);
}

/* The four loops, with all that may run side by side taken backwards. */
static int64_t *stirred_by(const sample *made, const colorsched_schedule *schedule) {
  int64_t *rows = calloc(made->sets.n_rows + 1, sizeof *rows);
  for (int32_t c = 0; c < schedule->n_colors; c++)
    for (int32_t t = schedule->color_start[c + 1] - 1; t >= schedule->color_start[c]; t--)
      for (int32_t s = schedule->tile_start[t]; s < schedule->tile_start[t + 1]; s++)
        for (int32_t i = schedule->step_start[s + 1] - 1; i >= schedule->step_start[s]; i--)
          stir_element(made, schedule->elements[i], 1, rows);
  return rows;
}

START_TEST(the_loop_per_color_is_right_on_every_plan) {
  sample made = _i == 0 ? sample_grid(2, 300, false) : _i % 4 ? sample_lists(_i) : sample_boxes(_i);
  uint64_t state = _i;
  for (colorsched_method method = COLORSCHED_GROW; method <= COLORSCHED_QUICK_FLAT; method++) {
    if (method == COLORSCHED_IMPORTED)
      continue;
    colorsched_plan *plan = plan_with(
        &made.sets, options_within(&made.sets, method, _i ? random_below(&state, 300) : 0));
    assert_colors_share_no_row(&made, plan);
    colorsched_runner_options how = colorsched_runner_defaults();
    colorsched_runner *runner;
    colorsched_schedule schedules[3];
    const colorsched_schedule *tiles;
    how.uses = COLORSCHED_USE_EXCLUSIVE;
    ASSERT_OK(colorsched_runner_create(plan, &how, &runner, &error));
    ASSERT_OK(colorsched_plan_schedule(plan, schedules, &error));
    ASSERT_OK(colorsched_plan_tile_schedule(plan, schedules + 1, &error));
    ASSERT_OK(colorsched_runner_schedule(runner, schedules + 2, &error));
    ASSERT_OK(colorsched_runner_live_schedules(runner, NULL, &tiles, &error));
    ck_assert_int_eq(schedules[2].color_start[schedules[2].n_colors], made.sets.n_elements);
    ck_assert_int_eq(tiles->n_tiles, info_of(plan).tiles);
    int64_t *expected = replayed(&made, plan, 1);
    for (int i = 0; i < 4; i++) {
      int64_t *rows = stirred_by(&made, i < 3 ? schedules + i : tiles);
      ck_assert(!memcmp(rows, expected, made.sets.n_rows * sizeof *rows));
      free(rows);
    }
    free(expected);
    colorsched_runner_destroy(runner);
    colorsched_plan_destroy(plan);
  }
  sample_free(&made);
}
END_TEST

#define ASSERT_OPTION_REFUSED(change, words)                                                       \
  do {                                                                                             \
    colorsched_plan_options options = options_for(COLORSCHED_ORDERED);                             \
    (change);                                                                                      \
    ASSERT_FAILS(colorsched_plan_create(&sets, &options, &plan, &error), COLORSCHED_ERROR_INVALID, \
                 words);                                                                           \
    ck_assert_ptr_null(plan);                                                                      \
  } while (0)

START_TEST(bad_options_are_named) {
  colorsched_sets sets = colorsched_sets_defaults();
  colorsched_plan *plan = NULL;
  ASSERT_OPTION_REFUSED(options.method = COLORSCHED_IMPORTED, "`method`");
  ASSERT_OPTION_REFUSED(options.effort = 4, "`effort`");
  ASSERT_OPTION_REFUSED(options.balance = 1, "neither effort nor balance");
  ASSERT_OPTION_REFUSED(options.threads = -1, "`threads`");
  ASSERT_OPTION_REFUSED(options.tile_entries = COLORSCHED_MAX_TILE_ENTRIES + 1, "`tile_entries`");
  ASSERT_OPTION_REFUSED(options.granule = 0, "`granule`");
}
END_TEST

#ifdef WITHOUT_METIS
/* Boxes and small sets would never reach METIS. */
START_TEST(a_build_without_metis_refuses_it_for_any_sets) {
  sample made = _i % 2 ? sample_lists(_i) : sample_boxes(_i);
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = COLORSCHED_METIS;
  colorsched_plan *plan = NULL;
  colorsched_runner *runner = NULL;
  ASSERT_FAILS(colorsched_plan_create(&made.sets, &options, &plan, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "built without METIS");
  ASSERT_FAILS(colorsched_runner_create_from_sets(&made.sets, &options, NULL, &runner, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "built without METIS");
  sample_free(&made);
}
END_TEST
#endif

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("plan", &tests);
  tcase_add_loop_test(tests, every_method_obeys_the_rule, 0, 120);
  tcase_add_loop_test(tests, ordered_keeps_the_writers_of_a_row_in_input_order, 0, 20);
  tcase_add_loop_test(tests, the_loop_per_color_is_right_on_every_plan, 0, 60);
  tcase_add_test(tests, bad_options_are_named);
#ifdef WITHOUT_METIS
  tcase_add_loop_test(tests, a_build_without_metis_refuses_it_for_any_sets, 0, 8);
#endif
  return suite;
}
