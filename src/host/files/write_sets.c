/* Our own text: an element per line, as its rows or as a box's coordinates. */
#include "files/formats.h"
#include "files/table.h"

#include "support/numbers.h"

static void fail_unsure_of_label(source *in, int64_t column) {
  source_fail(in,
              "cannot tell whether column %" PRId64 " names the element or holds rows: head the "
              "columns element,n1,n2 to name elements, or start this line with # if all are rows",
              column + 1);
}

static void check_header(const table *rows) {
  const table_header *header = &rows->header;
  source *in = rows->in;
  int64_t data_line = in->line;
  bool labelled = header->label_column >= 0;
  if (header->line)
    in->line = header->line;
  if (header->n_odd_columns)
    source_fail(in,
                "the column \"%s\" does not seem to hold rows: remove it, or start this line with "
                "# to read every column as rows",
                header->odd_name);
  else if (labelled && !header->uniform && !header->label_unnamed)
    fail_unsure_of_label(in, header->label_column);
  else if (header->numbered && !labelled && rows->cells.count == header->n_columns + 1)
    source_fail(in, "the header has one column less than the data, whose first could name the "
                    "element: add the missing name, such as element");
  else if (header->line && !header->uniform && !labelled && !header->plain_words &&
           header->n_columns == rows->cells.count)
    source_warn(in, "every column is read as rows, whatever its name");
  const table_header *commented = &rows->commented;
  in->line = commented->line;
  if (!header->line && commented->numbered && commented->label_column >= 0 &&
      commented->n_columns == rows->cells.count)
    source_warn(in,
                "this comment is no header, so column %" PRId64 " is read as rows too: remove "
                "the # if it names the element",
                commented->label_column + 1);
  in->line = data_line;
}

/* Takes the cells as far as they are bare digits, and returns how many those are. */
static int64_t take_plain_rows(builder *mesh, const table *rows) {
  const word *cells = rows->cells.data;
  int64_t count = rows->cells.count;
  if (rows->header.label_column >= 0 ||
      !array_reserve(&mesh->entries, mesh->entries.count + count, sizeof(int64_t)))
    return 0;
  int64_t *row = (int64_t *)mesh->entries.data + mesh->entries.count;
  int64_t taken = 0;
  while (taken < count && cells[taken].length &&
         scan_digits(cells[taken].text, &row[taken]) == cells[taken].text + cells[taken].length)
    taken++;
  mesh->entries.count += taken;
  return taken;
}

static void read_line(builder *mesh, table *rows) {
  int64_t element = builder_count(mesh);
  int64_t label_column = rows->header.label_column;
  int64_t place = take_plain_rows(mesh, rows);
  for (int64_t i = place; i < rows->cells.count; i++) {
    word cell = table_cell(rows, i);
    if (!cell.length || i == label_column)
      continue;
    int64_t row =
        cell_is_missing(cell) ? -1 : table_integer(rows, cell, "a row", INT64_MIN, INT64_MAX);
    if (row >= 0)
      builder_entry(mesh, row);
    else if (row == -1)
      source_push(mesh->in, &mesh->input->padding, &(int64_t){key_of_pair(element, place)},
                  sizeof row);
    else
      source_fail(mesh->in, "row %" PRId64 " is negative, and only -1 is padding", row);
    place++;
  }
  if (label_column >= 0)
    element =
        table_integer(rows, table_cell(rows, label_column), "an element's number", 0, INT64_MAX);
  int64_t count = builder_count(mesh);
  if (count && !rows->header.label_unnamed &&
      ((int64_t *)mesh->element_names.data)[count - 1] == element)
    source_fail(mesh->in,
                "element %" PRId64
                " is on the line above too: put all of an element's rows on one line",
                element);
  builder_element(mesh, element, SHAPE_NONE);
}

/* Whether the first row of each element from `first` on is one more than the last one's. */
static bool first_column_counts(const builder *mesh, int64_t first) {
  const int32_t *starts = mesh->starts.data;
  const int64_t *rows = mesh->entries.data;
  for (int64_t e = first; e < builder_count(mesh); e++)
    if (starts[e + 1] - starts[e] < 2 || rows[starts[e]] - rows[starts[first]] != e - first)
      return false;
  return builder_count(mesh) > first + 1;
}

/* As pandas heads its columns. */
static bool first_line_is_0_1_2(const builder *mesh) {
  const int64_t *first = mesh->entries.data;
  int32_t count = ((int32_t *)mesh->starts.data)[1];
  int32_t run = 0;
  while (run < count && first[run] == run)
    run++;
  return count > 1 && run == count;
}

/* Labels show in the data too, where the text above it does not name them as a header would. A
 * chain of elements looks the same, so it takes both signs to refuse a file. */
static void doubt_first_column(builder *mesh, const table *rows, bool indented) {
  source *in = mesh->in;
  if (in->status || rows->header.label_column >= 0 || builder_count(mesh) < 2)
    return;
  const int32_t *starts = mesh->starts.data;
  const table_title *title = &rows->title;
  bool printed_by_pandas = indented && first_line_is_0_1_2(mesh) &&
                           starts[2] == 2 * starts[1] + 1 && first_column_counts(mesh, 1) &&
                           ((int64_t *)mesh->entries.data)[starts[1]] == 0;
  bool is_header = rows->header.line && (rows->header.uniform || !rows->header.plain_words);
  in->line = title->line;
  if (printed_by_pandas)
    source_fail(in, "the first line and the first column seem to number the columns and the "
                    "lines: remove them, or else the blanks before the first line");
  else if ((title->starts_with_label || title->one_short) && first_column_counts(mesh, 0))
    fail_unsure_of_label(in, 0);
  else if (title->line && !is_header && first_column_counts(mesh, 0))
    source_warn(in, "column 1 is read as rows, although it counts the lines: if it names the "
                    "element, head the columns element,n1,n2");
}

static int64_t highest_row_after_first_line(const builder *mesh) {
  int64_t highest = -1;
  for (int64_t i = ((int32_t *)mesh->starts.data)[1]; i < mesh->entries.count; i++)
    highest = max64(highest, ((int64_t *)mesh->entries.data)[i]);
  return highest;
}

/* Hyperedges, vertices and perhaps a code for weights; those of vertices take a line each. */
static bool starts_as_hmetis(const builder *mesh) {
  const int64_t *first = mesh->entries.data;
  int32_t length = ((int32_t *)mesh->starts.data)[1];
  int64_t lines = builder_count(mesh) - 1;
  if (length == 3 && (first[2] == 10 || first[2] == 11))
    return first[0] > 0 && first[0] == lines - first[1];
  if (first[0] != lines || lines < 4)
    return false;
  return length == 2 ? first[1] == highest_row_after_first_line(mesh)
                     : length == 3 && first[2] == 1;
}

/* The formats without a signature start with their number of elements. */
static void doubt_first_line(builder *mesh) {
  source *in = mesh->in;
  const int32_t *starts = mesh->starts.data;
  const int64_t *first = mesh->entries.data;
  source_leave(in);
  if (in->status || builder_count(mesh) < 3 || !starts[1])
    return;
  bool counts = first[0] == builder_count(mesh) - 1;
  int64_t second_length = starts[2] - starts[1];
  bool tetgen = counts && starts[1] == 3 && first[1] >= 3 &&
                second_length - 1 - first[1] == first[2] && first_column_counts(mesh, 1);
  bool metis = counts && starts[1] == 1 && second_length > 1;
  if (tetgen)
    refuse_extension(in, (word){"ele", 3});
  else if (metis || starts_as_hmetis(mesh))
    source_warn(in,
                "the first line is read as an element, although it counts the others: if it is a "
                "header, remove it or give the format as %s",
                metis ? "metis" : "hgr");
}

void read_write_sets(builder *mesh) {
  table rows;
  table_start(&rows, mesh->in);
  bool indented = *mesh->in->next == ' ';
  while (table_next(&rows)) {
    if (rows.n_lines == 1)
      check_header(&rows);
    bool whole_so_far = !rows.saw_decimal_point;
    read_line(mesh, &rows);
    /* Without an index, pandas' header shows only if the data has decimal points. */
    if (rows.n_lines == 2 && whole_so_far && rows.saw_decimal_point && !rows.header.line &&
        rows.separator == ',' && !mesh->in->status && first_line_is_0_1_2(mesh))
      source_warn(mesh->in, "the line above is read as an element, although it could number the "
                            "columns: if it does, remove it");
  }
  doubt_first_column(mesh, &rows, indented);
  doubt_first_line(mesh);
  table_free(&rows);
}

/* By the header's x, y and z where it has them all, and else as they come. */
static void read_box(table *rows, int dims, array *coordinates) {
  word cells[3] = {0};
  int64_t found = 0;
  bool named = true;
  for (int axis = 0; axis < 3; axis++)
    named &= (rows->wanted_column[axis] >= 0) == (axis < dims);
  for (; named && found < dims; found++)
    cells[found] = table_cell(rows, rows->wanted_column[found]);
  for (int64_t i = 0; !named && i < rows->cells.count; i++)
    if (table_cell(rows, i).length && i != rows->header.label_column && found++ < dims)
      cells[found - 1] = table_cell(rows, i);
  if (found != dims)
    source_fail(rows->in, "expected %d coordinates, one for each axis of the grid, found %" PRId64,
                dims, found);
  for (int axis = 0; axis < dims && !rows->in->status; axis++) {
    int32_t at = (int32_t)table_integer(rows, cells[axis], "a coordinate", INT32_MIN, INT32_MAX);
    source_push(rows->in, coordinates, &at, sizeof at);
  }
}

void read_boxes(source *in, colorsched_input *input) {
  colorsched_sets *sets = &input->sets;
  array coordinates = {0};
  table rows;
  table_start(&rows, in);
  rows.wanted[0] = "x cx centerx centrex";
  rows.wanted[1] = "y cy centery centrey";
  rows.wanted[2] = "z cz centerz centrez";
  while (table_next(&rows)) {
    within_limit(in, rows.n_lines, "boxes");
    read_box(&rows, sets->grid_dims, &coordinates);
  }
  sets->n_elements = rows.n_lines;
  sets->arity = sets->grid_dims;
  sets->element_stride = sets->corner_stride = 0;
  sets->index_type = COLORSCHED_I32;
  sets->indices = array_release(&coordinates, sizeof(int32_t));
  if (!sets->indices)
    source_fail_memory(in);
  table_free(&rows);
}
