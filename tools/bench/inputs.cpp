// The benchmark's meshes and index streams, and plans for them.
#include "../meshes/meshes.h"
#include "bench.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

double noise(uint64_t i) {
  uint64_t mixed = (i + 1) * 0xd1342543de82ef95U;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
  return static_cast<double>(mixed >> 11) * 0x1p-53;
}

static vector<int> shuffled_numbers(int n) {
  vector<int> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (int i = 1; i < n; i++)
    std::swap(numbers[i], numbers[static_cast<int>(noise(~static_cast<uint64_t>(i)) * (i + 1))]);
  return numbers;
}

static cells adopt(mesh made) {
  cells result{
      made.corners, made.n_nodes,
      vector<int>(made.cells, made.cells + static_cast<size_t>(made.n_cells) * made.corners),
      vector<double>(made.xyz, made.xyz + 3 * static_cast<size_t>(made.n_nodes))};
  mesh_free(&made);
  return result;
}

static cells read_tets(bool refine) {
  mesh coarse;
  mesh fine;
  MUST(mesh_read(bench.tet1m.c_str(), &coarse, &error));
  if (coarse.corners != 4)
    give_up(COLORSCHED_ERROR_INVALID, bench.tet1m + ": not a mesh of tetrahedra");
  if (!refine)
    return adopt(coarse);
  MUST(mesh_refine(&coarse, &fine, &error));
  mesh_free(&coarse);
  return adopt(fine);
}

const cells &tet1m() {
  static const cells made = read_tets(false);
  return made;
}

const cells &tet8m() {
  static const cells made = read_tets(true);
  return made;
}

const cells &tet1m_shuffled() {
  const cells &from = tet1m();
  static const cells made{4, from.n_rows, permuted(from.rows, 4, shuffled_numbers(from.size())),
                          from.xyz};
  return made;
}

// The `count` tetrahedra of least x, still in the mesher's order.
static cells slab_of(const cells &from, int count) {
  vector<double> sum_of_x(from.size());
  for (size_t i = 0; i < from.rows.size(); i++)
    sum_of_x[i / 4] += from.xyz[3 * static_cast<size_t>(from.rows[i])];
  vector<int> kept(from.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::sort(kept.begin(), kept.end(), [&](size_t a, size_t b) {
    return std::tie(sum_of_x[a], a) < std::tie(sum_of_x[b], b);
  });
  kept.resize(std::min(from.size(), count));
  std::sort(kept.begin(), kept.end());
  cells slab{4, 0, permuted(from.rows, 4, kept), {}};
  vector<int> nodes = slab.rows;
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  for (int &row : slab.rows)
    row = static_cast<int>(std::lower_bound(nodes.begin(), nodes.end(), row) - nodes.begin());
  slab.n_rows = static_cast<int>(nodes.size());
  slab.xyz = permuted(from.xyz, 3, nodes);
  return slab;
}

const cells &tet40k() {
  static const cells made = slab_of(tet1m(), 40000);
  return made;
}

cells tet2m() { return slab_of(tet8m(), 2400000); }

cells hex_grid(int side) {
  mesh grid;
  MUST(mesh_grid(side, &grid, &error));
  return adopt(grid);
}

cells without_middle_cell(cells from) {
  auto middle = from.rows.begin() + static_cast<ptrdiff_t>(from.size() / 2) * from.arity;
  from.rows.erase(middle, middle + from.arity);
  return from;
}

// Four hexahedra from each tetrahedron, one at each corner, in the mesher's order. Their other
// nodes are the middles of edges, faces and cells, and are numbered as they first appear.
cells unstructured_hexahedra(int n_tets) {
  const cells tets = slab_of(tet1m(), n_tets);
  cells made{8, 0, {}, {}};
  std::map<std::array<int, 4>, int> node_amid;
  for (size_t entry = 0; entry < tets.rows.size(); entry++)
    for (int others : {0, 1, 3, 2, 4, 5, 7, 6}) { // a bit for each of the other three corners
      std::array<int, 4> ends{tets.rows[entry], -1, -1, -1};
      for (size_t i = 1; i < 4; i++)
        if (others >> (i - 1) & 1)
          ends[i] = tets.rows[entry ^ i];
      std::sort(ends.rbegin(), ends.rend());
      auto [found, is_new] = node_amid.emplace(ends, made.n_rows);
      made.rows.push_back(found->second);
      made.n_rows += is_new;
      int n_ends = 1 + __builtin_popcount(others);
      for (size_t axis = 0; is_new && axis < 3; axis++) {
        double sum = 0;
        for (int i = 0; i < n_ends; i++)
          sum += tets.xyz[3 * static_cast<size_t>(ends[i]) + axis];
        made.xyz.push_back(sum / n_ends);
      }
    }
  return made;
}

// Zipf's k-th row has a weight of 1 / k, and lies anywhere.
cells single_rows(bool zipf) {
  constexpr int row_bits = 21;
  cells made{1, 1 << row_bits, vector<int>(1 << 25), {}};
  vector<int> by_rank = shuffled_numbers(made.n_rows);
  for (size_t i = 0; i < made.rows.size(); i++)
    made.rows[i] = zipf ? by_rank[static_cast<int>(std::exp2(row_bits * noise(i))) - 1]
                        : static_cast<int>(noise(i) * made.n_rows);
  return made;
}

// A million elements of four rows, with 24 on a row on average, and a point per row.
cells random_rows() {
  cells made{4, 4000000 / 24, vector<int>(4000000), {}};
  for (size_t i = 0; i < made.rows.size(); i++)
    made.rows[i] = static_cast<int>(noise(i) * made.n_rows);
  made.xyz.resize(3 * static_cast<size_t>(made.n_rows));
  for (size_t i = 0; i < made.xyz.size(); i++)
    made.xyz[i] = noise(~i);
  return made;
}

cells random_edges(int n_edges, int n_rows) {
  cells made{1, n_rows, vector<int>(n_edges), {}};
  for (size_t i = 0; i < made.rows.size(); i++)
    made.rows[i] = static_cast<int>(noise(i) * n_rows);
  return made;
}

// They were sorted by cell, 16 to each, and have since moved by up to a cell along each axis.
cells drifted_particles() {
  constexpr int side = 64;
  cells made{8, side * side * side, {}, {}};
  for (int particle = 0; particle < 16 * made.n_rows; particle++) {
    int cell[3];
    for (int axis = 0, home = particle / 16; axis < 3; axis++, home /= side)
      cell[axis] = home % side + static_cast<int>(side - 0.5 + 2 * noise(3ULL * particle + axis));
    for (int corner = 0; corner < 8; corner++) {
      int row = 0;
      for (int axis = 2; axis >= 0; axis--)
        row = row * side + (cell[axis] + (corner >> axis & 1)) % side;
      made.rows.push_back(row);
    }
  }
  return made;
}

cells random_pairs(int n_pairs) {
  cells made{2, n_pairs / 2, {}, {}};
  for (uint64_t pair = 0; pair < static_cast<uint64_t>(n_pairs); pair++) {
    int first = static_cast<int>(noise(2 * pair) * made.n_rows);
    int ahead = 1 + static_cast<int>(noise(2 * pair + 1) * (made.n_rows - 1));
    made.rows.insert(made.rows.end(), {first, (first + ahead) % made.n_rows});
  }
  return made;
}

cells matrix_slots(const cells &from, int block) {
  colorsched_sets nodes = from.sets();
  colorsched_sets slots = colorsched_sets_defaults();
  colorsched_matrix *matrix = nullptr;
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.row_block = options.column_block = block;
  MUST(colorsched_matrix_create(&nodes, nullptr, &options, &matrix, &error));
  MUST(colorsched_matrix_slots(matrix, &slots, &error));
  const int *listed = static_cast<const int *>(slots.indices);
  cells made{static_cast<int>(slots.arity),
             static_cast<int>(slots.n_rows),
             vector<int>(listed, listed + slots.n_elements * slots.arity),
             {}};
  colorsched_matrix_destroy(matrix);
  return made;
}

plan_ptr make_plan(colorsched_sets sets, colorsched_method method, int threads,
                   int64_t tile_entries) {
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = method;
  options.threads = threads;
  options.tile_entries = method == COLORSCHED_GREEDY || sets.grid_dims ? 0 : tile_entries;
  colorsched_plan *plan = nullptr;
  MUST(colorsched_plan_create(&sets, &options, &plan, &error));
  return {plan, colorsched_plan_destroy};
}

runner_ptr make_runner(const plan_ptr &plan, colorsched_runner_options options) {
  colorsched_runner *runner = nullptr;
  MUST(colorsched_runner_create(plan.get(), &options, &runner, &error));
  return {runner, colorsched_runner_destroy};
}

runner_ptr make_runner(colorsched_sets sets, colorsched_runner_options options) {
  colorsched_runner *runner = nullptr;
  MUST(colorsched_runner_create_from_sets(&sets, nullptr, &options, &runner, &error));
  return {runner, colorsched_runner_destroy};
}

lazy_plan plan_later(const cells &from, colorsched_method method) {
  return lazy_plan([sets = from.sets(), method] { return make_plan(sets, method); });
}

lazy_runner runner_later(const lazy_plan &plan, colorsched_runner_options options) {
  return lazy_runner([plan, options] { return make_runner(*plan, options); });
}

double planning_seconds(const lazy_runner &runner) {
  stopwatch planning;
  return variant_name("colorsched").needed() && *runner ? planning.seconds() : 0;
}

matrix_ptr make_pattern(const cells &from, int block) {
  colorsched_sets nodes = from.sets();
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.row_block = options.column_block = block;
  options.pattern_only = 1;
  colorsched_matrix *matrix = nullptr;
  MUST(colorsched_matrix_create(&nodes, nullptr, &options, &matrix, &error));
  return {matrix, colorsched_matrix_destroy};
}

plan_order reorder(const plan_ptr &plan, bool rows_too) {
  colorsched_plan_info info = colorsched_plan_info_defaults();
  MUST(colorsched_plan_describe(plan.get(), &info, &error));
  plan_order order;
  order.old_element.resize(info.elements);
  order.new_row.resize(rows_too ? info.rows : 0);
  colorsched_plan *reordered = nullptr;
  MUST(colorsched_plan_reorder(plan.get(), order.old_element.data(),
                               rows_too ? order.new_row.data() : nullptr, &reordered, &error));
  order.plan.reset(reordered, colorsched_plan_destroy);
  return order;
}

lazy<plan_order> reorder_later(const lazy_plan &plan, bool rows_too) {
  return lazy<plan_order>([plan, rows_too] { return reorder(*plan, rows_too); });
}

lazy_plan plan_of(const lazy<plan_order> &order) {
  return lazy_plan([order] { return order->plan; });
}

int64_t cells::highest_degree() const {
  vector<int64_t> degrees(n_rows);
  for (int row : rows)
    degrees[row]++;
  return *std::max_element(degrees.begin(), degrees.end());
}
