// The strands engine: sums by warps, and assembly.
#include "gpu/support.cuh"
#include "support/element_code.hpp"

using colorsched::adder;

// Runs the case with the output's components side by side or apart, and returns it packed.
template <class T, class Code>
static std::vector<T> accumulated(const scatter_case &made, const owned_runner &runner, bool apart,
                                  int seed) {
  const int64_t n_rows = made.sets->sets.n_rows;
  const int64_t width = made.options.width;
  auto place = [&](int64_t i) { return apart ? i % width * n_rows + i / width : i; };
  std::vector<T> rows(n_rows * width);
  for (int64_t i = 0; i < n_rows * width; i++)
    rows[place(i)] = static_cast<T *>(made.before)[i];
  on_gpu<int64_t> start(made.sets->start, made.sets->sets.n_elements + 1);
  on_gpu<T> values(made.values, made.value_bytes / sizeof(T));
  on_gpu<T> out(rows.data(), rows.size());
  directly_or_captured(seed, [&](cudaStream_t stream) {
    ASSERT_OK(colorsched::accumulate(runner.get(),
                                     colorsched_array_strided(out.get(), apart, apart ? n_rows : 0),
                                     Code{start.get(), values.get()}, stream, &error));
  });
  std::vector<T> result = out.fetched();
  for (int64_t i = 0; i < n_rows * width; i++)
    rows[i] = result[place(i)];
  return rows;
}

template <class T> static bool same_bits(const std::vector<T> &result, const void *expected) {
  return result.empty() || !memcmp(result.data(), expected, result.size() * sizeof(T));
}

template <class T, int Arity, int Width, colorsched_op Op>
static void check_warp_sums(const planned &job, int seed) {
  using code = add_stored<T, Arity, Width, Op>;
  colorsched_runner_options options =
      gpu_options(colorsched::detail::type_of<T>(), Width, COLORSCHED_ENGINE_STRANDS);
  options.op = Op;
  options.replace = seed % 3 == 0;
  options.uses = COLORSCHED_USE_ACCUMULATE;
  owned_runner runner = bind(job, options);
  owned_case exact(job.sets, options, true);
  ck_assert(same_bits(accumulated<T, code>(exact, runner, seed % 2, seed), exact.serial));
  owned_case real(job.sets, options, false);
  ck_assert(same_bits(accumulated<T, code>(real, runner, false, seed),
                      accumulated<T, code>(real, runner, true, seed + 4).data()));
}

static sample lists_or_grid(int seed) {
  return seed % 8 < 2 ? sample_grid(3, 12 + seed / 4, seed % 2) : sample_lists(seed);
}

START_TEST(warps_give_the_serial_sums_and_the_same_bits_in_any_layout) {
  planned job(lists_or_grid(_i), unordered(_i));
  check_warp_sums<double, 8, 3, COLORSCHED_ADD>(job, _i);
  check_warp_sums<int32_t, 8, 1, COLORSCHED_MAX>(job, _i);
  check_warp_sums<int64_t, 8, 13, COLORSCHED_MIN>(job, _i);
}
END_TEST

START_TEST(hubs_and_chains_fit_a_warp) {
  check_warp_sums<float, 2, 2, COLORSCHED_ADD>(
      planned(sample_hard(_i < 2 ? SHAPE_HUB : SHAPE_CHAIN), unordered(_i)), _i);
}
END_TEST

// A loop that never runs, but needs a register for each half of 72 doubles.
struct heavy_code {
  const int64_t *start;
  const double *values;

  __device__ void operator()(int element, adder<double, 8, 3> &add) const {
    constexpr int count = 72;
    double held[count] = {};
#pragma unroll 1
    for (int64_t i = start[0]; i > 0; i--)
#pragma unroll
      for (int j = 0; j < count; j++)
        held[j] = held[j] * held[(j + 1) % count] + values[i + j];
#pragma unroll
    for (int i = 0; i < 24; i++)
      add(i / 3, i % 3, values[24 * element + i] + held[i] + held[i + 24] + held[i + 48]);
  }
};

START_TEST(only_heavy_code_leaves_the_tiles) {
  using light_code = add_stored<double, 8, 3>;
  planned job(sample_grid(3, 48, false));
  owned_case exact(job.sets, gpu_options(COLORSCHED_F64, 3), true);
  owned_case real(job.sets, exact.options, false);
  owned_runner automatic = bind(job, exact.options);
  owned_runner tiles = bind(job, gpu_options(COLORSCHED_F64, 3, COLORSCHED_ENGINE_TILES));
  ck_assert(same_bits(accumulated<double, heavy_code>(exact, automatic, false, 4), exact.serial));
  std::vector<double> on_tiles = accumulated<double, light_code>(real, tiles, false, 0);
  ck_assert((accumulated<double, light_code>(real, automatic, false, 0) == on_tiles));
  ck_assert((accumulated<double, heavy_code>(real, tiles, false, 0) == on_tiles));
  std::vector<double> by_warps = accumulated<double, heavy_code>(real, automatic, false, 0);
  ck_assert(by_warps != on_tiles);
  for (int run = 0; run < 4; run++)
    ck_assert((accumulated<double, heavy_code>(real, automatic, run % 2, 2 * run) == by_warps));
}
END_TEST

// More tiles than run at once, so that most start while others wait.
START_TEST(a_large_relay_has_the_bits_of_the_cpu) {
  planned job(sample_grid(3, 102, true));
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 3);
  options.uses = COLORSCHED_USE_SCATTER | COLORSCHED_USE_ACCUMULATE;
  owned_runner runner = bind(job, options);
  ck_assert_str_eq(way_of(runner.get(), COLORSCHED_DETAIL_SCATTER), "relay");
  owned_case made(job.sets, options, false);
  owned_memory stored(scatter_case_run(&made, runner.get(), 0), free);
  ck_assert(same_bits(accumulated<double, add_stored<double, 8, 3>>(made, runner, true, 4),
                      stored.get()));
  made.options.device = COLORSCHED_CPU;
  made.options.uses = COLORSCHED_USE_SCATTER;
  owned_memory on_cpu(scatter_case_run(&made, bind(job, made.options).get(), 0), free);
  ck_assert(!memcmp(stored.get(), on_cpu.get(), made.out_bytes));
}
END_TEST

static colorsched_runner_options assembling() {
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 1);
  options.uses = COLORSCHED_USE_ASSEMBLE | COLORSCHED_USE_TEAM_ASSEMBLE;
  return options;
}

template <class Team> static void check_assembly(const planned &job, const owned_runner &runner) {
  using counts = assemble_counts<8, Team>;
  const sample &sets = job.sets;
  on_gpu<int64_t> start(sets.start, sets.sets.n_elements + 1);
  on_gpu<int64_t> row(sets.row, sets.n_entries);
  std::vector<int64_t> histories[2];
  for (int run = 0; run < 2; run++) {
    on_gpu<int64_t> sums(nullptr, sets.sets.n_rows * counts::cells);
    on_gpu<int64_t> history(nullptr, sets.sets.n_rows);
    directly_or_captured(4 * run, [&](cudaStream_t stream) {
      ASSERT_OK(colorsched::assemble(
          runner.get(), counts{start.get(), row.get(), sums.get(), history.get()}, stream, &error));
    });
    ck_assert(sums.fetched() == counts::serial_sums(sets));
    histories[run] = history.fetched();
  }
  ck_assert(histories[0] == histories[1]);
}

static void check_teams(const planned &job) {
  owned_runner runner = bind(job, assembling());
  check_assembly<colorsched::thread_team>(job, runner);
  check_assembly<colorsched::warp_team>(job, runner);
  check_assembly<colorsched::block_team<96>>(job, runner);
}

START_TEST(assembly_loses_no_update_and_repeats) {
  check_teams(planned(lists_or_grid(_i), unordered(_i)));
}
END_TEST

START_TEST(large_and_hard_meshes_assemble) {
  check_teams(
      planned(_i < 2 ? sample_grid(3, 70, _i) : sample_hard(_i == 2 ? SHAPE_HUB : SHAPE_CHAIN)));
}
END_TEST

START_TEST(both_kinds_of_lambda_run_and_keep_subnormals) {
  constexpr float tiny = 0x1p-140F;
  planned job(sample_hard(SHAPE_CHAIN));
  std::vector<float> expected(job.sets.sets.n_elements + 1, 6 * tiny);
  expected.front() = expected.back() = 3 * tiny;
  on_gpu<float> out(nullptr, expected.size());
  float *rows = out.get();
  colorsched_runner_options options = gpu_options(COLORSCHED_F32, 1, COLORSCHED_ENGINE_STRANDS);
  options.uses |= COLORSCHED_USE_ASSEMBLE;
  owned_runner runner = bind(job, options);
  auto summing = [] __host__ __device__(int, adder<float, 2> &add) {
    add(0, tiny);
    add(1, tiny);
  };
  auto on_both = [=] __host__ __device__(int element, colorsched::assembler<2> &mine) {
    mine.each_corner([&](int corner) { mine.add(rows[element + corner], tiny); });
  };
  auto on_device = [=] __device__(int element, colorsched::assembler<2> &mine) {
    mine.each_corner([&](int corner) { rows[element + corner] += tiny; });
  };
  auto narrow = [] __device__(int, colorsched::assembler<1> &) {};
  auto by_warps = [] __device__(int, colorsched::assembler<2, colorsched::warp_team> &) {};
  ASSERT_OK(colorsched::accumulate(runner.get(), rows, summing, nullptr, &error));
  ASSERT_OK(colorsched::assemble(runner.get(), on_both, nullptr, &error));
  ASSERT_OK(colorsched::assemble(runner.get(), on_device, nullptr, &error));
  ck_assert(out.equals(expected.data()));
  ASSERT_FAILS(colorsched::assemble(runner.get(), narrow, nullptr, &error),
               COLORSCHED_ERROR_INVALID, "1 corners");
  ASSERT_FAILS(colorsched::assemble(runner.get(), by_warps, nullptr, &error),
               COLORSCHED_ERROR_INVALID, "USE_TEAM_ASSEMBLE");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu strands", &tests);
  tcase_add_loop_test(tests, warps_give_the_serial_sums_and_the_same_bits_in_any_layout, 0,
                      seeds(80));
  tcase_add_loop_test(tests, hubs_and_chains_fit_a_warp, 0, 4);
  tcase_add_loop_test(tests, assembly_loses_no_update_and_repeats, 0, seeds(80));
  tcase_add_test(tests, both_kinds_of_lambda_run_and_keep_subnormals);
  TCase *large = tcase_create("large");
  tcase_set_tags(large, "slow");
  tcase_add_test(large, only_heavy_code_leaves_the_tiles);
  tcase_add_test(large, a_large_relay_has_the_bits_of_the_cpu);
  tcase_add_loop_test(large, large_and_hard_meshes_assemble, 0, 4);
  suite_add_tcase(suite, large);
  return suite;
}
