// Bounded sums on the GPU. This file is compiled with fast math.
#include "gpu/support.cuh"
#include "support/bounded_case.hpp"
#include "support/quick_case.h"

using colorsched::adder;

template <int Width>
static void check_runner(const bounded_case<Width> &made, colorsched_runner *runner, bool replace,
                         int seed) {
  if (!runner || !runner_info_of(runner).accumulate_engine)
    return;
  owned_bound bound(COLORSCHED_CUDA, made.largest, made.count);
  on_gpu<int64_t> start(made.sets.start, made.sets.sets.n_elements + 1);
  on_gpu<double> values(made.values.data(), made.values.size());
  on_gpu<double> out(made.before.data(), made.before.size());
  two_values_each<Width> code{start.get(), values.get()};
  auto load = [] __device__(int row) { return row; };
  auto with_nodes = [code] __device__(int element, const int *, adder<double, 8, Width> &add) {
    code(element, add);
  };
  directly_or_captured(seed, [&](cudaStream_t stream) {
    if (seed % 2)
      ASSERT_OK(colorsched::accumulate(runner, out.get(), bound, code, stream, &error));
    else
      ASSERT_OK(colorsched::apply(runner, out.get(), bound, load, with_nodes, stream, &error));
  });
  ck_assert_msg(out.equals(made.expected(bound.tick, replace).data()), "%s differs",
                runner_info_of(runner).accumulate_engine_name);
  ASSERT_OK(colorsched_bound_status(&bound, nullptr, nullptr, &error));
}

static colorsched_runner_options bounded_options(int width, int family, int seed) {
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, width, family);
  options.uses = seed % 2 ? COLORSCHED_USE_ACCUMULATE : COLORSCHED_USE_APPLY;
  options.replace = seed % 3 == 0;
  options.bounded = 1;
  return options;
}

START_TEST(every_engine_gives_the_exact_sum_of_ticks) {
  planned job(_i < 2 ? sample_grid(3, 20, false) : sample_lists(_i), _i < 2 ? 4 : _i);
  bounded_case<3> made(job.sets, _i);
  for (int family = 0; family < N_FAMILIES; family++) {
    colorsched_runner_options options = bounded_options(3, family, _i);
    check_runner(made, bind(job, options).get(), options.replace, _i);
  }
}
END_TEST

START_TEST(a_runner_from_indices_on_the_gpu_gives_it_too) {
  planned job(sample_lists(_i), _i);
  colorsched_sets placed = place_sets(&job.sets.sets, COLORSCHED_CUDA);
  colorsched_plan_options planning = options_for(COLORSCHED_QUICK);
  colorsched_runner_options options = bounded_options(3, COLORSCHED_ENGINE_AUTO, _i);
  colorsched_runner *runner = nullptr;
  ASSERT_OK(colorsched_runner_create_from_sets(&placed, &planning, &options, &runner, &error));
  check_runner(bounded_case<3>(job.sets, _i), runner, options.replace, _i);
  colorsched_runner_destroy(runner);
  free_placed_sets(&placed);
}
END_TEST

__global__ void add_with_no_plan(int n, two_values_each<1> code, const int64_t *rows,
                                 colorsched_bound bound, double *out, bool is_checked = true) {
  int element = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (element < n)
    code.each(element, [&](int corner, int /*w*/, double value) {
      int64_t row = rows[code.start[element] + corner];
      if (row >= 0 && is_checked)
        colorsched_bounded_add(&bound, out + row, value);
      else if (row >= 0)
        colorsched_bounded_add_unchecked(&bound, out + row, value);
    });
}

START_TEST(a_kernel_with_no_plan_gives_it_too) {
  planned job(sample_lists(_i), _i);
  bounded_case<1> made(job.sets, _i);
  owned_bound bound(COLORSCHED_CUDA, made.largest, made.count);
  int n = static_cast<int>(job.sets.sets.n_elements);
  on_gpu<int64_t> start(job.sets.start, n + 1), rows(job.sets.row, job.sets.n_entries);
  on_gpu<double> values(made.values.data(), made.values.size()),
      out(made.before.data(), made.before.size());
  std::vector<double> expected = made.expected(bound.tick, false);
  for (double &sum : expected)
    sum = std::rint(sum / bound.tick) * bound.tick + 0.0;
  directly_or_captured(_i, [&](cudaStream_t stream) {
    ASSERT_OK(colorsched_bound_round_sums(&bound, job.sets.sets.n_rows, out.get(), stream, &error));
    add_with_no_plan<<<n / 128 + 1, 128, 0, stream>>>(n, {start.get(), values.get()}, rows.get(),
                                                      bound, out.get(), _i % 2);
  });
  ck_assert(out.equals(expected.data()));
  ASSERT_OK(colorsched_bound_status(&bound, nullptr, nullptr, &error));
}
END_TEST

START_TEST(a_sum_is_exact_or_reported) {
  planned job(sample_lists(_i), _i);
  crowded_case made(job.sets, _i);
  owned_bound bound(COLORSCHED_CUDA, 1, COLORSCHED_ANY_COUNT);
  int n = static_cast<int>(job.sets.sets.n_elements);
  on_gpu<int64_t> start(job.sets.start, n + 1), rows(job.sets.row, job.sets.n_entries);
  on_gpu<double> values(made.values.data(), made.values.size());
  two_values_each<1> code{start.get(), values.get()};
  for (int family = -1; family < N_FAMILIES; family++) {
    on_gpu<double> out(nullptr, job.sets.sets.n_rows);
    owned_runner runner = bind(job, bounded_options(1, std::max(family, 0), 1));
    if (family < 0)
      add_with_no_plan<<<n / 128 + 1, 128>>>(n, code, rows.get(), bound, out.get());
    else if (runner && runner_info_of(runner.get()).accumulate_engine)
      ASSERT_OK(colorsched::accumulate(runner.get(), out.get(), bound, code, nullptr, &error));
    else
      continue;
    made.judge(bound, out.fetched());
  }
}
END_TEST

START_TEST(a_start_off_the_ticks_is_reported) {
  const int64_t start[] = {0, 1};
  const double off = 0.1;
  owned_bound bound(COLORSCHED_CUDA, 1, 8);
  on_gpu<int64_t> numbers(start, 2);
  on_gpu<double> value(&off, 1), sum(&off, 1);
  add_with_no_plan<<<1, 1>>>(1, {numbers.get(), value.get()}, numbers.get(), bound, sum.get());
  ck_assert(std::isnan(sum.fetched()[0]));
  ASSERT_FAILS(colorsched_bound_status(&bound, nullptr, nullptr, &error), COLORSCHED_ERROR_INVALID,
               "no whole number of ticks");
}
END_TEST

START_TEST(an_unchecked_add_still_checks_its_value) {
  const int64_t start[] = {0, 1};
  const double past = _i ? NAN : -30;
  owned_bound bound(COLORSCHED_CUDA, 1, 8);
  on_gpu<int64_t> numbers(start, 2);
  on_gpu<double> value(&past, 1), sum(nullptr, 1);
  add_with_no_plan<<<1, 1>>>(1, {numbers.get(), value.get()}, numbers.get(), bound, sum.get(),
                             false);
  ck_assert(std::isnan(sum.fetched()[0]));
  ASSERT_FAILS(colorsched_bound_status(&bound, nullptr, nullptr, &error), COLORSCHED_ERROR_LIMIT,
               "a value had");
}
END_TEST

START_TEST(what_passes_the_bound_is_reported) {
  const double past[] = {0x1.0000000000001p1, -1e30, -HUGE_VAL, NAN};
  double value = past[_i];
  planned job(sample_grid(3, 8, false));
  owned_bound bound(COLORSCHED_CUDA, 2, 8);
  on_gpu<double> out(nullptr, job.sets.sets.n_rows), one(&value, 1);
  auto code = [value] __device__(int element, adder<double, 8> &add) {
    add(7, element == 300 ? value : element % 2 ? 0x1.0000000000001p1 : 1);
  };
  auto assert_reported = [&] {
    double seen = 0;
    ASSERT_FAILS(colorsched_bound_status(&bound, &seen, nullptr, &error), COLORSCHED_ERROR_LIMIT,
                 "a value had");
    ck_assert(std::isnan(value) ? std::isnan(seen) : seen == std::fabs(value));
    ASSERT_OK(colorsched_bound_status(&bound, &seen, nullptr, &error));
  };
  ASSERT_OK(colorsched::accumulate(bind(job, bounded_options(1, _i % 3, 1)).get(), out.get(), bound,
                                   code, nullptr, &error));
  ck_assert(std::isnan(out.fetched()[job.sets.row[300 * 8 + 7]]));
  assert_reported();
  ASSERT_OK(colorsched_bound_round_values(&bound, 1, one.get(), nullptr, &error));
  assert_reported();
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu bounded", &tests);
  tcase_add_loop_test(tests, every_engine_gives_the_exact_sum_of_ticks, 0, seeds(60));
  tcase_add_loop_test(tests, a_runner_from_indices_on_the_gpu_gives_it_too, 0, seeds(16));
  tcase_add_loop_test(tests, a_kernel_with_no_plan_gives_it_too, 0, seeds(24));
  tcase_add_loop_test(tests, a_sum_is_exact_or_reported, 0, seeds(30));
  tcase_add_test(tests, a_start_off_the_ticks_is_reported);
  tcase_add_loop_test(tests, an_unchecked_add_still_checks_its_value, 0, 2);
  tcase_add_loop_test(tests, what_passes_the_bound_is_reported, 0, 4);
  return suite;
}
