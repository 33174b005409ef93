/* Values as a table, with a line per element. */
#include "table.h"
#include "values.h"

#include <math.h>

enum { FROM_ZERO = 1, FROM_ONE = 2, BY_NAME = 4 };

typedef struct value_table {
  table rows;
  value_sink *sink;
  int numberings; /* that the column of labels has followed so far */
  /* Whether an element that is all padding has a line, as in a rectangular table. */
  enum { UNDECIDED, PADDED, RAGGED } layout;
} value_table;

static bool get_value(void *context, int64_t index, bool filler, scalar *value) {
  value_table *file = context;
  value_sink *sink = file->sink;
  word cell = table_cell(&file->rows, index);
  if (filler) {
    if (cell_is_missing(cell))
      return true;
    double number = word_real(sink->in, table_number(&file->rows, cell), COLORSCHED_F64);
    return number == 0 || number == -1 || isnan(number);
  }
  switch (sink->type) {
  case COLORSCHED_I32:
    value->integer = table_integer(&file->rows, cell, "an i32 value", INT32_MIN, INT32_MAX);
    break;
  case COLORSCHED_I64:
    value->integer = table_integer(&file->rows, cell, "an i64 value", INT64_MIN, INT64_MAX);
    break;
  case COLORSCHED_F64:
  case COLORSCHED_F32:
    value->real = word_real(sink->in, table_number(&file->rows, cell), sink->type);
    break;
  default:
    break;
  }
  return false;
}

static void drop_empty_cells(table *rows) {
  word *cells = rows->cells.data;
  int64_t kept = 0;
  for (int64_t i = 0; i < rows->cells.count; i++)
    if (cells[i].length)
      cells[kept++] = cells[i];
  rows->cells.count = kept;
}

/* Lines that were sorted by some other column would give their values to the wrong elements. */
static void check_label(value_table *file, word label) {
  value_sink *sink = file->sink;
  char name[COLORSCHED_NAME_SIZE];
  colorsched_input_element_name(sink->input, sink->element, name);
  int64_t number = 0;
  bool numeric = parse_integer(label, &number) == INTEGER_EXACT;
  if (!numeric || number != sink->element)
    file->numberings &= ~FROM_ZERO;
  if (!numeric || number != sink->element + 1)
    file->numberings &= ~FROM_ONE;
  if (numeric ? number != strtoll(name, NULL, 10) : !word_is(label, name))
    file->numberings &= ~BY_NAME;
  if (!file->numberings)
    source_fail(sink->in,
                "the line is labelled \"%.*s\", but element %" PRId64 " comes next: list the "
                "elements in file order",
                SHOWN(label), sink->element);
}

/* Passes over the empty elements that have no line, given the values on the next line, or -1. A
 * wrong guess at the layout cannot go unseen, since it leaves too few lines or too many. */
static void pass_empty_elements(value_table *file, int64_t count) {
  value_sink *sink = file->sink;
  while (sink->element < sink->input->sets.n_elements && !sink_arity(sink, sink->element)) {
    int64_t pads = sink_pads(sink);
    if (file->layout == UNDECIDED && count)
      file->layout = pads && count == pads * sink->width ? PADDED : RAGGED;
    if (!count || (file->layout == PADDED && (pads || count > 0)))
      return;
    sink_element(sink, 0, get_value, file);
  }
}

static void read_line(value_table *file) {
  value_sink *sink = file->sink;
  if (file->rows.header.shuffled) {
    sink->in->line = file->rows.header.line;
    source_fail(sink->in, "the columns are not in the order of their numbers: a line has all the "
                          "values of an element's first row, then of its second");
  }
  drop_empty_cells(&file->rows);
  int64_t count = file->rows.cells.count;
  pass_empty_elements(file, count);
  if (sink->element == sink->input->sets.n_elements) {
    source_fail(sink->in, "more lines of values than the %" PRId64 " elements take", sink->element);
    return;
  }
  if (file->rows.header.label_column >= 0)
    check_label(file, file->rows.label);
  int64_t arity = sink_arity(sink, sink->element);
  if (file->layout == UNDECIDED && (count > arity * sink->width || sink_pads(sink)))
    file->layout = count > arity * sink->width ? PADDED : RAGGED;
  sink_element(sink, count, get_value, file);
}

/* As in ux1,uy1,ux2,uy2, where only the first and third are of one series. */
static bool shares_its_number(const table_header *header, int64_t at) {
  int64_t number = table_column_at(header, at)->name.number;
  for (int64_t i = 0; number >= 0 && i < header->columns.count; i++)
    if (i != at && table_column_at(header, i)->name.number == number)
      return true;
  return false;
}

/* The count of numbers on a line shows a column too many, unless another is missing. */
static void doubt_labels(const table *rows) {
  const table_header *header = &rows->header;
  const table_doubts *seen = &rows->doubts;
  bool labelled = header->label_column >= 0 && *table_column_at(header, header->label_column)->text;
  bool may_be_title = header->is_prose && header->separator == ' ';
  bool has_fractions = false;
  for (int64_t i = 0; i < header->columns.count; i++)
    has_fractions |= table_column_at(header, i)->has_fraction;
  rows->in->line = header->line;
  for (int64_t i = 0; i < header->columns.count; i++) {
    const table_column *column = table_column_at(header, i);
    bool stands_out = labelled       ? has_fractions && !column->has_point
                      : may_be_title ? has_fractions && column->n_numbers > 2
                                     : has_fractions || !column->has_point;
    if (column->role == OTHER_COLUMN && column->n_numbers && column->could_label && stands_out &&
        !shares_its_number(header, i))
      source_fail(rows->in,
                  "the column \"%s\" could hold labels or values: name it element, or name the "
                  "values v1,v2 and so on. --columns does not apply to values",
                  column->text);
  }
  bool is_open = table_starts_unnamed(rows) || (may_be_title && !header->n_data && !labelled);
  bool rises = seen->column_rises && rows->n_lines > 2 && !header->line &&
               (seen->title_line || seen->below_comment) && seen->always_whole & 1 &&
               (rows->saw_decimal_point || rows->saw_decimal_comma);
  if (rises || (is_open && table_column_counts(rows)))
    table_refuse(rows, seen->first_line,
                 header->label_column ? "column 1 counts up, so it could number the lines"
                                      : "column 2 counts up, so it could number the lines",
                 "");
}

void read_text_values(value_sink *sink) {
  value_table file = {.sink = sink, .numberings = FROM_ZERO | FROM_ONE | BY_NAME};
  table_start(&file.rows, sink->in, NULL, (column_choice){0});
  file.rows.holds_values = true;
  while (table_next(&file.rows))
    read_line(&file);
  pass_empty_elements(&file, -1);
  if (sink->element < sink->input->sets.n_elements)
    source_fail(sink->in, "the values end after %" PRId64 " of %" PRId64 " elements", sink->element,
                sink->input->sets.n_elements);
  doubt_labels(&file.rows);
  table_free(&file.rows);
}
