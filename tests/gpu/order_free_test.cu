// Order-free scatters and reductions on the GPU.
#include "gpu/support.cuh"
#include "support/order_free_case.h"

#include <random>

START_TEST(exact_values_give_the_serial_result) {
  assert_order_free_is_serial(COLORSCHED_CUDA, _i);
}
END_TEST

START_TEST(sums_have_the_bits_of_the_cpu) { assert_order_free_sums(COLORSCHED_CUDA, _i); }
END_TEST

START_TEST(bad_indices_are_skipped_and_reported) {
  assert_order_free_faults(COLORSCHED_CUDA, _i ? 8 : 1);
}
END_TEST

START_TEST(results_have_their_pinned_bits) { assert_order_free_is_pinned(COLORSCHED_CUDA, _i); }
END_TEST

START_TEST(the_layout_changes_nothing) { assert_order_free_layouts(COLORSCHED_CUDA, _i); }
END_TEST

START_TEST(reductions_are_exact) { assert_reductions(COLORSCHED_CUDA, _i); }
END_TEST

// `run` entries in a row have the same row.
template <class T>
__global__ void fill(int64_t n, int n_rows, int run, T value, int *rows, T *values) {
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    rows[i] = static_cast<int>(i / run % n_rows);
    values[i] = value;
  }
}

// All values are equal, so each sum is one product. An entry has one for all its components. A
// graph holds both calls.
template <class T>
static void check_equal_values(int64_t n, int n_rows, int width, T value, int run = 1) {
  on_gpu<int> rows(nullptr, n);
  on_gpu<T> values(nullptr, n), out(nullptr, n_rows * width), total(nullptr, 1);
  fill<<<1024, 256>>>(n, n_rows, run, value, rows.get(), values.get());
  colorsched_sets sets = colorsched_sets_fixed_i32(n, 1, rows.get(), n_rows);
  sets.device = COLORSCHED_CUDA;
  colorsched_order_free_options how =
      with_no_plan(gpu_options(colorsched::detail::type_of<T>(), width));
  colorsched_order_free_options narrow = with_no_plan(gpu_options(how.type, 1));
  size_t bytes = 0;
  ASSERT_OK(colorsched_order_free_workspace(&sets, &how, &bytes, &error));
  on_gpu<char> workspace(nullptr, bytes + COLORSCHED_REDUCE_BYTES);
  colorsched_array from =
      colorsched_array_strided(values.get(), 1, width > 1 ? COLORSCHED_BROADCAST : 1);
  colorsched_array to = colorsched_array_strided(out.get(), 0, 0);
  through_a_graph([&](cudaStream_t stream) {
    ASSERT_OK(colorsched_reduce(&narrow, n, values.get(), total.get(), nullptr, workspace.get(),
                                stream, &error));
    ASSERT_OK(colorsched_order_free_scatter_strided(&sets, &how, &from, &to, workspace.get(), bytes,
                                                    stream, &error));
  });
  ASSERT_OK(colorsched_order_free_status(&sets, workspace.get(), nullptr, &error));
  int64_t each = n / n_rows;
  std::vector<T> expected(n_rows * width, static_cast<T>(static_cast<double>(each) * value));
  ck_assert(out.equals(expected.data()));
  T all = static_cast<T>(static_cast<double>(n) * value);
  ck_assert(total.equals(&all));
}

// The last has enough values to be sorted.
START_TEST(a_graph_captures_the_calls) {
  const int widths[] = {1, 8, 256};
  check_equal_values<double>(32 * 300, 32, widths[_i], 0.1);
}
END_TEST

START_TEST(a_graph_refuses_mixed_sets) {
  const int numbers[] = {0, 1};
  on_gpu<int> listed(numbers, 2);
  on_gpu<double> value(nullptr, 1), out(nullptr, 1), workspace(nullptr, 64);
  colorsched_sets sets = colorsched_sets_mixed_i32(1, listed.get(), listed.get(), 1);
  sets.device = COLORSCHED_CUDA;
  colorsched_order_free_options how = with_no_plan(gpu_options(COLORSCHED_F64, 1));
  through_a_graph([&](cudaStream_t stream) {
    ASSERT_FAILS(colorsched_order_free_scatter(&sets, &how, value.get(), out.get(), workspace.get(),
                                               512, stream, &error),
                 COLORSCHED_ERROR_UNSUPPORTED, "arity 1");
  });
}
END_TEST

// The most long rows and pieces that a count of entries can make, and the longest whole row.
START_TEST(wide_rows_are_summed_whole_and_in_pieces) {
  const int degrees[] = {256, 257, 320, 321};
  check_equal_values<float>(500 * degrees[_i], 500, 20, 0.1F);
}
END_TEST

// One memory serves indices that stay, that change in one place or all over, and other counts,
// widths and layouts. Small whole values make the serial sums exact.
START_TEST(a_kept_sort_is_never_stale) {
  constexpr int most_entries = 6000;
  constexpr int most_rows = 3000;
  constexpr int most_width = 20;
  std::mt19937 random(_i);
  auto below = [&](int end) { return static_cast<int>(random() % end); };
  colorsched_order_free_options how = with_no_plan(gpu_options(COLORSCHED_F32, most_width));
  how.kept_sort_bytes = colorsched_kept_sort_bytes(most_entries, most_rows);
  on_gpu<char> kept(std::vector<char>(how.kept_sort_bytes).data(), how.kept_sort_bytes);
  how.kept_sort = kept.get();
  std::vector<int> rows(most_entries);
  int n = most_entries;
  int n_rows = _i % 2 ? most_rows : 7;
  for (int call = 0; call < 30; call++) {
    int change = call ? below(8) : 0;
    if (change == 0)
      for (int &row : rows)
        row = below(3) ? below(n_rows) : below(2) - 1;
    else if (change == 1)
      rows[below(n)] = below(n_rows + 1) - 1;
    else if (change == 2)
      n = most_entries - 2 * below(most_entries / 2);
    else if (change == 3)
      n_rows = std::min(n_rows + 1, most_rows);
    int width = most_width - 2 * below(5) - (call % 7 == 6);
    int arity = below(4) ? 1 : 2;
    bool is_by_corners = arity > 1 && below(2);
    how.width = width;
    std::vector<float> values(size_t{1} * n * width);
    std::vector<float> expected(size_t{1} * n_rows * width);
    for (int e = 0; e < n; e++)
      for (int w = 0; w < width; w++) {
        int place = is_by_corners ? e % 2 * (n / 2) + e / 2 : e;
        float value = values[place * width + w] = static_cast<float>(below(100));
        if (rows[e] >= 0)
          expected[rows[e] * width + w] += value;
      }
    on_gpu<int> indices(rows.data(), n);
    on_gpu<float> from(values.data(), values.size());
    on_gpu<float> to(std::vector<float>(expected.size()).data(), expected.size());
    colorsched_sets sets = colorsched_sets_fixed_i32(n / arity, arity, indices.get(), n_rows);
    sets.device = COLORSCHED_CUDA;
    size_t bytes = 0;
    ASSERT_OK(colorsched_order_free_workspace(&sets, &how, &bytes, &error));
    on_gpu<char> workspace(nullptr, bytes);
    colorsched_array source = colorsched_array_strided(from.get(), 0, 0);
    if (is_by_corners) {
      source.stride = int64_t{n / 2} * width;
      source.element_stride = width;
    }
    colorsched_array target = colorsched_array_strided(to.get(), 0, 0);
    auto scatter = [&](colorsched_error *error) {
      return colorsched_order_free_scatter_strided(&sets, &how, &source, &target, workspace.get(),
                                                   bytes, nullptr, error);
    };
    ASSERT_OK(scatter(&error));
    ck_assert(to.equals(expected.data()));
    if (call % 10 == 9) {
      ck_assert(!cudaMemcpy(indices.get(), &n_rows, sizeof n_rows, cudaMemcpyHostToDevice));
      for (int again = 0; again < 2; again++)
        ck_assert_int_eq(scatter(nullptr), COLORSCHED_ERROR_INVALID);
      how.kept_sort_bytes = colorsched_kept_sort_bytes(n, n_rows) - 1;
      ASSERT_FAILS(scatter(&error), COLORSCHED_ERROR_INVALID, "kept_sort");
      how.kept_sort_bytes = colorsched_kept_sort_bytes(most_entries, most_rows);
    }
  }
}
END_TEST

// Smaller jobs take other kernels, with other needs.
START_TEST(a_workspace_serves_all_smaller_jobs) {
  colorsched_order_free_options how =
      with_no_plan(gpu_options(_i % 2 ? COLORSCHED_F32 : COLORSCHED_F64, _i < 2 ? 1 : 64));
  auto bytes_for = [&](int64_t n_entries, int64_t n_rows) {
    colorsched_sets sets = colorsched_sets_fixed_i32(n_entries, 1, nullptr, n_rows);
    sets.device = COLORSCHED_CUDA;
    size_t bytes = 0;
    ASSERT_OK(colorsched_order_free_workspace(&sets, &how, &bytes, &error));
    return bytes;
  };
  for (int64_t n = 1; n < 1 << 23; n *= 2)
    for (int64_t n_rows = 1; n_rows < 1 << 23; n_rows *= 2)
      ck_assert(bytes_for(n, n_rows) <=
                std::min(bytes_for(n + 1, n_rows), bytes_for(n, n_rows + 1)));
}
END_TEST

// Past the count up to which one kernel runs all stages.
START_TEST(narrow_rows_are_summed_in_stages) {
  check_equal_values<float>(5 << 20, 1 << 10, 1, 0.1F, _i ? 8 : 1);
}
END_TEST

// On both sides of the counts at which the limbs change, with values that fill them.
START_TEST(no_count_overflows) {
  const int64_t counts[] = {(1 << 27) - 32, (1 << 28) - 32, 3 << 27};
  for (int width : {1, 8}) {
    check_equal_values<float>(counts[_i / 2], _i % 2 ? 32 : 1, width, 0x1.fffffep0F);
    check_equal_values<double>(counts[_i / 2], _i % 2 ? 32 : 1, width,
                               _i % 2 ? 0x1.fffffffffffffp0 : -0x1.0000000000001p0);
  }
}
END_TEST

START_TEST(many_rows_are_summed_with_and_without_locality) {
  check_equal_values<double>(3 << 23, 3 << 20, 1, 0.1, _i ? 8 : 1);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu order-free", &tests);
  tcase_add_loop_test(tests, exact_values_give_the_serial_result, 0, 2 * seeds(60));
  tcase_add_loop_test(tests, sums_have_the_bits_of_the_cpu, 0, 2 * seeds(70));
  tcase_add_loop_test(tests, bad_indices_are_skipped_and_reported, 0, 2);
  tcase_add_loop_test(tests, results_have_their_pinned_bits, 0, N_ORDER_FREE_PINS);
  tcase_add_loop_test(tests, the_layout_changes_nothing, 0, seeds(84));
  tcase_add_loop_test(tests, reductions_are_exact, 0, 2 * seeds(70));
  tcase_add_loop_test(tests, a_graph_captures_the_calls, 0, 3);
  tcase_add_test(tests, a_graph_refuses_mixed_sets);
  tcase_add_loop_test(tests, wide_rows_are_summed_whole_and_in_pieces, 0, 4);
  tcase_add_loop_test(tests, a_kept_sort_is_never_stale, 0, seeds(4));
  tcase_add_loop_test(tests, a_workspace_serves_all_smaller_jobs, 0, 4);
  tcase_add_loop_test(tests, narrow_rows_are_summed_in_stages, 0, 2);
  TCase *large = tcase_create("large");
  tcase_set_tags(large, "slow");
  tcase_add_loop_test(large, no_count_overflows, 0, 6);
  tcase_add_loop_test(large, many_rows_are_summed_with_and_without_locality, 0, 2);
  suite_add_tcase(suite, large);
  return suite;
}
