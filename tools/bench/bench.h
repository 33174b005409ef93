// What the benchmark's cases share: settings, inputs, plans and the report.
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "colorsched.h"
#include "lazy.h"

#include <chrono>
#include <memory>
#include <set>
#include <string>
#include <vector>

using std::vector;

struct settings {
  bool json = false;
  bool quick = false;         // only the baselines and colorsched
  std::set<std::string> only; // the variants to time; all if empty
  std::set<std::string> timed;
  int64_t tile_entries = 0;
  std::string tet1m = "datasets/large/tet1m.msh";
  std::string gpu;
  double copy_bytes_per_second = 0;
};
extern settings bench;

// Ends the program with the library's exit status for the failure.
[[noreturn]] void give_up(colorsched_status status, const std::string &message);

#define MUST(call)                                                                                 \
  do {                                                                                             \
    colorsched_error error;                                                                        \
    if (call)                                                                                      \
      give_up(error.status, error.message);                                                        \
  } while (0)

// Write sets of one arity, with a point per row if they are a mesh.
struct cells {
  int arity;
  int n_rows;
  vector<int> rows;
  vector<double> xyz;

  int size() const { return static_cast<int>(rows.size() / arity); }
  int64_t highest_degree() const;
  colorsched_sets sets() const {
    return colorsched_sets_fixed_i32(size(), arity, rows.data(), n_rows);
  }
};

// Each is made on first use.
const cells &tet1m();
const cells &tet8m();
const cells &tet1m_shuffled();
const cells &tet40k();
cells tet2m();
cells hex_grid(int side);
cells without_middle_cell(cells from);
cells unstructured_hexahedra(int n_tets);
cells single_rows(bool zipf);
cells random_rows();
cells random_edges(int n_edges, int n_rows);
cells drifted_particles();
cells random_pairs(int n_pairs);
cells matrix_slots(const cells &from, int block = 1);

// The i-th number of a fixed sequence in [0, 1).
double noise(uint64_t i);

// Item i of the result is item order[i] of `items`, each `size` long.
template <class T>
vector<T> permuted(const vector<T> &items, size_t size, const vector<int> &order) {
  vector<T> result(order.size() * size);
  for (size_t i = 0; i < order.size(); i++)
    memcpy(&result[i * size], &items[order[i] * size], size * sizeof(T));
  return result;
}

// Item i's component c moves from i * size + c to c * count + i.
template <class T> vector<T> by_component(const vector<T> &items, size_t size) {
  vector<T> result(items.size());
  for (size_t i = 0; i < items.size(); i++)
    result[i % size * (items.size() / size) + i / size] = items[i];
  return result;
}

struct stopwatch {
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
};

using plan_ptr = std::shared_ptr<colorsched_plan>;
using runner_ptr = std::unique_ptr<colorsched_runner, decltype(&colorsched_runner_destroy)>;

plan_ptr make_plan(colorsched_sets sets, colorsched_method method = COLORSCHED_GROW,
                   int threads = 0, int64_t tile_entries = bench.tile_entries);
runner_ptr make_runner(const plan_ptr &plan, colorsched_runner_options options);
runner_ptr make_runner(colorsched_sets sets, colorsched_runner_options options);

using lazy_plan = lazy<plan_ptr>;
using lazy_runner = lazy<runner_ptr>;

lazy_plan plan_later(const cells &from, colorsched_method method = COLORSCHED_GROW);
lazy_runner runner_later(const lazy_plan &plan, colorsched_runner_options options);

inline colorsched_runner_options replacing(colorsched_runner_options options) {
  options.replace = 1;
  return options;
}

// The time to make the runner of the variant "colorsched" and its plan, or 0 if it is not wanted.
// Call it before anything else uses that plan.
double planning_seconds(const lazy_runner &runner);

// With `block` dofs to a node, and no slots.
using matrix_ptr = std::unique_ptr<colorsched_matrix, decltype(&colorsched_matrix_destroy)>;
matrix_ptr make_pattern(const cells &from, int block);

struct plan_order {
  plan_ptr plan;
  vector<int> old_element;
  vector<int> new_row; // empty if the rows stay
};
plan_order reorder(const plan_ptr &plan, bool rows_too);
lazy<plan_order> reorder_later(const lazy_plan &plan, bool rows_too = false);
lazy_plan plan_of(const lazy<plan_order> &order);

// Whether the command line asks for this variant.
bool wanted(const std::string &variant);

// A variant, and the others that need it.
struct variant_name {
  std::string name;
  vector<std::string> summaries; // each is the fastest of its variants, as "baseline" is
  std::string checks;            // the timed set-up whose result this variant checks

  variant_name(std::string called, vector<std::string> counts_for = {}, std::string set_up = "")
      : name(std::move(called)), summaries(std::move(counts_for)), checks(std::move(set_up)) {}
  variant_name(const char *called) : name(called) {}

  bool needed() const;
};

inline variant_name for_baseline(const std::string &name) { return {name, {"baseline"}}; }

// One case's measurements, printed when it is complete.
class report {
public:
  report(std::string name, std::string device)
      : name_(std::move(name)), device_(std::move(device)) {}

  // Also brings its summaries up to date. `repeats` is negative where it does not apply.
  void add(const variant_name &variant, double microseconds, int repeats = -1);

  // Adds the time that `microseconds` returns, if the variant is needed.
  void measure(const variant_name &variant, const std::function<double()> &microseconds) {
    if (variant.needed())
      add(variant, microseconds());
  }

  // For a variant that made a coloring.
  void set_colors(const std::string &variant, int64_t colors);

  // For the variant "colorsched": its set-up time, and the bytes of the job's own inputs and
  // output. Tables and scratch are our cost, and do not count.
  void set_costs(double plan_seconds, double job_bytes);
  void print() const;

private:
  struct line {
    std::string variant;
    double microseconds;
    int repeats;
    int64_t colors = 0;
  };
  double time_of(const std::string &variant) const;
  void print_json(const line &measured) const;

  std::string name_;
  std::string device_;
  vector<line> lines_;
  double plan_seconds_ = 0;
  double bytes_ = 0;
};

double measure_copy_rate();

template <class T> void bench_laplace(const std::string &name, const cells &mesh);
template <class T> void bench_elasticity(const std::string &name, const cells &mesh);
void bench_csr(const std::string &name, const cells &mesh);
void bench_bsr(const std::string &name, const cells &mesh);
void bench_hex_laplace(const std::string &name, const cells &mesh, bool all_defaults);
template <class T, int Width> void bench_values(const std::string &name, const cells &sets);
template <class T, int Width>
void bench_changing_values(const std::string &name, const cells &sets);
void bench_reduction(const std::string &name, int n);
// The patches lie in the middle of the grid, on the part `spread` of each axis.
template <int Radius, bool Stored>
void bench_patches(const std::string &name, int n_patches, double spread);
void bench_hex_forces(const std::string &name, const cells &mesh);
void bench_edge_flux(const std::string &name, int across, int down);
void bench_hex_matrix(const std::string &name, const cells &grid);
void bench_hex_csr(const std::string &name, const cells &mesh);
void bench_hex_elasticity(const std::string &name, const cells &mesh);
void bench_hub_matrix(const std::string &name, const cells &mesh);
void bench_coloring(const std::string &name, const cells &sets);
void bench_exclusive(const std::string &name, const cells &mesh);
template <int Corners> void bench_against_greedy(const std::string &name, const cells &sets);

constexpr int host_threads = 2;
void bench_cpu_forces(const std::string &name, const cells &mesh);
void bench_cpu_hex_matrix(const std::string &name, const cells &mesh);
void bench_cpu_tet_matrix(const std::string &name, const cells &mesh);
void bench_greedy(const std::string &name, const cells &mesh);
void bench_grow(const std::string &name, const cells &mesh);
void bench_cpu_scatter(const std::string &name, const cells &mesh);

#endif
