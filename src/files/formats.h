/* The readers, and choosing among them. */
#ifndef COLORSCHED_FILES_FORMATS_H
#define COLORSCHED_FILES_FORMATS_H

#include "builder.h"

void read_write_sets(builder *mesh);
void read_metis(builder *mesh);
void read_hmetis(builder *mesh);
void read_gmsh(builder *mesh);
void read_abaqus(builder *mesh);
void read_vtk(builder *mesh);
void read_vtu(builder *mesh);
void read_npy_sets(builder *mesh);
void read_matrix_market(builder *mesh);
void read_dimacs(builder *mesh);

/* Fails on an unknown type, and on one that cannot have `arity` points. */
shape vtk_cell_shape(source *in, int64_t cell, int64_t type, int32_t arity);

/* Box coordinates are no rows, so they go straight to the input, whose sets give the grid. */
void read_boxes(source *in, const colorsched_input_options *options, column_choice columns,
                colorsched_input *input);

#define SAVE_AS_VTU "save it as one .vtu with ParaView's filter Append Datasets"

typedef struct file_format {
  const char *name;
  const char *extensions;
  void (*read)(builder *mesh);
  int first_row_name;
  bool has_cells; /* it is a mesh */
  bool has_columns;
  bool repeats_points; /* of a polyhedron, as release 1.1 did, whose plans fit only such sets */
} file_format;

/* By its name or one of its extensions; NULL if there is none. */
const file_format *format_named(const char *name);

/* Of a source that is just opened. It fails, and returns NULL, on a format that is not read. */
const file_format *format_detect(source *in);

/* Fails if a source that is just opened starts as some binary format that is not read. */
void refuse_foreign_binary(source *in);

/* Fails if the extension is that of a format that we do not read, and names it. */
void refuse_extension(source *in, word extension);

#endif
