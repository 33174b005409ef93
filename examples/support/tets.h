/* An unstructured mesh of linear tetrahedra. */
#ifndef EXAMPLES_TETS_H
#define EXAMPLES_TETS_H

#include "example.h"

typedef struct tet_mesh {
  int32_t n_nodes;
  int32_t n_cells;
  double *xyz;    /* 3 per node */
  int32_t *cells; /* 4 nodes per cell */
} tet_mesh;

/* The unit cube in 6 * side^3 cells, with its inner nodes displaced and joined at random. */
#ifdef __cplusplus
extern "C"
#endif
    tet_mesh
    mesh_unit_cube(int32_t side);

/* Gives the gradients of a cell's four shape functions, and returns its volume. */
HOST_DEVICE static inline double shape_gradients(tet_mesh mesh, int cell, double gradient[4][3]) {
  const int32_t *node = mesh.cells + 4 * cell;
  double edge[3][3];
  for (int k = 0; k < 3; k++)
    for (int axis = 0; axis < 3; axis++)
      edge[k][axis] = mesh.xyz[3 * node[k + 1] + axis] - mesh.xyz[3 * node[0] + axis];
  double determinant = 0;
  for (int axis = 0; axis < 3; axis++) {
    int p = (axis + 1) % 3;
    int q = (axis + 2) % 3;
    for (int k = 0; k < 3; k++)
      gradient[k + 1][axis] =
          edge[(k + 1) % 3][p] * edge[(k + 2) % 3][q] - edge[(k + 1) % 3][q] * edge[(k + 2) % 3][p];
    determinant += edge[0][axis] * gradient[1][axis];
  }
  double inverse = 1 / determinant;
  for (int axis = 0; axis < 3; axis++) {
    for (int k = 1; k < 4; k++)
      gradient[k][axis] *= inverse;
    gradient[0][axis] = -gradient[1][axis] - gradient[2][axis] - gradient[3][axis];
  }
  return fabs(determinant) / 6;
}

HOST_DEVICE static inline double dot3(const double *a, const double *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

#ifdef __cplusplus
#include "device.hpp"

inline tet_mesh to_device(tet_mesh mesh) {
  return {mesh.n_nodes, mesh.n_cells, to_device(mesh.xyz, 3 * mesh.n_nodes),
          to_device(mesh.cells, 4 * mesh.n_cells)};
}
#endif

#endif
