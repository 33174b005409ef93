// colorsched_verify_code on the GPU, mostly in a stream other than the element code's.
#include "gpu/support.cuh"
#include "support/verify_code_case.hpp"

struct on_cuda {
  static constexpr colorsched_device device = COLORSCHED_CUDA;

  static cudaStream_t stream() {
    static cudaStream_t own = nullptr;
    if (!own)
      ASSERT_CUDA(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
    return own;
  }
  template <class Code>
  static auto accumulate(colorsched_runner *runner, double *y, Code code, colorsched_error *error) {
    return colorsched::accumulate(runner, y, code, nullptr, error);
  }
  template <class Code>
  static auto apply(colorsched_runner *runner, double *y, loading load, Code code,
                    colorsched_error *error) {
    return colorsched::apply(runner, y, load, code, stream(), error);
  }
  template <class Code>
  static auto update(colorsched_runner *runner, double *y, Code code, colorsched_error *error) {
    return colorsched::update(runner, y, code, stream(), error);
  }
  template <class Code>
  static auto for_each(colorsched_runner *runner, Code code, colorsched_error *error) {
    return colorsched::for_each(runner, code, stream(), error);
  }
  template <class Code>
  static auto assemble(colorsched_runner *runner, Code code, colorsched_error *error) {
    return colorsched::assemble(runner, code, stream(), error);
  }
};

using cases = verify_code_cases<on_cuda>;

START_TEST(right_code_passes_and_any_stray_is_found) { cases::random_sets(_i, 3 * seeds(100)); }
END_TEST

START_TEST(a_hanging_nodes_parent_is_found) { cases::hanging_node(_i); }
END_TEST

START_TEST(a_periodic_nodes_master_is_found) { cases::periodic_node(_i); }
END_TEST

START_TEST(a_runner_from_before_a_refinement_is_found) {
  cases::leftover_runner(_i % N_KINDS, _i >= N_KINDS);
}
END_TEST

START_TEST(a_lacking_corner_or_component_is_found) { cases::slips(); }
END_TEST

START_TEST(another_result_is_found) { cases::another_result(); }
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu verifying element code", &tests);
  tcase_add_loop_test(tests, right_code_passes_and_any_stray_is_found, 0, seeds(36));
  tcase_add_loop_test(tests, a_runner_from_before_a_refinement_is_found, 0, N_KINDS + ASSEMBLE);
  tcase_add_test(tests, a_lacking_corner_or_component_is_found);
  tcase_add_test(tests, another_result_is_found);
  TCase *large = tcase_create("large");
  tcase_set_tags(large, "slow"); // thousands of launches each
  tcase_add_loop_test(large, a_hanging_nodes_parent_is_found, 0, N_KINDS);
  tcase_add_loop_test(large, a_periodic_nodes_master_is_found, FOR_EACH, N_KINDS);
  suite_add_tcase(suite, large);
  return suite;
}
