/* Collects the elements that any reader finds, and turns their names into an input's sets. */
#ifndef COLORSCHED_FILES_BUILDER_H
#define COLORSCHED_FILES_BUILDER_H

#include "columns.h"
#include "input.h"
#include "keys.h"
#include "shapes.h"
#include "tokens.h"

typedef struct builder {
  source *in; /* takes the failures */
  colorsched_input *input;
  column_choice columns;
  const colorsched_input_options *options;
  bool wants_geometry; /* until the file turns out to have none */
  bool repeats_points; /* a polyhedron keeps each listing of a point */

  array entries;       /* of int64_t: the rows' names; a negative one will be dropped */
  array starts;        /* of int32_t: per element, and one more */
  array element_names; /* of int64_t */
  array shapes;        /* of uint8_t */
  key_set nodes;
  /* Three doubles per node, if geometry is wanted. Nodes that count from 0 need no `nodes`: their
   * reader appends them here, and equal ones are then tied. */
  array points;
  int64_t lowest_node;
  int64_t highest_node;
  array faces;           /* of int64_t: per face of a polyhedron its count of nodes, then those */
  key_set with_section;  /* the names of cells that are kept whatever they lie on */
  int64_t suspect_entry; /* the first that could be padding which no option names */
  int64_t suspect_line;  /* its line + 1; 0 if there is none */
  key_set tied_nodes;
  array tie_parents; /* of int32_t, per tied node: a forest of the groups */
} builder;

/* The fields above `entries` are set, and the others 0. */
void builder_start(builder *mesh);

/* Adds to the element in the making. */
static inline void builder_entry(builder *mesh, int64_t row_name) {
  source_push(mesh->in, &mesh->entries, &row_name, sizeof row_name);
}

/* Adds a row to it, or notes padding as the `place`-th item of its line. */
void builder_row_or_padding(builder *mesh, int64_t row_name, int64_t place);

/* After each element of a table or array; and after the last, to refuse what looks like padding. */
void builder_watch_padding(builder *mesh);
void builder_doubt_padding(builder *mesh);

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

void builder_tie(builder *mesh, int64_t node, int64_t other);

/* Keeps the path of a file that the main one names, counting from that one's folder. */
const char *builder_note_path(builder *mesh, const char *main_path, word name);

/* Calls `read` while that file is the builder's source. */
void builder_include(builder *mesh, const char *path, void (*read)(void *context), void *context);

/* The highest dimension among the cells, or -1 if there are none; and the cells below it. */
int builder_top_dimension(const builder *mesh);
int64_t builder_count_lower(const builder *mesh, int top);

/* Chooses the cells, and fills the input. */
void builder_finish(builder *mesh);
void builder_free(builder *mesh);

/* Steps of builder_finish. The first replaces `entries` by 32-bit rows and sets `row_name`. */
void builder_number_rows(builder *mesh);
void builder_place_rows(builder *mesh);
void builder_choose_cells(builder *mesh, int top);
void builder_make_ties(builder *mesh);
void builder_make_geometry(builder *mesh, int dimension);
void builder_warn_of_repeats(builder *mesh);

#endif
