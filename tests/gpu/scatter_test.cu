// Values in memory on the GPU, against a serial loop and against the CPU's bits.
#include "gpu/support.cuh"

#include <cmath>

START_TEST(every_engine_matches_the_serial_loop_and_the_cpu) {
  planned job(sample_any(_i), _i);
  assert_engines_agree(&job.sets, job.plan, COLORSCHED_CUDA, _i);
}
END_TEST

START_TEST(crowded_boxes_give_the_serial_loops_bits) {
  planned job(sample_crowded_boxes(_i));
  colorsched_runner_options options = random_runner_options(_i);
  options.device = COLORSCHED_CUDA;
  options.width = 1 + options.width % 3;
  owned_case real(job.sets, options, false);
  owned_memory result(scatter_case_run(&real, bind(job, options).get(), _i), free);
  ck_assert(!memcmp(result.get(), real.serial, real.out_bytes));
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

START_TEST(a_mesh_gives_the_cpus_bits_on_every_engine) {
  planned job(sample_grid(3, 24, true));
  assert_engines_agree(&job.sets, job.plan, COLORSCHED_CUDA, _i);
}
END_TEST

static void *take(void *context, size_t bytes) {
  void *memory = nullptr;
  *static_cast<size_t *>(context) += bytes;
  return cudaMalloc(&memory, bytes) == cudaSuccess ? memory : nullptr;
}

static void give_back(void *context, void *memory, size_t bytes) {
  *static_cast<size_t *>(context) -= bytes;
  cudaFree(memory);
}

START_TEST(two_streams_share_tables_in_the_callers_memory) {
  planned job(sample_hard(SHAPE_NO_LOCALITY));
  size_t held = 0;
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 1, COLORSCHED_ENGINE_TILES);
  options.uses = COLORSCHED_USE_SCATTER;
  options.allocate = take;
  options.release = give_back;
  options.allocator_context = &held;
  owned_case narrow(job.sets, options, true);
  colorsched_runner *first = nullptr;
  ASSERT_OK(colorsched_runner_create_from_sets(&job.sets.sets, nullptr, &options, &first, &error));
  size_t held_by_first = held;
  options.width = 3;
  options.caller_scratch = 1;
  owned_case wide(job.sets, options, true);
  colorsched_runner *second = nullptr;
  ASSERT_OK(colorsched_runner_create_sharing(first, nullptr, &options, &second, &error));
  ck_assert(held && held == held_by_first);
  size_t bytes = runner_info_of(second).scratch_bytes;
  on_gpu<char> scratch(nullptr, bytes);
  ASSERT_OK(colorsched_runner_set_scratch(second, scratch.get(), bytes, &error));

  on_gpu<char> values[] = {{narrow.values, narrow.value_bytes}, {wide.values, wide.value_bytes}};
  on_gpu<char> out[] = {{narrow.before, narrow.out_bytes}, {wide.before, wide.out_bytes}};
  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams)
    ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (int i = 0; i < 2; i++)
    ASSERT_OK(
        colorsched_scatter(i ? second : first, values[i].get(), out[i].get(), streams[i], &error));
  ck_assert(out[0].equals(narrow.serial) && out[1].equals(wide.serial));
  for (cudaStream_t stream : streams)
    cudaStreamDestroy(stream);
  colorsched_runner_destroy(first);
  colorsched_runner_destroy(second);
  ck_assert_uint_eq(held, 0);
}
END_TEST

START_TEST(too_large_a_tile_names_a_cap_that_fits) {
  planned job(sample_hard(SHAPE_NO_LOCALITY));
  owned_case made(job.sets, gpu_options(COLORSCHED_F64, 1, COLORSCHED_ENGINE_TILES), true);
  on_gpu<char> values(made.values, made.value_bytes);
  on_gpu<char> out(made.before, made.out_bytes);
  auto attempt = [&](int64_t tile_entries, colorsched_error *refusal) {
    colorsched_plan_options planning = colorsched_plan_options_defaults();
    planning.tile_entries = tile_entries;
    colorsched_plan_destroy(job.plan);
    job.plan = plan_with(&job.sets.sets, planning);
    return colorsched_scatter(bind_for_card(job, made.options, SM_75_SHARED).get(), values.get(),
                              out.get(), nullptr, refusal);
  };
  colorsched_error refusal;
  ck_assert_int_eq(attempt(COLORSCHED_MAX_TILE_ENTRIES, &refusal), COLORSCHED_ERROR_LIMIT);
  ASSERT_OK(attempt(strtol(strstr(refusal.message, "tile_entries = ") + 15, nullptr, 10), &error));
  ck_assert(out.equals(made.serial));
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
  tcase_add_loop_test(tests, crowded_boxes_give_the_serial_loops_bits, 0, 2 * seeds(40));
  tcase_add_loop_test(tests, a_hundred_runs_give_the_cpus_bits, 0, COLORSCHED_ENGINE_ATOMIC);
  tcase_add_loop_test(tests, zeros_subnormals_and_infinities_match_the_cpu, 0,
                      3 * COLORSCHED_ENGINE_ATOMIC);
  tcase_add_loop_test(tests, a_mesh_gives_the_cpus_bits_on_every_engine, 0, seeds(24) / 4);
  tcase_add_test(tests, two_streams_share_tables_in_the_callers_memory);
  tcase_add_test(tests, too_large_a_tile_names_a_cap_that_fits);
  // Apart, so that a sanitizer run can leave out a long test and a deliberate CUDA error.
  TCase *limits = tcase_create("limits");
  tcase_set_tags(limits, "slow");
  tcase_add_loop_test(limits, a_row_wider_than_one_launch, 1, N_SCATTER_FAMILIES);
  tcase_add_test(limits, scratch_beyond_the_gpu_is_an_error_that_passes);
  suite_add_tcase(suite, limits);
  return suite;
}
