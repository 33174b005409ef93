#include "files/abaqus.h"

/* Solids and surfaces are named by a family, their number of nodes and options: C3D 20 R. */
static const struct {
  int dimension;
  const char *names;
} families[] = {
    {3, "C3D DC3D DCC3D AC3D EC3D FC3D F3D EMC3D Q3D QEC3D CIN3D COH3D COD3D GK3D SC CSS CCL"},
    {2, "CPS CPE CPEG CAX CGAX DC2D DCAX DCC2D DCCAX AC2D ACAX EMC2D CINPE CINPS CINAX COH2D COHAX "
        "GKPS GKPE GKAX WARP2D S DS STRI M3D R3D SFM3D"},
    {1, "B T2D T3D PIPE ELBOW FRAME R2D RB2D RB3D RAX SAX DSAX MAX MGAX SFMAX DC1D DCC1D AC1D "
        "CONN2D CONN3D JOINT2D JOINT3D GK2D ITT"},
};

static const char point_types[] = "MASS ROTARYI HEATCAP SPRING1 DASHPOT1 DCOUP2D DCOUP3D PC3D PD3D";
static const char line_types[] = "D SPRINGA SPRING2 DASHPOTA DASHPOT2 GAPUNI GAPUNIT GAPCYL "
                                 "GAPSPHER DGAP JOINTC GK3D2 GK3D2N GKAX2 GKAX2N";

static int count_in_name(word name, int from) {
  int64_t count = 0;
  char *end = scan_digits(name.text + from, &count);
  if (word_is(name, "STRI65"))
    return 6;
  bool variable = (*end | ' ') == 'v' || count >= 27;
  return variable ? 0 : (int)count;
}

element_type abaqus_type(word name) {
  if (word_among(name, point_types))
    return (element_type){0, 0};
  if (word_among(name, line_types))
    return (element_type){1, 0};
  for (int length = 1; length < name.length && length < 8; length++)
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
      if (is_digit(name.text[length]) && word_among((word){name.text, length}, families[i].names))
        return (element_type){families[i].dimension,
                              families[i].dimension > 1 ? count_in_name(name, length) : 0};
  return (element_type){-1, 0};
}

static shape solid_shape(int64_t n_nodes) {
  if (n_nodes == 4 || n_nodes == 10)
    return SHAPE_TETRAHEDRON;
  if (n_nodes == 5 || n_nodes == 13)
    return SHAPE_PYRAMID;
  if (n_nodes == 6 || (n_nodes >= 15 && n_nodes <= 18))
    return SHAPE_WEDGE;
  return n_nodes == 8 || n_nodes >= 20 ? SHAPE_HEXAHEDRON : SHAPE_OTHER_3D;
}

shape abaqus_shape(element_type type, int64_t n_nodes) {
  switch (type.dimension) {
  case 0:
    return SHAPE_POINT;
  case 1:
    return n_nodes == 2 ? SHAPE_LINE : SHAPE_OTHER_1D;
  case 2:
    return n_nodes == 3 || n_nodes == 6 ? SHAPE_TRIANGLE : SHAPE_QUADRILATERAL;
  case 3:
    return solid_shape(n_nodes);
  default:
    return SHAPE_NONE;
  }
}
