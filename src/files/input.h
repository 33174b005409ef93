/* What a colorsched_input holds. Every array is its own, from malloc. */
#ifndef COLORSCHED_FILES_INPUT_H
#define COLORSCHED_FILES_INPUT_H

#include "colorsched.h"

#include "notes.h"

typedef struct instance_name {
  char text[100];
} instance_name;

struct colorsched_input {
  colorsched_sets sets;
  const char *format;
  colorsched_input_info info;
  int32_t *ties;
  notes warnings;
  notes included_paths;
  int64_t *row_name;     /* per row; NULL for boxes */
  int64_t *element_name; /* per element; NULL if they count up from `first_element_name` */
  int64_t first_element_name;
  /* A row's place among the file's rows is in `row_place`, or else follows from its name. Where
   * names are no plain numbers, `n_file_rows` is 0 and the place is the row. */
  int32_t *row_place;
  int64_t first_row_name;
  int64_t n_file_rows;
  /* Of instance_name. If there are any, a name is the pair (instance + 1, number). */
  array instances;
  bool rows_are_edges; /* a row's name is a pair of vertices */
  /* Ascending pairs (element, place on its line) where the file had padding, which is not in the
   * sets but may have its place among the values. */
  array padding;
  colorsched_geometry geometry;
  int32_t *labels; /* of the last coloring read */
};

#endif
