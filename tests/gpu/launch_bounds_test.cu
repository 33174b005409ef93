// Element code that states its launch bounds, in every call.
#include "gpu/support.cuh"

using colorsched::launch_bounds;

template <class Code> static int registers_of() {
  cudaFuncAttributes kernel{};
  ASSERT_CUDA(cudaFuncGetAttributes(&kernel, colorsched::detail::accumulate_by_warp<Code>));
  return kernel.numRegs;
}

// It keeps 48 doubles in registers.
struct heavy_code {
  const double *values;

  __device__ void operator()(int element, colorsched::adder<double, 2> &add) const {
    constexpr int count = 48;
    double held[count] = {};
#pragma unroll 1
    for (int i = 0; i < element; i++)
#pragma unroll
      for (int j = 0; j < count; j++)
        held[j] = held[j] * held[(j + 1) % count] + values[i + j];
#pragma unroll
    for (int j = 0; j < count; j++)
      add(j % 2, held[j]);
  }
};

START_TEST(the_code_is_held_to_the_registers_of_its_bounds) {
  ck_assert_int_gt(registers_of<heavy_code>(), 128);
  ck_assert_int_le((registers_of<decltype(launch_bounds<64, 8>(heavy_code{}))>()), 128);
}
END_TEST

// Each call adds 1 to both rows of each link of a chain.
START_TEST(every_call_takes_them) {
  planned job(sample_hard(SHAPE_CHAIN), _i);
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 1);
  options.uses |= COLORSCHED_USE_ASSEMBLE;
  owned_runner runner = bind(job, options);
  std::vector<double> expected(job.sets.sets.n_elements + 1, 10);
  expected.front() = expected.back() = 5;
  on_gpu<double> out(nullptr, expected.size());
  double *rows = out.get();
  auto load = [] __device__(int) { return 1.0; };
  auto summing = [] __device__(int, colorsched::adder<double, 2> &add) {
    add(0, 1);
    add(1, 1);
  };
  auto applying = [] __device__(int, const double *nodes, colorsched::adder<double, 2> &add) {
    add(0, nodes[0]);
    add(1, nodes[1]);
  };
  auto updating = [] __device__(int, colorsched::rows<double, 2> &mine) {
    mine(0)++;
    mine(1)++;
  };
  auto visiting = [=] __device__(int element, colorsched::warp_team team) {
    team.share(2, [&](int corner) { rows[element + corner]++; });
  };
  auto assembling = [=] __device__(int element, colorsched::assembler<2> &mine) {
    mine.each_corner([&](int corner) { rows[element + corner]++; });
  };
  colorsched_runner *on = runner.get();
  ASSERT_OK(colorsched::accumulate(on, rows, launch_bounds<64, 6>(summing), nullptr, &error));
  ASSERT_OK(colorsched::apply(on, rows, load, launch_bounds<1024, 2>(applying), nullptr, &error));
  ASSERT_OK(colorsched::update(on, rows, launch_bounds<32>(updating), nullptr, &error));
  ASSERT_OK(colorsched::for_each<colorsched::warp_team>(on, launch_bounds<256>(visiting), nullptr,
                                                        &error));
  ASSERT_OK(colorsched::assemble(on, launch_bounds<128, 4>(assembling), nullptr, &error));
  ck_assert(out.equals(expected.data()));
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu launch bounds", &tests);
  tcase_add_test(tests, the_code_is_held_to_the_registers_of_its_bounds);
  tcase_add_loop_test(tests, every_call_takes_them, 0, 2);
  return suite;
}
