// The types of 16 bits, complex numbers, means and broadcasts, on the GPU.
#include "gpu/support.cuh"
#include "support/types_case.h"

START_TEST(results_are_rounded_once) { assert_types_round_once(COLORSCHED_CUDA, _i); }
END_TEST

START_TEST(any_values_give_the_bits_of_the_cpu) { assert_types_match_the_cpu(COLORSCHED_CUDA, _i); }
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu types", &tests);
  tcase_add_loop_test(tests, results_are_rounded_once, 0, 6 * seeds(60));
  tcase_add_loop_test(tests, any_values_give_the_bits_of_the_cpu, 0, 6 * seeds(60));
  return suite;
}
