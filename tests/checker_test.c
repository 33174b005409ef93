/* The checker must fail exactly when the rule is broken, and say where. */
#include "support/plans.h"
#include "support/suite.h"

static bool writes(const sample *made, int64_t element, int64_t row, int64_t granule) {
  for (int64_t i = made->start[element]; i < made->start[element + 1]; i++)
    if (made->row[i] >= 0 && made->row[i] / granule == (row - made->sets.base) / granule)
      return true;
  return false;
}

/* Gives an element a near one's color and tile, and maybe its step; or a whole tile its color. */
static void corrupt(int32_t *color, int32_t *tile, int32_t *step, int64_t n, uint64_t *state) {
  int64_t victim = random_below(state, n);
  int64_t model = (victim + 1 + random_below(state, 30)) % n;
  int64_t kind = random_below(state, 3);
  if (tile && kind == 0) {
    for (int64_t e = 0; e < n; e++)
      color[e] = tile[e] == tile[victim] ? color[model] : color[e];
    return;
  }
  color[victim] = color[model];
  if (tile) {
    tile[victim] = tile[model];
    step[victim] = kind == 1 ? step[model] : INT32_MAX;
  }
}

static bool finds_conflict(const sample *made, const colorsched_coloring *labels) {
  colorsched_error error;
  colorsched_status status = colorsched_coloring_check(&made->sets, labels, &error);
  ck_assert_int_eq(status, obeys_rule(made, labels) ? COLORSCHED_OK : COLORSCHED_ERROR_CONFLICT);
  if (!status)
    return false;
  ck_assert_int_ne(error.element, error.other_element);
  ck_assert_int_eq(labels->color[error.element], labels->color[error.other_element]);
  ck_assert(writes(made, error.element, error.row, labels->granule));
  ck_assert(writes(made, error.other_element, error.row, labels->granule));
  return true;
}

START_TEST(corrupted_plans_are_judged_as_a_pairwise_test_judges_them) {
  enum { SEEDS = 60, TRIALS = 6, MOST_ELEMENTS = 3000 };
  static int32_t copy[3][MOST_ELEMENTS];
  int conflicts = 0;
  int trials = 0;
  for (uint64_t seed = 0, state = 0; seed < SEEDS; seed++) {
    sample made = seed % 4 ? sample_lists(seed) : sample_boxes(seed);
    colorsched_plan_options options =
        options_within(&made.sets, _i ? COLORSCHED_GROW : COLORSCHED_GREEDY, 40);
    options.granule = seed % 3 ? 1 : 100;
    options.threads = 1;
    colorsched_plan *plan = plan_with(&made.sets, options);
    for (int trial = 0; made.sets.n_elements && trial < TRIALS; trial++, trials++) {
      colorsched_coloring labels = labels_of(plan);
      size_t bytes = (size_t)labels.n_elements * sizeof(int32_t);
      labels.color = memcpy(copy[0], labels.color, bytes);
      if (labels.tile) {
        labels.tile = memcpy(copy[1], labels.tile, bytes);
        labels.step = memcpy(copy[2], labels.step, bytes);
      }
      corrupt(copy[0], labels.tile ? copy[1] : NULL, copy[2], labels.n_elements, &state);
      conflicts += finds_conflict(&made, &labels);
    }
    colorsched_plan_destroy(plan);
    sample_free(&made);
  }
  ck_assert(conflicts > trials / 10 && conflicts < trials - trials / 20);
}
END_TEST

static const int32_t chain[] = {1, 2, 2, 3, 3, 4};

static colorsched_sets chain_from_1(void) {
  colorsched_sets sets = colorsched_sets_fixed_i32(3, 2, chain, 4);
  sets.base = 1;
  return sets;
}

static colorsched_coloring three_labels(const int32_t *color, const int32_t *tile,
                                        const int32_t *step) {
  return (colorsched_coloring){3, color, tile, step, 1};
}

START_TEST(each_fault_is_named) {
  colorsched_sets sets = chain_from_1();
  const int32_t same[] = {5, 5, 5};
  const int32_t apart[] = {0, 1, 0};
  const int32_t late[] = {0, 1, 1};
  const struct {
    colorsched_coloring labels;
    colorsched_status status;
    const char *words;
  } cases[] = {
      {three_labels(late, NULL, NULL), COLORSCHED_ERROR_CONFLICT, "1 and 2 both write row 3"},
      {three_labels(same, same, late), COLORSCHED_ERROR_CONFLICT, "in one step of one tile"},
      {three_labels(same, late, apart), COLORSCHED_ERROR_CONFLICT, "in different tiles"},
      {three_labels(apart, same, apart), COLORSCHED_ERROR_CONFLICT, "must have one color"},
      {three_labels(apart, same, NULL), COLORSCHED_ERROR_INVALID, "both `tile` and `step`"},
      {three_labels((const int32_t[]){0, -1, 0}, NULL, NULL), COLORSCHED_ERROR_INVALID,
       "element 1 has a negative color"},
      {three_labels(NULL, NULL, NULL), COLORSCHED_ERROR_INVALID, "`color`"},
      {colorsched_coloring_defaults(), COLORSCHED_ERROR_STALE, "has 0 elements"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    colorsched_plan *plan = NULL;
    ASSERT_FAILS(colorsched_coloring_check(&sets, &cases[i].labels, &error), cases[i].status,
                 cases[i].words);
    ASSERT_FAILS(colorsched_plan_import(&sets, &cases[i].labels, &plan, &error), cases[i].status,
                 cases[i].words);
  }
}
END_TEST

START_TEST(import_closes_gaps_and_keeps_the_order) {
  colorsched_sets sets = chain_from_1();
  colorsched_coloring given =
      three_labels((const int32_t[]){INT32_MAX, INT32_MAX, 7}, (const int32_t[]){900, 900, 4000},
                   (const int32_t[]){INT32_MAX, 3, 80});
  colorsched_plan *plan = NULL;
  ASSERT_OK(colorsched_plan_import(&sets, &given, &plan, &error));
  colorsched_coloring closed = labels_of(plan);
  ck_assert(closed.color[0] == 1 && closed.color[1] == 1 && closed.color[2] == 0);
  ck_assert(closed.tile[0] == 0 && closed.tile[1] == 0 && closed.tile[2] == 1);
  ck_assert(closed.step[0] == 1 && closed.step[1] == 0 && closed.step[2] == 0);
  colorsched_plan_destroy(plan);
}
END_TEST

START_TEST(import_refuses_tiles_that_no_runner_takes) {
  static const int32_t zeros[3 * COLORSCHED_MAX_TILE_ENTRIES];
  colorsched_coloring labels = three_labels(zeros, zeros, (const int32_t[]){0, 1, 2});
  colorsched_plan *plan = NULL;
  colorsched_sets sets = colorsched_sets_fixed_i32(3, 5000, zeros, 1);
  ASSERT_OK(colorsched_plan_import(&sets, &labels, &plan, &error));
  ck_assert_int_eq(info_of(plan).tile_entries, 15000);
  colorsched_plan_destroy(plan);
  sets.arity = 6000;
  ASSERT_FAILS(colorsched_plan_import(&sets, &labels, &plan, &error), COLORSCHED_ERROR_LIMIT,
               "18000 entries");
  sets = colorsched_sets_patches_i32(3, 1, zeros, (const int64_t[]){9}, 1);
  ASSERT_FAILS(colorsched_plan_import(&sets, &labels, &plan, &error), COLORSCHED_ERROR_UNSUPPORTED,
               "must be flat");
}
END_TEST

START_TEST(a_plan_fits_its_sets_in_any_encoding_and_no_others) {
  colorsched_sets sets = chain_from_1();
  colorsched_plan *plan = plan_with(&sets, options_for(COLORSCHED_GROW));
  int64_t rows[] = {0, 1, 1, 2, 2, 3};
  int64_t offsets[] = {0, 2, 4, 6};
  colorsched_sets other = colorsched_sets_mixed_i64(3, offsets, rows, 4);
  ASSERT_OK(colorsched_plan_check(plan, &other, &error));
  offsets[1] = 1;
  ASSERT_FAILS(colorsched_plan_check(plan, &other, &error), COLORSCHED_ERROR_STALE, "other rows");
  offsets[1] = 2;
  rows[5] = 0;
  ASSERT_FAILS(colorsched_plan_check(plan, &other, &error), COLORSCHED_ERROR_STALE, "other rows");
  other.n_elements = 2;
  ASSERT_FAILS(colorsched_plan_check(plan, &other, &error), COLORSCHED_ERROR_STALE, "3 elements");
  colorsched_plan_destroy(plan);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("checker", &tests);
  tcase_add_loop_test(tests, corrupted_plans_are_judged_as_a_pairwise_test_judges_them, 0, 2);
  tcase_add_test(tests, each_fault_is_named);
  tcase_add_test(tests, import_closes_gaps_and_keeps_the_order);
  tcase_add_test(tests, import_refuses_tiles_that_no_runner_takes);
  tcase_add_test(tests, a_plan_fits_its_sets_in_any_encoding_and_no_others);
  return suite;
}
