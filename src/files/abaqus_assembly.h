/* What the reader of Abaqus and CalculiX decks collects: element types, parts and instances. */
#ifndef COLORSCHED_FILES_ABAQUS_ASSEMBLY_H
#define COLORSCHED_FILES_ABAQUS_ASSEMBLY_H

#include "builder.h"

typedef struct element_type {
  int dimension;   /* -1 if the type is unknown */
  int named_nodes; /* the number in a solid's or surface's name, which tells its shape */
  int least_nodes; /* that a cell lists */
  int most_nodes;  /* 0 if the name does not tell */
  int beam_nodes;  /* one more only orients a beam's section; 0 for other types */
  /* F3D4 is a tetrahedron in CalculiX, and in Abaqus a face that lines a cavity. */
  bool is_f3d4;
  char name[32];
  int64_t n_placed;
} element_type;

element_type abaqus_type(word name);
shape abaqus_shape(const element_type *type, int64_t n_nodes);

typedef struct part_node {
  int64_t number;
  double point[3];
} part_node;

typedef struct placement {
  int n_lines;
  double shift[3];
  double turn[7]; /* two points on an axis, and degrees */
} placement;

/* Starts with `mesh` set and the rest 0. */
typedef struct assembly {
  builder *mesh;
  array types; /* of element_type */
  key_set type_names;
  array f3d4_cells; /* of int64_t */
  array parts;
  key_set part_names;
  key_set instance_names;
  bool in_part;       /* the last one */
  int64_t instance;   /* from 1; 0 outside an instance */
  array placed_parts; /* of int64_t, per instance */
  placement placing;
  bool by_meshio; /* which gives a line of three nodes the type of a beam of two */
} assembly;

/* The type's number among `types`, which it joins if it is new; -1 on a failure. */
int64_t assembly_type(assembly *model, word name);

/* The same in any case, with or without quotes. */
int64_t key_of_name(word name);

/* Takes the instance off the front of Instance.7, "An instance".7 or Assembly.Instance.7. Returns 0
 * and leaves the field whole if it names none. */
int64_t assembly_take_instance(const assembly *model, word *field);

/* The number of an instance above, from 1; 0 if there is none. */
int64_t assembly_instance(const assembly *model, word name);

void assembly_begin_part(assembly *model, word name);
void assembly_begin_instance(assembly *model, word name, word part_name);
void assembly_end_instance(assembly *model);
void assembly_node(assembly *model, part_node node);

/* A node is a number, or the pair (instance, number). */
void assembly_cell(assembly *model, int64_t number, int64_t type, const int64_t *nodes,
                   int64_t count);

/* Places what is left. */
void assembly_finish(assembly *model);
void assembly_free(assembly *model);

#endif
