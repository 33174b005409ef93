/* Order-free scatters and reductions on the CPU. */
#include "support/order_free_case.h"
#include "support/suite.h"

#include <fenv.h>
#include <float.h>
#include <stdlib.h>

START_TEST(exact_values_give_the_serial_result) { assert_order_free_is_serial(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(sums_keep_their_bound_in_any_order) { assert_order_free_sums(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(bad_indices_are_skipped_and_reported) { assert_order_free_faults(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(results_have_their_pinned_bits) { assert_order_free_is_pinned(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(the_layout_changes_nothing) { assert_order_free_layouts(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(reductions_are_exact) { assert_reductions(COLORSCHED_CPU, _i); }
END_TEST

static const struct {
  double values[3];
  double sum;
} edges[] = {{{1, 0x1p-53, 0}, 1},
             {{1, 0x1p-53, 0x1p-68}, 1 + 0x1p-52},
             {{1 + 0x1p-52, 0x1p-53, 0}, 1 + 0x1p-51},
             {{DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX},
             {{0x1p-1074, 0x1p-1022, -0x1p-1073}, 0x1p-1022 - 0x1p-1074}};

START_TEST(ties_go_to_even_in_any_rounding_mode) {
  const int32_t rows[3] = {0};
  colorsched_sets sets = colorsched_sets_fixed_i32(3, 1, rows, 1);
  _Alignas(COLORSCHED_ALIGNMENT) char workspace[64];
  double sums[2] = {0};
  fesetround(FE_UPWARD);
  ASSERT_OK(colorsched_order_free_scatter(&sets, NULL, edges[_i].values, sums, workspace,
                                          sizeof workspace, NULL, &error));
  ASSERT_OK(colorsched_reduce(NULL, 3, edges[_i].values, sums + 1, NULL, NULL, NULL, &error));
  ck_assert(sums[0] == edges[_i].sum && sums[1] == edges[_i].sum && fegetround() == FE_UPWARD);
  fesetround(FE_TONEAREST);
}
END_TEST

/* On both sides of the count up to which doubles hold the ticks of a wide row. Half of the values
 * fill them, and the other half leave only the one tick between. */
START_TEST(long_wide_rows_are_exact) {
  enum { WIDTH = 8 };
  const int64_t n = (INT64_C(1) << (17 + _i)) - 1;
  int32_t *rows = calloc(n, sizeof *rows);
  float(*values)[WIDTH] = calloc(n, sizeof *values);
  ck_assert(rows && values);
  for (int64_t i = 0; i < n; i++)
    for (int w = 0; w < WIDTH; w++)
      values[i][w] = i == n / 2 ? 0x1p-35F : i < n / 2 ? 0x1.fffffep0F : -0x1.fffffep0F;
  colorsched_sets sets = colorsched_sets_fixed_i32(n, 1, rows, 1);
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.type = COLORSCHED_F32;
  how.width = WIDTH;
  size_t bytes;
  ASSERT_OK(colorsched_order_free_workspace(&sets, &how, &bytes, &error));
  void *workspace = dirty_workspace(bytes, COLORSCHED_CPU);
  float sums[WIDTH] = {0};
  ASSERT_OK(
      colorsched_order_free_scatter(&sets, &how, values, sums, workspace, bytes, NULL, &error));
  ck_assert(sums[0] == 0x1p-35F && sums[WIDTH - 1] == 0x1p-35F);
  colorsched_device_free(COLORSCHED_CPU, workspace);
  free(rows);
  free(values);
}
END_TEST

START_TEST(bad_arguments_are_named) {
  const int32_t rows[] = {0, 1};
  double values[2] = {0};
  int64_t position;
  _Alignas(COLORSCHED_ALIGNMENT) char room[128];
  colorsched_sets sets = colorsched_sets_fixed_i32(1, 2, rows, 2);
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
#define REFUSED(workspace, bytes, status, words)                                                   \
  ASSERT_FAILS(                                                                                    \
      colorsched_order_free_scatter(&sets, &how, values, values, workspace, bytes, NULL, &error),  \
      COLORSCHED_ERROR_##status, words)
  REFUSED(room, 20, INVALID, "has 20 bytes");
  REFUSED(room + 4, 100, INVALID, "not aligned");
  sets.device = COLORSCHED_CUDA;
  REFUSED(room, 128, INVALID, "device of `how`");
  sets = colorsched_sets_mixed_i32(1, rows, rows, 2);
  sets.offsets = (const int32_t[]){2, 3};
  REFUSED(room, 128, INVALID, "offsets[0] is 2");
  sets.offsets = (const int32_t[]){1, 0};
  REFUSED(room, 128, INVALID, "`offsets[n_elements]` is negative");
  sets.offsets = rows;
  colorsched_array by_element = colorsched_array_strided(values, 0, 0);
  by_element.element_stride = 2;
  ASSERT_FAILS(colorsched_order_free_scatter_strided(&sets, &how, &by_element, &by_element, room,
                                                     128, NULL, &error),
               COLORSCHED_ERROR_INVALID, "`values` has an element_stride");
  sets.indices = NULL;
  REFUSED(room, 128, INVALID, "`indices` is NULL");
  sets = colorsched_sets_fixed_i32(1, 1, rows, 4);
  sets.grid_dims = 1;
  sets.grid[0] = sets.extent[0] = 4;
  REFUSED(room, 128, UNSUPPORTED, "not boxes");
  sets = colorsched_sets_fixed_i32(1, 2, rows, INT32_MAX);
  how.threads = -1;
  REFUSED(room, 128, INVALID, "`threads` is -1");
  how.threads = 0;
  how.width = 0;
  REFUSED(room, 128, INVALID, "`width` is 0");
  how.width = 3;
  REFUSED(room, 128, LIMIT, "scalars");
  ASSERT_FAILS(colorsched_reduce(&how, 2, values, values, NULL, NULL, NULL, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "width 1");
  ASSERT_FAILS(colorsched_reduce(NULL, 2, values, values, &position, NULL, NULL, &error),
               COLORSCHED_ERROR_INVALID, "no `position`");
  ASSERT_FAILS(colorsched_dot(NULL, 2, values, NULL, values, NULL, NULL, &error),
               COLORSCHED_ERROR_INVALID, "`y` is NULL");
  ASSERT_FAILS(colorsched_dot(NULL, INT64_C(1) << 31, values, values, values, NULL, NULL, &error),
               COLORSCHED_ERROR_LIMIT, "`n`");
}
END_TEST

/* Some C compilers only warn of this slip. */
START_TEST(a_runners_options_are_not_misread) {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.op = (colorsched_op)_i;
  colorsched_order_free_options misread;
  memcpy(&misread, &options, sizeof misread);
  colorsched_sets sets = colorsched_sets_fixed_i32(0, 1, NULL, 1);
  size_t bytes;
  ASSERT_FAILS(colorsched_order_free_workspace(&sets, &misread, &bytes, &error),
               _i ? COLORSCHED_ERROR_LIMIT : COLORSCHED_ERROR_INVALID, "`width`");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("order-free", &tests);
  tcase_add_loop_test(tests, exact_values_give_the_serial_result, 0, 120);
  tcase_add_loop_test(tests, sums_keep_their_bound_in_any_order, 0, 224);
  tcase_add_loop_test(tests, bad_indices_are_skipped_and_reported, 1, 9);
  tcase_add_loop_test(tests, results_have_their_pinned_bits, 0, N_ORDER_FREE_PINS);
  tcase_add_loop_test(tests, the_layout_changes_nothing, 0, 84);
  tcase_add_loop_test(tests, reductions_are_exact, 0, 140);
  tcase_add_loop_test(tests, ties_go_to_even_in_any_rounding_mode, 0, sizeof edges / sizeof *edges);
  tcase_add_loop_test(tests, long_wide_rows_are_exact, 0, 4);
  tcase_add_test(tests, bad_arguments_are_named);
  tcase_add_loop_test(tests, a_runners_options_are_not_misread, 0, COLORSCHED_MEAN + 1);
  return suite;
}
