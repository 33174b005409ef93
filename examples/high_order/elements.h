/* Quadratic elements on a grid of cubes: a cube is one hexahedron with 27 nodes, or six tetrahedra
 * with 10 nodes each, one per order in which a path along its edges takes the three axes. */
#include "../support/example.h"

enum { SIDE = 4, LATTICE = 2 * SIDE + 1, HEXAHEDRON = 6, MOST_NODES = 27, MOST_POINTS = 27 };

HOST_DEVICE static inline int nodes_of(int kind) { return kind == HEXAHEDRON ? 27 : 10; }
HOST_DEVICE static inline int points_of(int kind) { return kind == HEXAHEDRON ? 27 : 4; }

/* A tetrahedron's path runs along this axis from vertex `leg` to the next. */
HOST_DEVICE static inline int axis_of_leg(int kind, int leg) {
  return (kind + (kind < 3 ? leg : 2 * leg)) % 3;
}

/* A tetrahedron's node lies midway between two vertices, which may be the same one. */
HOST_DEVICE static inline int vertex_of_node(int node, int end) {
  return (end ? "0123123233" : "0000111223")[node] - '0';
}

/* A node's number, less that of its cube's first corner. */
static inline int node_offset(int kind, int node) {
  const int pitch[3] = {1, LATTICE, LATTICE * LATTICE};
  if (kind == HEXAHEDRON)
    return node % 3 * pitch[0] + node / 3 % 3 * pitch[1] + node / 9 * pitch[2];
  int offset = 0;
  for (int end = 0; end < 2; end++)
    for (int leg = 0; leg < vertex_of_node(node, end); leg++)
      offset += pitch[axis_of_leg(kind, leg)];
  return offset;
}

/* A shape function at a quadrature point, with the point's weight. */
typedef struct shape {
  double weight, value, gradient[3];
} shape;

HOST_DEVICE static inline shape hexahedron_shape(int node, int point) {
  shape at = {1, 1, {1, 1, 1}};
  for (int axis = 0; axis < 3; axis++, node /= 3, point /= 3) {
    double t = (point % 3 - 1) * sqrt(0.6); /* Gauss's points in [-1, 1] */
    double end = node % 3 - 1;
    double value = end == 0 ? 1 - t * t : t * (t + end) / 2;
    double slope = (end == 0 ? -2 * t : t + end / 2) * 2 * SIDE;
    at.weight *= (point % 3 == 1 ? 8.0 : 5.0) / (18 * SIDE);
    at.value *= value;
    for (int along = 0; along < 3; along++)
      at.gradient[along] *= along == axis ? slope : value;
  }
  return at;
}

HOST_DEVICE static inline shape tetrahedron_shape(int kind, int node, int point) {
  const int vertex[2] = {vertex_of_node(node, 0), vertex_of_node(node, 1)};
  const double scale = vertex[0] == vertex[1] ? 2 : 4;
  double factor[2]; /* the shape function is their product, scaled */
  for (int end = 0; end < 2; end++)
    factor[end] = (vertex[end] == point ? 5 + 3 * sqrt(5.0) : 5 - sqrt(5.0)) / 20;
  if (vertex[0] == vertex[1])
    factor[1] -= 0.5;
  shape at = {1.0 / (24 * SIDE * SIDE * SIDE), scale * factor[0] * factor[1], {0, 0, 0}};
  for (int leg = 0; leg < 3; leg++)
    for (int end = 0; end < 2; end++)
      at.gradient[axis_of_leg(kind, leg)] +=
          scale * factor[1 - end] * SIDE * ((vertex[end] == leg + 1) - (vertex[end] == leg));
  return at;
}
