/* A table with the coordinates of a box on each line. */
#include "formats.h"
#include "table.h"

/* The letter of an axis that stands apart, as in "Y [px]", y_pos and centerY, or in yc and centerx.
 */
static int axis_named(word cell) {
  column_name name = name_of(cell);
  int n_letters = 0;
  for (int i = 0; i < cell.length && n_letters < name.length; i++) {
    const char *at = cell.text + i;
    n_letters += is_letter(*at);
    bool starts = !i || !is_letter(at[-1]) || (*at < 'a' && at[-1] >= 'a');
    bool ends = i + 1 == cell.length || !is_letter(at[1]) || (*at >= 'a' && at[1] < 'a');
    if ((*at | ' ') >= 'x' && (*at | ' ') <= 'z' && (ends || name.length == 2) &&
        (starts || name.length == 2 || !strncmp(name.letters, "cent", 4)))
      return (*at | ' ') - 'x';
  }
  return -1;
}

static bool names_the_axes(const table_header *header, int dims) {
  for (int axis = 0; axis < 3; axis++)
    if ((header->wanted_column[axis] >= 0) != (axis < dims))
      return false;
  return true;
}

static void read_box(table *rows, int dims, array *coordinates) {
  const table_header *header = &rows->header;
  word cells[3] = {0};
  int64_t found = 0;
  bool named = names_the_axes(header, dims);
  for (; named && found < dims; found++)
    cells[found] = table_cell(rows, header->wanted_column[found]);
  for (int64_t i = 0; !named && i < rows->cells.count; i++)
    if (table_cell(rows, i).length && found++ < dims)
      cells[found - 1] = table_cell(rows, i);
  if (!named && found != dims)
    table_doubt_others(rows, "coordinates");
  if (found != dims)
    source_fail(rows->in,
                "expected %d coordinates, one for each axis of the grid, found %" PRId64
                ": --columns chooses them",
                dims, found);
  if (!named && header->shuffled)
    table_refuse(rows, header->line, "the order of the axes is in doubt",
                 "name them x, y and z, or use --columns 1- to read them as they stand");
  for (int axis = 0; axis < dims && !rows->in->status; axis++) {
    int32_t at = (int32_t)table_integer(rows, cells[axis], "a coordinate", INT32_MIN, INT32_MAX);
    source_push(rows->in, coordinates, &at, sizeof at);
  }
}

static void tell_of_other_columns(const table *rows, int dims) {
  const table_header *header = &rows->header;
  if (!names_the_axes(header, dims))
    table_doubt_others(rows, "coordinates");
  rows->in->line = header->line;
  for (int64_t i = 0; i < header->columns.count; i++) {
    const table_column *column = table_column_at(header, i);
    bool is_axis = false;
    for (int axis = 0; axis < dims; axis++)
      is_axis |= header->wanted_column[axis] == i;
    if (names_the_axes(header, dims) && !is_axis && column->role != LABEL_COLUMN &&
        (column->role == DATA_COLUMN || column->n_numbers > column->n_words))
      source_warn(rows->in, "the column \"%s\" names no axis, and is not read", column->text);
  }
}

void read_boxes(source *in, const colorsched_input_options *options, column_choice columns,
                colorsched_input *input) {
  colorsched_sets *sets = &input->sets;
  input->format = "boxes";
  array coordinates = {0};
  table rows;
  table_start(&rows, in, options, columns);
  rows.wanted_as = axis_named;
  while (table_next(&rows)) {
    within_limit(in, rows.n_lines, "boxes");
    read_box(&rows, sets->grid_dims, &coordinates);
  }
  table_doubt_first_line(&rows, false);
  tell_of_other_columns(&rows, sets->grid_dims);
  sets->n_elements = rows.n_lines;
  sets->arity = sets->grid_dims;
  sets->element_stride = sets->corner_stride = 0;
  sets->index_type = COLORSCHED_I32;
  sets->indices = array_release(&coordinates, sizeof(int32_t));
  if (!sets->indices)
    source_fail_memory(in);
  table_free(&rows);
}
