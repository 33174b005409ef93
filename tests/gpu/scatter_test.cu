// Values in memory on the GPU, against a serial loop and against the CPU's bits.
#include "gpu/support.cuh"

#include <cmath>

START_TEST(every_engine_matches_the_serial_loop_and_the_cpu) {
  planned job(sample_any(_i), _i);
  assert_engines_agree(&job.sets, job.plan, COLORSCHED_CUDA, _i);
}
END_TEST

START_TEST(a_hundred_runs_give_the_cpus_bits) {
  planned job(sample_hard(SHAPE_HUB), COLORSCHED_GROW);
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 3, _i);
  owned_runner runner = bind(job, options);
  options.device = COLORSCHED_CPU;
  owned_case real(job.sets, options, false);
  owned_memory expected(scatter_case_run(&real, bind(job, options).get(), 0), free);
  on_gpu<char> values(real.values, real.value_bytes);
  for (int run = 0; run < seeds(100); run++) {
    on_gpu<char> out(real.before, real.out_bytes);
    directly_or_captured(run, [&](cudaStream_t stream) {
      ASSERT_OK(colorsched_scatter(runner.get(), values.get(), out.get(), stream, &error));
    });
    ck_assert(out.equals(expected.get()));
  }
}
END_TEST

START_TEST(zeros_subnormals_and_infinities_match_the_cpu) {
  const float awkward[] = {0.0F, -0.0F, 1e-45F, -3e-42F, -0.0F, INFINITY, -0.0F};
  planned job(sample_hard(SHAPE_CHAIN), COLORSCHED_GROW);
  colorsched_runner_options options = gpu_options(COLORSCHED_F32, 1, _i / 3);
  options.op = static_cast<colorsched_op>(_i % 3);
  options.replace = 1;
  owned_case made(job.sets, options, true);
  uint64_t state = 1;
  for (int64_t i = 0; i < job.sets.n_entries; i++)
    static_cast<float *>(made.values)[i] = awkward[random_below(&state, 7)];
  owned_memory on_cuda(scatter_case_run(&made, bind(job, made.options).get(), 0), free);
  made.options.device = COLORSCHED_CPU;
  owned_memory on_cpu(scatter_case_run(&made, bind(job, made.options).get(), 0), free);
  ck_assert(!memcmp(on_cuda.get(), on_cpu.get(), made.out_bytes));
}
END_TEST

START_TEST(a_row_wider_than_one_launch) {
  const int32_t rows[] = {1, 0, 1};
  int64_t start[] = {0, 1, 2, 3};
  int64_t listed[] = {1, 0, 1};
  sample sets{colorsched_sets_fixed_i32(3, 1, rows, 2), 3, start, listed, nullptr, nullptr};
  colorsched_plan *plan = random_plan(&sets, COLORSCHED_GROW);
  owned_case made(sets, gpu_options(COLORSCHED_I32, 65535 * 64 + 5, _i), true);
  owned_runner runner(runner_if_supported(plan, &made.options), colorsched_runner_destroy);
  owned_memory result(scatter_case_run(&made, runner.get(), 0), free);
  ck_assert(!memcmp(result.get(), made.serial, made.out_bytes));
  colorsched_plan_destroy(plan);
}
END_TEST

START_TEST(scratch_beyond_the_gpu_is_an_error_that_passes) {
  planned job(sample_hard(SHAPE_NO_LOCALITY), COLORSCHED_GROW);
  colorsched_runner_options options =
      gpu_options(COLORSCHED_F64, COLORSCHED_MAX_WIDTH, COLORSCHED_ENGINE_TILES);
  colorsched_runner *runner = nullptr;
  ASSERT_FAILS(colorsched_runner_create(job.plan, &options, &runner, &error),
               COLORSCHED_ERROR_MEMORY, "bytes on the GPU");
  assert_engines_agree(&job.sets, job.plan, COLORSCHED_CUDA, 0);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu scatter", &tests);
  tcase_add_loop_test(tests, every_engine_matches_the_serial_loop_and_the_cpu, 0,
                      N_HARD_SEEDS + seeds(300));
  tcase_add_loop_test(tests, a_hundred_runs_give_the_cpus_bits, 0, COLORSCHED_ENGINE_ATOMIC);
  tcase_add_loop_test(tests, zeros_subnormals_and_infinities_match_the_cpu, 0,
                      3 * COLORSCHED_ENGINE_ATOMIC);
  // Apart, so that a sanitizer run can leave out a long test and a deliberate CUDA error.
  TCase *limits = tcase_create("limits");
  tcase_set_tags(limits, "slow");
  tcase_add_loop_test(limits, a_row_wider_than_one_launch, 1, COLORSCHED_ENGINE_ATOMIC + 1);
  tcase_add_test(limits, scratch_beyond_the_gpu_is_an_error_that_passes);
  suite_add_tcase(suite, limits);
  return suite;
}
