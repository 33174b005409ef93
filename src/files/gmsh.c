/* Gmsh's MSH format, versions 2.0 to 2.2 and 4.1, as text or binary, of any element order. */
#include "formats.h"

typedef struct cell_kind {
  shape form;
  int n_nodes;
} cell_kind;

typedef struct gmsh {
  builder *mesh;
  source *in;
  int version;  /* 2 or 4; 0 until $MeshFormat */
  int tag_size; /* in binary data */
  int64_t last_type;
  cell_kind last_kind;
} gmsh;

enum { INT_SIZE = 4, REAL_SIZE = 8 };

/* Runs of consecutive type numbers with one shape, and their node counts. */
static const struct {
  int first_type;
  shape form;
  short n_nodes[14];
} cell_types[] = {
    {1, SHAPE_LINE, {2}},
    {2, SHAPE_TRIANGLE, {3}},
    {3, SHAPE_QUADRILATERAL, {4}},
    {4, SHAPE_TETRAHEDRON, {4}},
    {5, SHAPE_HEXAHEDRON, {8}},
    {6, SHAPE_WEDGE, {6}},
    {7, SHAPE_PYRAMID, {5}},
    {8, SHAPE_LINE, {3}},
    {9, SHAPE_TRIANGLE, {6}},
    {10, SHAPE_QUADRILATERAL, {9}},
    {11, SHAPE_TETRAHEDRON, {10}},
    {12, SHAPE_HEXAHEDRON, {27}},
    {13, SHAPE_WEDGE, {18}},
    {14, SHAPE_PYRAMID, {14}},
    {15, SHAPE_POINT, {1}},
    {16, SHAPE_QUADRILATERAL, {8}},
    {17, SHAPE_HEXAHEDRON, {20}},
    {18, SHAPE_WEDGE, {15}},
    {19, SHAPE_PYRAMID, {13}},
    {20, SHAPE_TRIANGLE, {9, 10, 12, 15, 15, 21}},
    {26, SHAPE_LINE, {4, 5, 6}},
    {29, SHAPE_TETRAHEDRON, {20, 35, 56, 22, 28}},
    {36, SHAPE_QUADRILATERAL, {16, 25, 36, 12, 16, 20}},
    {42, SHAPE_TRIANGLE, {28, 36, 45, 55, 66}},
    {47, SHAPE_QUADRILATERAL, {49, 64, 81, 100, 121}},
    {52, SHAPE_TRIANGLE, {18, 21, 24, 27, 30}},
    {57, SHAPE_QUADRILATERAL, {24, 28, 32, 36, 40}},
    {62, SHAPE_LINE, {7, 8, 9, 10, 11}},
    {71, SHAPE_TETRAHEDRON, {84, 120, 165, 220, 286}},
    {79, SHAPE_TETRAHEDRON, {34, 40, 46, 52, 58}},
    {90, SHAPE_WEDGE, {40, 75}},
    {92, SHAPE_HEXAHEDRON, {64, 125, 216, 343, 512, 729, 1000, 32, 44, 56, 68, 80, 92, 104}},
    {106, SHAPE_WEDGE, {126, 196, 288, 405, 550, 24, 33, 42, 51, 60, 69, 78}},
    {118, SHAPE_PYRAMID, {30, 55, 91, 140, 204, 285, 385, 21, 29, 37, 45, 53, 61, 69}},
    {137, SHAPE_TETRAHEDRON, {16}},
    {140, SHAPE_OTHER_3D, {4}},
};

static cell_kind take_kind(gmsh *file) {
  int64_t type = take_stored_integer(file->in, INT_SIZE, "an element type", 1, INT64_MAX);
  if (type == file->last_type)
    return file->last_kind;
  file->last_type = type;
  for (size_t i = 0; i < sizeof cell_types / sizeof *cell_types; i++) {
    int64_t place = type - cell_types[i].first_type;
    if (place >= 0 && place < (int64_t)(sizeof cell_types[i].n_nodes / sizeof(short)) &&
        cell_types[i].n_nodes[place])
      return file->last_kind = (cell_kind){cell_types[i].form, cell_types[i].n_nodes[place]};
  }
  source_refuse(file->in, COLORSCHED_ERROR_UNSUPPORTED, "unknown Gmsh element type %" PRId64, type);
  return file->last_kind;
}

static int64_t take_tag(gmsh *file, const char *what) {
  return take_stored_integer(file->in, file->tag_size, what, 0, INT64_MAX);
}

static int64_t take_size(gmsh *file, const char *things) {
  return within_limit(file->in, take_tag(file, "a count"), things);
}

static void read_point(gmsh *file, int64_t tag) {
  double point[3] = {0};
  if (file->mesh->wants_geometry)
    for (int axis = 0; axis < 3; axis++)
      point[axis] = take_stored_real(file->in, REAL_SIZE);
  else
    skip_stored(file->in, 3, REAL_SIZE);
  builder_node(file->mesh, tag, point);
}

static void read_cell(gmsh *file, int64_t tag, cell_kind kind) {
  source *in = file->in;
  builder *mesh = file->mesh;
  for (int i = 0; i < kind.n_nodes; i++) {
    int64_t node = in->binary ? take_tag(file, "a node") : take_integer(in, "a node", 0, INT64_MAX);
    if (mesh->nodes.keys.count && !builder_has_node(mesh, node))
      source_fail(in, "element %" PRId64 " lists node %" PRId64 ", which is not in $Nodes", tag,
                  node);
    builder_entry(mesh, node);
  }
  end_record(in);
  builder_element(mesh, tag, kind.form);
}

/* In version 2 a section's count is a line of text, also in a binary file. */
static int64_t take_count_line(source *in, const char *things) {
  more_in_file(in);
  int64_t count = take_count(in, things);
  end_record(in);
  return count;
}

static void read_nodes_2(gmsh *file) {
  for (int64_t left = take_count_line(file->in, "nodes"); left > 0 && !file->in->status; left--) {
    read_point(file, take_tag(file, "a node"));
    end_record(file->in);
  }
}

/* Text gives each element its type and its number of labels; binary gives them to a run. */
static void read_elements_2(gmsh *file) {
  source *in = file->in;
  int64_t left = take_count_line(in, "elements");
  while (left > 0 && !in->status) {
    int64_t tag = in->binary ? 0 : take_tag(file, "an element");
    cell_kind kind = take_kind(file);
    int64_t run = in->binary ? take_stored_integer(in, INT_SIZE, "a count", 0, left) : 1;
    int64_t n_labels = take_size(file, "tags");
    for (left -= run; run > 0 && !in->status; run--) {
      if (in->binary)
        tag = take_tag(file, "an element");
      skip_stored(in, n_labels, INT_SIZE);
      read_cell(file, tag, kind);
    }
  }
}

static int64_t read_node_block(gmsh *file, int64_t dimension) {
  source *in = file->in;
  int64_t parametric = take_stored_integer(in, INT_SIZE, "a parametric flag", 0, 1);
  int64_t count = take_size(file, "nodes");
  array tags = {0};
  while (tags.count < count && !in->status)
    source_push(in, &tags, &(int64_t){take_tag(file, "a node")}, sizeof(int64_t));
  for (int64_t i = 0; i < tags.count && !in->status; i++) {
    read_point(file, ((int64_t *)tags.data)[i]);
    skip_stored(in, parametric * dimension, REAL_SIZE);
  }
  free(tags.data);
  return count;
}

static int64_t read_element_block(gmsh *file) {
  cell_kind kind = take_kind(file);
  int64_t count = take_size(file, "elements");
  for (int64_t i = 0; i < count && !file->in->status; i++)
    read_cell(file, take_tag(file, "an element"), kind);
  return count;
}

static void read_blocks_4(gmsh *file, bool of_nodes) {
  source *in = file->in;
  const char *things = of_nodes ? "nodes" : "elements";
  int64_t n_blocks = take_size(file, "blocks");
  int64_t declared = take_size(file, things);
  int64_t found = 0;
  skip_stored(in, 2, file->tag_size); /* the lowest and highest tag */
  for (; n_blocks > 0 && !in->status; n_blocks--) {
    int64_t dimension = take_stored_integer(in, INT_SIZE, "a dimension", 0, 3);
    skip_stored(in, 1, INT_SIZE); /* the entity */
    found += of_nodes ? read_node_block(file, dimension) : read_element_block(file);
  }
  if (found != declared) /* the blocks have counts of their own, and Gmsh goes by those */
    source_warn(in, "the section declares %" PRId64 " %s but lists %" PRId64, declared, things,
                found);
}

/* Links between entities, each with a transform and pairs of nodes. Version 2 has them as text,
 * also in a binary file, and a transform only after the word Affine. */
static void read_periodic(gmsh *file) {
  source *in = file->in;
  bool binary = in->binary;
  in->binary &= file->version == 4;
  for (int64_t links = take_size(file, "periodic links"); links > 0 && !in->status; links--) {
    skip_stored(in, 3, INT_SIZE);
    if (file->version == 4)
      skip_stored(in, take_size(file, "coefficients"), REAL_SIZE);
    else if (more_in_file(in) && is_letter(*in->at))
      in->at = "";
    for (int64_t left = take_size(file, "nodes"); left > 0 && !in->status; left--) {
      int64_t node = take_tag(file, "a node");
      builder_tie(file->mesh, node, take_tag(file, "a node"));
    }
  }
  in->binary = binary;
}

static void refuse_version(source *in, word version) {
  source_refuse(in, COLORSCHED_ERROR_UNSUPPORTED,
                "MSH version %.*s is not read, only 2 and 4.1: convert it with "
                "`gmsh FILE -save -format msh41 -o new.msh`",
                SHOWN(version));
}

static void read_mesh_format(gmsh *file) {
  source *in = file->in;
  more_in_file(in);
  word version = take_word(in);
  if (!version.length)
    source_fail(in, "the file ends inside $MeshFormat");
  if (!word_among(version, "2 2.0 2.1 2.2 4.1"))
    refuse_version(in, version);
  file->version = *version.text - '0';
  bool binary = take_integer(in, "a file type", 0, 1);
  int64_t data_size = take_integer(in, "a data size", 0, INT64_MAX);
  end_record(in);
  file->tag_size = file->version == 4 && data_size == 8 ? 8 : INT_SIZE;
  if (!binary || in->status)
    return;
  if (data_size != 8 && (data_size != 4 || file->version != 4))
    source_fail(in, "binary data of size %" PRId64 " is not read", data_size);
  in->binary = true;
  in->big_endian = source_has(in, 1) && !*in->next;
  take_stored_integer(in, INT_SIZE, "a byte-order mark", 1, 1);
}

static void skip_section(source *in, const char *end) {
  bool found = in->binary && source_skip_through(in, end);
  while (!found && !in->binary && source_line(in))
    found = word_is(take_word(in), end);
  if (!found)
    source_fail(in, "the file ends without %s", end);
}

/* Returns whether it held the elements. */
static bool read_section(gmsh *file, word name) {
  source *in = file->in;
  char end[80];
  snprintf(end, sizeof end, "$End%.*s", name.length - 1, name.text + 1);
  bool nodes = word_is(name, "$Nodes");
  bool elements = word_is(name, "$Elements");
  if (word_is(name, "$MeshFormat")) {
    read_mesh_format(file);
  } else if (word_is(name, "$NOD")) {
    refuse_version(in, (word){"1", 1});
  } else if (word_is(name, "$Periodic") && file->version && !file->mesh->options->no_ties) {
    read_periodic(file);
  } else if (!nodes && !elements) {
    skip_section(in, end);
    return false;
  } else if (file->version == 4) {
    read_blocks_4(file, nodes);
  } else if (file->version == 2) {
    (nodes ? read_nodes_2 : read_elements_2)(file);
  } else {
    source_fail(in, "expected $MeshFormat before %.*s", SHOWN(name));
  }
  if (!more_in_file(in))
    source_fail(in, "the file ends without %s", end);
  word found = take_word(in);
  if (!word_is(found, end))
    source_fail(in, "expected %s, found \"%.*s\"", end, SHOWN(found));
  return elements;
}

void read_gmsh(builder *mesh) {
  source *in = mesh->in;
  gmsh file = {.mesh = mesh, .in = in};
  bool has_elements = false;
  while (more_in_file(in)) {
    word name = take_word(in);
    if (*name.text == '$')
      has_elements |= read_section(&file, name);
    else if (!file.version)
      source_fail(in, "expected Gmsh's $MeshFormat, found \"%.*s\"", SHOWN(name));
    else
      in->at = ""; /* Gmsh ignores text between sections */
  }
  source_leave(in);
  if (!has_elements)
    source_fail(in, "there is no $Elements section");
}
