// A plan's and a matrix's own calls on a GPU, from C and C++.
#include "support.cuh"
#include "support/calls_case.h"
#include "support/classes_case.hpp"

#include <thrust/device_vector.h>

struct with_thrust {
  template <class T> using vector = thrust::device_vector<T>;
  static std::vector<double> fetch(const vector<double> &array) {
    std::vector<double> held(array.size());
    ASSERT_CUDA(cudaDeviceSynchronize());
    thrust::copy(array.begin(), array.end(), held.begin());
    return held;
  }
};

using cases = classes_cases<with_thrust>;
using doubles = thrust::device_vector<double>;
using adder = colorsched::adder<double, 3, 2>;

START_TEST(one_plan_serves_every_scatter) { assert_own_scatters_agree(COLORSCHED_CUDA, _i); }
END_TEST

START_TEST(indices_on_the_gpu_get_a_quick_plan_there) {
  assert_resident_plan_agrees(COLORSCHED_CUDA, _i);
}
END_TEST

START_TEST(element_code_has_the_serial_sums) { cases::element_code(_i); }
END_TEST

START_TEST(faulty_code_is_found) { cases::faulty_code(_i); }
END_TEST

START_TEST(values_in_memory_have_the_serial_sums) { cases::values_in_memory(); }
END_TEST

START_TEST(other_layouts_have_them_too) { cases::other_layouts(); }
END_TEST

START_TEST(arrays_that_do_not_fit_are_refused) { cases::misfits(); }
END_TEST

START_TEST(matrices_have_the_serial_sums) { cases::matrices(_i); }
END_TEST

static void run_lambdas() {
  colorsched::plan plan = cases::plan_from(false);
  doubles y(2 * ring::n_nodes);
  std::vector<double> on_host(2 * ring::n_nodes);
  auto for_both = [] __host__ __device__(int cell, adder &add) { ring_adds{}(cell, add); };
  auto for_gpu = [] __device__(int cell, adder &add) { ring_adds{}(cell, add); };
  plan.accumulate(y, for_both);
  plan.accumulate(on_host, for_both);
  plan.verify(y, for_gpu);
  plan.accumulate(y, for_gpu);
  cases::assert_is(y, ring::sums(2, 2));
  ck_assert(on_host == ring::sums(2));

  double *managed = nullptr;
  ASSERT_CUDA(cudaMallocManaged(&managed, (y.size() + 6 * ring::n_cells) * sizeof *managed));
  std::fill_n(managed, y.size(), 0.0);
  auto for_cpu = [](int cell, adder &add) { ring_adds{}(cell, add); };
  colorsched_output on_cpu = colorsched_output_f64(managed, 2);
  on_cpu.on_cpu = 1;
  std::copy_n(ring::values(2).data(), 6 * ring::n_cells, managed + y.size());
  ASSERT_OK(colorsched_plan_scatter(plan.get(), managed + y.size(), &on_cpu, nullptr, &error));
  ck_assert(std::vector<double>(managed, managed + y.size()) == ring::sums(2));
  plan.accumulate(managed, for_cpu);
  plan.accumulate(managed, for_gpu);
  ASSERT_CUDA(cudaDeviceSynchronize());
  ck_assert(std::vector<double>(managed, managed + y.size()) == ring::sums(2, 3));
  cudaFree(managed);

  int *cells = nullptr;
  colorsched_plan_info info;
  ASSERT_CUDA(cudaMallocManaged(&cells, 3 * ring::n_cells * sizeof *cells));
  std::copy_n(ring::cells().data(), 3 * ring::n_cells, cells);
  ASSERT_OK(colorsched_plan_describe(colorsched::plan(cells, ring::n_cells, 3, ring::n_nodes).get(),
                                     &info, &error));
  ck_assert_int_eq(info.method, COLORSCHED_QUICK);
  cudaFree(cells);

  doubles values = ring::values(2);
  assert_throws([&] { plan.accumulate(y, for_cpu); }, "runs only on the CPU");
  assert_throws([&] { plan.accumulate(on_host, for_gpu); }, "runs only on a GPU");
  assert_throws([&] { plan.scatter(values, on_host); }, "`values` lies on a GPU, but `out`");
  assert_throws([&] { plan.scatter(ring::values(2), y); }, "`values` lies in host memory");
  assert_throws(
      [&] { plan.accumulate(colorsched::components(cases::raw(y), on_host.data()), for_both); },
      "lies in host memory");
  ASSERT_CUDA(cudaGetLastError());
}

START_TEST(each_lambda_runs_where_it_can) { run_lambdas(); }
END_TEST

START_TEST(a_matrix_on_your_pattern_serves_one_device) {
  auto pattern = colorsched::matrix(ring::cells(), ring::n_cells, 3, ring::n_nodes).copy_pattern();
  colorsched::matrix own(ring::cells(), ring::n_cells, 3,
                         colorsched::csr(pattern.offsets, pattern.columns, ring::n_nodes));
  doubles values(own.n_values());
  assert_throws([&] { own.assemble(values, ring_couples{}); }, "serves one device");
}
END_TEST

START_TEST(later_calls_are_captured_and_first_ones_refused) {
  colorsched::plan plan = cases::plan_from(_i);
  colorsched::matrix matrix(ring::cells(), ring::n_cells, 3, ring::n_nodes);
  thrust::device_vector<int> cells = ring::cells();
  doubles y(2 * ring::n_nodes);
  doubles given = ring::values(2);
  doubles values(matrix.n_values());
  through_a_graph([&](cudaStream_t stream) {
    const colorsched_status status = COLORSCHED_ERROR_UNSUPPORTED;
    assert_throws([&] { plan.accumulate(y, ring_adds{}, stream); }, "before the capture", status);
    assert_throws([&] { matrix.assemble(values, ring_couples{}, stream); }, "before the capture",
                  status);
  });
  plan.accumulate(y, ring_adds{});
  plan.scatter(given, y);
  matrix.assemble(values, ring_couples{});
  for (int graph = 0; graph < 2; graph++)
    through_a_graph([&](cudaStream_t stream) {
      plan.accumulate(y, ring_adds{}, stream);
      plan.accumulate(y, ring_adds{}, stream);
      plan.scatter(given, y, stream);
      colorsched::scatter(colorsched::fixed_sets(cells, ring::n_cells, 3, ring::n_nodes), given, y,
                          stream);
      matrix.assemble(colorsched::add_to(values), ring_couples{}, stream);
    });
  plan.accumulate(y, ring_adds{});
  cases::assert_is(y, ring::sums(2, 11));
  cases::assert_is(values, cases::assembled(matrix.copy_pattern(), 3));
}
END_TEST

// Such memory has an address, but is not there before the graph runs.
START_TEST(memory_that_a_graph_allocates_is_on_the_gpu) {
  colorsched::plan plan = cases::plan_from(false);
  doubles y(2 * ring::n_nodes);
  size_t bytes = y.size() * sizeof(double);
  plan.accumulate(y, ring_adds{});
  through_a_graph([&](cudaStream_t stream) {
    double *own = nullptr;
    ASSERT_CUDA(cudaMallocAsync(&own, bytes, stream));
    ASSERT_CUDA(cudaMemcpyAsync(own, cases::raw(y), bytes, cudaMemcpyDeviceToDevice, stream));
    plan.accumulate(own, ring_adds{}, stream);
    assert_throws([&] { plan.accumulate(ring::sums(2), ring_adds{}, stream); }, "in host memory");
    ASSERT_CUDA(cudaMemcpyAsync(cases::raw(y), own, bytes, cudaMemcpyDeviceToDevice, stream));
    ASSERT_CUDA(cudaFreeAsync(own, stream));
  });
  cases::assert_is(y, ring::sums(2, 2));
}
END_TEST

// The two streams add to one array, so only their turns keep the sums whole.
START_TEST(streams_take_turns) {
  colorsched::plan plan = cases::plan_from(false);
  doubles y(2 * ring::n_nodes);
  cudaStream_t other = nullptr;
  cudaEvent_t event = nullptr;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  ASSERT_CUDA(cudaEventCreate(&event));
  ASSERT_CUDA(cudaDeviceSynchronize());
  auto in_both = [&](cudaStream_t stream) {
    ASSERT_CUDA(cudaEventRecord(event, stream));
    ASSERT_CUDA(cudaStreamWaitEvent(other, event));
    for (int call = 0; call < 40; call++)
      plan.accumulate(y, ring_adds{}, call % 2 ? stream : other);
  };
  in_both(nullptr);
  through_a_graph(in_both);
  cases::assert_is(y, ring::sums(2, 80));
  cudaEventDestroy(event);
  cudaStreamDestroy(other);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu calls", &tests);
  tcase_add_loop_test(tests, one_plan_serves_every_scatter, 0, seeds(30));
  tcase_add_loop_test(tests, indices_on_the_gpu_get_a_quick_plan_there, 0, seeds(30));
  tcase_add_loop_test(tests, element_code_has_the_serial_sums, 0, 2);
  tcase_add_loop_test(tests, faulty_code_is_found, 0, 2);
  tcase_add_test(tests, values_in_memory_have_the_serial_sums);
  tcase_add_test(tests, other_layouts_have_them_too);
  tcase_add_test(tests, arrays_that_do_not_fit_are_refused);
  tcase_add_loop_test(tests, matrices_have_the_serial_sums, 0, 2);
  tcase_add_test(tests, each_lambda_runs_where_it_can);
  tcase_add_test(tests, a_matrix_on_your_pattern_serves_one_device);
  tcase_add_loop_test(tests, later_calls_are_captured_and_first_ones_refused, 0, 2);
  tcase_add_test(tests, memory_that_a_graph_allocates_is_on_the_gpu);
  tcase_add_test(tests, streams_take_turns);
  return suite;
}
