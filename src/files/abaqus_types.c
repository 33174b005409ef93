#include "abaqus_assembly.h"

#include "support/numbers.h"

/* Solids and surfaces are named by a family, their number of nodes and options: C3D 20 R. */
static const struct {
  int dimension;
  const char *names;
} families[] = {
    {3, "C3D DC3D DCC3D AC3D EC3D FC3D F3D EMC3D Q3D QEC3D CIN3D COH3D COD3D GK3D SC CSS CCL"},
    {2, "CPS CPE CPEG CAX CGAX DC2D DCAX DCC2D DCCAX AC2D ACAX EMC2D CINPE CINPS CINAX COH2D COHAX "
        "GKPS GKPE GKAX WARP2D S DS STRI M3D R3D SFM3D"},
    {1, "B T2D T3D PIPE ELBOW FRAME R2D RB2D RB3D RAX SAX DSAX MAX MGAX SFMAX DC1D DCC1D AC1D "
        "CONN2D CONN3D JOINT2D JOINT3D GK2D ITT F2D FAX"},
};

static const char point_types[] = "MASS ROTARYI HEATCAP SPRING1 DASHPOT1 DCOUP2D DCOUP3D PC3D PD3D";
static const char line_types[] = "D SPRINGA SPRING2 DASHPOTA DASHPOT2 GAPUNI GAPUNIT GAPCYL "
                                 "GAPSPHER DGAP JOINTC FLINK";

/* As in B31 or PIPE32H: the space, then the order, of which only the second has a middle node.
 * Beams in a plane need no orientation. */
static int beam_nodes(word name, int length) {
  if (word_is(name, "FRAME3D"))
    return 2;
  if (!word_among((word){name.text, length}, "B PIPE ELBOW") || name.length < length + 2 ||
      name.text[length] != '3')
    return 0;
  return name.text[length + 1] == '2' ? 3 : 2;
}

static element_type type_in_family(word name, int length, int dimension) {
  int64_t count = 0;
  char *options = scan_digits(name.text + length, &count);
  int option = *options | ' ';
  if (word_is(name, "STRI65"))
    count = 6;
  if (dimension < 2 || count < 2 || count > 27)
    return (element_type){dimension, .least_nodes = 1, .beam_nodes = beam_nodes(name, length)};
  /* A family of solids may have thinner members, such as F3D3 and the line gasket GK3D4L. */
  bool line_gasket = !strncasecmp(name.text, "GK3D", 4) && option == 'l';
  element_type type = {.dimension = min32(dimension - line_gasket, (int)count - 1),
                       .named_nodes = (int)count,
                       .least_nodes = count == 27 ? 20 : (int)count,
                       .most_nodes = (int)count,
                       .is_f3d4 = word_is(name, "F3D4")};
  /* Cohesive elements with pore pressure have a third layer of nodes, and a wedge of variable
   * nodes may have three on its faces. */
  if (!strncasecmp(name.text, "CO", 2) && option == 'p')
    type.most_nodes += (int)count / 2;
  if (option == 'v')
    type.most_nodes += 3;
  return type;
}

element_type abaqus_type(word name) {
  if (word_among(name, point_types))
    return (element_type){.dimension = 0, .least_nodes = 1};
  if (word_among(name, line_types))
    return (element_type){.dimension = 1, .least_nodes = 1};
  for (int length = 1; length < name.length && length < 8; length++)
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
      if (is_digit(name.text[length]) && word_among((word){name.text, length}, families[i].names))
        return type_in_family(name, length, families[i].dimension);
  return (element_type){.dimension = -1, .least_nodes = 1};
}

static shape solid_shape(int64_t n_nodes) {
  if (n_nodes == 4 || n_nodes == 10)
    return SHAPE_TETRAHEDRON;
  if (n_nodes == 5 || n_nodes == 13)
    return SHAPE_PYRAMID;
  if (n_nodes == 6 || n_nodes == 15)
    return SHAPE_WEDGE;
  return n_nodes == 8 || n_nodes >= 20 ? SHAPE_HEXAHEDRON : SHAPE_OTHER_3D;
}

shape abaqus_shape(const element_type *type, int64_t n_nodes) {
  switch (type->dimension) {
  case 0:
    return SHAPE_POINT;
  case 1:
    return n_nodes == 2 ? SHAPE_LINE : n_nodes == 3 ? SHAPE_LINE_BY_MIDDLE : SHAPE_OTHER_1D;
  case 2:
    return type->named_nodes == 3 || type->named_nodes == 6 ? SHAPE_TRIANGLE : SHAPE_QUADRILATERAL;
  case 3:
    return solid_shape(type->named_nodes);
  default:
    return SHAPE_NONE;
  }
}
