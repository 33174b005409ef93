/* The shapes of mesh cells, each with the order in which some format lists its nodes. */
#ifndef COLORSCHED_FILES_SHAPES_H
#define COLORSCHED_FILES_SHAPES_H

#include <stdint.h>

typedef enum shape {
  SHAPE_NONE, /* not a cell, or of no known dimension: always kept */
  SHAPE_POINT,
  SHAPE_LINE,
  SHAPE_LINE_BY_MIDDLE, /* an end, the middle, and the other end */
  SHAPE_TRIANGLE,
  SHAPE_QUADRILATERAL,
  SHAPE_PIXEL, /* a quadrilateral in grid order */
  SHAPE_POLYGON,
  SHAPE_TETRAHEDRON,
  SHAPE_PYRAMID,
  SHAPE_WEDGE,
  SHAPE_HEXAHEDRON,
  SHAPE_VOXEL, /* a hexahedron in grid order */
  SHAPE_PENTAGONAL_PRISM,
  SHAPE_HEXAGONAL_PRISM,
  SHAPE_POLYHEDRON,
  SHAPE_OTHER_0D,
  SHAPE_OTHER_1D,
  SHAPE_OTHER_2D,
  SHAPE_OTHER_3D
} shape;

typedef struct shape_facts {
  uint8_t dimension;
  uint8_t vtk_type;
  uint8_t n_corners;  /* 0 means every node */
  uint8_t corner[12]; /* where the file lists VTK's corners */
} shape_facts;

extern const shape_facts facts_of_shape[];

#endif
