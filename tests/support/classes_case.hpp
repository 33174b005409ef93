// colorsched::plan and colorsched::matrix, with the arrays in a `Vector` of either device. All sums
// are of small integers, so a serial loop gives them exactly.
#ifndef TESTS_CLASSES_CASE_HPP
#define TESTS_CLASSES_CASE_HPP

#include "colorsched.hpp"
#include "support/suite.h"

#include <complex>
#include <numeric>
#include <vector>

template <class Call>
void assert_throws(const Call &call, const char *words,
                   colorsched_status status = COLORSCHED_ERROR_INVALID) {
  try {
    call();
  } catch (const colorsched::error &error) {
    ck_assert_msg(strstr(error.what(), words), "\"%s\" lacks \"%s\"", error.what(), words);
    ck_assert_int_eq(error.status, status);
    return;
  }
  ck_abort_msg("no error with \"%s\"", words);
}

// Each triangle has three neighboring nodes of a ring.
struct ring {
  static constexpr int n_cells = 700;
  static constexpr int n_nodes = 350;

  COLORSCHED_DETAIL_BOTH static int node(int cell, int corner) {
    return (cell * 9 + corner) % n_nodes;
  }
  COLORSCHED_DETAIL_BOTH static double value(int cell, int corner, int component) {
    return 1 + cell % 7 + 10 * corner + 100 * component;
  }

  template <class T = int> static std::vector<T> cells() {
    std::vector<T> all(3 * n_cells);
    for (int i = 0; i < 3 * n_cells; i++)
      all[i] = node(i / 3, i % 3);
    return all;
  }
  static std::vector<double> values(int width) {
    std::vector<double> all(3 * n_cells * width);
    for (int i = 0; i < 3 * n_cells * width; i++)
      all[i] = value(i / width / 3, i / width % 3, i % width);
    return all;
  }
  static std::vector<double> sums(int width, int times = 1) {
    std::vector<double> y(n_nodes * width);
    for (int i = 0; i < 3 * n_cells * width; i++)
      y[node(i / width / 3, i / width % 3) * width + i % width] +=
          times * value(i / width / 3, i / width % 3, i % width);
    return y;
  }
};

struct ring_adds {
  static constexpr bool host_device = true;
  double *stray = nullptr; // cell 5 adds to it too
  COLORSCHED_DETAIL_BOTH void operator()(int cell, colorsched::adder<double, 3, 2> &add) const {
    for (int i = 0; i < 6; i++)
      add(i / 2, i % 2, ring::value(cell, i / 2, i % 2));
    if (stray && cell == 5)
      *stray += 1;
  }
};

struct ring_loads {
  static constexpr bool host_device = true;
  COLORSCHED_DETAIL_BOTH int operator()(int row) const { return row; }
};

struct ring_applies {
  static constexpr bool host_device = true;
  COLORSCHED_DETAIL_BOTH void operator()(int cell, const int *nodes,
                                         colorsched::adder<double, 3> &add) const {
    for (int corner = 0; corner < 3; corner++)
      add(corner, ring::value(cell, corner, 0) + nodes[corner] - ring::node(cell, corner));
  }
};

struct ring_updates {
  static constexpr bool host_device = true;
  COLORSCHED_DETAIL_BOTH void operator()(int cell, colorsched::rows<double, 3> &mine) const {
    for (int corner = 0; corner < 3; corner++)
      mine(corner) += ring::value(cell, corner, 0);
  }
};

struct ring_visits {
  static constexpr bool host_device = true;
  double *y;
  int shift = 0;
  COLORSCHED_DETAIL_BOTH void operator()(int cell, colorsched::thread_team /*team*/) const {
    for (int corner = 0; corner < 3; corner++)
      y[ring::node(cell, corner + shift)] += ring::value(cell, corner, 0);
  }
};

struct ring_couples {
  static constexpr bool host_device = true;
  int n_corners = 3;
  COLORSCHED_DETAIL_BOTH void operator()(int cell, colorsched::matrix_adder<double, 3> &add) const {
    for (int i = 0; i < n_corners; i++) {
      for (int j = 0; j < 3; j++)
        add(i, j, ring::value(cell, i, j));
      add(i, ring::value(cell, i, 0));
    }
  }
};

// What we read of a Kokkos View, in its layout for GPUs.
template <class T, int Rank> struct left_view {
  using array_layout = void;
  static constexpr int rank = Rank;
  T *first;
  std::array<size_t, Rank> extents;

  T *data() const { return first; }
  size_t size() const { return stride(Rank - 1) * extents[Rank - 1]; }
  size_t extent(size_t axis) const { return extents[axis]; }
  size_t stride(size_t axis) const { return axis ? stride(axis - 1) * extents[axis - 1] : 1; }
};

// What we read of a matrix of Eigen.
struct by_columns {
  double *first;

  double *data() const { return first; }
  static long size() { return rows() * cols(); }
  static long rows() { return ring::n_nodes; }
  static long cols() { return 2; }
  static long rowStride() { return 1; }
  static long colStride() { return rows(); }
};

// The scalars of an array of these extents, with the first index the fastest.
template <class T> std::vector<T> laid_left(const std::vector<T> &packed, std::array<int, 3> n) {
  std::vector<T> left(packed.size());
  for (int i = 0; i < n[0] * n[1] * n[2]; i++)
    left[i / n[2] / n[1] + n[0] * (i / n[2] % n[1] + n[1] * (i % n[2]))] = packed[i];
  return left;
}

// `Memory` has the template `vector`, and `fetch` for one of those.
template <class Memory> struct classes_cases : ring {
  template <class T> using vector = typename Memory::template vector<T>;
  template <class T> static T *raw(vector<T> &array) {
    return colorsched::detail::address_of(array.data());
  }
  static void assert_is(const vector<double> &got, const std::vector<double> &expected) {
    ck_assert(Memory::fetch(got) == expected);
  }

  // The indices lie with the arrays, or on the host.
  static colorsched::plan plan_from(bool host) {
    return host ? colorsched::plan(cells(), n_cells, 3, n_nodes)
                : colorsched::plan(vector<int>(cells()), n_cells, 3, n_nodes);
  }

  static void element_code(bool host) {
    colorsched::plan plan = plan_from(host);
    vector<double> two(2 * n_nodes);
    vector<double> y(n_nodes);
    plan.accumulate(two, ring_adds{});
    plan.verify(two, ring_adds{});
    plan.accumulate(raw(two), colorsched::launch_bounds<64, 6>(ring_adds{}));
    plan.accumulate(colorsched::atomically(two), ring_adds{});
    assert_is(two, sums(2, 3));
    plan.accumulate(colorsched::replace(two), ring_adds{});
    assert_is(two, sums(2));
    plan.apply(y, ring_loads{}, ring_applies{});
    plan.verify_apply(y, ring_loads{}, ring_applies{});
    plan.update(y.data(), ring_updates{});
    plan.verify_update(y, ring_updates{});
    plan.for_each(y, ring_visits{raw(y)});
    plan.verify_for_each({colorsched_written_rows(raw(y), COLORSCHED_F64, 1)}, ring_visits{raw(y)});
    assert_is(y, sums(1, 3));
  }

  static void faulty_code(bool host) {
    colorsched::plan plan = plan_from(host);
    vector<double> two(2 * n_nodes);
    assert_throws([&] { plan.verify(two, ring_adds{raw(two) + 2 * 300}); }, "row 300",
                  COLORSCHED_ERROR_CONFLICT);
    assert_throws(
        [&] {
          plan.verify_for_each({colorsched_written_rows(raw(two), COLORSCHED_F64, 1)},
                               ring_visits{raw(two), 1});
        },
        "element", COLORSCHED_ERROR_CONFLICT);
    assert_is(two, sums(2, 0));
  }

  static void values_in_memory() {
    colorsched::plan plan(vector<uint64_t>(cells<uint64_t>()), n_cells, 3, n_nodes);
    vector<double> given = values(2);
    vector<double> y(2 * n_nodes);
    plan.scatter(given, y);
    plan.scatter(raw(given), colorsched::rows_of(raw(y), 2));
    plan.scatter(reinterpret_cast<const double(*)[3][2]>(raw(given)),
                 reinterpret_cast<std::array<double, 2> *>(raw(y)));
    plan.scatter(reinterpret_cast<std::complex<double> *>(raw(given)),
                 reinterpret_cast<std::complex<double> *>(raw(y)));
    plan.accumulate(reinterpret_cast<std::complex<double> *>(raw(y)), ring_adds{});
    vector<int> indices = cells();
    colorsched::scatter(colorsched::fixed_sets(indices, n_cells, 3, n_nodes), given, y);
    std::vector<int64_t> starts(n_cells + 1);
    for (int cell = 0; cell <= n_cells; cell++)
      starts[cell] = 3 * cell;
    vector<int64_t> offsets = starts;
    colorsched_sets mixed = colorsched::mixed_sets(offsets, indices, n_cells, n_nodes);
    colorsched::scatter(mixed, given, y);
    colorsched::plan(mixed, COLORSCHED_GREEDY).scatter(given, y);
    assert_is(y, sums(2, 8));
    plan.scatter(given, colorsched::replace(y), COLORSCHED_MAX);
    std::vector<double> highest(2 * n_nodes);
    for (int i = 0; i < 6 * n_cells; i++) {
      double &most = highest[2 * node(i / 6, i / 2 % 3) + i % 2];
      most = std::max(most, value(i / 6, i / 2 % 3, i % 2));
    }
    assert_is(y, highest);
  }

  static void other_layouts() {
    vector<int> indices = laid_left(cells(), {n_cells, 3, 1});
    colorsched::plan plan(left_view<int, 2>{raw(indices), {n_cells, 3}}, n_cells, 3, n_nodes);
    vector<double> by_cell = laid_left(values(2), {n_cells, 3, 2});
    vector<double> by_entry = laid_left(values(2), {3 * n_cells, 2, 1});
    vector<double> flat_cells = laid_left(values(2), {n_cells, 6, 1});
    vector<double> y(2 * n_nodes);
    left_view<double, 2> out{raw(y), {n_nodes, 2}};
    plan.scatter(left_view<const double, 3>{raw(by_cell), {n_cells, 3, 2}}, out);
    plan.scatter(left_view<double, 2>{raw(by_entry), {3 * n_cells, 2}}, out);
    plan.scatter(left_view<double, 2>{raw(flat_cells), {n_cells, 6}},
                 colorsched::rows_of(raw(y), 2, 1, n_nodes));
    plan.accumulate(out, ring_adds{});
    plan.accumulate(colorsched::components(raw(y), raw(y) + n_nodes), ring_adds{});
    plan.accumulate(
        colorsched::rows_of(reinterpret_cast<double(*)[n_nodes]>(raw(y)), 2, 1, n_nodes),
        ring_adds{});
    plan.accumulate(by_columns{raw(y)}, ring_adds{});
    colorsched::plan(std::vector<int>(), 0, 3, 0)
        .accumulate(left_view<double, 2>{raw(y), {0, 2}}, ring_adds{});
    assert_is(y, laid_left(sums(2, 7), {n_nodes, 2, 1}));
  }

  static void misfits() {
    colorsched::plan plan = plan_from(false);
    vector<double> given = values(2);
    vector<double> one(n_nodes);
    vector<double> odd(2 * n_nodes + 1);
    vector<float> floats(2 * n_nodes);
    vector<int> indices = cells();
    assert_throws([&] { plan.accumulate(one, ring_adds{}); }, "not 350 rows of width 2");
    assert_throws([&] { plan.accumulate(floats, ring_adds{}); }, "`out` holds f32");
    assert_throws([&] { plan.accumulate(colorsched::rows_of(raw(odd), 1), ring_adds{}); }, "n x 1");
    assert_throws(
        [&] { plan.accumulate(left_view<double, 2>{raw(odd), {2, n_nodes}}, ring_adds{}); },
        "2 x 350");
    assert_throws([&] { plan.accumulate({one, odd}, ring_adds{}); }, "only a matrix");
    assert_throws([&] { plan.accumulate(colorsched::components(one, odd), ring_adds{}); }, "701");
    assert_throws([&] { plan.scatter(given, odd); }, "`out` has 701 scalars");
    assert_throws([&] { plan.scatter(given, one); }, "2100 listed entries of width 1");
    assert_throws([&] { plan.scatter(given, raw(odd)); }, "of width 1");
    assert_throws([&] { plan.scatter(colorsched::rows_of(raw(given), 3), raw(odd)); },
                  "has width 3");
    assert_throws([&] { plan.scatter(colorsched::rows_of(raw(given), 3), one); }, "has width 3");
    assert_throws([&] { plan.scatter(reinterpret_cast<double(*)[3]>(raw(given)), raw(odd)); },
                  "rows_of");
    assert_throws([&] { plan.accumulate(colorsched::components(raw(one), odd), ring_adds{}); },
                  "701");
    assert_throws([&] { plan.accumulate(colorsched::components(one, one), ring_adds{}); },
                  "overlap");
    assert_throws([&] { plan.accumulate(colorsched::rows_of(raw(odd), 2, 1, 100), ring_adds{}); },
                  "overlap");
    assert_throws(
        [&] { return colorsched::csr(vector<int>(std::vector<int>{0, 1, 3}), indices, 2); },
        "`columns` has 2100 scalars, but needs 3");
    assert_throws([&] { plan.scatter(given, floats); }, "`values` holds f64");
    assert_throws([&] { plan.update(colorsched::replace(one), ring_updates{}); }, "in place",
                  COLORSCHED_ERROR_UNSUPPORTED);
    assert_throws([&] { plan.for_each(colorsched::replace(one), ring_visits{raw(one)}); },
                  "in place");
    assert_throws([&] { return colorsched::plan(indices, n_cells, 4, n_nodes); },
                  "`indices` has 2100");
    assert_throws([&] { return colorsched::plan(given, n_cells, 6, n_nodes); }, "integers");
    assert_throws([&] { return colorsched::plan(indices, n_cells, 3, 100); }, "element 11");
    assert_throws([&] { return colorsched::plan(indices, -1, 3, 100); }, "`n_elements`");
    assert_throws([&] { colorsched::plan().accumulate(raw(odd), ring_adds{}); }, "`plan` is NULL");
    assert_is(one, sums(1, 0));
  }

  static std::vector<double> assembled(const colorsched::matrix::host_pattern &pattern, int times) {
    std::vector<double> all(pattern.columns.size());
    for (int i = 0; i < 9 * n_cells; i++)
      all[colorsched_csr_find(pattern.offsets.data(), pattern.columns.data(),
                              node(i / 9, i / 3 % 3), node(i / 9, i % 3))] +=
          times * value(i / 9, i / 3 % 3, i % 3);
    return all;
  }

  static void matrices(bool host) {
    colorsched::matrix matrix = host
                                    ? colorsched::matrix(cells(), n_cells, 3, n_nodes)
                                    : colorsched::matrix(vector<int>(cells()), n_cells, 3, n_nodes);
    auto pattern = matrix.copy_pattern();
    ck_assert_int_eq(matrix.n_values(), 5 * n_nodes);
    vector<double> all(matrix.n_values(), 9.0);
    vector<double> rhs(matrix.n_rows(), 9.0);
    vector<double> blocks = values(3);
    vector<double> loads = values(1);
    matrix.assemble({all, rhs}, ring_couples{});
    matrix.verify({all, rhs}, ring_couples{});
    matrix.assemble(colorsched::add_to({all, rhs}), {blocks, loads});
    matrix.assemble(colorsched::add_to(raw(all)), colorsched::may_rerun(ring_couples{}));
    matrix.assemble(colorsched::atomically(colorsched::add_to(all)), raw(blocks));
    assert_is(all, assembled(pattern, 4));
    assert_is(rhs, sums(1, 2));

    std::vector<double> on_host(matrix.n_values());
    matrix.assemble(on_host, ring_couples{});
    ck_assert(on_host == assembled(pattern, 1));
    colorsched_csr lent = matrix.pattern(COLORSCHED_CPU);
    ck_assert_mem_eq(lent.columns, pattern.columns.data(), 4 * pattern.columns.size());

    vector<int32_t> offsets = pattern.offsets;
    vector<int32_t> columns = pattern.columns;
    colorsched::matrix own(cells(), n_cells, 3, colorsched::csr(offsets, columns, n_nodes));
    own.assemble(all, ring_couples{});
    assert_is(all, on_host);

    assert_throws([&] { matrix.verify(all, ring_couples{4}); }, "element 0");
    assert_throws([&] { matrix.assemble(rhs, ring_couples{}); }, "has 350 scalars, but needs 1750");
    assert_throws([&] { matrix.assemble(all, loads); }, "`element_matrices` has 2100");
    assert_throws([&] { matrix.assemble(all, left_view<double, 3>{raw(blocks), {n_cells, 3, 3}}); },
                  "must lie packed");
  }
};

#endif
