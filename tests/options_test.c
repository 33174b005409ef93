/* A call obeys each option that it is given, or refuses it. */
#include "support/cards.h"
#include "support/plans.h"
#include "support/suite.h"

#include <stdlib.h>

static const int32_t pairs[] = {0, 1, 1, 2, 2, 3};
static const int64_t grid[] = {9};
static const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
static const colorsched_status unsupported = COLORSCHED_ERROR_UNSUPPORTED;

static colorsched_sets chain(void) { return colorsched_sets_fixed_i32(3, 2, pairs, 4); }
static colorsched_sets boxes(void) { return colorsched_sets_patches_i32(6, 1, pairs, grid, 1); }

#define ASSERT_PLAN_REFUSED(given, change, status, words)                                          \
  do {                                                                                             \
    colorsched_sets sets = given;                                                                  \
    colorsched_plan_options options = colorsched_plan_options_defaults();                          \
    colorsched_plan *plan;                                                                         \
    colorsched_runner *runner;                                                                     \
    (change);                                                                                      \
    ASSERT_FAILS(colorsched_plan_create(&sets, &options, &plan, &error), status, words);           \
    ASSERT_FAILS(colorsched_runner_create_from_sets(&sets, &options, NULL, &runner, &error),       \
                 status, words);                                                                   \
  } while (0)

START_TEST(planning_refuses_what_it_would_not_read) {
  const int32_t offsets[] = {0, 2, 4, 6};
  const colorsched_method flat[] = {COLORSCHED_GREEDY, COLORSCHED_ORDERED, COLORSCHED_QUICK_FLAT};
  for (int i = 0; i < 3; i++)
    ASSERT_PLAN_REFUSED(chain(), (options.method = flat[i], options.tile_entries = 64), invalid,
                        "`tile_entries`");
  ASSERT_PLAN_REFUSED(boxes(), options.tile_entries = 64, unsupported, "boxes have no tiles");
  ASSERT_PLAN_REFUSED(boxes(), options.method = COLORSCHED_QUICK, unsupported,
                      "boxes have no tiles");
  ASSERT_PLAN_REFUSED(boxes(), sets.periodic[1] = 1, invalid, "axis 1");
  ASSERT_PLAN_REFUSED(boxes(), sets.strict = 1, invalid, "box 0 lies at 0");
  ASSERT_PLAN_REFUSED(chain(), sets.extent[0] = 3, invalid, "`grid_dims` is 0");
  ASSERT_PLAN_REFUSED(chain(), (sets.offsets = offsets, sets.corner_stride = 2), invalid,
                      "no strides");
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
  ASSERT_PLAN_REFUSED(chain(), sets.on_bad_index = (colorsched_on_bad_index)4, invalid,
                      "on_bad_index");
  ASSERT_PLAN_REFUSED(chain(), (sets.strict = 1, sets.on_bad_index = COLORSCHED_ON_BAD_SKIP),
                      invalid, "`strict`");
}
END_TEST

static int count_batch(void *count, const int32_t *elements, int32_t n, int thread) {
  (void)elements;
  *(int *)count += n;
  return thread;
}

static int fill_nothing(void *context, const int32_t *elements, int32_t n, void *values,
                        int thread) {
  (void)values;
  return count_batch(context, elements, n, thread);
}

/* Each call's refusal, or NULL if it runs. */
static const struct {
  colorsched_method method;
  colorsched_runner_options how;
  const char *scatter, *accumulate, *for_each, *assemble;
} calls[] = {
    {.how = {.engine = COLORSCHED_ENGINE_AUTO}},
    {.how = {.engine = COLORSCHED_ENGINE_ATOMIC},
     .for_each = "on atomics",
     .assemble = "on atomics"},
    {.how = {.engine = COLORSCHED_ENGINE_COLORS}, .assemble = "strands engine alone"},
    {.how = {.engine = COLORSCHED_ENGINE_TILES}, .assemble = "strands engine alone"},
    {.how = {.engine = COLORSCHED_ENGINE_STRANDS}, .scatter = "in memory", .for_each = "`engine`"},
    {.how = {.replace = 1}, .for_each = "`replace`", .assemble = "`replace`"},
    {.how = {.op = COLORSCHED_MAX}, .for_each = "`op`", .assemble = "`op`"},
    {COLORSCHED_GROW, {.bounded = 1}, "`bounded`", "no bound", "`bounded`", "`bounded`"},
    {.method = COLORSCHED_ORDERED, .assemble = "ordered plan"},
};

static void assert_refusal(colorsched_status status, const colorsched_error *error,
                           const char *words) {
  ck_assert_msg(words ? status && strstr(error->message, words) : !status, "%s",
                status ? error->message : words);
}

START_TEST(each_call_obeys_the_runners_options_or_refuses) {
  colorsched_sets sets = chain();
  colorsched_plan_options planning = options_for(calls[_i].method);
  colorsched_runner_options how = calls[_i].how;
  how.width = how.threads = 1;
  how.uses = COLORSCHED_USE_ALL | COLORSCHED_USE_ASSEMBLE;
  colorsched_runner *runner;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets, &planning, &how, &runner, &error));
  ck_assert(!runner_info_of(runner).last_engine_name);
  double values[6] = {0};
  double rows[4] = {0};
  colorsched_array out = colorsched_array_strided(rows, 0, 0);
  colorsched_error found;
  int count = 0;
  assert_refusal(colorsched_scatter(runner, values, rows, NULL, &found), &found, calls[_i].scatter);
  ck_assert(runner_info_of(runner).last_engine_name == runner_info_of(runner).scatter_engine_name);
  assert_refusal(colorsched_accumulate(runner, fill_nothing, &count, &out, &found), &found,
                 calls[_i].accumulate);
  assert_refusal(colorsched_for_each(runner, count_batch, &count, &found), &found,
                 calls[_i].for_each);
  assert_refusal(colorsched_assemble(runner, count_batch, &count, &found), &found,
                 calls[_i].assemble);
  ck_assert_int_eq(count, 3 * (!calls[_i].accumulate + !calls[_i].for_each + !calls[_i].assemble));
  if (!calls[_i].assemble)
    ck_assert_str_eq(runner_info_of(runner).last_engine_name, "strands");
  colorsched_runner_destroy(runner);
}
END_TEST

START_TEST(arrays_that_overlap_are_refused) {
  colorsched_sets sets = chain();
  colorsched_runner *runner;
  double x[16] = {0};
  _Alignas(COLORSCHED_ALIGNMENT) char workspace[256];
  ASSERT_OK(colorsched_runner_create_from_sets(&sets, NULL, NULL, &runner, &error));
  for (int at = 0; at <= 10; at++) {
    double *rows = x + at;
    double *values = x + 4;
    colorsched_status expected = at == 0 || at == 10 ? COLORSCHED_OK : invalid;
    ck_assert_int_eq(colorsched_scatter(runner, values, rows, NULL, NULL), expected);
    ck_assert_int_eq(colorsched_fetch_rows(&sets, NULL, rows, values, NULL, NULL), expected);
    ck_assert_int_eq(colorsched_order_free_scatter(&sets, NULL, values, rows, workspace,
                                                   sizeof workspace, NULL, NULL),
                     expected);
  }
  colorsched_array fields[] = {colorsched_array_strided(x, 2, 0),
                               colorsched_array_strided(x + 1, 2, 0)};
  ASSERT_OK(colorsched_scatter_strided(runner, fields, fields + 1, NULL, &error));
  colorsched_runner_destroy(runner);
  colorsched_runner_options how = colorsched_runner_defaults();
  double y[8] = {0};
  how.width = 2;
  fields[0] = colorsched_array_separate(x, x + 6, NULL);
  fields[1] = colorsched_array_separate(y, x + 8, NULL);
  ASSERT_OK(colorsched_runner_create_from_sets(&sets, NULL, &how, &runner, &error));
  ASSERT_FAILS(colorsched_scatter_strided(runner, fields, fields + 1, NULL, &error), invalid,
               "overlap");
  sets.on_bad_index = COLORSCHED_ON_BAD_DEFER;
  ASSERT_FAILS(colorsched_fetch_rows(&sets, NULL, x, x + 4, NULL, &error), invalid,
               "indices_are_good");
  colorsched_runner_destroy(runner);
}
END_TEST

START_TEST(a_callers_pattern_may_be_unsorted_but_keeps_a_full_diagonal) {
  const int32_t offsets[] = {0, 2, 5, 8, 10, 11};
  const int32_t columns[] = {1, 0, 2, 0, 1, 3, 2, 1, 3, 2, 0};
  for (int32_t row = 0; row < 5; row++)
    for (int32_t slot = offsets[row]; slot < offsets[row + 1]; slot++)
      ck_assert_int_eq(colorsched_csr_find(offsets, columns, row, columns[slot]), slot);
  ck_assert_int_eq(colorsched_csr_find(offsets, columns, 1, 3), -1);
  colorsched_sets sets = chain();
  colorsched_csr pattern = {
      5, 5, offsets, columns, COLORSCHED_I32, COLORSCHED_I32, 0, COLORSCHED_CPU};
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  colorsched_matrix *matrix;
  options.pattern = &pattern;
  options.full_diagonal = 1;
  ASSERT_FAILS(colorsched_matrix_create(&sets, NULL, &options, &matrix, &error), invalid,
               "row 4 lacks its diagonal");
  pattern.n_rows = 4;
  ASSERT_OK(colorsched_matrix_create(&sets, NULL, &options, &matrix, &error));
  colorsched_matrix_destroy(matrix);
}
END_TEST

START_TEST(a_verification_covers_what_it_is_asked_to) {
  sample made = sample_grid(3, 30, true); /* several tiles, as one would run in order */
  colorsched_plan *plan = plan_with(&made.sets, options_for(COLORSCHED_GREEDY));
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_verify_options options = colorsched_verify_defaults();
  how.uses = _i ? COLORSCHED_USE_ASSEMBLE : COLORSCHED_USE_EXCLUSIVE;
  ASSERT_OK(colorsched_verify_plan(plan, &made.sets, &how, &options, &error));
  options.in_order = 1;
  ASSERT_FAILS(colorsched_verify_plan(plan, &made.sets, &how, &options, &error),
               COLORSCHED_ERROR_MISMATCH, "out of order");
  how.uses = COLORSCHED_USE_ALL;
  how.bounded = 1;
  ASSERT_FAILS(colorsched_verify_plan(plan, &made.sets, &how, NULL, &error), unsupported,
               "colorsched_verify_code");
  colorsched_plan_destroy(plan);
  sample_free(&made);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("options", &tests);
  tcase_add_test(tests, planning_refuses_what_it_would_not_read);
  tcase_add_loop_test(tests, each_call_obeys_the_runners_options_or_refuses, 0,
                      sizeof calls / sizeof *calls);
  tcase_add_test(tests, arrays_that_overlap_are_refused);
  tcase_add_test(tests, a_callers_pattern_may_be_unsorted_but_keeps_a_full_diagonal);
  tcase_add_loop_test(tests, a_verification_covers_what_it_is_asked_to, 0, 2);
  return suite;
}
