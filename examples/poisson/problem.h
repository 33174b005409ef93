/* -div grad u = f in the unit cube, with u = 0 on its boundary. The solution is made up, and f
 * follows from it. */
#include "../support/tets.h"

enum { MOST_ITERATIONS = 1000 };
#define RESIDUAL_SQUARED_DROP 1e-16

HOST_DEVICE static inline double solution(const double *point) {
  return sin(PI * point[0]) * sin(PI * point[1]) * sin(PI * point[2]);
}

HOST_DEVICE static inline void cell_stiffness(tet_mesh mesh, int cell, double entries[16]) {
  double gradient[4][3];
  double volume = shape_gradients(mesh, cell, gradient);
  for (int i = 0; i < 16; i++)
    entries[i] = volume * dot3(gradient[i / 4], gradient[i % 4]);
}

/* What each of the cell's corners gets, by the midpoint rule. */
HOST_DEVICE static inline double cell_load(tet_mesh mesh, int cell) {
  double gradient[4][3];
  double center[3] = {0, 0, 0};
  for (int corner = 0; corner < 4; corner++)
    for (int axis = 0; axis < 3; axis++)
      center[axis] += mesh.xyz[3 * mesh.cells[4 * cell + corner] + axis] / 4;
  return 3 * PI * PI * solution(center) * shape_gradients(mesh, cell, gradient) / 4;
}

HOST_DEVICE static inline void cell_system(tet_mesh mesh, int cell, double matrix[16],
                                           double vector[4]) {
  double load = cell_load(mesh, cell);
  cell_stiffness(mesh, cell, matrix);
  for (int corner = 0; corner < 4; corner++)
    vector[corner] = load;
}

/* A dof per node, but -1 on the boundary: those rows and columns are skipped, and stay empty. */
static inline colorsched_sets free_dofs(tet_mesh mesh) {
  int32_t *dofs = (int32_t *)zeros(4 * mesh.n_cells, sizeof *dofs);
  for (int i = 0; i < 4 * mesh.n_cells; i++) {
    dofs[i] = mesh.cells[i];
    for (int axis = 0; axis < 3; axis++)
      if (fmod(mesh.xyz[3 * mesh.cells[i] + axis], 1) == 0)
        dofs[i] = -1;
  }
  return colorsched_sets_fixed_i32(mesh.n_cells, 4, dofs, mesh.n_nodes);
}

static inline double solution_error(int side, const double *solve(tet_mesh)) {
  tet_mesh mesh = mesh_unit_cube(side);
  const double *u = solve(mesh);
  double sum = 0;
  for (int node = 0; node < mesh.n_nodes; node++)
    sum += pow(u[node] - solution(mesh.xyz + 3 * node), 2);
  return sqrt(sum / pow(side, 3));
}

static inline void check_convergence(const double *solve(tet_mesh)) {
  double coarse = solution_error(6, solve);
  for (int side = 12; side <= 24; side *= 2) {
    double fine = solution_error(side, solve);
    double order = log2(coarse / fine);
    expect(fabs(order - 2) < 0.2, "h = 1/%d: the error falls to %.2e, with order %.2f", side, fine,
           order);
    coarse = fine;
  }
}
