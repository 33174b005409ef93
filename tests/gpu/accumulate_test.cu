// Element code fused into each engine.
#include "gpu/support.cuh"
#include "support/element_code.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

using colorsched::adder;

template <class T, int Arity, int Width, colorsched_op Op>
static void check_engines(const planned &job, int seed) {
  for (int engine = COLORSCHED_ENGINE_AUTO + 1; engine < N_SCATTER_FAMILIES; engine++) {
    colorsched_runner_options options =
        gpu_options(colorsched::detail::type_of<T>(), Width, engine);
    options.op = Op;
    options.replace = seed % 3 == 0;
    options.uses = COLORSCHED_USE_ACCUMULATE;
    owned_runner runner = bind(job, options);
    if (!runner || !runner_info_of(runner.get()).accumulate_engine)
      continue;
    options.device = COLORSCHED_CPU;
    options.uses = COLORSCHED_USE_SCATTER;
    // Exact values on atomics; on the other engines, real ones, which must give the CPU's bits.
    owned_case made(job.sets, options, engine == COLORSCHED_ENGINE_ATOMIC);
    owned_memory expected(scatter_case_run(&made, bind(job, options).get(), 0), free);
    on_gpu<int64_t> start(job.sets.start, job.sets.sets.n_elements + 1);
    on_gpu<T> values(made.values, made.value_bytes / sizeof(T));
    on_gpu<T> out(made.before, made.out_bytes / sizeof(T));
    add_stored<T, Arity, Width, Op> code{start.get(), values.get()};
    directly_or_captured(seed, [&](cudaStream_t stream) {
      ASSERT_OK(colorsched::accumulate(runner.get(), out.get(), code, stream, &error));
    });
    ck_assert_msg(out.equals(expected.get()), "engine %d differs", engine);
  }
}

START_TEST(fused_code_gives_the_bits_of_stored_values) {
  planned job(sample_lists(_i), _i);
  check_engines<double, 8, 3, COLORSCHED_ADD>(job, _i);
  check_engines<int32_t, 8, 1, COLORSCHED_MAX>(job, _i);
}
END_TEST

// Too large for registers, so in a tile it goes straight to the positions.
START_TEST(a_large_adder_fuses_too) {
  check_engines<int64_t, 8, 13, COLORSCHED_MIN>(planned(sample_lists(_i), _i), _i);
}
END_TEST

START_TEST(what_a_large_adder_never_gets_is_the_identity) {
  static constexpr int width = 64;
  planned job(sample_hard(SHAPE_CHAIN), COLORSCHED_GROW);
  std::vector<double> expected(job.sets.sets.n_rows * width);
  for (int64_t element = 0; element < job.sets.sets.n_elements; element += 2)
    expected[(element + 1) * width + element % width] = 3;
  on_gpu<double> out(nullptr, expected.size());
  auto code = [] __device__(int element, adder<double, 2, width> &add) {
    if (element % 2 == 0)
      add(1, element % width, 3);
  };
  ASSERT_OK(colorsched::accumulate(bind(job, gpu_options(COLORSCHED_F64, width, _i)).get(),
                                   out.get(), code, nullptr, &error));
  ck_assert(out.equals(expected.data()));
}
END_TEST

START_TEST(hubs_and_chains_fuse_too) {
  planned job(sample_hard(_i < 4 ? SHAPE_HUB : SHAPE_CHAIN), _i);
  check_engines<float, 2, 2, COLORSCHED_ADD>(job, _i);
}
END_TEST

START_TEST(sets_without_locality_fuse_too) {
  check_engines<double, 1, 1, COLORSCHED_ADD>(planned(sample_hard(SHAPE_NO_LOCALITY), 4 * _i), _i);
}
END_TEST

template <int Words> struct node {
  int32_t word[Words];
};

// Each corner gets a mix of its element's number, its own node and the next corner's.
template <int Words>
__host__ __device__ int64_t mix(int element, const node<Words> &own, const node<Words> &next) {
  return element + 3 * own.word[0] + 5 * next.word[Words - 1];
}

template <int Arity, int Words> static void check_apply(const planned &job, int seed) {
  const sample &sets = job.sets;
  auto node_at = [](int64_t row) {
    node<Words> made{};
    made.word[0] = static_cast<int32_t>(row + 1);
    made.word[Words - 1] += static_cast<int32_t>(2 * (row + 1));
    return made;
  };
  std::vector<node<Words>> host_nodes(sets.sets.n_rows);
  for (size_t row = 0; row < host_nodes.size(); row++)
    host_nodes[row] = node_at(static_cast<int64_t>(row));
  std::vector<int64_t> expected(2 * host_nodes.size());
  for (int e = 0; e < sets.sets.n_elements; e++)
    for (int64_t i = sets.start[e]; i < sets.start[e + 1]; i++) {
      int64_t next = sets.start[e] + (i - sets.start[e] + 1) % Arity;
      if (sets.row[i] >= 0)
        expected[2 * sets.row[i] + 1] +=
            mix(e, node_at(sets.row[i]), node_at(next < sets.start[e + 1] ? sets.row[next] : -1));
    }
  on_gpu<node<Words>> nodes(host_nodes.data(), host_nodes.size());
  auto load = [all = nodes.get()] __device__(int row) { return all[row]; };
  auto code = [] __device__(int element, const node<Words> *at, adder<int64_t, Arity, 2> &add) {
    for (int corner = 0; corner < Arity; corner++)
      add(corner, 1, mix(element, at[corner], at[(corner + 1) % Arity]));
  };
  for (int engine : {COLORSCHED_ENGINE_AUTO, COLORSCHED_ENGINE_COLORS, COLORSCHED_ENGINE_ATOMIC,
                     COLORSCHED_ENGINE_STRANDS}) {
    colorsched_runner_options options = gpu_options(COLORSCHED_I64, 2, engine);
    options.uses = COLORSCHED_USE_APPLY;
    owned_runner runner = bind(job, options);
    if (!runner)
      continue;
    on_gpu<int64_t> out(nullptr, expected.size());
    directly_or_captured(seed, [&](cudaStream_t stream) {
      ASSERT_OK(colorsched::apply(runner.get(), out.get(), load, code, stream, &error));
    });
    ck_assert_msg(out.equals(expected.data()), "engine %d differs", engine);
  }
}

START_TEST(apply_hands_each_corner_its_node) {
  check_apply<8, 3>(planned(sample_lists(_i), _i), _i);
}
END_TEST

START_TEST(apply_reads_a_hub) { check_apply<2, 8>(planned(sample_hard(SHAPE_HUB), _i), _i); }
END_TEST

template <int Arity, int Width>
static void accumulate_stored(const planned &job, const scatter_case &made,
                              const owned_runner &runner, double *out) {
  on_gpu<int64_t> start(job.sets.start, job.sets.sets.n_elements + 1);
  on_gpu<double> values(made.values, made.value_bytes / sizeof(double));
  add_stored<double, Arity, Width, COLORSCHED_ADD> code{start.get(), values.get()};
  ASSERT_OK(colorsched::accumulate(runner.get(), out, code, nullptr, &error));
  ASSERT_CUDA(cudaDeviceSynchronize());
}

START_TEST(structured_grids_match_the_serial_loop) {
  planned job(sample_structured(_i), COLORSCHED_GROW);
  check_apply<8, 3>(job, _i);
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 3);
  options.replace = _i % 2;
  owned_case made(job.sets, options, true);
  on_gpu<double> out(made.before, made.out_bytes / sizeof(double));
  accumulate_stored<8, 3>(job, made, bind(job, options), out.get());
  ck_assert(out.equals(made.serial));
}
END_TEST

static colorsched_status count_writers(colorsched_runner *runner, colorsched_array out,
                                       colorsched_error *error) {
  return colorsched::accumulate(
      runner, out,
      [=] __device__(int element, adder<double, 2, 2> &add) {
        if (element % 2)
          return;
        add(0, 0, 1);
        add(1, 1, 2);
      },
      nullptr, error);
}

START_TEST(a_lambda_adds_to_separate_arrays) {
  planned job(sample_hard(SHAPE_CHAIN), _i);
  std::vector<double> first(job.sets.sets.n_rows);
  std::vector<double> second(first.size());
  for (int64_t element = 0; element < job.sets.sets.n_elements; element += 2) {
    first[element] = 1;
    second[element + 1] = 2;
  }
  on_gpu<double> x(nullptr, first.size());
  on_gpu<double> y(nullptr, first.size());
  ASSERT_OK(count_writers(bind(job, gpu_options(COLORSCHED_F64, 2)).get(),
                          colorsched_array_separate(x.get(), y.get(), nullptr), &error));
  ck_assert(x.equals(first.data()) && y.equals(second.data()));
}
END_TEST

START_TEST(a_mismatch_with_the_runner_is_named) {
  planned job(sample_hard(SHAPE_CHAIN), COLORSCHED_GROW);
  planned larger(sample_hard(SHAPE_ALL_SKIPPED), COLORSCHED_GROW);
  on_gpu<double> out(nullptr, 1);
  colorsched_array rows = colorsched_array_strided(out.get(), 0, 0);
  auto refused = [&](const planned &with, colorsched_runner_options options,
                     colorsched_status status, const char *words) {
    ASSERT_FAILS(count_writers(bind(with, options).get(), rows, &error), status, words);
  };
  colorsched_runner_options minimum = gpu_options(COLORSCHED_F64, 2);
  minimum.op = COLORSCHED_MIN;
  refused(job, minimum, COLORSCHED_ERROR_INVALID, "op is min");
  refused(job, gpu_options(COLORSCHED_F64, 3), COLORSCHED_ERROR_INVALID, "width 2");
  refused(job, gpu_options(COLORSCHED_I64, 2), COLORSCHED_ERROR_INVALID, "works in f64");
  refused(larger, gpu_options(COLORSCHED_F64, 2), COLORSCHED_ERROR_INVALID, "2 corners");
  refused(job, gpu_options(COLORSCHED_F64, 2, COLORSCHED_ENGINE_GATHER),
          COLORSCHED_ERROR_UNSUPPORTED, "in memory");
  refused(job, colorsched_runner_defaults(), COLORSCHED_ERROR_UNSUPPORTED, "COLORSCHED_CUDA");
}
END_TEST

template <int Arity, int Width> static void check_fit(const planned &job, int shared_bytes) {
  for (int engine : {COLORSCHED_ENGINE_AUTO, COLORSCHED_ENGINE_COLORS}) {
    owned_case made(job.sets, gpu_options(COLORSCHED_F64, Width, engine), true);
    on_gpu<double> out(made.before, made.out_bytes / sizeof(double));
    accumulate_stored<Arity, Width>(job, made, bind_for_card(job, made.options, shared_bytes),
                                    out.get());
    ck_assert(out.equals(made.serial));
  }
}

START_TEST(wide_rows_fit_every_card) {
  check_fit<8, 3>(planned(sample_grid(3, 12, true)), card_shared_bytes[_i]);
  check_fit<16, 9>(planned(sample_slots(sample_grid(2, 36, true))), card_shared_bytes[_i]);
  if (card_shared_bytes[_i] == SM_75_SHARED) // enough tiles for a relay
    check_fit<16, 9>(planned(sample_slots(sample_grid(2, 110, true))), SM_75_SHARED);
  check_fit<2, 24>(planned(sample_hard(SHAPE_CHAIN)), card_shared_bytes[_i]);
}
END_TEST

// No CPU loop sums as bricks do, so pinned_test.c cannot hold this one.
START_TEST(the_bits_of_bricks_are_as_pinned) {
  planned job(sample_grid(3, 20, false));
  owned_case made(job.sets, gpu_options(COLORSCHED_F64, 3), false);
  on_gpu<double> out(made.before, made.out_bytes / sizeof(double));
  accumulate_stored<8, 3>(job, made, bind(job, made.options), out.get());
  ASSERT_CUDA(cudaMemcpy(made.before, out.get(), made.out_bytes, cudaMemcpyDeviceToHost));
  ck_assert_uint_eq(static_cast<uint32_t>(XXH3_64bits(made.before, made.out_bytes)), 3425863738U);
}
END_TEST

struct box_values {
  const double *first;
};

static void check_boxes(const planned &job, int seed, int engine) {
  colorsched_runner_options options = gpu_options(COLORSCHED_F64, 2, engine);
  options.replace = seed % 2;
  owned_case made(job.sets, options, engine != COLORSCHED_ENGINE_AUTO);
  on_gpu<double> values(made.values, made.value_bytes / sizeof(double));
  on_gpu<double> out(made.before, made.out_bytes / sizeof(double));
  std::vector<box_values> items(job.sets.sets.n_elements);
  for (size_t box = 0; box < items.size(); box++)
    items[box] = {values.get() + 2 * job.sets.start[box]};
  on_gpu<box_values> per_box(items.data(), items.size());
  int64_t across = job.sets.sets.extent[0];
  int64_t down = job.sets.sets.extent[1];
  auto code = [=] __device__(const box_values &box, colorsched::box_cell at) {
    return box.first[2 * (at.x + across * (at.y + down * at.z)) + at.component];
  };
  owned_runner runner = bind(job, options);
  directly_or_captured(seed, [&](cudaStream_t stream) {
    ASSERT_OK(colorsched::accumulate_boxes<double>(runner.get(), out.get(), per_box.get(), code,
                                                   stream, &error));
  });
  ck_assert(out.equals(made.serial));
}

START_TEST(boxes_give_the_serial_loops_bits) {
  for (int engine : {COLORSCHED_ENGINE_AUTO, COLORSCHED_ENGINE_COLORS, COLORSCHED_ENGINE_ATOMIC})
    check_boxes(planned(sample_boxes(_i), _i), _i, engine);
  check_boxes(planned(sample_crowded_boxes(_i)), _i, COLORSCHED_ENGINE_AUTO);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu accumulate", &tests);
  tcase_add_loop_test(tests, fused_code_gives_the_bits_of_stored_values, 0, seeds(100));
  tcase_add_loop_test(tests, a_large_adder_fuses_too, 0, seeds(24));
  tcase_add_loop_test(tests, what_a_large_adder_never_gets_is_the_identity, 0,
                      COLORSCHED_ENGINE_TILES + 1);
  tcase_add_loop_test(tests, hubs_and_chains_fuse_too, 0, 8);
  tcase_add_loop_test(tests, a_lambda_adds_to_separate_arrays, 0, 4);
  tcase_add_loop_test(tests, sets_without_locality_fuse_too, 0, 3);
  tcase_add_loop_test(tests, apply_hands_each_corner_its_node, 0, seeds(100));
  tcase_add_loop_test(tests, apply_reads_a_hub, 0, 4);
  tcase_add_loop_test(tests, structured_grids_match_the_serial_loop, 0, seeds(24) / 2);
  tcase_add_test(tests, a_mismatch_with_the_runner_is_named);
  tcase_add_test(tests, the_bits_of_bricks_are_as_pinned);
  tcase_add_loop_test(tests, wide_rows_fit_every_card, 0, cards_within_this_one());
  tcase_add_loop_test(tests, boxes_give_the_serial_loops_bits, 0, seeds(60));
  return suite;
}
