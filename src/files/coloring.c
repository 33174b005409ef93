/* A coloring that some program has saved as a table. */
#include "input.h"
#include "table.h"

#include "support/error.h"

enum { ELEMENT, COLOR, TILE, STEP };

static int label_named(word cell) {
  static const char *const names[] = {"element elem elementindex", "color colour", "tile", "step"};
  column_name name = name_of(cell);
  for (int which = ELEMENT; which <= STEP; which++)
    if (word_among((word){name.letters, name.length}, names[which]))
      return which;
  return -1;
}

static void settle_columns(table *rows) {
  int64_t *column = rows->header.wanted_column;
  if (rows->cells.count == 2 && !rows->header.line) {
    column[ELEMENT] = 0;
    column[COLOR] = 1;
  }
  if (column[ELEMENT] < 0 || column[COLOR] < 0)
    source_fail(rows->in,
                "no header above this line names the column \"%s\": a coloring has the "
                "columns element,color and perhaps tile,step",
                column[ELEMENT] < 0 ? "element" : "color");
  if ((column[TILE] < 0) != (column[STEP] < 0))
    source_fail(rows->in, "the column \"%s\" is missing: tile and step come together",
                column[TILE] < 0 ? "tile" : "step");
}

static int64_t take_label(table *rows, int which) {
  static const char *const what[] = {"an element", "a color", "a tile", "a step"};
  word cell = table_cell(rows, rows->header.wanted_column[which]);
  return table_integer(rows, cell, what[which], 0, which == ELEMENT ? INT64_MAX : INT32_MAX);
}

/* `labels` holds n colors, then n tiles and n steps. */
static void read_line(table *rows, int32_t *labels, int64_t n) {
  source *in = rows->in;
  int64_t element = take_label(rows, ELEMENT);
  if (element >= n)
    source_fail(in,
                "there is no element %" PRId64 ": the %" PRId64 " elements count from 0, in "
                "file order",
                element, n);
  else if (labels[element] >= 0)
    source_fail(in, "element %" PRId64 " is listed twice", element);
  for (int which = COLOR; which <= STEP && rows->header.wanted_column[which] >= 0 && !in->status;
       which++)
    labels[(which - COLOR) * n + element] = (int32_t)take_label(rows, which);
}

/* Returns whether it has tiles. */
static bool read_labels(source *in, int32_t *labels, int64_t n) {
  table rows;
  table_start(&rows, in, NULL, (column_choice){0});
  rows.wanted_as = label_named;
  for (int64_t e = 0; e < n; e++)
    labels[e] = -1;
  while (table_next(&rows)) {
    if (rows.n_lines == 1)
      settle_columns(&rows);
    if (!in->status)
      read_line(&rows, labels, n);
  }
  source_leave(in);
  for (int64_t e = 0; e < n && !in->status; e++)
    if (labels[e] < 0)
      source_fail(
          in, "element %" PRId64 " is missing: the file colors %" PRId64 " of %" PRId64 " elements",
          e, rows.n_lines, n);
  table_free(&rows);
  return rows.header.wanted_column[TILE] >= 0;
}

colorsched_status colorsched_input_read_coloring(colorsched_input *input, const char *path,
                                                 colorsched_coloring *coloring,
                                                 colorsched_error *error) {
  if (!input || !path)
    return FAIL_NULL(error, input ? "path" : "input");
  if (!coloring)
    return FAIL_NULL(error, "coloring");
  colorsched_coloring read = colorsched_coloring_defaults();
  int64_t n = input->sets.n_elements;
  int32_t *labels = malloc((3 * (size_t)n + 1) * sizeof *labels);
  if (!labels)
    return FAIL_MEMORY(error, "a coloring");
  source in;
  source_open(&in, path, &input->warnings, error);
  bool tiled = read_labels(&in, labels, n);
  if (source_close(&in)) {
    free(labels);
    return in.status;
  }
  free(input->labels);
  read.n_elements = n;
  read.color = input->labels = labels;
  read.tile = tiled ? labels + n : NULL;
  read.step = tiled ? labels + 2 * n : NULL;
  *coloring = read;
  return COLORSCHED_OK;
}
