#include "tets.h"

/* Of the cube's corners whose bits in `mask` are those of `bits`, the one of lowest rank. */
static int lowest_corner(const int32_t *node, const int64_t *rank, int mask, int bits) {
  int lowest = bits;
  for (int corner = 0; corner < 8; corner++)
    if ((corner & mask) == bits && rank[node[corner]] < rank[node[lowest]])
      lowest = corner;
  return lowest;
}

/* Joins the lowest corner to the three far faces. Every face is cut through its own lowest corner,
 * so that neighboring cubes agree. */
static void split_cube(const int32_t *node, const int64_t *rank, int32_t *cells) {
  int apex = lowest_corner(node, rank, 0, 0);
  for (int axis = 0; axis < 3; axis++) {
    int across = 1 << axis;
    int from = lowest_corner(node, rank, across, ~apex & across);
    for (int turn = 1; turn <= 2; turn++) {
      *cells++ = node[apex];
      *cells++ = node[from];
      *cells++ = node[from ^ (1 << (axis + turn) % 3)];
      *cells++ = node[from ^ 7 ^ across];
    }
  }
}

tet_mesh mesh_unit_cube(int32_t side) {
  const int32_t n = side + 1;
  tet_mesh mesh = {n * n * n, 6 * side * side * side, NULL, NULL};
  mesh.xyz = zeros(3 * mesh.n_nodes, sizeof *mesh.xyz);
  mesh.cells = zeros(4 * mesh.n_cells, sizeof *mesh.cells);
  int64_t *rank = zeros(mesh.n_nodes, sizeof *rank);
  for (int32_t node = 0; node < mesh.n_nodes; node++) {
    const int32_t at[3] = {node % n, node / n % n, node / (n * n)};
    rank[node] = (int64_t)random_below(INT32_MAX) * mesh.n_nodes + node;
    for (int axis = 0; axis < 3; axis++) {
      double shift = at[axis] % side ? (random_below(201) - 100) * 1e-3 : 0;
      mesh.xyz[3 * node + axis] = (at[axis] + shift) / side;
    }
  }
  for (int32_t cube = 0; cube < side * side * side; cube++) {
    int32_t first = cube % side + n * (cube / side % side + n * (cube / (side * side)));
    int32_t node[8];
    for (int corner = 0; corner < 8; corner++)
      node[corner] = first + corner % 2 + n * (corner / 2 % 2 + n * (corner / 4));
    split_cube(node, rank, mesh.cells + 24 * cube);
  }
  return mesh;
}
