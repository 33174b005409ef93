/* VTK's XML unstructured grids. Points and cells count on from one piece to the next.
 *
 * Arrays may be text, inline base64, or appended raw or in base64; plain or with zlib, LZ4 or
 * LZMA; with either header width and byte order. Only those of points and cells are held in
 * memory. A DOCTYPE is refused, so no entity is expanded, and so are cells past NumberOfCells.
 *
 * A .pvtu file names its pieces, whose paths count from its folder. Ghost cells count too. */
#include "vtu.h"

#include "formats.h"

static void read_points(builder *mesh, vtu_file *file, vtu_piece *piece) {
  int64_t n_axes = piece->arrays[VTU_POINTS].n_components;
  vtu_numbers numbers = vtu_open(file, piece, VTU_POINTS, piece->n_points * (n_axes ? n_axes : 1));
  for (int64_t i = 0; i < piece->n_points && !mesh->in->status; i++) {
    double point[3] = {0};
    for (int axis = 0; axis < n_axes; axis++)
      point[axis] = vtu_take_real(&numbers);
    source_push(mesh->in, &mesh->points, point, sizeof point);
  }
  vtu_close(&numbers);
}

/* Where each cell or face ends among its entries. */
static array read_offsets(vtu_file *file, vtu_piece *piece, vtu_role role, int64_t count) {
  vtu_numbers numbers = vtu_open(file, piece, role, count);
  array ends = {0};
  for (int32_t end = 0;
       !file->in->status && (count < 0 ? vtu_has_more(&numbers) : ends.count < count);) {
    end = (int32_t)vtu_take_integer(&numbers, "an offset", end, INT32_MAX);
    source_push(file->in, &ends, &end, sizeof end);
  }
  vtu_close(&numbers);
  return ends;
}

static int64_t last_of(array ends) {
  return ends.count ? ((int32_t *)ends.data)[ends.count - 1] : 0;
}

static int64_t take_point(const builder *mesh, const vtu_piece *piece, vtu_numbers *numbers) {
  return mesh->input->n_file_rows + vtu_take_integer(numbers, "a point", 0, piece->n_points - 1);
}

static void read_connectivity(builder *mesh, vtu_file *file, vtu_piece *piece) {
  array ends = read_offsets(file, piece, VTU_OFFSETS, piece->n_cells);
  within_limit(mesh->in, mesh->entries.count + last_of(ends), "entries");
  vtu_numbers numbers = vtu_open(file, piece, VTU_CONNECTIVITY, last_of(ends));
  for (int64_t cell = 0, entry = 0; cell < ends.count && !mesh->in->status; cell++) {
    for (; entry < ((int32_t *)ends.data)[cell] && !mesh->in->status; entry++)
      builder_entry(mesh, take_point(mesh, piece, &numbers));
    builder_element(mesh, builder_count(mesh), SHAPE_NONE);
  }
  vtu_close(&numbers);
  free(ends.data);
}

static void read_types(builder *mesh, vtu_file *file, vtu_piece *piece) {
  vtu_numbers numbers = vtu_open(file, piece, VTU_TYPES, piece->n_cells);
  const int32_t *starts = mesh->starts.data;
  for (int64_t cell = builder_count(mesh) - piece->n_cells;
       !mesh->in->status && cell < builder_count(mesh); cell++) {
    int64_t type = vtu_take_integer(&numbers, "a cell type", 0, INT32_MAX);
    ((uint8_t *)mesh->shapes.data)[cell] =
        vtk_cell_shape(mesh->in, cell, type, starts[cell + 1] - starts[cell]);
  }
  vtu_close(&numbers);
}

static void read_face(builder *mesh, const vtu_piece *piece, vtu_numbers *numbers, int64_t size) {
  source_push(mesh->in, &mesh->faces, &size, sizeof size);
  for (; size > 0 && !mesh->in->status; size--)
    source_push(mesh->in, &mesh->faces, &(int64_t){take_point(mesh, piece, numbers)}, sizeof size);
}

/* Older files count each polyhedron's faces and each face's points. Newer ones have offsets. */
static void read_faces(builder *mesh, vtu_file *file, vtu_piece *piece) {
  vtu_numbers numbers = vtu_open(file, piece, VTU_FACES, VTU_ANY_COUNT);
  while (vtu_has_more(&numbers))
    for (int64_t left = vtu_take_integer(&numbers, "a number of faces", 0, INT32_MAX);
         left > 0 && !mesh->in->status; left--)
      read_face(mesh, piece, &numbers, vtu_take_integer(&numbers, "a face's size", 0, INT32_MAX));
  vtu_close(&numbers);
  array ends = read_offsets(file, piece, VTU_FACE_OFFSETS, VTU_ANY_COUNT);
  const int32_t *end = ends.data;
  numbers = vtu_open(file, piece, VTU_FACE_CONNECTIVITY, last_of(ends));
  for (int64_t face = 0; face < ends.count; face++)
    read_face(mesh, piece, &numbers, end[face] - (face ? end[face - 1] : 0));
  vtu_close(&numbers);
  free(ends.data);
}

static void read_pieces(builder *mesh, vtu_file *file) {
  source *in = mesh->in;
  for (int64_t i = 0; i < file->pieces.count && !in->status; i++) {
    vtu_piece *piece = (vtu_piece *)file->pieces.data + i;
    within_limit(in, mesh->input->n_file_rows + piece->n_points, "points");
    read_connectivity(mesh, file, piece);
    read_types(mesh, file, piece);
    if (mesh->options->cells == COLORSCHED_CELLS_AUTO)
      read_faces(mesh, file, piece);
    if (mesh->wants_geometry || (!mesh->options->no_ties && piece->arrays[VTU_POINTS].line))
      read_points(mesh, file, piece);
    mesh->input->n_file_rows += piece->n_points;
  }
  in->at = "";
}

static void read_piece_file(void *context) {
  builder *mesh = context;
  vtu_file file = {.in = mesh->in};
  vtu_parse(&file);
  if (file.parallel)
    source_fail(mesh->in, "a piece of a .pvtu file must be a .vtu file");
  read_pieces(mesh, &file);
  vtu_free(&file);
}

void read_vtu(builder *mesh) {
  source *in = mesh->in;
  vtu_file file = {.in = in};
  vtu_parse(&file);
  read_pieces(mesh, &file);
  source_leave(in);
  char *name = NULL;
  for (int64_t i = 0; !in->status && (name = (char *)notes_at(&file.piece_files, i)); i++)
    builder_include(mesh, builder_note_path(mesh, in->path, (word){name, (int)strlen(name)}),
                    read_piece_file, mesh);
  vtu_free(&file);
  if (mesh->points.count && mesh->points.count != mesh->input->n_file_rows)
    source_fail(in, "the array Points is missing from a piece");
}
