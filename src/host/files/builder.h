/* Collects the elements that any reader finds, and turns their names into an input's sets. */
#ifndef COLORSCHED_FILES_BUILDER_H
#define COLORSCHED_FILES_BUILDER_H

#include "files/columns.h"
#include "files/input.h"
#include "files/keys.h"
#include "files/shapes.h"
#include "files/tokens.h"

typedef struct builder {
  source *in; /* takes the failures */
  colorsched_input *input;
  column_choice columns;
  int64_t skipped_lines;
  bool wants_geometry;
  bool keeps_all_cells;
  bool refuses_padding;

  array entries;       /* of int64_t: the rows' names; a negative one will be dropped */
  array starts;        /* of int32_t: per element, and one more */
  array element_names; /* of int64_t */
  array shapes;        /* of uint8_t */
  key_set nodes;
  array points; /* three doubles per node, if geometry is wanted */
  int64_t lowest_node;
  int64_t highest_node;
  array left_out; /* of int64_t: per cell its shape and count of nodes, then those */
  bool warned_of_left_out;
} builder;

/* The fields above `entries` are set, and the others 0. */
void builder_start(builder *mesh);

/* Adds to the element in the making. */
static inline void builder_entry(builder *mesh, int64_t row_name) {
  source_push(mesh->in, &mesh->entries, &row_name, sizeof row_name);
}

/* Adds a row to it, or notes the padding -1 as the `place`-th item of its line. */
void builder_row_or_padding(builder *mesh, int64_t row_name, int64_t place);

/* Closes that element. */
void builder_element(builder *mesh, int64_t name, shape form);

static inline int64_t builder_count(const builder *mesh) { return mesh->element_names.count; }

/* Elements 1 to `count` from an array of pairs (element, row name), which it takes over. Each
 * element gets its distinct rows, ascending. */
void builder_from_pairs(builder *mesh, array *pairs, int64_t count);

/* `point` is read only if geometry is wanted. */
void builder_node(builder *mesh, int64_t name, const double point[3]);

static inline bool builder_has_node(const builder *mesh, int64_t name) {
  if (mesh->highest_node - mesh->lowest_node == mesh->nodes.keys.count - 1)
    return name >= mesh->lowest_node && name <= mesh->highest_node;
  return key_set_find(&mesh->nodes, name) >= 0;
}

typedef struct cell_tally {
  const char *kind;
  int64_t count;
} cell_tally;

/* For a reader that knows better than the cells' shapes what builder_finish will leave out. */
void builder_warn_of_tallies(builder *mesh, const cell_tally *tallies, int64_t n);

/* Keeps the cells of the highest dimension, or all, and fills the input. */
void builder_finish(builder *mesh, bool warn_of_repeats);
void builder_free(builder *mesh);

/* Steps of builder_finish. The first replaces `entries` by 32-bit rows and sets `row_name`. */
void builder_number_rows(builder *mesh);
void builder_place_rows(builder *mesh);
void builder_keep_dimension(builder *mesh, int dimension);
void builder_warn_of_left_out(builder *mesh);
void builder_make_geometry(builder *mesh, int dimension);
void builder_warn_of_repeats(builder *mesh);

#endif
