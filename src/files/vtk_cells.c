/* VTK's cell types, as legacy and XML files number them. A polyhedron lists each point once. */
#include "formats.h"

#include "support/numbers.h"

enum { EMPTY_CELL = 0, LAST_LINEAR = 14 };

static const uint8_t shape_of_type[] = {
    [0] = SHAPE_OTHER_0D,
    [1] = SHAPE_POINT,
    [2] = SHAPE_OTHER_0D,
    [3] = SHAPE_LINE,
    [4] = SHAPE_OTHER_1D,
    [5] = SHAPE_TRIANGLE,
    [6] = SHAPE_OTHER_2D,
    [7] = SHAPE_POLYGON,
    [8] = SHAPE_PIXEL,
    [9] = SHAPE_QUADRILATERAL,
    [10] = SHAPE_TETRAHEDRON,
    [11] = SHAPE_VOXEL,
    [12] = SHAPE_HEXAHEDRON,
    [13] = SHAPE_WEDGE,
    [14] = SHAPE_PYRAMID,
    [15] = SHAPE_PENTAGONAL_PRISM,
    [16] = SHAPE_HEXAGONAL_PRISM,
    [21] = SHAPE_LINE,
    [22] = SHAPE_TRIANGLE,
    [23] = SHAPE_QUADRILATERAL,
    [24] = SHAPE_TETRAHEDRON,
    [25] = SHAPE_HEXAHEDRON,
    [26] = SHAPE_WEDGE,
    [27] = SHAPE_PYRAMID,
    [28] = SHAPE_QUADRILATERAL,
    [29] = SHAPE_HEXAHEDRON,
    [30] = SHAPE_QUADRILATERAL,
    [31] = SHAPE_WEDGE,
    [32] = SHAPE_WEDGE,
    [33] = SHAPE_HEXAHEDRON,
    [34] = SHAPE_TRIANGLE,
    [35] = SHAPE_LINE,
    [36] = SHAPE_OTHER_2D,
    [37] = SHAPE_PYRAMID,
    [41] = SHAPE_OTHER_3D,
    [42] = SHAPE_POLYHEDRON,
    [68] = SHAPE_LINE,
    [69] = SHAPE_TRIANGLE,
    [70] = SHAPE_QUADRILATERAL,
    [71] = SHAPE_TETRAHEDRON,
    [72] = SHAPE_HEXAHEDRON,
    [73] = SHAPE_WEDGE,
    [74] = SHAPE_PYRAMID,
    [75] = SHAPE_LINE,
    [76] = SHAPE_TRIANGLE,
    [77] = SHAPE_QUADRILATERAL,
    [78] = SHAPE_TETRAHEDRON,
    [79] = SHAPE_HEXAHEDRON,
    [80] = SHAPE_WEDGE,
    [81] = SHAPE_PYRAMID,
};

shape vtk_cell_shape(source *in, int64_t cell, int64_t type, int32_t arity) {
  shape form = type < (int64_t)sizeof shape_of_type ? shape_of_type[type] : SHAPE_NONE;
  if (form == SHAPE_NONE)
    source_refuse(in, COLORSCHED_ERROR_UNSUPPORTED, "unknown VTK cell type %" PRId64, type);
  int32_t n_corners = facts_of_shape[form].n_corners;
  bool too_few = type != EMPTY_CELL && arity < max32(1, n_corners);
  if (too_few || (type <= LAST_LINEAR && n_corners && arity > n_corners))
    source_fail(in, "cell %" PRId64 " has %d points, too %s for its type %" PRId64, cell, arity,
                too_few ? "few" : "many", type);
  if (form == SHAPE_POLYGON && (arity == 3 || arity == 4))
    form = arity == 3 ? SHAPE_TRIANGLE : SHAPE_QUADRILATERAL;
  if ((form == SHAPE_OTHER_0D && arity == 1) || (form == SHAPE_OTHER_1D && arity == 2))
    form = arity == 1 ? SHAPE_POINT : SHAPE_LINE;
  return form;
}
