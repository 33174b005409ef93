// Each kind of element code that nvcc compiles, with its arrays on the host. It needs no GPU.
#include "support/classes_case.hpp"

using adder = colorsched::adder<double, 3, 2>;

static void run_each_kind() {
  colorsched::plan plan(ring::cells(), ring::n_cells, 3, ring::n_nodes);
  std::vector<double> y(2 * ring::n_nodes);
  std::vector<int> visits(ring::n_cells);
  plan.accumulate(y, ring_adds{});
  plan.accumulate(y, [] __host__ __device__(int cell, adder &add) { ring_adds{}(cell, add); });
  plan.accumulate(y, [&](int cell, adder &add) {
    ring_adds{}(cell, add);
    visits.at(cell)++;
  });
  ck_assert(y == ring::sums(2, 3));
  ck_assert(visits == std::vector<int>(ring::n_cells, 1));
}

START_TEST(code_that_can_run_on_the_cpu_does) { run_each_kind(); }
END_TEST

struct for_the_gpu {
  __device__ void operator()(int /*cell*/, adder &add) const { add(0, 0, 1.0); }
};

static void refuse_host_arrays() {
  colorsched::plan plan(ring::cells(), ring::n_cells, 3, ring::n_nodes);
  colorsched::matrix matrix(ring::cells(), ring::n_cells, 3, ring::n_nodes);
  std::vector<double> y(2 * ring::n_nodes);
  std::vector<double> values(matrix.n_values());
  auto adds = [] __device__(int, adder &add) { add(0, 0, 1.0); };
  auto visits = [] __device__(int, colorsched::thread_team) {};
  auto couples = [] __device__(int, colorsched::matrix_adder<double, 3> &add) { add(0, 0, 1.0); };
  const char *words = "lies in host memory, but the element code runs only on a GPU";
  assert_throws([&] { plan.accumulate(y, adds); }, words);
  assert_throws([&] { plan.accumulate(y, for_the_gpu{}); }, words);
  assert_throws([&] { plan.for_each(y.data(), visits); }, words);
  assert_throws([&] { matrix.assemble(values, couples); }, words);
}

START_TEST(code_for_the_gpu_refuses_host_arrays) { refuse_host_arrays(); }
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("reach", &tests);
  tcase_add_test(tests, code_that_can_run_on_the_cpu_does);
  tcase_add_test(tests, code_for_the_gpu_refuses_host_arrays);
  return suite;
}
