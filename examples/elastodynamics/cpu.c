/* Explicit elastodynamics that ends with the same bits on any number of threads. */
#include "problem.h"

static int fill_forces(void *solid, const int32_t *cells, int32_t n, void *values, int thread) {
  double(*forces)[4][3] = values;
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    cell_forces(solid, cells[i], forces[i]);
  return 0;
}

static const double *simulate(tet_mesh mesh, colorsched_runner *runner) {
  body solid = stretched_body(mesh);
  colorsched_array out = colorsched_array_separate(solid.force[0], solid.force[1], solid.force[2]);
  for (int step = 0; step < n_steps(); step++) {
    CHECK(colorsched_accumulate(runner, fill_forces, &solid, &out, &error));
    for (int node = 0; node < mesh.n_nodes; node++)
      move_node(&solid, node);
  }
  return solid.displacement;
}

int main(void) {
  check_simulation(COLORSCHED_CPU, simulate);
  return finish();
}
