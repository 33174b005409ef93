/* The types of 16 bits, complex numbers, means and broadcasts, on the CPU. */
#include "support/plans.h"
#include "support/stored.h"
#include "support/suite.h"
#include "support/types_case.h"

START_TEST(results_are_rounded_once) { assert_types_round_once(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(every_half_converts_both_ways) {
  colorsched_type type = (colorsched_type)_i;
  int n_wrong = 0;
  for (int bits = 0; bits <= UINT16_MAX; bits++) {
    double value = decode_half(type, bits);
    if (isnan(value)) {
      n_wrong +=
          !isnan(widen_half(type, bits)) || !isnan(decode_half(type, round_to_half(type, value)));
      continue;
    }
    n_wrong += widen_half(type, bits) != value || round_to_half(type, value) != bits;
    if (isinf(value))
      continue;
    double next = decode_half(type, bits + 1);
    double middle = value + (isinf(next) ? value - decode_half(type, bits - 1) : next - value) / 2;
    n_wrong += round_to_half(type, nextafter(middle, value)) != bits ||
               round_to_half(type, middle) != bits + bits % 2 ||
               round_to_half(type, nextafter(middle, next)) != bits + 1;
  }
  ck_assert_int_eq(n_wrong, 0);
  ck_assert(decode_half(type, round_to_half(type, -1e300)) == -INFINITY &&
            !round_to_half(type, 1e-300));
}
END_TEST

START_TEST(identities_have_the_stored_type) {
  uint16_t half;
  float pair[2];
  ASSERT_OK(colorsched_op_identity(COLORSCHED_MAX, COLORSCHED_F16, &half, &error));
  ASSERT_OK(colorsched_op_identity(COLORSCHED_ADD, COLORSCHED_COMPLEX_F32, pair, &error));
  ck_assert(half == 0xfc00 && pair[0] == 0 && pair[1] == 0 && signbit(pair[0]) && signbit(pair[1]));
  ck_assert(colorsched_type_size(COLORSCHED_BF16) == 2 &&
            colorsched_type_size(COLORSCHED_COMPLEX_F64) == 16);
}
END_TEST

static int fill_nothing(void *context, const int32_t *elements, int32_t n, void *values,
                        int thread) {
  (void)context, (void)elements, (void)n, (void)values, (void)thread;
  return 0;
}

START_TEST(what_has_no_meaning_is_refused) {
  const colorsched_status unsupported = COLORSCHED_ERROR_UNSUPPORTED;
  const int32_t rows[] = {0, 1};
  colorsched_sets sets = colorsched_sets_fixed_i32(1, 2, rows, 2);
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_plan_options planning = colorsched_plan_options_defaults();
  colorsched_runner *runner;
  double numbers[16] = {0};
  colorsched_array packed = colorsched_array_strided(numbers, 0, 0);
  colorsched_array apart = colorsched_array_strided(numbers + 8, 1, 2);
#define CREATE colorsched_runner_create_from_sets(&sets, &planning, &how, &runner, &error)
  how.type = COLORSCHED_I32;
  how.op = COLORSCHED_MEAN;
  ASSERT_FAILS(CREATE, unsupported, "no integers");
  how.type = COLORSCHED_COMPLEX_F32;
  how.op = COLORSCHED_MIN;
  ASSERT_FAILS(CREATE, unsupported, "no minimum");
  how.op = COLORSCHED_ADD;
  how.width = 2;
  ASSERT_OK(CREATE);
  ASSERT_FAILS(colorsched_scatter_strided(runner, &apart, &packed, NULL, &error), unsupported,
               "side by side");
  apart.stride = COLORSCHED_BROADCAST;
  ASSERT_FAILS(colorsched_scatter_strided(runner, &packed, &apart, NULL, &error),
               COLORSCHED_ERROR_INVALID, "a broadcast");
  colorsched_runner_destroy(runner);
  how.type = COLORSCHED_BF16;
  ASSERT_OK(CREATE);
  ASSERT_FAILS(colorsched_accumulate(runner, fill_nothing, NULL, &packed, &error), unsupported,
               "values in memory");
  colorsched_runner_destroy(runner);
  how.engine = COLORSCHED_ENGINE_ATOMIC;
  ASSERT_FAILS(CREATE, unsupported, "does not name");
  how.engine = COLORSCHED_ENGINE_AUTO;
  planning.method = COLORSCHED_ORDERED;
  ASSERT_FAILS(CREATE, unsupported, "ordered plan");
  planning.method = COLORSCHED_QUICK;
  how.max_elements = 4;
  ASSERT_OK(CREATE);
  colorsched_runner_destroy(runner);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("types", &tests);
  tcase_add_loop_test(tests, results_are_rounded_once, 0, 360);
  tcase_add_loop_test(tests, every_half_converts_both_ways, COLORSCHED_F16, COLORSCHED_BF16 + 1);
  tcase_add_test(tests, identities_have_the_stored_type);
  tcase_add_test(tests, what_has_no_meaning_is_refused);
  return suite;
}
