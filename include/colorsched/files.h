/* Reading write sets from files, and the values and colorings that go with them.
 *
 * docs/command.md lists the formats and the limits, and colorsched(1) the spellings of tables. Any
 * file may be gzipped, and the path "-" means standard input. No locale changes a number.
 *
 * These calls are in the library colorsched_files, which the package colorsched links too.
 *
 * A missing, unreadable or malformed file is COLORSCHED_ERROR_INVALID, a known format that is not
 * read here COLORSCHED_ERROR_UNSUPPORTED, and too large a file COLORSCHED_ERROR_LIMIT. Messages
 * start with "path:line: ", with "path: byte N: " in binary data, or else with "path: ". */
#ifndef COLORSCHED_FILES_H
#define COLORSCHED_FILES_H

#include "plan.h"

/* The content of one file. It owns every array and string that it lends. */
typedef struct colorsched_input colorsched_input;

/* Which of a mesh's cells are elements. */
typedef enum colorsched_cells {
  /* All but single points, and the faces and edges of other cells. In a deck, those too if they
   * have a section. */
  COLORSCHED_CELLS_AUTO = 0,
  COLORSCHED_CELLS_ALL = 1,
  COLORSCHED_CELLS_HIGHEST = 2 /* those of its highest dimension */
} colorsched_cells;

typedef struct colorsched_input_options {
  /* "ws", "metis", "gmsh", "inp", "vtk", "vtu", "npy", "mtx", "hgr" or "col". NULL goes by the
   * file's first lines, then by its extension, and takes anything else as "ws".
   * "vtk-1.1" and "vtu-1.1" give a polyhedron the repeated points that release 1.1 planned for. */
  const char *format;
  /* If set, the file holds a line of `grid_dims` coordinates per box, and `format` must be NULL.
   * The input's sets are these, with the file's elements and indices. They lie on the host, and
   * have neither offsets nor points. */
  const colorsched_sets *boxes;
  int32_t geometry; /* non-zero keeps a mesh's coordinates and cell shapes, if it has any */
  /* The columns of a table to read, from 1 and as for cut(1): "1-2", "2-" or "1,3-5". No header
   * then changes what a column means. "1-" reads all as they stand, with no doubts. Any other file
   * takes only NULL. */
  const char *columns;
  int64_t skip_lines; /* at the start of the file */
  colorsched_cells cells;
  /* Non-zero refuses padding: -1, nan, NA, and node 0 in a deck. It makes the sets of boxes
   * `strict`, so that any call refuses one that is clipped. */
  int32_t strict;
  int32_t no_ties;     /* non-zero does not look for ties */
  int32_t has_padding; /* non-zero makes `padding` no row in a table or array, like -1 */
  int64_t padding;
} colorsched_input_options;

static inline colorsched_input_options colorsched_input_options_defaults(void) {
  colorsched_input_options options;
  memset(&options, 0, sizeof options);
  return options;
}

/* NULL options mean the defaults. */
COLORSCHED_API colorsched_status colorsched_input_read(const char *path,
                                                       const colorsched_input_options *options,
                                                       colorsched_input **input,
                                                       colorsched_error *error);

/* Takes NULL too. */
COLORSCHED_API void colorsched_input_destroy(colorsched_input *input);

/* The elements in file order, in the fixed form where all have one arity and else in the mixed,
 * with 32-bit indices and offsets. Boxes aside, the rows are those that some element writes,
 * numbered from 0 in ascending order of their names, and no entry is skipped. */
COLORSCHED_API const colorsched_sets *colorsched_input_sets(const colorsched_input *input);

/* Ties are nodes that a file joins without giving them one number, as by a constraint. This lends,
 * per row, the lowest row that it is tied to, or itself; NULL if no rows are tied. Elements are
 * kept apart by a plan of sets that list ties[row] in place of each row, and
 * colorsched_plan_transfer then makes that a plan of the input's sets. */
COLORSCHED_API const int32_t *colorsched_input_ties(const colorsched_input *input);

typedef struct colorsched_input_info {
  int64_t tied_rows;      /* those that are tied to another */
  int64_t cells_left_out; /* which are no elements */
  int32_t is_mesh;        /* its rows are nodes */
} colorsched_input_info;

COLORSCHED_API colorsched_status colorsched_input_describe(const colorsched_input *input,
                                                           colorsched_input_info *info,
                                                           colorsched_error *error);

/* One of the names that the options take, or "boxes". */
COLORSCHED_API const char *colorsched_input_format(const colorsched_input *input);

/* Warning 0, 1 and so on, each a line that starts with the path; NULL past the last. Reading values
 * or a coloring may add more. */
COLORSCHED_API const char *colorsched_input_warning(const colorsched_input *input, int64_t index);

/* Likewise the other files that this one includes or has as pieces, whether or not they had to be
 * read. */
COLORSCHED_API const char *colorsched_input_included_path(const colorsched_input *input,
                                                          int64_t index);

#define COLORSCHED_NAME_SIZE 128

/* The file's own name for an element or a row, written to `name` and returned; NULL if there is no
 * such. Most are decimal numbers. Within an Abaqus instance they read "Bolt-1.17", which is the
 * user's text; a DIMACS edge is "2-5". What the file does not name has its number from 0. */
COLORSCHED_API const char *colorsched_input_element_name(const colorsched_input *input,
                                                         int64_t element,
                                                         char name[COLORSCHED_NAME_SIZE]);
COLORSCHED_API const char *colorsched_input_row_name(const colorsched_input *input, int64_t row,
                                                     char name[COLORSCHED_NAME_SIZE]);

/* The rows that the file has, written or not: a mesh's nodes in the order of their listing, a
 * matrix's columns, or else every number from the format's first through the highest name. */
COLORSCHED_API int64_t colorsched_input_file_rows(const colorsched_input *input);

/* The position of a row among those, from 0; -1 if there is no such row. */
COLORSCHED_API int64_t colorsched_input_row_place(const colorsched_input *input, int64_t row);

/* A mesh's shapes, a cell per element. A high-order cell is reduced to its corners. */
typedef struct colorsched_geometry {
  int64_t dimension;    /* the highest of the cells, 0 to 3 */
  const double *points; /* x, y, z per row, all finite; NULL, like the rest, without geometry */
  /* VTK's numbers: 1 vertex, 3 line, 5 triangle, 7 polygon, 9 quadrilateral, 10 tetrahedron,
   * 12 hexahedron, 13 wedge, 14 pyramid, 15 and 16 pentagonal and hexagonal prism. Any other shape
   * is 2, a set of points. */
  const uint8_t *cell_type;
  const int32_t *corner_start; /* per element, and one more */
  const int32_t *corners;      /* rows, in VTK's order for the type */
} colorsched_geometry;

static inline colorsched_geometry colorsched_geometry_defaults(void) {
  colorsched_geometry geometry;
  memset(&geometry, 0, sizeof geometry);
  return geometry;
}

/* Lends the geometry. There is none unless the options asked for it and the file has coordinates
 * for every row. */
COLORSCHED_API colorsched_status colorsched_input_geometry(const colorsched_input *input,
                                                           colorsched_geometry *geometry,
                                                           colorsched_error *error);

/* Fills `values` with `width` scalars per listed entry, from text with a line per element or from
 * a NumPy .npy file. A value that an integer type cannot hold exactly is refused, as is a finite
 * one that overflows a real type. */
COLORSCHED_API colorsched_status colorsched_input_read_values(const colorsched_input *input,
                                                              const char *path,
                                                              colorsched_type type, int64_t width,
                                                              void *values,
                                                              colorsched_error *error);

/* Reads a table with the columns `element,color` and perhaps `tile,step`, a line per element in any
 * order. It lends the labels until the next such call, and does not test them for conflicts. */
COLORSCHED_API colorsched_status colorsched_input_read_coloring(colorsched_input *input,
                                                                const char *path,
                                                                colorsched_coloring *coloring,
                                                                colorsched_error *error);

#endif
