// colorsched_verify_code on either device. `Calls` has the five calls and the `device`.
#ifndef TESTS_VERIFY_CODE_CASE_HPP
#define TESTS_VERIFY_CODE_CASE_HPP

#include "colorsched/verify.hpp"
#include "colorsched/views.hpp"
#include "support/owners.hpp"
#include "support/placed.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

enum call_kind { ACCUMULATE, APPLY, UPDATE, FOR_EACH, ASSEMBLE, TEAM_ASSEMBLE, N_KINDS };

// The mathematics of all the calls: two scalars per row in `y`, one in `mass`, and one per element
// in `visits`. The `culprit` also adds to the mass of the row `extra`, as to a hanging node's
// parent.
struct physics {
  const int64_t *start;
  const int64_t *rows;
  double *y;
  double *mass;
  int32_t *visits;
  int culprit = -1;
  int64_t extra = 0;
  double extra_value = 1;
  bool takes_maximum = false;

  COLORSCHED_DETAIL_BOTH int arity(int element) const {
    return static_cast<int>(start[element + 1] - start[element]);
  }
  COLORSCHED_DETAIL_BOTH int64_t row(int element, int corner) const {
    return rows[start[element] + corner];
  }
  COLORSCHED_DETAIL_BOTH static double value(int element, int corner) {
    return 1.0 / (3 + element % 97 + corner) - 0.05;
  }
  COLORSCHED_DETAIL_BOTH void once(int element) const {
    visits[element]++;
    if (element == culprit)
      mass[extra] = takes_maximum ? fmax(mass[extra], extra_value) : mass[extra] + extra_value;
  }
  COLORSCHED_DETAIL_BOTH void write(int element, int corner) const {
    y[2 * row(element, corner) + 1] += value(element, corner);
    mass[row(element, corner)] += 0.25;
  }
};

struct adding : physics {
  COLORSCHED_DETAIL_BOTH void operator()(int element, colorsched::adder<double, 8, 2> &add) const {
    once(element);
    for (int corner = 0; corner < arity(element); corner++)
      add(corner, corner % 2, value(element, corner));
  }
};

struct loading {
  COLORSCHED_DETAIL_BOTH int operator()(int row) const { return row; }
};

struct applying : physics {
  COLORSCHED_DETAIL_BOTH void operator()(int element, const int *nodes,
                                         colorsched::adder<double, 8, 2> &add) const {
    once(element);
    for (int corner = 0; corner < arity(element); corner++)
      add(corner, 1, nodes[corner] * value(element, corner));
  }
};

// It does not commute.
struct updating : physics {
  COLORSCHED_DETAIL_BOTH void operator()(int element, colorsched::rows<double, 8, 2> &mine) const {
    once(element);
    for (int corner = 0; corner < arity(element); corner++)
      mine(corner, 0) = mine(corner, 0) / 2 + value(element, corner);
  }
};

struct visiting : physics {
  COLORSCHED_DETAIL_BOTH void operator()(int element, colorsched::thread_team /*team*/) const {
    once(element);
    for (int corner = 0; corner < arity(element); corner++)
      if (row(element, corner) >= 0) {
        y[2 * row(element, corner) + 1] /= 2;
        write(element, corner);
      }
  }
};

template <class Team> struct assembling : physics {
  COLORSCHED_DETAIL_BOTH void operator()(int element, colorsched::assembler<8, Team> &mine) const {
    if (mine.rank() == 0)
      once(element);
    mine.each_corner([&](int corner) {
      if (mine.rank() == 0)
        write(element, corner);
    });
  }
};

// The arrays of a mesh as it is now, whatever a runner was made for.
template <class Calls> class mesh_data {
public:
  explicit mesh_data(const sample &sets)
      : sets_(sets.sets), start_({sets.start, sets.start + sets_.n_elements + 1}, Calls::device),
        rows_({sets.row, sets.row + sets.n_entries}, Calls::device),
        y_(std::vector<double>(2 * sets_.n_rows, 0.5), Calls::device),
        mass_(std::vector<double>(sets_.n_rows), Calls::device),
        visits_(std::vector<int32_t>(sets_.n_elements), Calls::device) {}

  physics code() const { return {start_.get(), rows_.get(), y_.get(), mass_.get(), visits_.get()}; }

  template <class Call>
  colorsched_error verify_call(colorsched_runner *runner, const Call &call) const {
    colorsched_error found{};
    found.status =
        colorsched::verify_code(runner, sets_,
                                {colorsched_written_rows(y_.get(), COLORSCHED_F64, 2),
                                 colorsched_written_rows(mass_.get(), COLORSCHED_F64, 1),
                                 colorsched_written_elements(visits_.get(), COLORSCHED_I32, 1)},
                                call, nullptr, &found);
    y_.assert_unchanged();
    mass_.assert_unchanged();
    visits_.assert_unchanged();
    return found;
  }

  colorsched_error verify(colorsched_runner *runner, int kind, physics with) const {
    return verify_call(runner, [&](colorsched_error *error) {
      switch (kind) {
      case ACCUMULATE:
        return Calls::accumulate(runner, with.y, adding{with}, error);
      case APPLY:
        return Calls::apply(runner, with.y, loading{}, applying{with}, error);
      case UPDATE:
        return Calls::update(runner, with.y, updating{with}, error);
      case FOR_EACH:
        return Calls::for_each(runner, visiting{with}, error);
      case ASSEMBLE:
        return Calls::assemble(runner, assembling<colorsched::thread_team>{with}, error);
      default:
        return Calls::assemble(runner, assembling<colorsched::block_team<64>>{with}, error);
      }
    });
  }

private:
  colorsched_sets sets_;
  placed<int64_t> start_;
  placed<int64_t> rows_;
  placed<double> y_;
  placed<double> mass_;
  placed<int32_t> visits_;
};

inline void assert_verdict(const colorsched_error &found, colorsched_status status, int64_t element,
                           int64_t row) {
  ck_assert_msg(found.status == status &&
                    (!status || (found.element == element && found.row == row)),
                "status %d, element %d, row %d: %s", found.status, static_cast<int>(found.element),
                static_cast<int>(found.row), found.message);
}

inline bool lists(const sample &sets, int64_t element, int64_t row) {
  for (int64_t i = sets.start[element]; i < sets.start[element + 1]; i++)
    if (sets.row[i] == row)
      return true;
  return false;
}

// Quadrilaterals on `side` by `side` cells.
struct quads : sample {
  explicit quads(int side) : sample(sample_grid(2, side, false)) {}
  quads(const quads &) = delete;
  ~quads() { sample_free(this); }

  // For the code alone, or also in the sets.
  void point(int64_t entry, int32_t to, bool is_listed) const {
    row[entry] = to;
    if (is_listed)
      static_cast<int32_t *>(indices)[entry] = to;
  }
};

struct slipping {
  int corner;
  int component;

  COLORSCHED_DETAIL_BOTH void operator()(int element, colorsched::adder<double, 8, 2> &add) const {
    add(element >= 77 ? corner : 0, element >= 77 ? component : 0, 1);
  }
};

struct slipping_rows : slipping {
  COLORSCHED_DETAIL_BOTH void operator()(int element, colorsched::rows<double, 8, 2> &mine) const {
    mine(element == 77 ? corner : 0, element == 77 ? component : 0) += 1;
  }
};

template <class Calls> struct verify_code_cases {
  static owned_runner runner_for(const sample &sets, colorsched_plan_options planning, int kind,
                                 bool has_capacity = false, bool replace = false) {
    const uint32_t uses[] = {COLORSCHED_USE_ACCUMULATE, COLORSCHED_USE_APPLY,
                             COLORSCHED_USE_EXCLUSIVE,  COLORSCHED_USE_EXCLUSIVE,
                             COLORSCHED_USE_ASSEMBLE,   COLORSCHED_USE_TEAM_ASSEMBLE};
    colorsched_runner_options how = colorsched_runner_defaults();
    how.device = Calls::device;
    how.width = 2;
    how.threads = 2;
    how.uses = uses[kind];
    how.replace = replace;
    how.max_elements = has_capacity ? sets.sets.n_elements + 9 : 0;
    colorsched_sets there = place_sets(&sets.sets, has_capacity ? Calls::device : COLORSCHED_CPU);
    colorsched_runner *runner = nullptr;
    ASSERT_OK(colorsched_runner_create_from_sets(&there, &planning, &how, &runner, &error));
    free_placed_sets(&there);
    return {runner, colorsched_runner_destroy};
  }

  static owned_runner runner_for(const sample &sets, int kind) {
    return runner_for(sets, options_for(COLORSCHED_GROW), kind);
  }

  // Right code passes. One element that adds anything, even 0, to one other row is found.
  static void random_sets(uint64_t seed, int64_t most_elements = 300) {
    int kind = static_cast<int>(seed % N_KINDS);
    sample sets = sample_lists(seed);
    sets.sets.n_elements = std::min<int64_t>(sets.sets.n_elements, most_elements);
    sets.n_entries = sets.start[sets.sets.n_elements];
    bool has_capacity = kind < ASSEMBLE && random_below(&seed, 3) == 0;
    auto method =
        has_capacity ? COLORSCHED_QUICK : static_cast<colorsched_method>(random_below(&seed, 3));
    owned_runner runner = runner_for(sets, options_within(&sets.sets, method, 100), kind,
                                     has_capacity, kind <= APPLY && random_below(&seed, 2));
    mesh_data<Calls> data(sets);
    physics code = data.code();
    assert_verdict(data.verify(runner.get(), kind, code), COLORSCHED_OK, 0, 0);
    for (int trial = 0; trial < 2 && sets.sets.n_elements; trial++) {
      code.culprit = static_cast<int>(random_below(&seed, sets.sets.n_elements));
      int64_t listed = trial && sets.n_entries ? sets.row[random_below(&seed, sets.n_entries)] : -1;
      code.extra = listed < 0 ? random_below(&seed, sets.sets.n_rows) : listed;
      code.extra_value = trial && kind <= UPDATE ? 0 : 1;
      if (!lists(sets, code.culprit, code.extra))
        assert_verdict(data.verify(runner.get(), kind, code), COLORSCHED_ERROR_CONFLICT,
                       code.culprit, code.extra + sets.sets.base);
    }
    sample_free(&sets);
  }

  // On a grid, each color covers every row.
  static void hanging_node(int kind) {
    quads mesh(24);
    mesh_data<Calls> data(mesh);
    physics code = data.code();
    code.culprit = 12 * 24 + 7;
    code.extra = mesh.row[4 * (code.culprit + 2)];
    colorsched_error found = data.verify(runner_for(mesh, kind).get(), kind, code);
    assert_verdict(found, COLORSCHED_ERROR_CONFLICT, code.culprit, code.extra);
    ck_assert_msg(strstr(found.message, "of array 1, but does not list"), "%s", found.message);
    // Where other elements write the mass, so is a write that leaves it as it was.
    for (int trial = 0; trial < 2 && kind >= FOR_EACH; trial++) {
      code.takes_maximum = trial;
      code.extra_value = trial ? -1 : 0;
      assert_verdict(data.verify(runner_for(mesh, kind).get(), kind, code),
                     COLORSCHED_ERROR_CONFLICT, code.culprit, code.extra);
    }
  }

  // The sets list a node on the right edge, and the code writes to its master on the left.
  static void periodic_node(int kind) {
    quads mesh(24);
    int64_t element = 5 * 24 + 23;
    int64_t entry = std::max_element(mesh.row + 4 * element, mesh.row + 4 * element + 4) - mesh.row;
    auto master = static_cast<int32_t>(mesh.row[entry] - 24);
    for (bool is_listed : {false, true}) {
      mesh.point(entry, master, is_listed);
      mesh_data<Calls> data(mesh);
      assert_verdict(data.verify(runner_for(mesh, kind).get(), kind, data.code()),
                     is_listed ? COLORSCHED_OK : COLORSCHED_ERROR_CONFLICT, element, master);
    }
  }

  // A refinement appends elements, or also gives old ones new nodes.
  static void leftover_runner(int kind, bool has_capacity) {
    quads mesh(12);
    auto planning = options_for(has_capacity ? COLORSCHED_QUICK : COLORSCHED_GROW);
    mesh.sets.n_elements = 140;
    owned_runner runner = runner_for(mesh, planning, kind, has_capacity);
    mesh.sets.n_elements = 144;
    mesh_data<Calls> longer(mesh);
    assert_verdict(longer.verify(runner.get(), kind, longer.code()), COLORSCHED_ERROR_STALE, 140,
                   mesh.row[4 * 140]);
    mesh.sets.n_elements = 140;
    mesh.point(4 * 31 + 2, 168, true);
    mesh_data<Calls> data(mesh);
    assert_verdict(data.verify(runner.get(), kind, data.code()), COLORSCHED_ERROR_STALE, 31, 168);
  }

  // A corner past the view, a component past the width, and a corner that a quadrilateral lacks.
  static void slips() {
    quads mesh(12);
    mesh_data<Calls> data(mesh);
    owned_runner sums = runner_for(mesh, ACCUMULATE);
    owned_runner updates = runner_for(mesh, UPDATE);
    const slipping all[] = {{8, 0}, {-1, 1}, {3, 2}, {5, 1}};
    for (slipping slip : all) {
      colorsched_error found = data.verify_call(sums.get(), [&](colorsched_error *error) {
        return Calls::accumulate(sums.get(), data.code().y, slip, error);
      });
      char words[40];
      snprintf(words, sizeof words, "corner %d, component %d,", slip.corner, slip.component);
      ck_assert_msg(found.status == COLORSCHED_ERROR_INVALID && found.element >= 77 &&
                        strstr(found.message, words),
                    "%s", found.message);
      found = data.verify_call(updates.get(), [&](colorsched_error *error) {
        return Calls::update(updates.get(), data.code().y, slipping_rows{slip}, error);
      });
      assert_verdict(found, slip.corner == 5 ? COLORSCHED_OK : COLORSCHED_ERROR_INVALID, 77, -1);
    }
  }

  // The runner's result is compared, and not only what is written.
  static void another_result() {
    quads mesh(12);
    mesh_data<Calls> data(mesh);
    owned_runner runner = runner_for(mesh, ACCUMULATE);
    physics code = data.code();
    colorsched_runner_info info = runner_info_of(runner.get());
    colorsched_error found = data.verify_call(runner.get(), [&](colorsched_error *error) {
      colorsched_status status =
          Calls::accumulate(runner.get(), code.y, adding{data.code()}, error);
      double wrong = 7;
      if (runner_info_of(runner.get()).last_engine_name == info.accumulate_engine_name)
        colorsched_device_copy(Calls::device, code.y + 2 * 14, &wrong, sizeof wrong, nullptr,
                               error);
      return status;
    });
    assert_verdict(found, COLORSCHED_ERROR_MISMATCH, 0, 14);
  }
};

#endif
