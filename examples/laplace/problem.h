/* y += K x for the Laplace operator on tetrahedra, without a matrix. */
#include "../support/tets.h"

HOST_DEVICE static inline void laplace(tet_mesh mesh, const double *x, int cell, double flux[4]) {
  double gradient[4][3];
  double volume = shape_gradients(mesh, cell, gradient);
  double slope[3] = {0, 0, 0};
  for (int corner = 0; corner < 4; corner++)
    for (int axis = 0; axis < 3; axis++)
      slope[axis] += x[mesh.cells[4 * cell + corner]] * gradient[corner][axis];
  for (int corner = 0; corner < 4; corner++)
    flux[corner] = volume * dot3(slope, gradient[corner]);
}

static inline double *linear_field(tet_mesh mesh) {
  const double slope[3] = {1, 2, 3};
  double *x = (double *)zeros(mesh.n_nodes, sizeof *x);
  for (int node = 0; node < mesh.n_nodes; node++)
    x[node] = dot3(slope, mesh.xyz + 3 * node);
  return x;
}

static inline void add_cell(tet_mesh mesh, const double *x, int cell, double *y) {
  double flux[4];
  laplace(mesh, x, cell, flux);
  for (int corner = 0; corner < 4; corner++)
    y[mesh.cells[4 * cell + corner]] += flux[corner];
}

/* For the linear field, x . K x is its slope squared. */
static inline void check_product(const char *way, tet_mesh mesh, const double *y) {
  const double *x = linear_field(mesh);
  double *serial = (double *)zeros(mesh.n_nodes, sizeof *serial);
  for (int cell = 0; cell < mesh.n_cells; cell++)
    add_cell(mesh, x, cell, serial);
  double energy = 0;
  for (int node = 0; node < mesh.n_nodes; node++)
    energy += x[node] * y[node];
  double difference = largest_difference(y, serial, mesh.n_nodes);
  expect(fabs(energy - 14) < 1e-9 && difference < 1e-14,
         "%s: energy %.9f of 14, and within %.1e of the serial loop", way, energy, difference);
}

/* The mesh in the order that a plan's `reorder` gave. */
static inline tet_mesh permuted(tet_mesh mesh, const int32_t *old_cell, const int32_t *new_node) {
  tet_mesh stored = mesh;
  stored.xyz = (double *)zeros(3 * mesh.n_nodes, sizeof(double));
  stored.cells = (int32_t *)zeros(4 * mesh.n_cells, sizeof(int32_t));
  for (int cell = 0; cell < mesh.n_cells; cell++)
    for (int corner = 0; corner < 4; corner++)
      stored.cells[4 * cell + corner] = new_node[mesh.cells[4 * old_cell[cell] + corner]];
  for (int node = 0; node < mesh.n_nodes; node++)
    memcpy(stored.xyz + 3 * new_node[node], mesh.xyz + 3 * node, 3 * sizeof(double));
  return stored;
}
