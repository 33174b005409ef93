/* What an Abaqus or CalculiX element type says about its cells. */
#ifndef COLORSCHED_FILES_ABAQUS_H
#define COLORSCHED_FILES_ABAQUS_H

#include "files/shapes.h"
#include "files/tokens.h"

typedef struct element_type {
  int dimension;   /* -1 if the type is unknown */
  int named_nodes; /* the number in a solid's or surface's name, which tells its shape */
  int n_nodes;     /* that each cell lists; 0 if the name does not tell */
} element_type;

element_type abaqus_type(word name);
shape abaqus_shape(element_type type, int64_t n_nodes);

#endif
