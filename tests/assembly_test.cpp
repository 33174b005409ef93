// Matrix assembly on the CPU.
#include "colorsched.hpp"
#include "support/assembly_case.hpp"

#include <stdexcept>
#include <thread>

struct on_cpu {
  static constexpr colorsched_device device = COLORSCHED_CPU;

  template <class Code>
  static auto assemble(colorsched_matrix *matrix, colorsched::detail::assembly_argument into,
                       const Code &code, void * /*stream*/, colorsched_error *error) {
    return colorsched::cpu::assemble(matrix, into, code, error);
  }
  template <class Run> static void in_some_way(int /*seed*/, const Run &run) { run(nullptr); }
};

using cases = assembly_cases<on_cpu>;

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

START_TEST(the_cpu_never_reruns) { ck_assert_int_eq(cases::from_code_that_may_rerun(_i), 0); }
END_TEST

START_TEST(a_lacking_row_fails_the_call) {
  cases::bars given;
  ASSERT_FAILS(
      colorsched::cpu::assemble(given.matrix, given.values.get(), bar_code{7, 2, 0}, &error),
      COLORSCHED_ERROR_INVALID, "element 7 adds to its row 2");
}
END_TEST

START_TEST(an_exception_reaches_the_caller) {
  cases::bars given;
  auto code = [](int bar, colorsched::matrix_adder<std::complex<double>, 2> &add) {
    add(0, 0, {1, 2});
    if (bar == 50)
      throw std::range_error("inverted");
  };
  std::vector<std::complex<double>> values(3 * cases::bars::n + 1);
  bool is_caught = false;
  try {
    colorsched::cpu::assemble(given.matrix, values.data(), code);
  } catch (const std::range_error &) {
    is_caught = true;
  }
  ck_assert(is_caught);
  ASSERT_OK(colorsched::cpu::assemble(given.matrix, given.values.get(), bar_code{}, &error));
}
END_TEST

START_TEST(element_code_may_ask_about_its_matrix) {
  cases::bars given;
  auto code = [&](int, colorsched::matrix_adder<double, 2> &add) {
    colorsched_matrix_info info;
    add(0, colorsched_matrix_describe(given.matrix, &info, nullptr)
               ? 0.0
               : static_cast<double>(info.n_elements));
  };
  ASSERT_OK(
      colorsched::cpu::assemble(given.matrix, {given.values.get(), given.rhs.get()}, code, &error));
  ck_assert_double_eq(given.rhs.get()[0], cases::bars::n);
}
END_TEST

START_TEST(two_threads_share_a_matrix) {
  cases::bars given;
  int wrong[2] = {};
  auto work = [&](int thread) {
    std::vector<double> values(3 * cases::bars::n + 1);
    auto code = [&](int, colorsched::matrix_adder<double, 2> &add) { add(0, 1, thread + 1.0); };
    for (int time = 0; time < 200; time++)
      wrong[thread] +=
          colorsched::cpu::assemble(given.matrix, values.data(), code) ||
          std::accumulate(values.begin(), values.end(), 0.0) != (thread + 1) * cases::bars::n;
  };
  std::thread second(work, 1);
  work(0);
  second.join();
  ck_assert_int_eq(wrong[0] + wrong[1], 0);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("assembly", &tests);
  tcase_add_loop_test(tests, element_matrices_sum_as_in_the_serial_loop, 0, 150);
  tcase_add_loop_test(tests, a_row_may_couple_to_everything, 0, 15);
  tcase_add_loop_test(tests, blocks_and_elements_may_be_large, 0, 10);
  tcase_add_loop_test(tests, code_runs_once_and_no_cap_changes_the_bits, 0, 30);
  tcase_add_loop_test(tests, the_cpu_never_reruns, 0, 4);
  tcase_add_test(tests, a_known_matrix_comes_out);
  tcase_add_loop_test(tests, verification_finds_each_fault, 0, 2);
  tcase_add_test(tests, misuse_is_refused);
  tcase_add_test(tests, a_lacking_row_fails_the_call);
  tcase_add_test(tests, an_exception_reaches_the_caller);
  tcase_add_test(tests, element_code_may_ask_about_its_matrix);
  tcase_add_test(tests, two_threads_share_a_matrix);
  return suite;
}
