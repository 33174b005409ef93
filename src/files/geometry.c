/* A mesh's points by row, and its cells as corners in VTK's order. */
#include "builder.h"

#include <math.h>

enum { VTK_SET_OF_POINTS = 2 };

const shape_facts facts_of_shape[] = {
    [SHAPE_NONE] = {0, VTK_SET_OF_POINTS, 0, {0}},
    [SHAPE_POINT] = {0, 1, 1, {0}},
    [SHAPE_LINE] = {1, 3, 2, {0, 1}},
    [SHAPE_LINE_BY_MIDDLE] = {1, 3, 2, {0, 2}},
    [SHAPE_TRIANGLE] = {2, 5, 3, {0, 1, 2}},
    [SHAPE_QUADRILATERAL] = {2, 9, 4, {0, 1, 2, 3}},
    [SHAPE_PIXEL] = {2, 9, 4, {0, 1, 3, 2}},
    [SHAPE_POLYGON] = {2, 7, 0, {0}},
    [SHAPE_TETRAHEDRON] = {3, 10, 4, {0, 1, 2, 3}},
    [SHAPE_PYRAMID] = {3, 14, 5, {0, 1, 2, 3, 4}},
    [SHAPE_WEDGE] = {3, 13, 6, {0, 1, 2, 3, 4, 5}},
    [SHAPE_HEXAHEDRON] = {3, 12, 8, {0, 1, 2, 3, 4, 5, 6, 7}},
    [SHAPE_VOXEL] = {3, 12, 8, {0, 1, 3, 2, 4, 5, 7, 6}},
    [SHAPE_PENTAGONAL_PRISM] = {3, 15, 10, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}},
    [SHAPE_HEXAGONAL_PRISM] = {3, 16, 12, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
    [SHAPE_POLYHEDRON] = {3, VTK_SET_OF_POINTS, 0, {0}},
    [SHAPE_OTHER_0D] = {0, VTK_SET_OF_POINTS, 0, {0}},
    [SHAPE_OTHER_1D] = {1, VTK_SET_OF_POINTS, 0, {0}},
    [SHAPE_OTHER_2D] = {2, VTK_SET_OF_POINTS, 0, {0}},
    [SHAPE_OTHER_3D] = {3, VTK_SET_OF_POINTS, 0, {0}},
};

static bool gather_points(const builder *mesh, double *points) {
  if (!mesh->input->row_place && !mesh->points.count) /* some row is no listed node */
    return false;
  for (int64_t row = 0; row < mesh->input->sets.n_rows; row++) {
    int64_t node = colorsched_input_row_place(mesh->input, row);
    for (int axis = 0; axis < 3; axis++) {
      points[3 * row + axis] = ((const double *)mesh->points.data)[3 * node + axis];
      if (!isfinite(points[3 * row + axis]))
        return false;
    }
  }
  return true;
}

/* A cell with too few nodes for its shape is just those nodes. */
static const shape_facts *facts_of_cell(shape form, int32_t arity) {
  const shape_facts *facts = &facts_of_shape[form];
  bool whole = arity >= (form == SHAPE_POLYGON ? 3 : facts->n_corners);
  return whole ? facts : &facts_of_shape[SHAPE_NONE];
}

/* Turns the builder's shapes into VTK types on the way. */
static void gather_corners(builder *mesh, int32_t *corner_start, array *corners) {
  const int32_t *starts = mesh->starts.data;
  const int32_t *rows = mesh->entries.data;
  uint8_t *shapes = mesh->shapes.data;
  corner_start[0] = 0;
  for (int64_t e = 0; e < mesh->input->sets.n_elements; e++) {
    int32_t arity = starts[e + 1] - starts[e];
    const shape_facts *facts = facts_of_cell(shapes[e], arity);
    for (int32_t c = 0; c < (facts->n_corners ? facts->n_corners : arity); c++)
      source_push(mesh->in, corners, &rows[starts[e] + (facts->n_corners ? facts->corner[c] : c)],
                  sizeof *rows);
    corner_start[e + 1] = (int32_t)corners->count;
    shapes[e] = facts->vtk_type;
  }
}

void builder_make_geometry(builder *mesh, int dimension) {
  const colorsched_sets *sets = &mesh->input->sets;
  if (!sets->n_rows)
    return;
  double *points = malloc((size_t)sets->n_rows * sizeof(double[3]));
  int32_t *corner_start = malloc(((size_t)sets->n_elements + 1) * sizeof *corner_start);
  if (!points || !corner_start)
    source_fail_memory(mesh->in);
  if (!points || !corner_start || !gather_points(mesh, points)) {
    free(points);
    free(corner_start);
    return;
  }
  array corners = {0};
  gather_corners(mesh, corner_start, &corners);
  colorsched_geometry *geometry = &mesh->input->geometry;
  geometry->dimension = dimension;
  geometry->points = points;
  geometry->corner_start = corner_start;
  geometry->corners = array_release(&corners, sizeof(int32_t));
  geometry->cell_type = array_release(&mesh->shapes, 1);
}
