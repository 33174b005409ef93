/* A verification must be able to fail: these scatters are wrong in one way each. */
#include "support/plans.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

typedef enum fault_kind {
  SOUND,
  BACKWARD, /* sound, but not in input order */
  LOSES_ONE,
  DOUBLES_ONE,
  MISROUTES_ONE,
  LOSES_HALF,
  DOUBLES_HALF,
  SHIFTS_VALUES,
  KEEPS_SKIPPED,
  IGNORES_OUT,
  TRUNCATES,
  LEAVES_NAN,
  WAVERS,
  GIVES_UP
} fault_kind;

typedef struct kernel {
  sample made;
  colorsched_runner_options how;
  fault_kind fault;
  int64_t victim; /* an entry */
  int runs;
} kernel;

#define AS(type, array, at) ((type *)(array))[at]

static double load(const kernel *k, const void *array, int64_t at) {
  return k->how.type == COLORSCHED_F64   ? AS(const double, array, at)
         : k->how.type == COLORSCHED_F32 ? (double)AS(const float, array, at)
         : k->how.type == COLORSCHED_I32 ? (double)AS(const int32_t, array, at)
                                         : (double)AS(const int64_t, array, at);
}

static void save(const kernel *k, void *array, int64_t at, double value) {
  if (k->how.type == COLORSCHED_F64)
    AS(double, array, at) = value;
  else if (k->how.type == COLORSCHED_F32)
    AS(float, array, at) = (float)value;
  else if (k->how.type == COLORSCHED_I32)
    AS(int32_t, array, at) = (int32_t)value;
  else
    AS(int64_t, array, at) = (int64_t)value;
}

static void update(const kernel *k, const void *values, int64_t entry, void *out, int64_t row,
                   bool first) {
  for (int64_t w = 0; w < k->how.width; w++) {
    double value = load(k, values, entry * k->how.width + w);
    double held = load(k, out, row * k->how.width + w);
    if (k->fault == TRUNCATES || (k->fault == LEAVES_NAN && value != trunc(value)))
      value = k->fault == TRUNCATES ? trunc(value) : NAN;
    save(k, out, row * k->how.width + w,
         first                         ? value
         : k->how.op == COLORSCHED_ADD ? held + value
         : k->how.op == COLORSCHED_MIN ? fmin(held, value)
                                       : fmax(held, value));
  }
}

static int times_applied(const kernel *k, int64_t entry) {
  if ((k->fault == LOSES_ONE && entry == k->victim) || (k->fault == LOSES_HALF && entry % 2))
    return 0;
  return (k->fault == DOUBLES_ONE && entry == k->victim) || (k->fault == DOUBLES_HALF && entry % 2)
             ? 2
             : 1;
}

static int scatter(void *context, const void *values, void *out) {
  kernel *k = context;
  int64_t n = k->made.n_entries;
  bool backward = k->fault == BACKWARD || (k->fault == WAVERS && ++k->runs == 4);
  bool *seen = calloc((size_t)k->made.sets.n_rows + 1, sizeof *seen);
  for (int64_t step = 0; seen && step < n; step++) {
    int64_t entry = backward ? n - 1 - step : step;
    int64_t row = k->made.row[entry];
    if (k->fault == MISROUTES_ONE && entry == k->victim)
      row = (row + 1) % k->made.sets.n_rows;
    if (k->fault == KEEPS_SKIPPED && row < 0)
      row = 0;
    for (int time = 0; row >= 0 && time < times_applied(k, entry); time++) {
      update(k, values, k->fault == SHIFTS_VALUES ? (entry + 1) % n : entry, out, row,
             !seen[row] && (k->how.replace || k->fault == IGNORES_OUT));
      seen[row] = true;
    }
  }
  free(seen);
  return k->fault == GIVES_UP ? 7 : 0;
}

static colorsched_runner_options random_options(uint64_t seed) {
  colorsched_runner_options how = colorsched_runner_defaults();
  how.type = (colorsched_type)random_below(&seed, 4);
  how.op = (colorsched_op)(random_below(&seed, 5) % 3 * random_below(&seed, 2));
  how.width = 1 + random_below(&seed, 3);
  how.replace = (int32_t)random_below(&seed, 2);
  return how;
}

static sample any_sample(int seed) { return seed % 3 ? sample_lists(seed) : sample_boxes(seed); }

START_TEST(a_sound_scatter_passes_in_any_order) {
  kernel k = {any_sample(_i), random_options(_i), _i % 2 ? BACKWARD : SOUND, 0, 0};
  colorsched_verify_options options = colorsched_verify_defaults();
  options.in_order = k.fault == SOUND;
  options.seed = (uint64_t)_i;
  ASSERT_OK(colorsched_verify_scatter(&k.made.sets, &k.how, &options, scatter, &k, &error));
  sample_free(&k.made);
}
END_TEST

/* Element e lists rows e and e + 1 modulo `n_rows`, from 1 as in Fortran; one more row is spare. */
static kernel ring(int32_t n_elements, int32_t n_rows, fault_kind fault) {
  kernel k = {.how = colorsched_runner_defaults(), .fault = fault};
  int32_t *indices = calloc(2 * (size_t)n_elements, sizeof *indices);
  k.made.row = calloc(2 * (size_t)n_elements, sizeof *k.made.row);
  ck_assert(indices && k.made.row);
  k.made.n_entries = 2 * n_elements;
  for (int32_t i = 0; i < 2 * n_elements; i++) {
    indices[i] = fault == KEEPS_SKIPPED && i == 9 ? 0 : 1 + (i / 2 + i % 2) % n_rows;
    k.made.row[i] = indices[i] - 1;
  }
  k.made.sets = colorsched_sets_fixed_i32(n_elements, 2, k.made.indices = indices, n_rows + 1);
  k.made.sets.base = 1;
  return k;
}

static void expect(kernel k, const colorsched_verify_options *options, const char *words) {
  ASSERT_FAILS(colorsched_verify_scatter(&k.made.sets, &k.how, options, scatter, &k, &error),
               COLORSCHED_ERROR_MISMATCH, words);
  sample_free(&k.made);
}

START_TEST(one_bad_update_is_named_with_its_element_and_row) {
  static const char *const words[] = {"lost an update", "doubled an update", "misrouted an update"};
  uint64_t seed = (uint64_t)_i;
  kernel k = ring(300, 50, LOSES_ONE + _i % 3);
  k.how = random_options(seed);
  if (k.fault == DOUBLES_ONE) /* which does a minimum or a maximum no harm */
    k.how.op = COLORSCHED_ADD;
  k.victim = random_below(&seed, k.made.n_entries);
  colorsched_error error;
  ck_assert_int_eq(colorsched_verify_scatter(&k.made.sets, &k.how, NULL, scatter, &k, &error),
                   COLORSCHED_ERROR_MISMATCH);
  /* A stray minimum or maximum may lose where it lands, and then it is simply lost. */
  bool may_vanish = k.how.op != COLORSCHED_ADD;
  ck_assert_msg(strstr(error.message, words[_i % 3]) ||
                    (may_vanish && strstr(error.message, "lost")),
                "%s", error.message);
  ck_assert_int_eq(error.element, k.victim / 2);
  ck_assert_int_eq(error.row, k.made.row[k.victim] + 1);
  sample_free(&k.made);
}
END_TEST

START_TEST(rounding_does_not_hide_a_loss_on_a_long_f32_row) {
  kernel k = ring(500000, 1, LOSES_ONE);
  k.how.type = COLORSCHED_F32;
  k.victim = 777777;
  expect(k, NULL, "lost an update");
}
END_TEST

static const struct {
  fault_kind fault;
  const char *words;
} faults[] = {{LOSES_HALF, "lost updates"},
              {DOUBLES_HALF, "doubled updates"},
              {SHIFTS_VALUES, "misrouted values"},
              {KEEPS_SKIPPED, "a skipped entry went to row 1"},
              {IGNORES_OUT, "what `out` held"},
              {TRUNCATES, "beyond rounding"},
              {LEAVES_NAN, "nan"},
              {WAVERS, "does not repeat"},
              {BACKWARD, "out of order"}};

START_TEST(each_fault_is_called_what_it_is) {
  colorsched_verify_options options = colorsched_verify_defaults();
  options.in_order = faults[_i].fault == BACKWARD;
  expect(ring(300, 50, faults[_i].fault), &options, faults[_i].words);
}
END_TEST

static int writes_the_spare_row(void *context, const void *values, void *out) {
  AS(double, out, 50) = 0;
  return scatter(context, values, out);
}

START_TEST(a_write_to_an_untouched_row_is_caught) {
  kernel k = ring(300, 50, SOUND);
  ASSERT_FAILS(
      colorsched_verify_scatter(&k.made.sets, NULL, NULL, writes_the_spare_row, &k, &error),
      COLORSCHED_ERROR_MISMATCH, "no element lists: row 51");
  sample_free(&k.made);
}
END_TEST

START_TEST(bad_arguments_are_refused) {
  kernel k = ring(10, 5, GIVES_UP);
  const colorsched_sets *sets = &k.made.sets;
  colorsched_verify_options options = colorsched_verify_defaults();
  options.repeats = 0;
  ASSERT_FAILS(colorsched_verify_scatter(sets, NULL, NULL, scatter, &k, &error),
               COLORSCHED_ERROR_CALLBACK, "returned 7");
  ASSERT_FAILS(colorsched_verify_scatter(sets, NULL, NULL, NULL, NULL, &error),
               COLORSCHED_ERROR_INVALID, "`scatter`");
  ASSERT_FAILS(colorsched_verify_scatter(NULL, NULL, NULL, scatter, &k, &error),
               COLORSCHED_ERROR_INVALID, "`sets`");
  ASSERT_FAILS(colorsched_verify_scatter(sets, NULL, &options, scatter, &k, &error),
               COLORSCHED_ERROR_INVALID, "`repeats`");
  k.how.width = 0;
  ASSERT_FAILS(colorsched_verify_scatter(sets, &k.how, NULL, scatter, &k, &error),
               COLORSCHED_ERROR_INVALID, "`width`");
  sample_free(&k.made);
}
END_TEST

START_TEST(every_engine_that_fits_a_plan_verifies) {
  sample made = any_sample(_i);
  colorsched_plan_options planning = options_within(&made.sets, (colorsched_method)(_i % 4), 200);
  colorsched_plan *plan = plan_with(&made.sets, planning);
  colorsched_runner_options how = random_options(_i);
  how.threads = 1 + (how.op == COLORSCHED_ADD && _i < 8); /* idle threads spin on a busy machine */
  for (how.engine = 0; how.engine <= COLORSCHED_ENGINE_ATOMIC; how.engine++) {
    bool may_not_fit =
        how.engine == COLORSCHED_ENGINE_TILES || how.engine == COLORSCHED_ENGINE_GATHER;
    colorsched_error error;
    colorsched_status status = colorsched_verify_plan(plan, &made.sets, &how, NULL, &error);
    ck_assert_msg(!status || (may_not_fit && status == COLORSCHED_ERROR_UNSUPPORTED),
                  "engine %d: %s", how.engine, error.message);
  }
  colorsched_plan_destroy(plan);
  sample_free(&made);
}
END_TEST

START_TEST(a_plan_for_other_sets_is_stale) {
  kernel k = ring(30, 10, SOUND);
  colorsched_plan *plan = plan_with(&k.made.sets, options_for(COLORSCHED_GREEDY));
  AS(int32_t, k.made.indices, 0) = 11;
  ck_assert_int_eq(colorsched_verify_plan(plan, &k.made.sets, NULL, NULL, NULL),
                   COLORSCHED_ERROR_STALE);
  colorsched_plan_destroy(plan);
  sample_free(&k.made);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("verify", &tests);
  tcase_add_loop_test(tests, a_sound_scatter_passes_in_any_order, 0, 40);
  tcase_add_loop_test(tests, one_bad_update_is_named_with_its_element_and_row, 0, 90);
  tcase_add_test(tests, rounding_does_not_hide_a_loss_on_a_long_f32_row);
  tcase_add_loop_test(tests, each_fault_is_called_what_it_is, 0, sizeof faults / sizeof *faults);
  tcase_add_test(tests, a_write_to_an_untouched_row_is_caught);
  tcase_add_test(tests, bad_arguments_are_refused);
  tcase_add_loop_test(tests, every_engine_that_fits_a_plan_verifies, 0, 16);
  tcase_add_test(tests, a_plan_for_other_sets_is_stale);
  return suite;
}
