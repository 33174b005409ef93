// Explicit elastodynamics that ends with the same bits every run. A step is one CUDA graph.
#include "problem.h"

static const double *simulate(const colorsched::plan &plan, tet_mesh mesh, bool with_atomics) {
  const int n = mesh.n_nodes;
  const body start = stretched_body(mesh);
  double *fx = device_zeros<double>(n), *fy = device_zeros<double>(n),
         *fz = device_zeros<double>(n);
  const body solid = {to_device(mesh),
                      to_device(start.mass, n),
                      to_device(start.displacement, 3 * n),
                      device_zeros<double>(3 * n),
                      {fx, fy, fz}};
  auto move = [=] __device__(int node) { move_node(&solid, node); };

  auto code = [=] __device__(int cell, colorsched::adder<double, 4, 3> &add) {
    double force[4][3];
    cell_forces(&solid, cell, force);
    for (int corner = 0; corner < 4; corner++)
      for (int axis = 0; axis < 3; axis++)
        add(corner, axis, force[corner][axis]);
  };
  auto forces = colorsched::replace(colorsched::components(fx, fy, fz));
  if (with_atomics)
    forces = colorsched::atomically(forces);
  run_as_graph(n_steps(), [&](cudaStream_t stream) {
    plan.accumulate(forces, code, stream);
    parallel_for(n, move, stream);
  });
  return to_host(solid.displacement, 3 * n);
}

int main() {
  skip_without_device();
  const tet_mesh mesh = mesh_unit_cube(SIDE);
  colorsched::plan plan(mesh.cells, mesh.n_cells, 4, mesh.n_nodes);
  const double *last[4];
  for (int run = 0; run < 4; run++)
    last[run] = simulate(plan, mesh, run >= 2);
  check_runs(mesh, last);
  return finish();
}
