// colorsched_verify_code on the CPU, and slips in element code.
#include "colorsched.hpp"
#include "support/bounded_case.hpp"
#include "support/verify_code_case.hpp"

#include <stdexcept>

namespace cpu = colorsched::cpu;

struct on_cpu {
  static constexpr colorsched_device device = COLORSCHED_CPU;
  template <class... All> static auto accumulate(All... all) { return cpu::accumulate(all...); }
  template <class... All> static auto apply(All... all) { return cpu::apply(all...); }
  template <class... All> static auto update(All... all) { return cpu::update(all...); }
  template <class... All> static auto for_each(All... all) { return cpu::for_each(all...); }
  template <class... All> static auto assemble(All... all) { return cpu::assemble(all...); }
};

using cases = verify_code_cases<on_cpu>;

START_TEST(right_code_passes_and_any_stray_is_found) { cases::random_sets(_i); }
END_TEST

START_TEST(a_hanging_nodes_parent_is_found) { cases::hanging_node(_i); }
END_TEST

START_TEST(a_periodic_nodes_master_is_found) { cases::periodic_node(_i); }
END_TEST

START_TEST(a_runner_from_before_a_refinement_is_found) {
  cases::leftover_runner(_i % N_KINDS, _i >= N_KINDS);
}
END_TEST

START_TEST(a_lacking_corner_or_component_is_found) { cases::slips(); }
END_TEST

START_TEST(another_result_is_found) { cases::another_result(); }
END_TEST

// The corner and the axis are swapped, or the node stands in place of the corner.
START_TEST(a_slip_fails_the_call_on_every_engine) {
  planned job(sample_grid(2, 30, false));
  colorsched_runner_options how = colorsched_runner_defaults();
  how.width = 3;
  how.engine = static_cast<colorsched_engine>(_i);
  owned_runner runner = bind(job, how);
  std::vector<double> y(3 * job.sets.sets.n_rows);
  auto swapped = [](int cell, colorsched::adder<double, 4, 3> &add) {
    for (int corner = 0; corner < (cell < 500 ? 3 : 4); corner++)
      add(2, corner, 1.0);
  };
  auto by_node = [&](int cell, colorsched::adder<double, 40, 3> &add) {
    add(static_cast<int>(job.sets.row[4 * cell]), 0, 1.0);
  };
  if (_i == COLORSCHED_ENGINE_GATHER)
    return;
  ASSERT_FAILS(cpu::accumulate(runner.get(), y.data(), swapped, &error), COLORSCHED_ERROR_INVALID,
               "element 500 uses corner 2, component 3");
  ASSERT_FAILS(cpu::accumulate(runner.get(), y.data(), by_node, &error), COLORSCHED_ERROR_INVALID,
               "element 39 uses corner 40");
}
END_TEST

// A matrix, from C callbacks. One element adds to a row of it that it does not list.
START_TEST(a_matrix_is_watched_by_its_rows) {
  quads mesh(10);
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.row_block = options.column_block = 2;
  colorsched_matrix *matrix = nullptr;
  colorsched_csr pattern;
  ASSERT_OK(colorsched_matrix_create(&mesh.sets, nullptr, &options, &matrix, &error));
  ASSERT_OK(colorsched_matrix_pattern(matrix, &pattern, &error));
  const auto *row_start = static_cast<const int32_t *>(pattern.offsets);
  owned_runner runner = cases::runner_for(mesh, ASSEMBLE);
  struct job {
    colorsched_runner *runner;
    const int64_t *rows;
    const int32_t *row_start;
    std::vector<float> values;
    int culprit;
  } own{runner.get(), mesh.row, row_start, std::vector<float>(row_start[pattern.n_rows]),
        _i ? 42 : -1};
  auto call = [](void *context, colorsched_error *its_error) {
    auto add = [](void *given, const int32_t *cells, int32_t n, int /*thread*/) {
      job &with = *static_cast<job *>(given);
      for (int i = 0; i < 4 * n; i++) {
        int32_t cell = cells[i / 4];
        int64_t node = cell == with.culprit ? 99 : with.rows[4 * cell + i % 4];
        with.values[with.row_start[2 * node + 2] - 1] += 0.1F * static_cast<float>(cell + 1);
      }
      return 0;
    };
    return colorsched_assemble(static_cast<job *>(context)->runner, add, context, its_error);
  };
  colorsched_written values =
      colorsched_written_matrix(own.values.data(), COLORSCHED_F32, &pattern);
  values.row_block = 2;
  colorsched_error found{};
  found.status =
      colorsched_verify_code(runner.get(), &mesh.sets, &values, 1, call, &own, nullptr, &found);
  assert_verdict(found, _i ? COLORSCHED_ERROR_CONFLICT : COLORSCHED_OK, 42, 99);
  ck_assert(
      same_bits({own.values.begin(), own.values.end()}, std::vector<double>(own.values.size())));
  colorsched_matrix_destroy(matrix);
}
END_TEST

// Bits of one word, in boxes. Without the granule the words are not the rows' own.
START_TEST(granules_and_boxes_are_watched) {
  const int32_t centers[] = {3, 40, 41, 90, 97, 130, 200, 255};
  const int64_t cells[] = {256};
  colorsched_sets sets = colorsched_sets_patches_i32(8, 1, centers, cells, 1);
  colorsched_plan_options planning = options_for(COLORSCHED_GREEDY);
  planning.granule = 32;
  colorsched_runner *runner = nullptr;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets, &planning, nullptr, &runner, &error));
  uint32_t words[8] = {};
  colorsched_written bits = colorsched_written_rows(words, COLORSCHED_I32, 1);
  bits.owner = COLORSCHED_OWNER_GRANULE;
  auto code = [&](int box, colorsched::thread_team) {
    int cell = centers[box] + (box == 3 ? 8 * _i : 0);
    words[cell / 32] |= 1U << cell % 32;
  };
  colorsched_error found{};
  found.status = colorsched::verify_code(
      runner, sets, {bits}, [&](colorsched_error *e) { return cpu::for_each(runner, code, e); },
      nullptr, &found);
  assert_verdict(found, _i ? COLORSCHED_ERROR_CONFLICT : COLORSCHED_OK, 3, 96);
  colorsched_runner_destroy(runner);
}
END_TEST

// The call's own rows need no listing, in any layout and with a bound.
START_TEST(the_calls_rows_are_watched_unasked) {
  planned job(sample_grid(2, 12, true));
  colorsched_runner_options how = colorsched_runner_defaults();
  how.width = 2;
  how.bounded = 1;
  owned_runner runner = bind(job, how);
  owned_bound bound(COLORSCHED_CPU, 2, 4);
  std::vector<double> fx(169, 0.1), fy(169, 0.2);
  int64_t far = job.sets.row[4 * 9] < 84 ? 168 : 0;
  auto code = [&](int cell, colorsched::adder<double, 4, 2> &add) {
    add(cell % 4, 1, physics::value(cell, 0));
    if (_i && cell == 9)
      fy[far] = 1;
  };
  colorsched_error found{};
  found.status = colorsched::verify_code(
      runner.get(), job.sets.sets, {},
      [&](colorsched_error *e) {
        return cpu::accumulate(
            runner.get(), colorsched_array_separate(fx.data(), fy.data(), nullptr), bound, code, e);
      },
      nullptr, &found);
  assert_verdict(found, _i ? COLORSCHED_ERROR_CONFLICT : COLORSCHED_OK, 9, far);
  ck_assert(fx == std::vector<double>(169, 0.1) && fy == std::vector<double>(169, 0.2));
}
END_TEST

START_TEST(misuse_is_named_and_changes_nothing) {
  quads mesh(6);
  mesh_data<on_cpu> data(mesh);
  physics code = data.code();
  owned_runner runner = cases::runner_for(mesh, FOR_EACH);
  auto run = [&](colorsched_error *e) { return cpu::for_each(runner.get(), visiting{code}, e); };
  auto assert_named = [&](const char *words, auto call) {
    colorsched_error found = data.verify_call(runner.get(), call);
    ck_assert_msg(found.status && strstr(found.message, words), "%s", found.message);
  };
  assert_named("made 0 calls", [](colorsched_error *) { return COLORSCHED_OK; });
  assert_named("made 2 calls", [&](colorsched_error *e) { return run(e), run(e); });
  assert_named("when no element runs",
               [&](colorsched_error *e) { return code.mass[3] = 0, run(e); });
  assert_named("USE_ACCUMULATE", [&](colorsched_error *e) {
    return cpu::accumulate(runner.get(), code.y, adding{code}, e);
  });
  assert_named("element 35's item", [&](colorsched_error *e) {
    return cpu::for_each(runner.get(), [&](int, colorsched::thread_team) { code.visits[35]++; }, e);
  });
  int n_seen = 0;
  assert_named("keep a state", [&](colorsched_error *e) {
    auto counting = [&](int cell, colorsched::thread_team) {
      code.visits[cell] = cell ? 0 : ++n_seen;
    };
    return cpu::for_each(runner.get(), counting, e);
  });
  ASSERT_FAILS(colorsched::verify_code(runner.get(), mesh.sets, {}, run, nullptr, &error),
               COLORSCHED_ERROR_INVALID, "no `arrays`");
  bool was_thrown = false;
  try {
    data.verify_call(runner.get(), [&](colorsched_error *e) {
      return run(e), code.visits[20] ? throw std::range_error("inverted") : COLORSCHED_OK;
    });
  } catch (const std::range_error &) {
    was_thrown = true;
  }
  ck_assert(was_thrown && !code.visits[20]);
  assert_verdict(data.verify_call(runner.get(), run), COLORSCHED_OK, 0, 0);
}
END_TEST

// A hub takes a color per element.
START_TEST(too_much_work_is_refused_at_once) {
  constexpr int n = 1100000;
  std::vector<int32_t> hub(n);
  std::vector<float> state(n);
  colorsched_sets sets = colorsched_sets_fixed_i32(n, 1, hub.data(), 1);
  colorsched_plan_options planning = options_for(COLORSCHED_ORDERED);
  colorsched_runner *runner = nullptr;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets, &planning, nullptr, &runner, &error));
  auto call = [&](colorsched_error *e) {
    return cpu::for_each(runner, [](int, colorsched::thread_team) {}, e);
  };
  ASSERT_FAILS(colorsched::verify_code(
                   runner, sets, {colorsched_written_elements(state.data(), COLORSCHED_F32, 1)},
                   call, nullptr, &error),
               COLORSCHED_ERROR_LIMIT, "coarser mesh");
  colorsched_runner_destroy(runner);
}
END_TEST

START_TEST(a_long_sum_may_round) {
  std::vector<int32_t> rows(20000);
  colorsched_sets sets = colorsched_sets_fixed_i32(20000, 1, rows.data(), 1);
  colorsched_runner_options how = colorsched_runner_defaults();
  how.type = COLORSCHED_F32;
  colorsched_runner *runner = nullptr;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets, nullptr, &how, &runner, &error));
  float sum = 0;
  auto call = [&](colorsched_error *e) {
    return cpu::accumulate(
        runner, &sum, [](int, colorsched::adder<float, 1> &add) { add(0, 0.1F); }, e);
  };
  ASSERT_OK(colorsched::verify_code(runner, sets, {}, call, nullptr, &error));
  colorsched_runner_destroy(runner);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("verifying element code", &tests);
  tcase_add_loop_test(tests, right_code_passes_and_any_stray_is_found, 0, 120);
  tcase_add_loop_test(tests, a_hanging_nodes_parent_is_found, 0, N_KINDS);
  tcase_add_loop_test(tests, a_periodic_nodes_master_is_found, FOR_EACH, N_KINDS);
  tcase_add_loop_test(tests, a_runner_from_before_a_refinement_is_found, 0, N_KINDS + ASSEMBLE);
  tcase_add_test(tests, a_lacking_corner_or_component_is_found);
  tcase_add_test(tests, another_result_is_found);
  tcase_add_loop_test(tests, a_slip_fails_the_call_on_every_engine, 0, N_FAMILIES);
  tcase_add_loop_test(tests, a_matrix_is_watched_by_its_rows, 0, 2);
  tcase_add_loop_test(tests, granules_and_boxes_are_watched, 0, 2);
  tcase_add_loop_test(tests, the_calls_rows_are_watched_unasked, 0, 2);
  tcase_add_test(tests, a_long_sum_may_round);
  tcase_add_test(tests, misuse_is_named_and_changes_nothing);
  tcase_add_test(tests, too_much_work_is_refused_at_once);
  return suite;
}
