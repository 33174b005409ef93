/* Explicit elastodynamics that ends with the same bits on any number of threads. */
#include "problem.h"

static int fill_forces(void *solid, const int32_t *cells, int32_t n, void *values, int thread) {
  double(*forces)[4][3] = values;
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    cell_forces(solid, cells[i], forces[i]);
  return 0;
}

static const double *simulate(colorsched_plan *plan, tet_mesh mesh, int threads, bool atomically) {
  body solid = stretched_body(mesh);
  colorsched_output out = colorsched_output_f64(NULL, 3);
  out.rows = colorsched_array_separate(solid.force[0], solid.force[1], solid.force[2]);
  out.replace = 1; /* spares clearing the forces in each step */
  out.threads = threads;
  out.engine = atomically ? COLORSCHED_ENGINE_ATOMIC : COLORSCHED_ENGINE_AUTO;
  for (int step = 0; step < n_steps(); step++) {
    CHECK(colorsched_plan_accumulate(plan, &out, fill_forces, &solid, &error));
    for (int node = 0; node < mesh.n_nodes; node++)
      move_node(&solid, node);
  }
  return solid.displacement;
}

int main(void) {
  tet_mesh mesh = mesh_unit_cube(SIDE);
  colorsched_sets sets = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, mesh.n_nodes);
  colorsched_plan *plan = plan_with(&sets, NULL);
  const double *last[4];
  for (int run = 0; run < 4; run++)
    last[run] = simulate(plan, mesh, run ? 3 : 1, run >= 2);
  check_runs(mesh, last);
  return finish();
}
