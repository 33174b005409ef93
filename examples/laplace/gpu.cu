// Start here for CUDA: an atomic kernel, and what docs/embedding.md turns it into.
#include "problem.h"

__global__ void apply_atomically(tet_mesh mesh, const double *x, double *y) {
  int cell = thread_number();
  if (cell >= mesh.n_cells)
    return;
  double flux[4];
  laplace(mesh, x, cell, flux);
  for (int corner = 0; corner < 4; corner++)
    atomicAdd(&y[mesh.cells[4 * cell + corner]], flux[corner]);
}

static void add_fused(colorsched_runner *runner, const colorsched_sets *verify_on, tet_mesh mesh,
                      const double *x, double *y, cudaStream_t stream) {
  auto code = [=] __device__(int cell, colorsched::adder<double, 4> &add) {
    double flux[4];
    laplace(mesh, x, cell, flux);
    for (int corner = 0; corner < 4; corner++)
      add(corner, flux[corner]);
  };
  CHECK(colorsched::accumulate(runner, y, code, stream, &error));
  if (!verify_on)
    return;

  const colorsched_sets &sets = *verify_on;
  auto run = [&](colorsched_error *e) {
    return colorsched::accumulate(runner, y, code, stream, e);
  };
  CHECK(colorsched::verify_code(runner, sets, {}, run, stream, &error));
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
  tet_mesh one{};
  one.cells = corners;
  one.xyz = xyz;
  laplace(one, x, 0, flux);
}

static void add_from_nodes(colorsched_runner *runner, const double *xyz, const double *x,
                           double *y) {
  auto load = [=] __device__(int row) {
    return node{{xyz[3 * row], xyz[3 * row + 1], xyz[3 * row + 2]}, x[row]};
  };
  auto code = [] __device__(int, const node *nodes, colorsched::adder<double, 4> &add) {
    double flux[4];
    laplace_of(nodes, flux);
    for (int corner = 0; corner < 4; corner++)
      add(corner, flux[corner]);
  };
  CHECK(colorsched::apply(runner, y, load, code, nullptr, &error));
}

__global__ void apply_color(const int32_t *cells, int n, tet_mesh mesh, const double *x,
                            double *y) {
  if (thread_number() >= n)
    return;
  int cell = cells[thread_number()];
  double flux[4];
  laplace(mesh, x, cell, flux);
  for (int corner = 0; corner < 4; corner++)
    y[mesh.cells[4 * cell + corner]] += flux[corner];
}

static void apply_by_colors(colorsched_runner *runner, tet_mesh mesh, const double *x, double *y) {
  colorsched_schedule schedule = colorsched_schedule_defaults();
  CHECK(colorsched_runner_schedule(runner, &schedule, &error));
  for (int color = 0; color < schedule.n_colors; color++) {
    int first = schedule.color_start[color];
    int n = schedule.color_start[color + 1] - first;
    apply_color<<<blocks_for(n), block_size>>>(schedule.elements + first, n, mesh, x, y);
    CHECK_CUDA(cudaGetLastError());
  }
}

// Runs `multiply(mesh, x, y)` on copies on the GPU, and checks and returns y.
template <class Multiply>
static const double *product(const char *way, tet_mesh mesh, const Multiply &multiply) {
  double *y = gpu_zeros<double>(mesh.n_nodes);
  multiply(to_gpu(mesh), to_gpu(linear_field(mesh), mesh.n_nodes), y);
  CHECK_CUDA(cudaGetLastError());
  const double *result = to_host(y, mesh.n_nodes);
  check_product(way, mesh, result);
  return result;
}

static const double *fused_product(const char *way, tet_mesh mesh, colorsched_runner *runner,
                                   const colorsched_sets *verify_on = nullptr) {
  return product(way, mesh, [=](tet_mesh on_gpu, const double *x, double *y) {
    add_fused(runner, verify_on, on_gpu, x, y, nullptr);
  });
}

int main() {
  skip_without_gpu();
  tet_mesh mesh = mesh_unit_cube(16);
  product("before, with atomicAdd", mesh, [](tet_mesh on_gpu, const double *x, double *y) {
    apply_atomically<<<blocks_for(on_gpu.n_cells), block_size>>>(on_gpu, x, y);
  });

  colorsched_sets sets = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, mesh.n_nodes);
  colorsched_runner_options how = colorsched_runner_defaults();
  how.device = COLORSCHED_CUDA;
  colorsched_plan *plan;
  colorsched_runner *runner;
  CHECK(colorsched_plan_create(&sets, nullptr, &plan, &error));
  CHECK(colorsched_runner_create(plan, &how, &runner, &error));

  const double *first = fused_product("after", mesh, runner);
  const double *second = fused_product("again, and verified", mesh, runner, &sets);
  expect(same_bits(first, second, mesh.n_nodes * sizeof(double)), "both runs give the same bits");

  product("from nodes", mesh, [=](tet_mesh on_gpu, const double *x, double *y) {
    add_from_nodes(runner, on_gpu.xyz, x, y);
  });

  tet_mesh stored;
  colorsched_plan *reordered = store_in_plan_order(plan, mesh, &stored);
  fused_product("in plan order", stored, runner_with(reordered, &how));

  product("a kernel per color", mesh, [=](tet_mesh on_gpu, const double *x, double *y) {
    apply_by_colors(runner, on_gpu, x, y);
  });

  how.engine = COLORSCHED_ENGINE_ATOMIC;
  fused_product("the same code on the atomic engine", mesh, runner_with(plan, &how));

  colorsched_plan_destroy(reordered);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  return finish();
}
