// colorsched.hpp: element code inlined into a CPU runner.
#include "colorsched.hpp"
#include "support/element_code.hpp"
#include "support/owners.hpp"

#include <stdexcept>

using colorsched::adder;
namespace cpu = colorsched::cpu;

static colorsched_runner_options cpu_options(colorsched_type type, int width, int threads = 3) {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.type = type;
  options.width = width;
  options.threads = threads;
  options.uses |= COLORSCHED_USE_ASSEMBLE | COLORSCHED_USE_TEAM_ASSEMBLE;
  return options;
}

template <class T, int Width, colorsched_op Op>
static void check_accumulate(const planned &job, colorsched_type type, int seed) {
  for (int family = 0; family < N_FAMILIES; family++) {
    colorsched_runner_options options = cpu_options(type, Width);
    options.op = Op;
    options.replace = seed % 3 == 0;
    options.engine = static_cast<colorsched_engine>(family);
    options.uses = COLORSCHED_USE_ACCUMULATE;
    owned_runner runner = bind(job, options);
    if (!runner || !runner_info_of(runner.get()).accumulate_engine)
      continue;
    bool exact = family == COLORSCHED_ENGINE_ATOMIC || seed % 2;
    owned_case made(job.sets, options, exact);
    owned_memory called_back(scatter_case_accumulate(&made, runner.get()), free);
    add_stored<T, 8, Width, Op> code{job.sets.start, static_cast<T *>(made.values)};
    ASSERT_OK(cpu::accumulate(runner.get(), static_cast<T *>(made.before), code, &error));
    ck_assert(!memcmp(made.before, exact ? made.serial : called_back.get(), made.out_bytes));
  }
}

START_TEST(inlined_code_has_the_bits_of_a_callback) {
  planned job(sample_lists(_i), _i);
  check_accumulate<double, 3, COLORSCHED_ADD>(job, COLORSCHED_F64, _i);
  check_accumulate<int64_t, 13, COLORSCHED_MIN>(job, COLORSCHED_I64, _i);
}
END_TEST

START_TEST(apply_hands_each_corner_its_node) {
  planned job(sample_lists(_i), unordered(_i));
  const sample &sets = job.sets;
  std::vector<int64_t> expected(sets.sets.n_rows + 1);
  for (int element = 0; element < sets.sets.n_elements; element++)
    for (int64_t i = sets.start[element]; i < sets.start[element + 1]; i++)
      if (sets.row[i] >= 0)
        expected[sets.row[i]] += element * (sets.row[i] + 1) + sets.row[sets.start[element]] + 1;
  for (auto family : {COLORSCHED_ENGINE_AUTO, COLORSCHED_ENGINE_STRANDS}) {
    colorsched_runner_options options = cpu_options(COLORSCHED_I64, 1);
    options.engine = family;
    std::vector<int64_t> out(expected.size());
    auto code = [](int element, const int64_t *nodes, adder<int64_t, 8> &add) {
      for (int corner = 0; corner < 8; corner++)
        add(corner, element * nodes[corner] + nodes[0]);
    };
    ASSERT_OK(cpu::apply(
        bind(job, options).get(), out.data(), [](int row) { return int64_t{row} + 1; }, code,
        &error));
    ck_assert(out == expected);
  }
}
END_TEST

START_TEST(exclusive_updates_match_a_serial_replay) {
  planned job(sample_lists(_i), _i);
  owned_runner runner = bind(job, cpu_options(COLORSCHED_I64, 1));
  owned_memory expected(replayed(&job.sets, job.plan, 1), free);
  std::vector<int64_t> updated(job.sets.sets.n_rows + 1);
  std::vector<int64_t> visited = updated;
  auto update = [](int element, colorsched::rows<int64_t, 8> &mine) {
    int64_t carry = element + 1;
    for (int corner = 0; corner < 8; corner++)
      if (!mine.skipped(corner))
        mine(corner) = stir(mine(corner), &carry);
  };
  auto visit = [&](int element, colorsched::thread_team) {
    stir_element(&job.sets, element, 1, visited.data());
  };
  ASSERT_OK(cpu::update(runner.get(), updated.data(), update, &error));
  ASSERT_OK(cpu::for_each(runner.get(), visit, &error));
  ck_assert(!memcmp(updated.data(), expected.get(), updated.size() * sizeof(int64_t)));
  ck_assert(visited == updated);
}
END_TEST

template <class Team>
static std::vector<int64_t> assembled_history(const planned &job, int threads) {
  using counts = assemble_counts<8, Team>;
  std::vector<int64_t> sums(job.sets.sets.n_rows * counts::cells);
  std::vector<int64_t> history(job.sets.sets.n_rows);
  ASSERT_OK(cpu::assemble(bind(job, cpu_options(COLORSCHED_F64, 1, threads)).get(),
                          counts{job.sets.start, job.sets.row, sums.data(), history.data()},
                          &error));
  ck_assert(sums == counts::serial_sums(job.sets));
  return history;
}

START_TEST(assembly_has_one_order_for_any_threads_and_team) {
  planned job(_i < 2 ? sample_grid(3, 24, _i) : sample_lists(_i), unordered(_i));
  std::vector<int64_t> alone = assembled_history<colorsched::thread_team>(job, 1);
  ck_assert(alone == assembled_history<colorsched::thread_team>(job, 4));
  ck_assert(alone == assembled_history<colorsched::warp_team>(job, 3));
}
END_TEST

template <class Call> static bool throws_ours(const Call &call) {
  try {
    call();
  } catch (const std::range_error &thrown) {
    return !strcmp(thrown.what(), "inverted");
  }
  return false;
}

START_TEST(an_exception_reaches_the_caller_and_the_runner_lives_on) {
  planned job(sample_grid(3, 16, true));
  colorsched_runner_options options = cpu_options(COLORSCHED_F64, 1);
  options.engine = static_cast<colorsched_engine>(_i);
  owned_runner runner = bind(job, options);
  auto spoil = [](int element) {
    if (element % 1000 == 7)
      throw std::range_error("inverted");
  };
  owned_case made(job.sets, options, true);
  std::vector<double> spoiled(job.sets.sets.n_rows);
  ck_assert((_i && _i != COLORSCHED_ENGINE_STRANDS) || throws_ours([&] {
              cpu::assemble(runner.get(),
                            [&](int element, colorsched::assembler<8> &) { spoil(element); });
            }));
  ck_assert(_i > COLORSCHED_ENGINE_TILES || throws_ours([&] {
              cpu::update(runner.get(), spoiled.data(),
                          [&](int element, colorsched::rows<double, 8> &) { spoil(element); });
            }));
  if (_i == COLORSCHED_ENGINE_GATHER)
    return;
  ck_assert(throws_ours([&] {
    cpu::accumulate(runner.get(), spoiled.data(),
                    [&](int element, adder<double, 8> &) { spoil(element); });
  }));
  add_stored<double, 8, 1> code{job.sets.start, static_cast<double *>(made.values)};
  ASSERT_OK(cpu::accumulate(runner.get(), static_cast<double *>(made.before), code, &error));
  ck_assert(!memcmp(made.before, made.serial, made.out_bytes));
}
END_TEST

START_TEST(a_mismatch_with_the_runner_is_named) {
  planned job(sample_grid(2, 3, false));
  owned_runner runner = bind(job, colorsched_runner_defaults());
  double out[16] = {};
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  auto narrow = [](int, adder<double, 3> &) {};
  auto wide = [](int, adder<double, 4, 2> &) {};
  auto single = [](int, adder<float, 4> &) {};
  auto assembling = [](int, colorsched::assembler<4> &) {};
  ASSERT_FAILS(cpu::accumulate(runner.get(), out, narrow, &error), invalid, "3 corners");
  ASSERT_FAILS(cpu::accumulate(runner.get(), out, wide, &error), invalid, "width 2");
  ASSERT_FAILS(cpu::accumulate(runner.get(), out, single, &error), invalid, "works in f32");
  ASSERT_FAILS(cpu::assemble(runner.get(), assembling, &error), invalid, "USE_ASSEMBLE");
  ASSERT_FAILS(cpu::assemble(nullptr, assembling, &error), invalid, "`runner`");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("C++ header", &tests);
  tcase_add_loop_test(tests, inlined_code_has_the_bits_of_a_callback, 0, 60);
  tcase_add_loop_test(tests, apply_hands_each_corner_its_node, 0, 40);
  tcase_add_loop_test(tests, exclusive_updates_match_a_serial_replay, 0, 40);
  tcase_add_loop_test(tests, assembly_has_one_order_for_any_threads_and_team, 0, 60);
  tcase_add_loop_test(tests, an_exception_reaches_the_caller_and_the_runner_lives_on, 0,
                      N_FAMILIES);
  tcase_add_test(tests, a_mismatch_with_the_runner_is_named);
  return suite;
}
