// Matrix assembly on either device. `Calls` has the `device`, `assemble` for element code, and
// `in_some_way(seed, run)`, which calls `run(stream)`.
#ifndef TESTS_ASSEMBLY_CASE_HPP
#define TESTS_ASSEMBLY_CASE_HPP

#include "colorsched/verify.hpp"
#include "colorsched/views.hpp"
#include "support/assembly_problem.hpp"

#include <numeric>

// A complex number that device code can copy.
template <class Part> struct pair_of {
  Part x, y;
};
template <class T> struct for_adder {
  using type = T;
};
template <class Part> struct for_adder<std::complex<Part>> {
  using type = pair_of<Part>;
};

// Adds the element values that lie in memory, and counts its runs.
template <class Adder> struct copying_code {
  const int32_t *row_start, *column_start;
  int down, across;
  const int64_t *matrix_start;
  const typename Adder::scalar *matrices, *vectors;
  int32_t *runs;

  COLORSCHED_DETAIL_BOTH void operator()(int e, Adder &add) const {
    int n = (row_start[e + 1] - row_start[e]) * down;
    int m = (column_start[e + 1] - column_start[e]) * across;
    auto entry = [&](int i, int j) {
      if (i < n && j < m)
        add(i, j, matrices[matrix_start[e] + i * m + j]);
      if (i < n && j == Adder::columns)
        add(i, vectors[row_start[e] * down + i]);
    };
    constexpr int width = Adder::columns + 1;
    if constexpr (Adder::values::is_held) {
      COLORSCHED_DETAIL_UNROLL
      for (int k = 0; k < Adder::rows * width; k++)
        entry(k / width, k % width);
    } else {
      add.share(Adder::rows * width, [&](int k) { entry(k / width, k % width); });
    }
    if (runs && add.rank() == 0)
      runs[e]++;
  }
};

// Diffusion on bars, with each entry in two halves, and with a fault if asked.
struct bar_code {
  int culprit = -1;
  int row = 0, column = 0; // where the culprit adds too
  double *mass = nullptr;  // per node
  double *state = nullptr; // per element

  COLORSCHED_DETAIL_BOTH void operator()(int bar, colorsched::matrix_adder<double, 3> &add) const {
    for (int half = 0; half < 2; half++)
      for (int i = 0; i < 4; i++)
        add(i / 2, i % 2, i % 3 ? -0.5 : 0.5);
    add(1, 1.0);
    if (bar == culprit)
      add(row, column, 1.0);
    if (bar == culprit && mass)
      mass[bar] += 1;
    if (state)
      add(0, state[bar]++);
  }
};

// Its result depends on how often it has run.
struct counting_code {
  int *count;

  COLORSCHED_DETAIL_BOTH void operator()(int bar, colorsched::matrix_adder<double, 2> &add) const {
    add(0, 0, bar == 5 ? ++*count : 1.0);
  }
};

inline matrix_shape chain_of_bars(int n) {
  plain_side side;
  side.n_indices = n + 1;
  for (int bar = 0; bar < n; bar++) {
    side.indices.insert(side.indices.end(), {bar, bar + 1});
    side.start.push_back(2 * bar + 2);
  }
  return {side, side};
}

template <class Calls> struct assembly_cases {
  static constexpr colorsched_device device = Calls::device;

  template <class T> static void from_memory(matrix_shape shape, int seed) {
    assembly_problem<T> given(std::move(shape), device, seed);
    given.into.column_major = given.draw(3) == 0;
    placed<T> matrices(given.into.column_major ? given.by_columns() : given.matrices, device);
    placed<T> vectors(given.vectors, device);
    given.check([&](const colorsched_assembly &into) {
      Calls::in_some_way(seed, [&](void *stream) {
        ASSERT_OK(colorsched_matrix_assemble(given.matrix, &into, matrices.get(),
                                             into.rhs ? vectors.get() : nullptr, stream, &error));
      });
    });
  }

  static void from_memory(const matrix_shape &shape, int seed) {
    switch (seed % 5) {
    case 0:
      return from_memory<float>(shape, seed);
    case 1:
      return from_memory<std::complex<double>>(shape, seed);
    case 2:
      return from_memory<std::complex<float>>(shape, seed);
    default:
      return from_memory<double>(shape, seed);
    }
  }

  // The last row couples to all, in sums of every length.
  static matrix_shape with_a_hub(int n, int block) {
    matrix_shape shape;
    shape.rows.n_indices = n + 2;
    shape.rows.block = block;
    for (int e = 0; e < n; e++) {
      shape.rows.indices.insert(shape.rows.indices.end(),
                                {e, n + 1, e % 11 ? e + 1 : -1, e % 3 ? e / 200 : n + 1});
      shape.rows.start.push_back(4 * e + 4);
    }
    shape.columns = shape.rows;
    return shape;
  }

  // Blocks that no tile holds, and one element that lists every index.
  static matrix_shape with_large_elements(int seed) {
    matrix_shape shape = chain_of_bars(seed % 2 ? 3 : seed % 4 ? 300 : 520);
    shape.rows.block = seed % 2 ? 70 : 1;
    for (int index = 0; index < shape.rows.n_indices; index++)
      shape.rows.indices.push_back(index);
    shape.rows.start.push_back(static_cast<int32_t>(shape.rows.indices.size()));
    shape.columns = shape.rows;
    return shape;
  }

  // Returns whether it recomputed.
  template <class T, int Rows, int Columns, class Team = colorsched::thread_team,
            int RerunBlock = 0>
  static bool from_code(int seed, matrix_shape shape) {
    using scalar = typename for_adder<T>::type;
    int64_t each = sizeof(T) * Rows * (Columns + 1);
    int64_t cap = seed % 3 ? each * (1 + shape.n_elements() / (2 + seed % 7)) + seed % 8 : 0;
    assembly_problem<T> given(std::move(shape), device, seed, cap);
    const plain_side &rows = given.shape.rows;
    const plain_side &columns = given.shape.columns;
    placed<int32_t> row_start(rows.start, device);
    placed<int32_t> column_start(columns.start, device);
    placed<int64_t> matrix_start(given.matrix_start, device);
    placed<T> matrices(given.matrices, device);
    placed<T> vectors(given.vectors, device);
    placed<int32_t> runs(std::vector<int32_t>(given.shape.n_elements()), device);
    copying_code<colorsched::matrix_adder<scalar, Rows, Columns, Team>> code{
        row_start.get(),
        column_start.get(),
        rows.block,
        columns.block,
        matrix_start.get(),
        reinterpret_cast<scalar *>(matrices.get()),
        reinterpret_cast<scalar *>(vectors.get()),
        RerunBlock ? nullptr : runs.get()};
    given.check([&](const colorsched_assembly &into) {
      Calls::in_some_way(seed, [&](void *stream) {
        if constexpr (RerunBlock > 0)
          ASSERT_OK(Calls::assemble(given.matrix, into, colorsched::may_rerun<RerunBlock>(code),
                                    stream, &error));
        else
          ASSERT_OK(Calls::assemble(given.matrix, into, code, stream, &error));
      });
    });
    runs.assert_equals(std::vector<int32_t>(given.shape.n_elements(), RerunBlock ? 0 : 1));
    ck_assert(!cap || given.info().stored_bytes <= cap);
    return given.info().recomputed;
  }

  template <class T, int Rows, int Columns, class Team = colorsched::thread_team,
            int RerunBlock = 0>
  static bool from_code(int seed) {
    return from_code<T, Rows, Columns, Team, RerunBlock>(
        seed, random_shape(seed, Rows, Columns, RerunBlock));
  }

  static void from_code_that_runs_once(int seed) {
    using colorsched::block_team;
    using colorsched::warp_team;
    ck_assert(!(from_code<double, 8, 8>(seed)));
    ck_assert(!(from_code<std::complex<float>, 3, 7>(seed)));
    ck_assert(!(from_code<float, 24, 32>(seed)));
    ck_assert(!(from_code<double, 24, 24, warp_team>(seed)));
    ck_assert(!(from_code<std::complex<double>, 9, 16, block_team<96>>(seed)));
  }

  // Counts those that recomputed.
  static int from_code_that_may_rerun(int seed) {
    using colorsched::thread_team;
    return from_code<double, 4, 4, thread_team, 1>(seed) +
           from_code<float, 12, 5, thread_team, 3>(seed) +
           from_code<std::complex<double>, 4, 3, thread_team, 2>(seed) +
           from_code<double, 8, 6, thread_team, 1>(seed) +
           from_code<float, 8, 8, colorsched::warp_team, 1>(seed);
  }

  // Bars on a chain, with their arrays.
  struct bars {
    static constexpr int n = 100;
    matrix_shape shape = chain_of_bars(n);
    colorsched_sets sets = shape.rows.sets();
    placed<double> values{std::vector<double>(3 * n + 1, 7), device};
    placed<double> rhs{std::vector<double>(n + 1, 7), device};
    placed<double> other{std::vector<double>(n + 1), device};
    colorsched_matrix *matrix = nullptr;

    explicit bars(int64_t most_bytes = 0) {
      colorsched_matrix_options options = colorsched_matrix_options_defaults();
      options.on_gpu = device != COLORSCHED_CPU;
      options.max_stored_bytes = most_bytes;
      ASSERT_OK(colorsched_matrix_create(&sets, nullptr, &options, &matrix, &error));
    }
    bars(const bars &) = delete;
    ~bars() { colorsched_matrix_destroy(matrix); }

    template <class Code>
    colorsched_status verify(const Code &code, std::initializer_list<colorsched_written> arrays,
                             colorsched_error *error) {
      auto call = [&](colorsched_error *its_error) {
        return Calls::assemble(matrix, {values.get(), rhs.get()}, code, nullptr, its_error);
      };
      colorsched_status status =
          colorsched::verify_code(matrix, sets, arrays, call, nullptr, error);
      values.assert_unchanged();
      rhs.assert_unchanged();
      return status;
    }
  };

  static void known_matrix() {
    bars given;
    ASSERT_OK(Calls::assemble(given.matrix, {given.values.get(), given.rhs.get()}, bar_code{},
                              nullptr, &error));
    std::vector<double> values(3 * bars::n + 1, -1);
    for (int row = 0; row <= bars::n; row++)
      values[3 * static_cast<size_t>(row)] = row % bars::n ? 2 : 1;
    std::vector<double> rhs(bars::n + 1, 1);
    rhs[0] = 0;
    given.values.assert_equals(values);
    given.rhs.assert_equals(rhs);
  }

  static void verification(int seed) {
    bars given(seed % 2 ? 1000 : 0);
    double *other = given.other.get();
    auto by_node = colorsched_written_rows(other, COLORSCHED_F64, 1);
    auto by_element = colorsched_written_elements(other, COLORSCHED_F64, 1);
    bar_code stateful{-1, 0, 0, nullptr, other};
    ASSERT_OK(given.verify(bar_code{}, {}, &error));
    ASSERT_OK(given.verify(colorsched::may_rerun(bar_code{}), {by_node}, &error));
    ASSERT_OK(given.verify(stateful, {by_element}, &error));
    ASSERT_FAILS(given.verify(colorsched::may_rerun(stateful), {by_element}, &error),
                 COLORSCHED_ERROR_INVALID, "may_rerun");
    ASSERT_FAILS(given.verify(bar_code{37, 2, 1}, {}, &error), COLORSCHED_ERROR_INVALID,
                 "element 37 adds to its row 2 or column 1");
    ASSERT_FAILS(given.verify(bar_code{38, 1, -4}, {}, &error), COLORSCHED_ERROR_INVALID,
                 "column -4");
    ASSERT_FAILS(given.verify(bar_code{61, 0, 0, other}, {by_node}, &error),
                 COLORSCHED_ERROR_CONFLICT, "element 61 writes to item 61 of array 0");
    ASSERT_FAILS(given.verify(bar_code{9, 0, 0, given.rhs.get()}, {}, &error),
                 COLORSCHED_ERROR_CONFLICT, "of the right-hand side");
    given.other.assert_unchanged();
    ASSERT_FAILS(given.verify(counting_code{reinterpret_cast<int *>(other)}, {}, &error),
                 COLORSCHED_ERROR_MISMATCH, "item 15 of the matrix's values");
    given.shape.rows.indices[41] = 3;
    ASSERT_FAILS(given.verify(bar_code{}, {}, &error), COLORSCHED_ERROR_STALE,
                 "matrix was made for other sets: in those, element 20");
  }

  static void refusals() {
    bars given(40);
    double *values = given.values.get();
    const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
    auto assemble = [&](colorsched::detail::assembly_argument into, colorsched_error *error) {
      return Calls::assemble(given.matrix, into, bar_code{}, nullptr, error);
    };
    ASSERT_FAILS(assemble(values, &error), COLORSCHED_ERROR_LIMIT,
                 "72 bytes, more than `max_stored_bytes`");
    ASSERT_FAILS(assemble(reinterpret_cast<float *>(values), &error), invalid,
                 "adds f64, but the values are f32");
    ASSERT_FAILS(assemble({values, values + 3 * bars::n}, &error), invalid,
                 "`values` and `rhs` overlap");
    ASSERT_FAILS(assemble(static_cast<double *>(nullptr), &error), invalid, "`values` is NULL");
    colorsched_assembly into = colorsched_assembly_into(COLORSCHED_F64, values, given.rhs.get());
    placed<double> matrices(std::vector<double>(4 * bars::n), device);
    ASSERT_FAILS(
        colorsched_matrix_assemble(given.matrix, &into, matrices.get(), nullptr, nullptr, &error),
        invalid, "`element_vectors` is NULL");
    into.rhs = nullptr;
    ASSERT_FAILS(colorsched_matrix_assemble(given.matrix, &into, matrices.get(), matrices.get(),
                                            nullptr, &error),
                 invalid, "no `rhs`");
    ASSERT_FAILS(
        colorsched_matrix_assemble(given.matrix, &into, values + 1, nullptr, nullptr, &error),
        invalid, "overlap");
    ASSERT_FAILS(Calls::assemble(given.matrix, values, colorsched::may_rerun<3>(bar_code{}),
                                 nullptr, &error),
                 invalid, "write may_rerun<1>");
    into.column_major = 1;
    ASSERT_FAILS(assemble(into, &error), invalid, "`column_major`");
    into.engine = COLORSCHED_ENGINE_TILES;
    ASSERT_FAILS(assemble(into, &error), COLORSCHED_ERROR_UNSUPPORTED, "AUTO or ATOMIC");
    into.type = COLORSCHED_I32;
    ASSERT_FAILS(assemble(into, &error), COLORSCHED_ERROR_UNSUPPORTED, "`type`");
    given.values.assert_unchanged();
    assembly_problem<double> larger(with_a_hub(10, 1), device, 1);
    ASSERT_FAILS(Calls::assemble(larger.matrix, values, bar_code{}, nullptr, &error), invalid,
                 "3 by 3, but elements have up to 4 by 4");
  }
};

#endif
