/* Refuses a table whose numbers show that some line or column may be no data. */
#include "table.h"

#include "support/numbers.h"

#define IF_DATA ", or --columns 1- if all is data"

void table_refuse(const table *rows, int64_t line, const char *doubt, const char *way_out) {
  rows->in->line = line;
  source_fail(rows->in, "%s: %s", doubt,
              rows->takes_options
                  ? way_out
                  : "give each column a name, as in element,v1,v2 or element,color, "
                    "and start titles with #");
}

static int64_t number_in(const table *rows, int64_t column) {
  int64_t number = 0;
  bool whole = parse_integer(table_cell(rows, column), &number) == INTEGER_EXACT;
  return whole && number < INT64_MAX ? number : -1;
}

static int64_t first_unlabelled(const table *rows) { return !rows->header.label_column; }

/* From the column `from` on. */
static bool lists_within(const table *rows, int64_t from, int64_t low, int64_t high) {
  for (int64_t i = from; i < rows->cells.count; i++)
    if (number_in(rows, i) >= low && number_in(rows, i) <= high)
      return true;
  return false;
}

static void watch_first_line(table *rows) {
  table_doubts *seen = &rows->doubts;
  int64_t width = rows->cells.count;
  seen->first_line = rows->in->line;
  seen->first_width = width;
  seen->narrowest = INT64_MAX;
  seen->by_blanks = rows->separator == ' ';
  seen->line_counts = seen->line_counts_down = width > 1;
  for (int64_t i = 0; i < width; i++) {
    seen->line_counts &= number_in(rows, i) == i;
    seen->line_counts_down &= number_in(rows, i) == width - 1 - i;
  }
  seen->first_number = number_in(rows, first_unlabelled(rows));
  seen->last_number = -1;
  seen->column_counts = seen->column_rises = seen->column_sizes = seen->chained = seen->holds_next =
      true;
  seen->always_real = seen->always_whole = UINT64_MAX;
}

/* A bit for each of the first columns, and the highest for the last of each line. */
static void watch_spelling(table *rows) {
  uint64_t real = 0;
  uint64_t whole = 0;
  for (int64_t i = 0; i < rows->cells.count; i++) {
    word cell = table_cell(rows, i);
    uint64_t bit = (i < 63 ? 1ULL << i : 0) | (uint64_t)(i + 1 == rows->cells.count) << 63;
    if (cell.length && is_digit(*cell.text))
      *(strcspn(cell.text, ".,") < (size_t)cell.length ? &real : &whole) |= bit;
  }
  rows->doubts.always_real &= real;
  rows->doubts.always_whole &= whole;
}

void table_watch(table *rows) {
  table_doubts *seen = &rows->doubts;
  int64_t width = rows->cells.count;
  if (rows->n_lines == 1)
    watch_first_line(rows);
  else {
    seen->widest = max64(seen->widest, width);
    seen->narrowest = min64(seen->narrowest, width);
  }
  if (rows->n_lines == 2)
    seen->meets_first_line = lists_within(rows, 0, 0, seen->first_width - 1);
  if (seen->always_whole && (seen->always_real || rows->holds_values))
    watch_spelling(rows);
  if (!seen->column_rises && !seen->column_sizes)
    return;
  int64_t from = first_unlabelled(rows);
  int64_t first = number_in(rows, from);
  seen->column_rises &= first > seen->last_number;
  seen->last_number = first;
  seen->column_sizes &= first == width - 1 && width > 2;
  seen->column_counts &=
      first >= 0 && first - (rows->n_lines - 1) == seen->first_number && width > from + 1;
  /* In a chain of elements, each starts with a row of the one above. */
  seen->chained = seen->chained && seen->holds_next && !lists_within(rows, from + 1, first, first);
  seen->holds_next = seen->chained && lists_within(rows, from + 1, first + 1, first + 1);
}

bool table_column_counts(const table *rows) {
  const table_doubts *seen = &rows->doubts;
  int64_t least = seen->title_line && !rows->header.line ? 2 : seen->first_number <= 1 ? 3 : 4;
  return seen->column_counts && !seen->chained && rows->n_lines >= least;
}

/* pandas numbers its columns. It writes lines of one length, and reals where it fills them up. */
void table_doubt_first_line(const table *rows, bool is_own_text) {
  const table_doubts *seen = &rows->doubts;
  if (!table_first_line_is_open(rows) || rows->n_lines < 2)
    return;
  bool one_short = seen->narrowest == seen->first_width + 1 && seen->widest == seen->narrowest;
  bool ragged = seen->narrowest < seen->first_width && !rows->saw_decimal_point;
  bool is_data = is_own_text || seen->below_comment || (seen->column_counts && seen->chained) ||
                 (ragged && seen->meets_first_line) || seen->widest > seen->first_width;
  if (one_short
          ? (seen->line_counts || seen->line_counts_down) && (seen->indented || !seen->by_blanks)
          : seen->line_counts && !is_data)
    table_refuse(rows, seen->first_line, "the line counts up, so it could number the columns",
                 one_short ? "use --skip-lines 1 --columns 2-" IF_DATA
                           : "use --skip-lines 1" IF_DATA);
}

/* pandas, R, MATLAB and spreadsheets make up names, which say nothing of what a column holds. */
bool table_starts_unnamed(const table *rows) {
  int64_t at = first_unlabelled(rows);
  if (at >= rows->header.columns.count)
    return !rows->header.line;
  table_column *column = table_column_at(&rows->header, at);
  word letters = {column->name.letters, column->name.length};
  return column->name.number >= 0 && (!letters.length || word_among(letters, "var column") ||
                                      (letters.length == 1 && *column->text == 'V'));
}

void table_doubt_columns(const table *rows) {
  const table_doubts *seen = &rows->doubts;
  int64_t first = first_unlabelled(rows);
  if (rows->columns.ranges.count || !table_starts_unnamed(rows))
    return;
  if (table_column_counts(rows))
    table_refuse(rows, seen->first_line,
                 first ? "column 2 counts up, so it could number the lines"
                       : "column 1 counts up, so it could number the lines",
                 first ? "use --columns 3-, or --columns 2- if it holds rows"
                       : "use --columns 2-" IF_DATA);
  if (rows->header.line)
    return;
  if (seen->may_be_labelled && seen->column_rises && !seen->chained && rows->n_lines > 2)
    table_refuse(rows, seen->first_line, "column 1 rises, and the text above could call it a label",
                 "use --columns 2-" IF_DATA);
  if (seen->column_sizes && rows->n_lines > 2)
    table_refuse(rows, seen->first_line, "column 1 could count the rows on each line",
                 "use --columns 2-" IF_DATA);
  if (seen->always_real && seen->always_whole && rows->n_lines > 1)
    table_refuse(rows, seen->first_line,
                 "one column holds reals and another integers, so one could be weights",
                 "choose the rows with --columns" IF_DATA);
}

/* Between blanks, a number in a column of text may be that of a longer line. */
void table_doubt_others(const table *rows, const char *data) {
  for (int64_t i = 0; i < rows->header.columns.count; i++) {
    const table_column *column = table_column_at(&rows->header, i);
    if (column->role != OTHER_COLUMN || !column->n_numbers)
      continue;
    rows->in->line = rows->header.line;
    if (column->n_numbers > column->n_words || rows->header.separator == ' ')
      source_fail(rows->in,
                  "column %" PRId64
                  ", \"%s\", holds numbers that may be no %s: choose with --columns" IF_DATA,
                  i + 1, column->text, data);
    source_warn(rows->in, "column %" PRId64 ", \"%s\", is text, so the numbers in it are not read",
                i + 1, column->text);
  }
}
