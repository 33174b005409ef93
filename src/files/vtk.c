/* Legacy VTK through version 5.1, as text or binary: unstructured grids and polygonal data. */
#include "formats.h"

#include "support/numbers.h"

typedef struct vtk {
  builder *mesh;
  source *in;
  bool has_offsets; /* from version 5 on */
  int64_t n_points; /* -1 before POINTS */
  bool has_cells;
  int64_t n_typed; /* cells whose shape is known */
  /* The first entry past the points, which may yet turn out to count a polyhedron's faces. */
  int64_t doubtful_entry;
  int64_t doubtful_line;
} vtk;

enum { INT_SIZE = 4, POLYHEDRON = 42 };

/* The bytes that a binary file gives a number of this type. */
static int size_of_type(source *in, word type) {
  if (word_among(type, "char signed_char unsigned_char vtktypeint8 vtktypeuint8"))
    return 1;
  if (word_among(type, "short unsigned_short vtktypeint16 vtktypeuint16"))
    return 2;
  if (word_among(type, "float int unsigned_int vtkIdType vtktypeint32 vtktypeuint32"))
    return 4;
  if (!word_among(type, "double long unsigned_long vtktypeint64 vtktypeuint64"))
    source_fail(in, "expected a VTK data type, found \"%.*s\"", SHOWN(type));
  return 8;
}

static word take_keyword(source *in) {
  more_in_file(in);
  return take_word(in);
}

/* A blank line ends the block, but also stands for a component without a name. */
static void skip_metadata(source *in, int64_t n_components) {
  more_in_file(in);
  char *start = in->at;
  if (!word_is(take_word(in), "METADATA")) {
    in->at = start;
    return;
  }
  while (source_line(in) && more_on_line(in))
    if (word_is(take_word(in), "COMPONENT_NAMES"))
      for (int64_t i = 0; i < n_components && source_line(in); i++)
        continue;
}

static void expect_keyword(source *in, const char *expected) {
  word keyword = take_keyword(in);
  if (!word_is(keyword, expected))
    source_fail(in, "expected %s, found \"%.*s\"", expected, SHOWN(keyword));
}

/* A line each as text; in binary, a length whose top two bits say how many bytes it has. */
static void skip_strings(source *in, int64_t count) {
  for (; count > 0 && !in->status; count--) {
    if (!(in->binary ? source_has(in, 1) : source_line(in)))
      source_fail(in, "the file ends inside an array of strings");
    in->at = "";
    if (!in->binary || in->status)
      continue;
    int size = 8 >> ((unsigned char)*in->next >> 6);
    uint64_t length = (uint64_t)take_stored_integer(in, size, "a length", INT64_MIN, INT64_MAX);
    source_skip(in, (int64_t)(length & (((uint64_t)1 << (8 * size - 2)) - 1)));
  }
}

/* A line of text each, also in a binary file. */
static void skip_variants(source *in, int64_t count) {
  for (; count > 0 && !in->status; count--)
    if (!source_line(in))
      source_fail(in, "the file ends inside an array of variants");
  in->at = "";
}

static void skip_field(source *in) {
  take_word(in);
  for (int64_t left = take_count(in, "arrays"); left > 0 && !in->status; left--) {
    if (word_is(take_keyword(in), "NULL_ARRAY"))
      continue;
    int64_t n_components = take_count(in, "components");
    int64_t count = n_components * take_count(in, "tuples");
    word type = take_word(in);
    if (word_among(type, "string utf8_string"))
      skip_strings(in, count);
    else if (word_is(type, "variant"))
      skip_variants(in, count);
    else if (word_is(type, "bit"))
      skip_stored(in, in->binary ? divide_up(count, 8) : count, 1);
    else
      skip_stored(in, count, size_of_type(in, type));
    skip_metadata(in, n_components);
  }
}

static void read_points(vtk *file) {
  source *in = file->in;
  file->n_points = take_count(in, "points");
  word type = take_word(in);
  int size = size_of_type(in, type);
  bool integers = in->binary && !word_among(type, "float double");
  bool kept = file->mesh->wants_geometry || !file->mesh->options->no_ties;
  file->mesh->input->n_file_rows = file->n_points;
  if (!kept)
    skip_stored(in, 3 * file->n_points, size);
  for (int64_t node = 0; kept && node < file->n_points && !in->status; node++) {
    double point[3];
    for (int axis = 0; axis < 3; axis++)
      point[axis] = integers
                        ? (double)take_stored_integer(in, size, "a number", INT64_MIN, INT64_MAX)
                        : take_stored_real(in, size);
    source_push(in, &file->mesh->points, point, sizeof point);
  }
  skip_metadata(in, 3);
}

static void read_cell(vtk *file, int64_t arity, int size) {
  builder *mesh = file->mesh;
  for (; arity > 0 && !file->in->status; arity--) {
    int64_t point = take_stored_integer(file->in, size, "a point", 0, INT64_MAX);
    if (point >= file->n_points && file->doubtful_entry < 0) {
      file->doubtful_entry = mesh->entries.count;
      file->doubtful_line = file->in->line;
    }
    builder_entry(mesh, point);
  }
  builder_element(mesh, builder_count(mesh), SHAPE_NONE);
}

static void read_counted_cells(vtk *file, int64_t n_cells, int64_t n_numbers) {
  source *in = file->in;
  for (; n_cells > 0 && !in->status; n_cells--) {
    int64_t arity = take_stored_integer(in, INT_SIZE, "a cell's size", 0, INT32_MAX);
    n_numbers -= arity + 1;
    if (n_numbers < 0)
      source_fail(in, "the cells hold more numbers than their header declares");
    read_cell(file, arity, INT_SIZE);
  }
  if (n_numbers)
    source_fail(in, "the cells hold fewer numbers than their header declares");
}

static void read_offset_cells(vtk *file, int64_t n_offsets, int64_t n_entries) {
  source *in = file->in;
  array offsets = {0};
  int32_t last = 0;
  expect_keyword(in, "OFFSETS");
  int size = size_of_type(in, take_word(in));
  while (offsets.count < n_offsets && !in->status) {
    last = (int32_t)take_stored_integer(in, size, "an offset", last, offsets.count ? n_entries : 0);
    source_push(in, &offsets, &last, sizeof last);
  }
  if (last != n_entries)
    source_fail(in, "the offsets end at %d, not at %" PRId64, last, n_entries);
  skip_metadata(in, 1);
  expect_keyword(in, "CONNECTIVITY");
  size = size_of_type(in, take_word(in));
  const int32_t *offset = offsets.data;
  for (int64_t i = 1; i < offsets.count && !in->status; i++)
    read_cell(file, offset[i] - offset[i - 1], size);
  skip_metadata(in, 1);
  free(offsets.data);
}

static void read_cells(vtk *file) {
  source *in = file->in;
  if (file->n_points < 0)
    source_fail(in, "expected POINTS before the cells");
  int64_t count = take_count(in, "cells");
  int64_t n_numbers = take_count(in, "entries");
  file->has_cells = true;
  if (!file->has_offsets)
    read_counted_cells(file, count, n_numbers);
  else if (count)
    read_offset_cells(file, count, n_numbers);
}

/* A polyhedron lists its number of faces, then each face as a size and its points. The counts are
 * struck out. */
static void take_faces(builder *mesh, int64_t cell, int64_t *entries, int64_t arity) {
  source *in = mesh->in;
  int64_t at = 1;
  int64_t faces = arity ? entries[0] : -1;
  for (; faces > 0 && at < arity && entries[at] < arity - at; faces--) {
    int64_t size = entries[at];
    source_append(in, &mesh->faces, entries + at, 1 + size, sizeof *entries);
    entries[at] = -1;
    at += size + 1;
  }
  if (faces || at != arity)
    source_fail(in, "the faces of polyhedron %" PRId64 " do not add up to its size", cell);
  else
    entries[0] = -1;
}

static void check_points(vtk *file, int64_t cell, int64_t from, int64_t to) {
  const int64_t *entries = file->mesh->entries.data;
  for (int64_t i = from; i < to && !file->in->status; i++) {
    if (entries[i] < file->n_points)
      continue;
    if (i == file->doubtful_entry)
      file->in->line = file->doubtful_line;
    source_fail(file->in, "cell %" PRId64 " lists point %" PRId64 ", but there are %" PRId64, cell,
                entries[i], file->n_points);
  }
}

static void give_type(vtk *file, int64_t type) {
  source *in = file->in;
  builder *mesh = file->mesh;
  int64_t cell = file->n_typed++;
  const int32_t *start = (int32_t *)mesh->starts.data + cell;
  int32_t arity = start[1] - start[0];
  shape form = vtk_cell_shape(in, cell, type, arity);
  if (type == POLYHEDRON && !in->status)
    take_faces(mesh, cell, (int64_t *)mesh->entries.data + start[0], arity);
  if (file->doubtful_entry >= 0)
    check_points(file, cell, start[0], start[1]);
  ((uint8_t *)mesh->shapes.data)[cell] = form;
}

static void read_types(vtk *file) {
  source *in = file->in;
  int64_t n_cells = builder_count(file->mesh);
  int64_t count = take_count(in, "cells");
  if (count != n_cells - file->n_typed)
    source_fail(in, "%" PRId64 " cell types for %" PRId64 " cells", count, n_cells - file->n_typed);
  while (file->n_typed < n_cells && !in->status)
    give_type(file, take_stored_integer(in, INT_SIZE, "a cell type", 0, INT32_MAX));
  skip_metadata(in, 1);
}

/* In polygonal data the section's name gives the cells their type. */
static int type_of_section(word keyword) {
  if (word_is(keyword, "VERTICES"))
    return 2;
  if (word_is(keyword, "LINES"))
    return 4;
  if (word_is(keyword, "TRIANGLE_STRIPS"))
    return 6;
  return word_is(keyword, "POLYGONS") ? 7 : 0;
}

static void read_preamble(vtk *file) {
  static const char banner[] = "# vtk DataFile Version";
  source *in = file->in;
  if (more_in_file(in) && !strncasecmp(in->at, banner, sizeof banner - 1))
    file->has_offsets = strtol(in->at + sizeof banner - 1, NULL, 10) >= 5;
  else
    source_fail(in, "expected \"%s\"", banner);
  source_line(in); /* the title */
  next_record(in, 0);
  word encoding = take_word(in);
  if (!word_among(encoding, "ASCII BINARY"))
    source_fail(in, "expected ASCII or BINARY, found \"%.*s\"", SHOWN(encoding));
  bool binary = word_is(encoding, "BINARY");
  expect_keyword(in, "DATASET");
  word dataset = take_keyword(in);
  if (word_among(dataset, "STRUCTURED_POINTS STRUCTURED_GRID RECTILINEAR_GRID"))
    source_refuse(in, COLORSCHED_ERROR_UNSUPPORTED,
                  "a VTK %.*s lists no cells: convert it with meshio: `meshio convert FILE "
                  "cells.vtk`",
                  SHOWN(dataset));
  if (!word_among(dataset, "UNSTRUCTURED_GRID POLYDATA"))
    source_fail(in, "expected UNSTRUCTURED_GRID or POLYDATA, found \"%.*s\"", SHOWN(dataset));
  in->binary = binary;
  in->big_endian = true;
}

void read_vtk(builder *mesh) {
  source *in = mesh->in;
  vtk file = {.mesh = mesh, .in = in, .n_points = -1, .doubtful_entry = -1};
  read_preamble(&file);
  while (!in->status) {
    word keyword = take_keyword(in);
    int type = type_of_section(keyword);
    if (!keyword.length || word_among(keyword, "POINT_DATA CELL_DATA"))
      break;
    if (word_is(keyword, "FIELD"))
      skip_field(in);
    else if (word_is(keyword, "POINTS") && file.n_points < 0)
      read_points(&file);
    else if (type || word_is(keyword, "CELLS"))
      read_cells(&file);
    else if (word_is(keyword, "CELL_TYPES"))
      read_types(&file);
    else
      source_fail(in, "expected a VTK section, found \"%.*s\"", SHOWN(keyword));
    while (type && file.n_typed < builder_count(mesh) && !in->status)
      give_type(&file, type);
  }
  if (!file.has_cells || file.n_typed < builder_count(mesh))
    source_fail(in, "the mesh ends without %s", file.has_cells ? "CELL_TYPES" : "any cells");
}
