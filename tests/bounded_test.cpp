// Bounded sums on the CPU.
#include "colorsched.hpp"
#include "support/bounded_case.hpp"

#include <cfenv>
#include <cfloat>
#define XXH_INLINE_ALL
#include <xxhash.h>

using colorsched::adder;
namespace cpu = colorsched::cpu;

static colorsched_runner_options bounded_options(int width) {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.width = width;
  options.threads = 3;
  options.uses = COLORSCHED_USE_ACCUMULATE | COLORSCHED_USE_APPLY;
  options.bounded = 1;
  return options;
}

START_TEST(every_engine_gives_the_exact_sum_of_ticks) {
  planned job(sample_lists(_i), _i);
  bounded_case<3> made(job.sets, _i);
  owned_bound bound(COLORSCHED_CPU, made.largest, made.count);
  ck_assert(bound.tick <= made.largest * static_cast<double>(made.count) * 0x1.0001p-51);
  colorsched_runner_options options = bounded_options(3);
  options.replace = _i % 3 == 0;
  std::vector<double> expected = made.expected(bound.tick, options.replace);
  two_values_each<3> code{job.sets.start, made.values.data()};
  for (int family = 0; family < N_FAMILIES; family++) {
    options.engine = static_cast<colorsched_engine>(family);
    owned_runner runner = bind(job, options);
    if (!runner || !runner_info_of(runner.get()).accumulate_engine)
      continue;
    std::vector<double> out = made.before;
    if (_i % 2)
      ASSERT_OK(cpu::accumulate(runner.get(), out.data(), bound, code, &error));
    else
      ASSERT_OK(cpu::apply(
          runner.get(), out.data(), bound, [](int row) { return row; },
          [&](int element, const int *, adder<double, 8, 3> &add) { code(element, add); }, &error));
    ck_assert_msg(same_bits(out, expected), "family %d differs", family);
  }
  ASSERT_OK(colorsched_bound_status(&bound, nullptr, nullptr, &error));
}
END_TEST

// A release may change this hash on purpose, but no refactoring may.
START_TEST(the_bits_are_as_pinned) {
  planned job(sample_grid(3, 8, true), 0);
  bounded_case<3> made(job.sets, 1);
  owned_bound bound(COLORSCHED_CPU, made.largest, made.count);
  owned_runner runner = bind(job, bounded_options(3));
  std::vector<double> out = made.before;
  ASSERT_OK(cpu::accumulate(runner.get(), out.data(), bound,
                            two_values_each<3>{job.sets.start, made.values.data()}, &error));
  ck_assert_uint_eq(static_cast<uint32_t>(XXH3_64bits(out.data(), out.size() * sizeof(double))),
                    2080713148);
}
END_TEST

START_TEST(threads_with_no_plan_give_it_too) {
  planned job(sample_lists(_i), _i);
  bounded_case<1> made(job.sets, _i);
  owned_bound bound(COLORSCHED_CPU, made.largest, made.count);
  ASSERT_OK(colorsched_bound_round_sums(&bound, job.sets.sets.n_rows, made.before.data(), nullptr,
                                        &error));
  std::vector<double> out = made.before;
  two_values_each<1> code{job.sets.start, made.values.data()};
#pragma omp parallel for num_threads(3) schedule(dynamic)
  for (int element = 0; element < job.sets.sets.n_elements; element++)
    code.each(element, [&](int corner, int /*w*/, double value) {
      if (int64_t row = job.sets.row[job.sets.start[element] + corner]; row >= 0)
        (_i % 2 ? colorsched_bounded_add : colorsched_bounded_add_unchecked)(&bound, &out[row],
                                                                             value);
    });
  ck_assert(same_bits(out, made.expected(bound.tick, false)));
  ASSERT_OK(colorsched_bound_status(&bound, nullptr, nullptr, &error));
}
END_TEST

// The fullest sum that a bound allows still has room for its last tick.
START_TEST(the_fullest_sum_is_exact) {
  const double sizes[] = {1, 0x1.fffffffffffffp-1, 0x1.fffffp0, 1.0 / 3, 1e300, 1e-300, 0};
  for (int64_t count : {1, 2, 3, 1023, 1024, INT32_MAX}) {
    double largest = sizes[_i] > 1e299 && count > 1024 ? 1e290 : sizes[_i];
    owned_bound bound(COLORSCHED_CPU, largest, count);
    double start = largest * static_cast<double>(count);
    double each = largest;
    fesetround(FE_UPWARD);
    colorsched_bound same = bound;
    ASSERT_OK(colorsched_bound_change(&same, largest, count, &error));
    ASSERT_OK(colorsched_bound_round_sums(&bound, 1, &start, nullptr, &error));
    ASSERT_OK(colorsched_bound_round_values(&bound, 1, &each, nullptr, &error));
    fesetround(FE_TONEAREST);
    ck_assert(same.tick == bound.tick && each == std::rint(largest / bound.tick) * bound.tick);
    ck_assert(-each == colorsched_bounded_value(&bound, -largest));
    ck_assert(std::llrint(start / bound.tick) + count * std::llrint(each / bound.tick) < INT64_C(1)
                                                                                             << 53);
    ASSERT_OK(colorsched_bound_status(&bound, nullptr, nullptr, &error));
  }
}
END_TEST

START_TEST(a_full_sum_may_start_the_next) {
  for (double largest : {0.1, 9.81, 0.001}) {
    owned_bound bound(COLORSCHED_CPU, largest, 8);
    double sum = 0;
    for (int i = 0; i < 8; i++)
      colorsched_bounded_add(&bound, &sum, largest);
    ASSERT_OK(colorsched_bound_round_sums(&bound, 1, &sum, nullptr, &error));
    ASSERT_OK(colorsched_bound_status(&bound, nullptr, nullptr, &error));
  }
}
END_TEST

START_TEST(what_passes_the_bound_fails_the_call) {
  const double past[] = {0x1.0000000000001p1, -1e30, -HUGE_VAL, NAN};
  planned job(sample_grid(2, 8, false));
  owned_runner runner = bind(job, bounded_options(1));
  owned_bound bound(COLORSCHED_CPU, 2, 4);
  std::vector<double> out(job.sets.sets.n_rows);
  auto code = [&](int element, adder<double, 4> &add) {
    add(0, element == 0 ? past[_i] : element == 9 ? 0x1.0000000000001p1 : 1);
  };
  ASSERT_FAILS(cpu::accumulate(runner.get(), out.data(), bound, code, &error),
               COLORSCHED_ERROR_LIMIT, "a value had");
  double seen = 0;
  ck_assert(std::isnan(out[job.sets.row[0]]) && out[job.sets.row[4]] == 1);
  ASSERT_FAILS(colorsched_bound_status(&bound, &seen, nullptr, &error), COLORSCHED_ERROR_LIMIT,
               "a value had");
  ck_assert(_i == 3 ? std::isnan(seen) : seen == std::fabs(past[_i]));
  ASSERT_OK(colorsched_bound_status(&bound, &seen, nullptr, &error));
  ck_assert(seen == 0);
  std::fill(out.begin(), out.end(), -12);
  ASSERT_FAILS(cpu::accumulate(
                   runner.get(), out.data(), bound, [](int, adder<double, 4> &) {}, &error),
               COLORSCHED_ERROR_LIMIT, "started from magnitude 12");
  ASSERT_FAILS(colorsched_bound_status(&bound, &seen, nullptr, &error), COLORSCHED_ERROR_LIMIT,
               "started from magnitude 12");
  ck_assert(seen == 3);
}
END_TEST

START_TEST(a_plans_sum_is_exact_or_reported) {
  planned job(sample_lists(_i), _i);
  crowded_case made(job.sets, _i);
  owned_bound bound(COLORSCHED_CPU, 1, COLORSCHED_ANY_COUNT);
  colorsched_runner_options options = bounded_options(1);
  for (int family = 0; family < N_FAMILIES; family++) {
    options.engine = static_cast<colorsched_engine>(family);
    owned_runner runner = bind(job, options);
    if (!runner || !runner_info_of(runner.get()).accumulate_engine)
      continue;
    ck_assert(runner_info_of(runner.get()).repeats);
    std::vector<double> out(job.sets.sets.n_rows);
    colorsched_status status = cpu::accumulate(
        runner.get(), out.data(), bound, two_values_each<1>{job.sets.start, made.values.data()});
    ck_assert_int_eq(status, made.judge(bound, out));
  }
}
END_TEST

START_TEST(a_sum_with_no_plan_is_exact_or_reported) {
  planned job(sample_lists(_i), _i);
  crowded_case made(job.sets, _i);
  owned_bound bound(COLORSCHED_CPU, 1, COLORSCHED_ANY_COUNT);
  std::vector<double> out(job.sets.sets.n_rows);
  two_values_each<1> code{job.sets.start, made.values.data()};
#pragma omp parallel for num_threads(3) schedule(dynamic)
  for (int element = 0; element < job.sets.sets.n_elements; element++)
    code.each(element, [&](int corner, int /*w*/, double value) {
      if (int64_t row = job.sets.row[job.sets.start[element] + corner]; row >= 0)
        colorsched_bounded_add(&bound, &out[row], value);
    });
  made.judge(bound, out);
}
END_TEST

START_TEST(a_sum_that_comes_back_into_range_is_still_reported) {
  owned_bound bound(COLORSCHED_CPU, 1, 8);
  double sum = 0;
  for (int i = 0; i < 200; i++)
    colorsched_bounded_add(&bound, &sum, i < 100 ? 0.7 : -0.7);
  double seen = 0;
  ASSERT_FAILS(colorsched_bound_status(&bound, &seen, nullptr, &error), COLORSCHED_ERROR_LIMIT,
               "a sum reached");
  ck_assert(std::isnan(sum) && seen >= 2 && seen < 5);
}
END_TEST

START_TEST(an_unchecked_add_still_checks_its_value) {
  owned_bound bound(COLORSCHED_CPU, 1, 8);
  double sum = 0;
  colorsched_bounded_add_unchecked(&bound, &sum, -1.5);
  ck_assert(std::isnan(sum));
  ASSERT_FAILS(colorsched_bound_status(&bound, nullptr, nullptr, &error), COLORSCHED_ERROR_LIMIT,
               "a value had magnitude 1.5");
}
END_TEST

START_TEST(a_start_off_the_ticks_is_reported) {
  owned_bound bound(COLORSCHED_CPU, 1, 8);
  const double starts[] = {0.1, -bound.tick / 2, 3 + bound.tick / 4, 5e-324, NAN};
  double sum = starts[_i];
  colorsched_bounded_add(&bound, &sum, 0);
  ck_assert(std::isnan(sum));
  ASSERT_FAILS(colorsched_bound_status(&bound, nullptr, nullptr, &error), COLORSCHED_ERROR_INVALID,
               "no whole number of ticks");
}
END_TEST

START_TEST(the_usage_tells_how_far_the_bound_can_fall) {
  owned_bound bound(COLORSCHED_CPU, 1000, _i ? 4 : COLORSCHED_ANY_COUNT);
  colorsched_bound_usage used;
  auto step = [&] {
    double sum = 0;
    for (double value : {1.5, -3.0, -2.5, -1.0, 2.0})
      colorsched_bounded_add(&bound, &sum, value);
    ASSERT_OK(colorsched_bound_status(&bound, nullptr, nullptr, &error));
    ASSERT_OK(colorsched_bound_used(&bound, &used, nullptr, &error));
    ck_assert(sum == -3 && used.value == 3 && used.sum == 5);
  };
  step();
  ck_assert(used.share == (_i ? 0.003 : 0.005));
  ASSERT_OK(colorsched_bound_change(&bound, bound.largest * used.share, bound.count, &error));
  step();
  ck_assert(used.share == 1);
  ASSERT_OK(colorsched_bound_used(&bound, &used, nullptr, &error));
  ck_assert(used.share == 0);
}
END_TEST

START_TEST(on_a_gpu_the_engine_need_keep_no_order) {
  sample sets = sample_hard(SHAPE_CHAIN);
  for (auto method : {COLORSCHED_GROW, COLORSCHED_GREEDY}) {
    colorsched_plan *plan = plan_with(&sets.sets, options_for(method));
    colorsched_runner_options options = bounded_options(1);
    owned_runner runner(runner_for_card(plan, &options, SM_90_SHARED), colorsched_runner_destroy);
    ck_assert_str_eq(runner_info_of(runner.get()).accumulate_engine_name,
                     method == COLORSCHED_GROW ? "tiles" : "atomic");
    const colorsched_detail_call *call = call_of(runner.get(), COLORSCHED_DETAIL_ACCUMULATE);
    ck_assert(!call->n_flags && !call->seams);
    colorsched_plan_destroy(plan);
  }
  sample_free(&sets);
}
END_TEST

START_TEST(misuse_is_named) {
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  colorsched_bound bound;
  ASSERT_FAILS(colorsched_bound_create(COLORSCHED_CPU, NAN, 4, &bound, &error), invalid,
               "`largest`");
  ASSERT_FAILS(colorsched_bound_create(COLORSCHED_CPU, -1, 4, &bound, &error), invalid,
               "`largest`");
  ASSERT_FAILS(colorsched_bound_create(COLORSCHED_CPU, 1, -1, &bound, &error), invalid, "`count`");
  ASSERT_FAILS(colorsched_bound_create(COLORSCHED_CPU, DBL_MAX, 4, &bound, &error),
               COLORSCHED_ERROR_LIMIT, "must be under");
  ASSERT_FAILS(colorsched_bound_status(&bound, nullptr, nullptr, &error), invalid, "is not from");
  planned job(sample_grid(2, 3, false));
  owned_bound usable(COLORSCHED_CPU, 1, 4);
  double out[16] = {};
  auto code = [](int, adder<double, 4> &) {};
  colorsched_runner_options options = bounded_options(1);
  ASSERT_FAILS(cpu::accumulate(bind(job, options).get(), out, code, &error), invalid,
               "has no bound");
  ASSERT_FAILS(
      cpu::accumulate(bind(job, colorsched_runner_defaults()).get(), out, usable, code, &error),
      invalid, "without `bounded`");
  bound = usable;
  bound.device = COLORSCHED_CUDA;
  ASSERT_FAILS(cpu::accumulate(bind(job, options).get(), out, bound, code, &error), invalid,
               "bound's device");
  options.type = COLORSCHED_F32;
  colorsched_runner *runner = nullptr;
  ASSERT_FAILS(colorsched_runner_create(job.plan, &options, &runner, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "sums in f64");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("bounded", &tests);
  tcase_add_loop_test(tests, every_engine_gives_the_exact_sum_of_ticks, 0, 80);
  tcase_add_loop_test(tests, threads_with_no_plan_give_it_too, 0, 40);
  tcase_add_loop_test(tests, the_fullest_sum_is_exact, 0, 7);
  tcase_add_loop_test(tests, what_passes_the_bound_fails_the_call, 0, 4);
  tcase_add_loop_test(tests, a_plans_sum_is_exact_or_reported, 0, 60);
  tcase_add_loop_test(tests, a_sum_with_no_plan_is_exact_or_reported, 0, 40);
  tcase_add_test(tests, a_sum_that_comes_back_into_range_is_still_reported);
  tcase_add_test(tests, an_unchecked_add_still_checks_its_value);
  tcase_add_loop_test(tests, a_start_off_the_ticks_is_reported, 0, 5);
  tcase_add_loop_test(tests, the_usage_tells_how_far_the_bound_can_fall, 0, 2);
  tcase_add_test(tests, on_a_gpu_the_engine_need_keep_no_order);
  tcase_add_test(tests, a_full_sum_may_start_the_next);
  tcase_add_test(tests, misuse_is_named);
  tcase_add_test(tests, the_bits_are_as_pinned);
  return suite;
}
