/* Our own text: an element per line, as its rows. */
#include "formats.h"
#include "table.h"

#include "support/numbers.h"

/* Takes the cells as far as they are bare digits, and returns how many those are. */
static int64_t take_plain_rows(builder *mesh, const table *rows) {
  const word *cells = rows->cells.data;
  int64_t count = rows->cells.count;
  if (mesh->options->has_padding ||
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

static int64_t row_in(table *rows, word cell) {
  int64_t row = -1;
  if (cell_is_missing(cell))
    return row;
  cell = table_number(rows, cell);
  integer_form form = parse_integer(cell, &row);
  if (form == INTEGER_NONE || form == INTEGER_FRACTION)
    source_fail(rows->in,
                "expected a row, found \"%.*s\", which is not a whole number: --columns and "
                "--skip-lines pass over what is no data",
                SHOWN(cell));
  return form ? word_integer(rows->in, cell, "a row", INT64_MIN, INT64_MAX) : row;
}

static void read_line(builder *mesh, table *rows) {
  const table_header *header = &rows->header;
  int64_t element = builder_count(mesh);
  int64_t place = take_plain_rows(mesh, rows);
  for (int64_t i = place; i < rows->cells.count; i++)
    if (table_cell(rows, i).length)
      builder_row_or_padding(mesh, row_in(rows, table_cell(rows, i)), place++);
  if (!place && header->line && (header->label_column < 0 || !header->n_data)) {
    table_doubt_others(rows, "rows");
    source_fail(mesh->in,
                "the line has nothing in the columns of rows: choose them with --columns");
  }
  if (header->label_column >= 0) {
    element = table_integer(rows, rows->label, "an element's number", 0, INT64_MAX);
    int64_t count = builder_count(mesh);
    if (count && *table_column_at(header, header->label_column)->text &&
        ((int64_t *)mesh->element_names.data)[count - 1] == element)
      source_fail(mesh->in,
                  "element %" PRId64 " is on the line above too: put all of an element's rows on "
                  "one line, or use --columns 1- if the column holds rows",
                  element);
  }
  builder_element(mesh, element, SHAPE_NONE);
  builder_watch_padding(mesh);
}

/* Under element,row each line may be an element, or a pair of rows. */
static void doubt_pairs(const table *rows) {
  const table_header *header = &rows->header;
  if (header->columns.count == 2 && header->label_column >= 0 && rows->n_lines &&
      table_column_at(header, 1 - header->label_column)->name.number < 0 &&
      max64(rows->doubts.first_width, rows->doubts.widest) <= 2)
    table_refuse(rows, header->line, "both columns could hold rows",
                 "head them element,n1 to name elements, or choose with --columns");
}

static int64_t distinct_rows_from(builder *mesh, int64_t first_entry) {
  key_set seen = {0};
  for (int64_t i = first_entry; i < mesh->entries.count && !mesh->in->status; i++)
    if (key_set_add(&seen, ((int64_t *)mesh->entries.data)[i]) < 0)
      source_fail_memory(mesh->in);
  int64_t count = seen.keys.count;
  key_set_free(&seen);
  return count;
}

/* Whether one of the first line's few numbers counts the other lines. That can be chance, so the
 * line must also differ from the next in length, or have a number that could count the rows. */
static bool first_line_counts_others(builder *mesh) {
  const int32_t *starts = mesh->starts.data;
  const int64_t *first = mesh->entries.data;
  int64_t others = builder_count(mesh) - 1;
  int32_t width = starts[1];
  if (!width || width > 4)
    return false;
  if (first[0] == others && starts[2] != 2 * width &&
      (others > 2 || width == 1 || !first[width - 1]))
    return true;
  if (width == 3 && first[2] >= 10 && first[2] <= 11 && first[0] == others - first[1])
    return true; /* hMETIS, with a line for each vertex's weight */
  int64_t largest_other = 0;
  bool counts = false;
  for (int32_t i = 0; i < width; i++)
    if (!counts && first[i] == others)
      counts = true;
    else
      largest_other = max64(largest_other, first[i]);
  return counts && first[0] && others > 2 && largest_other >= distinct_rows_from(mesh, width);
}

/* No program heads such text with numbers. */
static bool is_own_text(const table *rows) {
  const char *path = rows->in->path;
  const char *ending = strrchr(path, '.');
  return rows->doubts.by_blanks && (!strcmp(path, "<stdin>") || strstr(path, ".ws.gz") ||
                                    (ending && !strcasecmp(ending, ".ws")));
}

void read_write_sets(builder *mesh) {
  table rows;
  table_start(&rows, mesh->in, mesh->options, mesh->columns);
  while (table_next(&rows))
    read_line(mesh, &rows);
  table_doubt_others(&rows, "rows");
  doubt_pairs(&rows);
  table_doubt_first_line(&rows, is_own_text(&rows));
  if (!mesh->in->status && rows.n_lines > 2 && table_first_line_is_open(&rows) &&
      first_line_counts_others(mesh))
    table_refuse(&rows, rows.doubts.first_line, "the line could count the others",
                 "use --skip-lines 1, or --format hgr or metis, or --columns 1- if all is data");
  table_doubt_columns(&rows);
  builder_doubt_padding(mesh);
  table_free(&rows);
}
