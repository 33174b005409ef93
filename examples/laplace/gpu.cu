// Start here for CUDA: an atomic kernel, and each of the ways in which a plan replaces it.
#include "problem.h"

#include <colorsched.hpp>
#include <unistd.h>
#include <vector>

__global__ void add_atomically(tet_mesh mesh, const double *x, double *y) {
  int cell = thread_number();
  if (cell >= mesh.n_cells)
    return;
  double flux[4];
  laplace(mesh, x, cell, flux);
  for (int corner = 0; corner < 4; corner++)
    atomicAdd(&y[mesh.cells[4 * cell + corner]], flux[corner]);
}

static void before(tet_mesh mesh, const double *x, double *y) {
  add_atomically<<<blocks_for(mesh.n_cells), block_size>>>(mesh, x, y);
}

static void after(tet_mesh mesh, const double *x, double *y) {
  colorsched::plan plan(mesh.cells, mesh.n_cells, 4, mesh.n_nodes);
  auto code = [=] __device__(int cell, colorsched::adder<double, 4> &add) {
    double flux[4];
    laplace(mesh, x, cell, flux);
    for (int corner = 0; corner < 4; corner++)
      add(corner, flux[corner]);
  };
  plan.accumulate(y, code);

  plan.verify(y, code); // throws on a fault, and leaves y as it was

  const int n = mesh.n_nodes;
  double *z = device_zeros<double>(n);
  plan.accumulate(colorsched::atomically(z), code);
  double difference = largest_difference(to_host(y, n), to_host(z, n), n);
  expect(difference < 1e-14, "the same code on atomics comes within %.1e", difference);

  plan.accumulate(colorsched::replace(z), code); // z need not be cleared first
  expect(largest_difference(to_host(y, n), to_host(z, n), n) < 1e-14, "z is replaced");
}

static void from_memory(const colorsched::plan &plan, tet_mesh mesh, const double *x, double *y) {
  double *values = device_zeros<double>(4 * mesh.n_cells);
  parallel_for(mesh.n_cells,
               [=] __device__(int cell) { laplace(mesh, x, cell, values + 4 * cell); });
  plan.scatter(values, y);
}

struct node {
  double xyz[3];
  double x;
};

// A mesh of this one cell.
__device__ void laplace_of(const node *nodes, double flux[4]) {
  int32_t corners[4] = {0, 1, 2, 3};
  double xyz[12];
  double x[4];
  for (int i = 0; i < 12; i++)
    xyz[i] = nodes[i / 3].xyz[i % 3];
  for (int i = 0; i < 4; i++)
    x[i] = nodes[i].x;
  laplace({4, 1, xyz, corners}, x, 0, flux);
}

static void from_nodes(const colorsched::plan &plan, tet_mesh mesh, const double *x, double *y) {
  const double *xyz = mesh.xyz;
  auto load = [=] __device__(int row) {
    return node{{xyz[3 * row], xyz[3 * row + 1], xyz[3 * row + 2]}, x[row]};
  };
  auto code = [] __device__(int, const node *nodes, colorsched::adder<double, 4> &add) {
    double flux[4];
    laplace_of(nodes, flux);
    for (int corner = 0; corner < 4; corner++)
      add(corner, flux[corner]);
  };
  plan.apply(y, load, code);
}

__global__ void add_color(const int32_t *cells, int n, tet_mesh mesh, const double *x, double *y) {
  if (thread_number() >= n)
    return;
  int cell = cells[thread_number()];
  double flux[4];
  laplace(mesh, x, cell, flux);
  for (int corner = 0; corner < 4; corner++)
    y[mesh.cells[4 * cell + corner]] += flux[corner];
}

static void by_colors(tet_mesh mesh, const double *x, double *y) {
  colorsched::plan plan(mesh.cells, mesh.n_cells, 4, mesh.n_nodes, COLORSCHED_GREEDY);
  colorsched_schedule schedule = plan.schedule();
  const int32_t *cells = to_device(schedule.elements, schedule.n_elements);
  for (int color = 0; color < schedule.n_colors; color++) {
    int first = schedule.color_start[color];
    int n = schedule.color_start[color + 1] - first;
    add_color<<<blocks_for(n), block_size>>>(cells + first, n, mesh, x, y);
  }
}

// Runs `multiply(plan..., mesh, x, y)` on copies on the GPU, and checks and returns y.
template <class Multiply, class... Plan>
static const double *product(const char *way, tet_mesh mesh, Multiply multiply,
                             const Plan &...plan) {
  double *y = device_zeros<double>(mesh.n_nodes);
  multiply(plan..., to_device(mesh), to_device(linear_field(mesh), mesh.n_nodes), y);
  const double *result = to_host(y, mesh.n_nodes);
  check_product(way, mesh, result);
  return result;
}

static void store_in_plan_order(const colorsched::plan &plan, tet_mesh mesh) {
  std::vector<int32_t> old_cell(mesh.n_cells), new_node(mesh.n_nodes);
  colorsched::plan reordered = plan.reorder(old_cell.data(), new_node.data());
  tet_mesh stored = permuted(mesh, old_cell.data(), new_node.data());
  product("in plan order", stored, from_nodes, reordered);
}

static colorsched::plan save_and_load(const colorsched::plan &plan, tet_mesh mesh) {
  char path[] = "/tmp/laplace-plan-XXXXXX";
  close(mkstemp(path));
  plan.save(path);
  colorsched_sets sets = colorsched::fixed_sets(mesh.cells, mesh.n_cells, 4, mesh.n_nodes);
  colorsched::plan loaded = colorsched::plan::load(path, sets); // throws if the mesh has changed
  unlink(path);
  return loaded;
}

int main() {
  skip_without_device();
  const tet_mesh mesh = mesh_unit_cube(16);
  const size_t bytes = mesh.n_nodes * sizeof(double);
  product("before, with atomicAdd", mesh, before);
  const double *first = product("after", mesh, after);
  expect(same_bits(first, product("again", mesh, after), bytes), "both runs give the same bits");
  product("a kernel per color", mesh, by_colors);

  // Indices on the host take longer to plan, so such a plan is worth saving.
  colorsched::plan plan(mesh.cells, mesh.n_cells, 4, mesh.n_nodes);
  product("from nodes", mesh, from_nodes, plan);
  store_in_plan_order(plan, mesh);
  first = product("values in memory", mesh, from_memory, plan);
  const double *second = product("by a loaded plan", mesh, from_memory, save_and_load(plan, mesh));
  expect(same_bits(first, second, bytes), "the loaded plan gives the same bits");
  return finish();
}
