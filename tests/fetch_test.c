/* colorsched_fetch_rows on the CPU. */
#include "support/fetch_case.h"
#include "support/suite.h"

START_TEST(each_entry_gets_its_row) { assert_fetch_is_serial(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(the_defaults_fetch_doubles) {
  const int32_t indices[] = {2, -1, 0, 2};
  const double rows[] = {10, 20, 30};
  double values[] = {1, 1, 1, 1};
  colorsched_sets sets = colorsched_sets_fixed_i32(2, 2, indices, 3);
  ASSERT_OK(colorsched_fetch_rows(&sets, NULL, rows, values, NULL, &error));
  ck_assert(values[0] == 30 && values[1] == 0 && values[2] == 10 && values[3] == 30);
}
END_TEST

START_TEST(bad_arguments_are_named) {
  const int32_t indices[] = {0, -1};
  double rows[2] = {0};
  double values[2];
  colorsched_sets sets = colorsched_sets_fixed_i32(1, 2, indices, 2);
  colorsched_fetch_options options = colorsched_fetch_options_defaults();
#define REFUSED(rows, values, status, words)                                                       \
  ASSERT_FAILS(colorsched_fetch_rows(&sets, &options, rows, values, NULL, &error),                 \
               COLORSCHED_ERROR_##status, words)
  REFUSED(NULL, values, INVALID, "`rows` is NULL");
  REFUSED(rows, NULL, INVALID, "`values` is NULL");
  sets.strict = 1;
  REFUSED(rows, values, INVALID, "at corner 1");
  options.row_bytes = -1;
  REFUSED(rows, values, INVALID, "`row_bytes` is negative");
  options.row_bytes = options.n_batches = COLORSCHED_MAX_COUNT;
  sets.n_elements = 100;
  REFUSED(rows, values, LIMIT, "2^63 bytes");
  sets = colorsched_sets_mixed_i32(1, indices, indices, 2);
  REFUSED(rows, values, UNSUPPORTED, "fixed form");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("fetch", &tests);
  tcase_add_loop_test(tests, each_entry_gets_its_row, 0, 200);
  tcase_add_test(tests, the_defaults_fetch_doubles);
  tcase_add_test(tests, bad_arguments_are_named);
  return suite;
}
