/* Meshes to test and time with, for C and C++. */
#ifndef TOOLS_MESHES_H
#define TOOLS_MESHES_H

#include "colorsched.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Tetrahedra or hexahedra. A call that fails leaves its mesh empty, and `error` is not NULL. */
typedef struct mesh {
  int32_t n_nodes;
  int32_t n_cells;
  int32_t corners; /* per cell: 4 or 8 */
  double *xyz;     /* three per node */
  /* Nodes from 0, in the order of Gmsh and VTK: a hexahedron goes around its bottom face, then
   * around its top face. */
  int32_t *cells;
} mesh;

/* From any file with coordinates that the library reads. */
colorsched_status mesh_read(const char *path, mesh *made, colorsched_error *error);

/* Splits tetrahedron t into tetrahedra 8t to 8t + 7, oriented as it is. The old nodes keep their
 * numbers, and a node per edge follows them, in order of the edge's (low, high) ends. */
colorsched_status mesh_refine(const mesh *coarse, mesh *made, colorsched_error *error);

/* side^3 unit cubes, with cells and nodes in row order. */
colorsched_status mesh_grid(int32_t side, mesh *made, colorsched_error *error);

/* As binary Gmsh 2.2, whose 32-bit tags make half the file that 4.1 would. */
colorsched_status mesh_write_gmsh(const mesh *m, const char *path, colorsched_error *error);

void mesh_free(mesh *m);

#ifdef __cplusplus
}
#endif

#endif
