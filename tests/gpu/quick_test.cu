// The quick methods on the GPU, against the CPU and the serial loop.
#include "gpu/support.cuh"
#include "support/element_code.hpp"
#include "support/replan_case.h"

namespace {

// A runner for sets that lie on the GPU only while it is made.
struct from_gpu {
  sample sets;
  colorsched_plan_options planning;
  owned_runner runner{nullptr, colorsched_runner_destroy};

  from_gpu(sample made, colorsched_plan_options how, const colorsched_runner_options &options)
      : sets(made), planning(how) {
    colorsched_sets placed = place_sets(&sets.sets, COLORSCHED_CUDA);
    colorsched_runner *created = nullptr;
    ASSERT_OK(colorsched_runner_create_from_sets(&placed, &planning, &options, &created, &error));
    runner.reset(created);
    free_placed_sets(&placed);
  }
  from_gpu(const from_gpu &) = delete;
  ~from_gpu() { sample_free(&sets); }
};

template <int Width> void check_fused(sample made, colorsched_plan_options planning, int seed) {
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, Width);
  options.replace = seed % 10 == 0;
  options.max_elements = seed % 2 ? made.sets.n_elements + 100 : 0;
  from_gpu job(made, planning, options);
  owned_case exact(job.sets, options, true);
  on_gpu<int64_t> start(made.start, made.sets.n_elements + 1);
  on_gpu<double> values(exact.values, made.n_entries * Width);
  on_gpu<double> out(exact.before, made.sets.n_rows * Width);
  add_stored<double, 8, Width> code{start.get(), values.get()};
  ASSERT_OK(colorsched::accumulate(job.runner.get(), out.get(), code, nullptr, &error));
  ck_assert(out.equals(exact.serial));
}

} // namespace

START_TEST(the_gpu_makes_the_plan_and_the_bits_of_the_cpu) {
  sample made = _i < N_HARD_SEEDS ? sample_any(_i) : sample_lists(_i);
  assert_quick_agrees(&made, random_quick_options(_i), COLORSCHED_CUDA, _i);
  sample_free(&made);
}
END_TEST

static void check_awkward(int seed, int64_t n_entries) {
  sample made = sample_awkward(static_cast<awkward_shape>(seed / 2), n_entries);
  assert_quick_agrees(&made, options_for(seed % 2 ? COLORSCHED_QUICK_FLAT : COLORSCHED_QUICK),
                      COLORSCHED_CUDA, seed);
  sample_free(&made);
}

START_TEST(awkward_shapes_agree) { check_awkward(_i, 12000); }
END_TEST

START_TEST(large_awkward_shapes_agree) { check_awkward(_i, 1000000); }
END_TEST

START_TEST(a_replanned_runner_equals_a_new_one) { assert_replans_agree(COLORSCHED_CUDA, _i); }
END_TEST

START_TEST(small_sets_fit_a_capacity) { assert_small_sets_fit(COLORSCHED_CUDA, _i); }
END_TEST

START_TEST(halves_are_cleared) { assert_halves_are_cleared(COLORSCHED_CUDA); }
END_TEST

START_TEST(faults_are_reported) {
  assert_faults_are_reported(COLORSCHED_CUDA, _i % 2 ? COLORSCHED_USE_ALL : COLORSCHED_USE_SCATTER,
                             _i / 2 ? COLORSCHED_ON_BAD_DEFER : COLORSCHED_ON_BAD_FAIL);
}
END_TEST

START_TEST(no_schedule_goes_stale) {
  assert_no_schedule_goes_stale(COLORSCHED_CUDA, _i ? COLORSCHED_QUICK : COLORSCHED_QUICK_FLAT);
}
END_TEST

START_TEST(the_gpu_builds_the_pattern_of_the_host) { assert_matrices_agree(COLORSCHED_CUDA, _i); }
END_TEST

START_TEST(accumulate_gives_the_serial_sums) {
  check_fused<2>(sample_lists(_i), random_quick_options(_i), _i);
}
END_TEST

// Rows of 17 doubles take a second, smaller tiling, and rows of 33 take colors.
START_TEST(wide_rows_accumulate) {
  colorsched_plan_options planning =
      options_for(_i / 2 % 2 ? COLORSCHED_QUICK_FLAT : COLORSCHED_QUICK);
  planning.tile_entries = _i / 2 % 2 ? 0 : COLORSCHED_MAX_QUICK_TILE_ENTRIES;
  (_i < 4 ? check_fused<17> : check_fused<33>)(sample_grid(3, 12, true), planning, _i);
}
END_TEST

START_TEST(apply_reads_the_right_nodes) {
  from_gpu job(sample_lists(_i), random_quick_options(_i), gpu_options(COLORSCHED_I64, 1));
  const sample &made = job.sets;
  std::vector<int64_t> expected(made.sets.n_rows + 1);
  for (int64_t element = 0; element < made.sets.n_elements; element++)
    for (int64_t i = made.start[element]; i < made.start[element + 1]; i++)
      if (made.row[i] >= 0)
        expected[made.row[i]] += element * (made.row[made.start[element]] + 1) + made.row[i] + 1;
  on_gpu<int64_t> out(nullptr, made.sets.n_rows);
  auto load = [] __device__(int row) { return row + 1; };
  auto code = [] __device__(int element, const int *nodes, colorsched::adder<int64_t, 8> &add) {
    for (int corner = 0; corner < 8; corner++)
      add(corner, int64_t{element} * nodes[0] + nodes[corner]);
  };
  ASSERT_OK(colorsched::apply(job.runner.get(), out.get(), load, code, nullptr, &error));
  ck_assert(out.equals(expected.data()));
}
END_TEST

START_TEST(update_matches_the_replay) {
  from_gpu job(sample_lists(_i), random_quick_options(_i), gpu_options(COLORSCHED_I64, 1));
  colorsched_plan *plan = plan_with(&job.sets.sets, job.planning);
  owned_memory expected(replayed(&job.sets, plan, 1), free);
  colorsched_plan_destroy(plan);
  on_gpu<int64_t> rows(nullptr, job.sets.sets.n_rows);
  auto code = [] __device__(int element, colorsched::rows<int64_t, 8> &mine) {
    int64_t carry = element + 1;
    for (int corner = 0; corner < 8; corner++)
      if (!mine.skipped(corner))
        mine(corner) = stir(mine(corner), &carry);
  };
  ASSERT_OK(colorsched::update(job.runner.get(), rows.get(), code, nullptr, &error));
  ck_assert(rows.equals(expected.get()));
}
END_TEST

// Large enough for every engine that `auto` has for a grid, whole or short of its last element.
START_TEST(indices_on_the_gpu_get_the_engines_and_bits_of_their_plan) {
  sample made = sample_grid(3, 48, false);
  made.sets.n_elements -= _i % 2;
  made.n_entries = made.start[made.sets.n_elements];
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 3, _i / 2);
  options.uses = COLORSCHED_USE_ACCUMULATE;
  options.replace = _i % 2;
  from_gpu job(made, options_for(COLORSCHED_QUICK), options);
  colorsched_plan *plan = plan_with(&made.sets, job.planning);
  owned_runner planned(runner_if_supported(plan, &options), colorsched_runner_destroy);
  colorsched_plan_destroy(plan);
  const char *ways[] = {"bricks", "tiles", "relay",  "relay",  "bricks",    "tiles",
                        "-",      "-",     "atomic", "atomic", "warp-sums", "warp-sums"};
  ck_assert_str_eq(way_of(job.runner.get(), COLORSCHED_DETAIL_ACCUMULATE), ways[_i]);
  ck_assert_pstr_eq(runner_info_of(job.runner.get()).heavy_engine_name,
                    _i < 2 ? "strands" : nullptr);
  bool is_exact = options.engine == COLORSCHED_ENGINE_ATOMIC;
  owned_case sums(job.sets, options, is_exact);
  on_gpu<int64_t> start(made.start, made.sets.n_elements + 1);
  on_gpu<double> values(sums.values, made.n_entries * 3);
  on_gpu<double> ours(sums.before, made.sets.n_rows * 3), plans(sums.before, made.sets.n_rows * 3);
  add_stored<double, 8, 3> code{start.get(), values.get()};
  if (options.engine == COLORSCHED_ENGINE_GATHER)
    return;
  ASSERT_OK(colorsched::accumulate(job.runner.get(), ours.get(), code, nullptr, &error));
  ASSERT_OK(colorsched::accumulate(planned.get(), plans.get(), code, nullptr, &error));
  ck_assert(ours.fetched() == plans.fetched());
}
END_TEST

// With a capacity too, where the replan leaves the last element out.
START_TEST(indices_on_the_gpu_assemble) {
  using counts = assemble_counts<8, colorsched::thread_team>;
  sample made = _i < 2 ? sample_grid(3, 12, true) : sample_lists(_i);
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 1);
  options.uses = COLORSCHED_USE_ASSEMBLE;
  options.max_elements = _i % 2 ? made.sets.n_elements : 0;
  from_gpu job(made, random_quick_options(_i), options);
  if (options.max_elements) {
    made.n_entries = made.start[--made.sets.n_elements];
    colorsched_sets placed = place_sets(&made.sets, COLORSCHED_CUDA);
    ASSERT_OK(colorsched_runner_replan(job.runner.get(), &placed, nullptr, &error));
    free_placed_sets(&placed);
  }
  on_gpu<int64_t> start(made.start, made.sets.n_elements + 1), row(made.row, made.n_entries);
  on_gpu<int64_t> sums(nullptr, made.sets.n_rows * counts::cells),
      history(nullptr, made.sets.n_rows);
  ASSERT_OK(colorsched::assemble(job.runner.get(),
                                 counts{start.get(), row.get(), sums.get(), history.get()}, nullptr,
                                 &error));
  ck_assert(sums.fetched() == counts::serial_sums(made));
}
END_TEST

// Each step of one graph copies new indices in, plans and runs. The second has a bad index.
START_TEST(a_graph_captures_replans_and_runs) {
  constexpr int n = 9000, n_rows = 3000, n_steps = 3;
  std::vector<int32_t> all(n_steps * 2 * n), offsets(n + 1), expected(n_rows);
  uint64_t state = _i;
  for (int32_t &row : all)
    row = static_cast<int32_t>(random_below(&state, n_rows));
  all[2 * n + 15] = n_rows;
  for (int32_t row : all)
    if (row < n_rows)
      expected[row]++;
  for (int i = 0; i <= n; i++)
    offsets[i] = 2 * i - (i < n && i % 2);
  std::vector<int32_t> host_ones(2 * n, 1);
  std::vector<double> host_points(all.begin(), all.begin() + n);
  on_gpu<int32_t> steps(all.data(), all.size()), indices(nullptr, 2 * n), out(nullptr, n_rows);
  on_gpu<int32_t> starts(offsets.data(), n + 1), ones(host_ones.data(), 2 * n);
  on_gpu<double> points(host_points.data(), n);
  colorsched_sets sets = colorsched_sets_fixed_i32(n, 2, indices.get(), n_rows);
  sets.offsets = _i % 2 ? starts.get() : nullptr;
  sets.points = _i / 2 ? points.get() : nullptr;
  sets.point_dims = 1;
  sets.on_bad_index = COLORSCHED_ON_BAD_DEFER;
  sets.device = COLORSCHED_CUDA;
  colorsched_plan_options planning = options_for(COLORSCHED_QUICK);
  colorsched_runner_options options = gpu_options(COLORSCHED_I32, 1);
  options.max_elements = n;
  colorsched_runner *colored = nullptr;
  colorsched_runner *runner = nullptr;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets, &planning, &options, &colored, &error));
  options.uses = COLORSCHED_USE_SCATTER;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets, &planning, &options, &runner, &error));
  through_a_graph([&](cudaStream_t stream) {
    ASSERT_FAILS(colorsched_runner_replan(colored, &sets, stream, &error),
                 COLORSCHED_ERROR_UNSUPPORTED, "cannot capture");
    for (int step = 0; step < n_steps; step++) {
      ASSERT_CUDA(cudaMemcpyAsync(indices.get(), steps.get() + step * 2 * n, sizeof(int32_t[2 * n]),
                                  cudaMemcpyDeviceToDevice, stream));
      ASSERT_OK(colorsched_runner_replan(runner, &sets, stream, &error));
      ASSERT_OK(colorsched_scatter(runner, ones.get(), out.get(), stream, &error));
    }
  });
  ck_assert(out.equals(expected.data()));
  ASSERT_FAILS(colorsched_runner_replan_status(runner, nullptr, &error), COLORSCHED_ERROR_INVALID,
               "element 7 lists row 3000");
  colorsched_runner_destroy(runner);
  colorsched_runner_destroy(colored);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu quick", &tests);
  tcase_add_loop_test(tests, the_gpu_makes_the_plan_and_the_bits_of_the_cpu, N_HARD_SEEDS,
                      N_HARD_SEEDS + seeds(200));
  tcase_add_loop_test(tests, awkward_shapes_agree, 0, std::min(seeds(100), 2 * N_AWKWARD_SHAPES));
  tcase_add_loop_test(tests, a_replanned_runner_equals_a_new_one, 0, seeds(80) / 2);
  tcase_add_loop_test(tests, small_sets_fit_a_capacity, 0, N_ROOMY_CAPACITIES);
  tcase_add_test(tests, halves_are_cleared);
  tcase_add_loop_test(tests, faults_are_reported, 0, 4);
  tcase_add_loop_test(tests, no_schedule_goes_stale, 0, 2);
  tcase_add_loop_test(tests, the_gpu_builds_the_pattern_of_the_host, 0, seeds(60));
  tcase_add_loop_test(tests, accumulate_gives_the_serial_sums, 0, seeds(60));
  tcase_add_loop_test(tests, wide_rows_accumulate, 0, 8);
  tcase_add_loop_test(tests, apply_reads_the_right_nodes, 0, seeds(60));
  tcase_add_loop_test(tests, update_matches_the_replay, 0, seeds(60));
  tcase_add_loop_test(tests, indices_on_the_gpu_assemble, 0, seeds(40));
  tcase_add_loop_test(tests, a_graph_captures_replans_and_runs, 0, 4);
  TCase *large = tcase_create("large");
  tcase_set_tags(large, "slow");
  tcase_add_loop_test(large, the_gpu_makes_the_plan_and_the_bits_of_the_cpu, 0, N_HARD_SEEDS);
  tcase_add_loop_test(large, large_awkward_shapes_agree, 0, 2 * N_AWKWARD_SHAPES);
  tcase_add_loop_test(large, indices_on_the_gpu_get_the_engines_and_bits_of_their_plan, 0,
                      2 * N_FAMILIES);
  suite_add_tcase(suite, large);
  return suite;
}
