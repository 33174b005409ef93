// Matrix assembly on the GPU.
#include "colorsched.hpp"
#include "gpu/support.cuh"
#include "support/assembly_case.hpp"

struct on_cuda {
  static constexpr colorsched_device device = COLORSCHED_CUDA;

  template <class Code>
  static auto assemble(colorsched_matrix *matrix, colorsched::detail::assembly_argument into,
                       const Code &code, void *stream, colorsched_error *error) {
    return colorsched::assemble(matrix, into, code, static_cast<cudaStream_t>(stream), error);
  }
  template <class Run> static void in_some_way(int seed, const Run &run) {
    directly_or_captured(seed, run);
  }
};

using cases = assembly_cases<on_cuda>;

START_TEST(element_matrices_sum_as_in_the_serial_loop) {
  cases::from_memory(random_shape(_i, 32, 32), _i);
}
END_TEST

START_TEST(a_row_may_couple_to_everything) {
  cases::from_memory(cases::with_a_hub(3000, 1 + _i % 3), _i);
}
END_TEST

START_TEST(blocks_and_elements_may_be_large) {
  cases::from_memory(cases::with_large_elements(_i), _i);
}
END_TEST

START_TEST(code_runs_once_and_no_cap_changes_the_bits) { cases::from_code_that_runs_once(_i); }
END_TEST

START_TEST(a_known_matrix_comes_out) { cases::known_matrix(); }
END_TEST

START_TEST(verification_finds_each_fault) { cases::verification(_i); }
END_TEST

START_TEST(misuse_is_refused) { cases::refusals(); }
END_TEST

START_TEST(light_code_runs_again_for_the_same_bits) {
  int recomputed = 0;
  for (int seed = 0; seed < seeds(40); seed++)
    recomputed += cases::from_code_that_may_rerun(seed);
  ck_assert_int_ge(recomputed, seeds(40));
}
END_TEST

START_TEST(light_code_runs_again_for_a_long_row) {
  matrix_shape shape = cases::with_a_hub(3000, 1);
  for (size_t i = shape.rows.indices.size() / 2; i < shape.rows.indices.size(); i++)
    shape.rows.indices[i] = shape.rows.indices[i / 4 * 4]; // so that long rows hold only a part
  int recomputed = 0;
  for (int seed = 1; seed <= 4; seed++)
    recomputed += cases::from_code<double, 4, 4, colorsched::thread_team, 1>(seed, shape);
  ck_assert_int_gt(recomputed, 0);
}
END_TEST

// Each stream adds its own number to every bar, slowly enough for the two to overlap.
static void assemble_in_two_streams() {
  cases::bars given;
  on_gpu<double> values(nullptr, 2 * (3 * cases::bars::n + 1));
  cudaStream_t streams[2];
  for (int i = 0; i < 2; i++) {
    ASSERT_CUDA(cudaStreamCreateWithFlags(streams + i, cudaStreamNonBlocking));
    auto code = [i] __device__(int bar, colorsched::matrix_adder<double, 2> &add) {
      for (int wait = 0; !i && bar == 99 && wait < 20; wait++)
        __nanosleep(1000000);
      add(0, 1, i + 1.0);
    };
    ASSERT_OK(colorsched::assemble(given.matrix, values.get() + i * (3 * cases::bars::n + 1),
                                   colorsched::launch_bounds<128, 4>(code), streams[i], &error));
  }
  std::vector<double> both = values.fetched();
  auto middle = both.begin() + 3 * cases::bars::n + 1;
  ck_assert_double_eq(std::accumulate(both.begin(), middle, 0.0), cases::bars::n);
  ck_assert_double_eq(std::accumulate(middle, both.end(), 0.0), 2 * cases::bars::n);
  for (cudaStream_t stream : streams)
    cudaStreamDestroy(stream);
}

START_TEST(two_streams_take_turns) { assemble_in_two_streams(); }
END_TEST

START_TEST(code_for_the_other_device_is_refused) {
  cases::bars given;
  double on_host = 0;
  ASSERT_FAILS(colorsched::assemble(given.matrix, &on_host, bar_code{}, nullptr, &error),
               COLORSCHED_ERROR_INVALID, "lies in host memory");
  ASSERT_FAILS(colorsched::cpu::assemble(given.matrix, given.values.get(), bar_code{}, &error),
               COLORSCHED_ERROR_INVALID, "lies on a GPU");
}
END_TEST

START_TEST(the_host_takes_a_pattern_from_the_gpu) {
  cases::bars given;
  colorsched_csr pattern;
  ASSERT_OK(colorsched_matrix_pattern(given.matrix, &pattern, &error));
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.pattern = &pattern;
  colorsched_matrix *on_host = nullptr;
  ASSERT_OK(colorsched_matrix_create(&given.sets, nullptr, &options, &on_host, &error));
  std::vector<double> values(3 * cases::bars::n + 1);
  ASSERT_OK(colorsched::cpu::assemble(on_host, values.data(), bar_code{}, &error));
  ASSERT_OK(colorsched::assemble(given.matrix, given.values.get(), bar_code{}, nullptr, &error));
  given.values.assert_equals(values);
  colorsched_matrix_destroy(on_host);
  options.on_gpu = 1;
  given.shape.rows.indices[41] = 3;
  ASSERT_FAILS(colorsched_matrix_create(&given.sets, nullptr, &options, &on_host, &error),
               COLORSCHED_ERROR_INVALID, "element 20 couples row 3, column 20,");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu assembly", &tests);
  tcase_add_loop_test(tests, element_matrices_sum_as_in_the_serial_loop, 0, seeds(150));
  tcase_add_loop_test(tests, a_row_may_couple_to_everything, 0, seeds(15));
  tcase_add_loop_test(tests, blocks_and_elements_may_be_large, 0, seeds(10));
  tcase_add_loop_test(tests, code_runs_once_and_no_cap_changes_the_bits, 0, seeds(30));
  tcase_add_test(tests, light_code_runs_again_for_the_same_bits);
  tcase_add_test(tests, light_code_runs_again_for_a_long_row);
  tcase_add_test(tests, a_known_matrix_comes_out);
  tcase_add_loop_test(tests, verification_finds_each_fault, 0, 2);
  tcase_add_test(tests, misuse_is_refused);
  tcase_add_test(tests, two_streams_take_turns);
  tcase_add_test(tests, code_for_the_other_device_is_refused);
  tcase_add_test(tests, the_host_takes_a_pattern_from_the_gpu);
  return suite;
}
