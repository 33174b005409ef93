/* Splits a table's lines into cells. */
#include "table.h"

#include "formats.h"

enum { SPACE = 1, TAB = 2, COMMA = 4, SEMICOLON = 8, QUOTE = 16, STOP = 32 };

static const uint8_t kind_of[256] = {[' '] = SPACE, ['\t'] = TAB, [','] = COMMA, [';'] = SEMICOLON,
                                     ['"'] = QUOTE, ['#'] = STOP, [0] = STOP};

static int kind(char c) { return kind_of[(unsigned char)c]; }

void table_start(table *rows, source *in, const colorsched_input_options *options,
                 column_choice columns) {
  *rows = (table){.in = in,
                  .columns = columns,
                  .takes_options = options,
                  .skips_lines = options && options->skip_lines,
                  .header = no_header(),
                  .doubts.indented = *in->next == ' '};
  refuse_foreign_binary(in);
}

void table_free(table *rows) {
  free(rows->cells.data);
  free(rows->header.columns.data);
}

static bool has_text(const table *rows) {
  return rows->text_separator || rows->columns.ranges.count;
}

/* A spreadsheet's error cell must not pass for a comment, and so cut its line short. */
static bool starts_comment(char *text) {
  word w = {text, (int)strcspn(text, " \t,;\"")};
  return *text == '#' && !word_among(w, "#N/A #REF! #VALUE! #DIV/0! #NUM! #NAME? #NULL! #SPILL!");
}

static bool is_text_column(const table *rows, int64_t column) {
  const table_header *header = &rows->header;
  if (rows->columns.ranges.count)
    return column && !column_is_chosen(&rows->columns, column);
  return column < header->columns.count && table_column_at(header, column)->role == OTHER_COLUMN;
}

bool table_starts_with_text(const table *rows, const char *line) {
  const char *mark = line + (*line == '"');
  if ((*mark != '#' && *mark != '%') || rows->text_separator == ' ' || !rows->text_separator ||
      !is_text_column(rows, 0))
    return false;
  const char *at = mark;
  while ((at = strchr(at + 1, rows->text_separator)) && !is_digit(at[1 + strspn(at + 1, " \"")]))
    continue;
  if (at && mark == line)
    source_fail(rows->in,
                "the line could be a comment or data: remove it, or put its text in quotes");
  return at;
}

/* The end of the line's cells, and the kinds of character before it, outside quotes. */
static char *survey(const table *rows, char *text, int *kinds) {
  char *end = text;
  int seen = 0;
  int64_t column = 0;
  for (;; end++) {
    for (; kind(*end) < QUOTE; end++) {
      seen |= kind(*end);
      column += *end == rows->text_separator && *end != ' ';
    }
    char *closing = *end == '"' ? strchr(end + 1, '"') : NULL;
    bool within_text = has_text(rows) && end > text &&
                       (!kind(end[-1]) || (column && is_text_column(rows, column)));
    if (!*end || (!within_text && starts_comment(end)))
      break;
    seen |= kind(*end);
    if (closing)
      end = closing;
  }
  *kinds = seen;
  return end;
}

static char choose_separator(table *rows, const char *text, int kinds) {
  char kept = rows->text_separator;
  if (!kept && rows->columns.ranges.count)
    kept = rows->last_separator;
  if (kinds & kind(kept) & ~STOP)
    return kept;
  if (kinds & SEMICOLON)
    return ';';
  if (kinds & COMMA && !(kinds & TAB && is_digit(strchr(text, ',')[1])))
    return ',';
  if (kinds & TAB && (!(kinds & SPACE) || has_text(rows) || !rows->n_lines))
    return '\t';
  return kinds & (SPACE | TAB) ? ' ' : 0;
}

/* A line such as "1,5" is two cells or one, as the rest of the file decides. */
static void settle_commas(table *rows, char *text, const char *end) {
  char *comma = rows->separator == ',' ? text + strspn(text, " +-0123456789") : NULL;
  bool lone = comma && comma > text && *comma == ',' && is_digit(comma[-1]) && is_digit(comma[1]) &&
              comma + 1 + strspn(comma + 1, "0123456789eE+-") >= end;
  if (!lone && rows->separator)
    rows->last_separator = rows->separator;
  if (lone && (rows->last_separator == ';' || rows->last_separator == '\t'))
    rows->separator = 0;
  else if (rows->last_separator != ',')
    rows->saw_lone_comma |= lone;
  else
    rows->saw_lone_comma = false;
  if (rows->saw_lone_comma && rows->last_separator)
    source_fail(rows->in, "lines differ in their separators, so a comma could be a decimal comma: "
                          "use one separator, and decimal points");
}

static char *cell_end(char *at, const char *end, int stops) {
  for (; at < end && !(kind(*at) & stops); at++)
    if (*at == '"') {
      char *closing = memchr(at + 1, '"', (size_t)(end - at - 1));
      at = closing ? closing : at;
    }
  return at;
}

static void cut_cells(table *rows, char *at, const char *end) {
  bool by_blanks = rows->separator == ' ';
  int stops = by_blanks ? SPACE | TAB : rows->separator ? kind(rows->separator) : 0;
  rows->cells.count = 0;
  if (!array_reserve(&rows->cells, 1, sizeof(word)))
    source_fail_memory(rows->in);
  int64_t filled = 0;
  while (at < end) {
    char *stop = cell_end(at, end, stops);
    word cell = word_trimmed(at, stop);
    if (rows->n_lines && cell.length && *cell.text == '"' && !strchr(cell.text + 1, '"'))
      source_fail(rows->in, "a cell in quotes goes on past the line's end: remove its line break");
    if (cell.length > 1 && *cell.text == '"' && cell.text[cell.length - 1] == '"')
      cell = word_trimmed(cell.text + 1, cell.text + cell.length - 1);
    if (cell.length || !by_blanks)
      source_push(rows->in, &rows->cells, &cell, sizeof cell);
    if (cell.length)
      filled = rows->cells.count;
    at = stop + 1;
  }
  rows->cells.count = filled;
}

void table_split(table *rows, char *text) {
  int kinds = 0;
  char *end = survey(rows, text, &kinds);
  char *padded_end = end;
  while (end > text && kind(end[-1]) && kind(end[-1]) < QUOTE)
    end--;
  while (text < end && *text == ' ')
    text++;
  char after = *end;
  if (end < padded_end || kinds & SPACE) {
    *end = 0;
    survey(rows, text, &kinds);
    *end = after;
  }
  rows->separator = choose_separator(rows, text, kinds);
  if (rows->n_lines) {
    if (!rows->last_separator && end < padded_end && after == ';' && kinds == COMMA)
      rows->last_separator = ';';
    settle_commas(rows, text, end);
  }
  cut_cells(rows, text, end);
  if (rows->n_lines && rows->cells.count && starts_comment(table_cell(rows, 0).text) &&
      !table_starts_with_text(rows, text))
    rows->cells.count = 0; /* a comment that a spreadsheet has quoted */
}

/* Nearly every line is bare cells and the separator of the line before, and takes one pass. */
static bool split_plain(table *rows, char *at) {
  char separator = rows->last_separator;
  rows->cells.count = 0;
  while (*at) {
    while (*at == ' ')
      at++;
    char *text = at;
    while (!kind(*at))
      at++;
    if (*at && (*at != separator || at == text))
      return false;
    if (at > text)
      source_push(rows->in, &rows->cells, &(word){text, (int)(at - text)}, sizeof(word));
    at += *at != 0;
  }
  return true;
}

static bool next_data(table *rows) {
  source *in = rows->in;
  while (source_line(in)) {
    if (!table_starts_with_text(rows, in->at) && *in->at == '%')
      continue;
    rows->plain = split_plain(rows, in->at);
    if (!rows->plain)
      table_split(rows, in->at);
    if (rows->cells.count) {
      rows->n_lines++;
      return !in->status;
    }
  }
  return false;
}

/* "1,000", "1 050" and "5,00" split into a number and one with a needless zero. Numbers that are
 * padded with zeros to one width do not look so. */
static void refuse_split_numbers(table *rows) {
  const word *cells = rows->cells.data;
  for (int64_t i = 1; i < rows->cells.count; i++) {
    word head = cells[i - 1];
    word tail = cells[i];
    if (*tail.text != '0' || tail.length <= head.length || !head.length)
      continue;
    int64_t ignored = 0;
    bool joined = head.text + head.length + 1 == tail.text &&
                  (tail.text[-1] == ',' || (tail.text[-1] == ' ' && tail.length == 3));
    if (joined && scan_digits(head.text, &ignored) == tail.text - 1 &&
        scan_digits(tail.text, &ignored) == tail.text + tail.length)
      source_fail(rows->in,
                  "\"%.*s%c%.*s\" could be one number or two: save numbers without grouping, "
                  "decimal commas or leading zeros",
                  SHOWN(head), tail.text[-1], SHOWN(tail));
  }
}

/* A word above a number shows a header, which the chosen columns alone may not. */
static void doubt_first_words(table *rows) {
  for (int64_t i = 0; i < rows->cells.count && i < 64; i++) {
    word cell = table_cell(rows, i);
    if (rows->n_lines == 1 && cell.length && !cell_is_number(cell))
      rows->first_words |= 1ULL << i;
    else if (rows->first_words >> i & cell_is_number(cell) && !rows->doubts.title_line &&
             !rows->skips_lines)
      table_refuse(rows, rows->doubts.first_line,
                   "the line has a word above a number, so it could be a header",
                   "use --skip-lines 1, or give the table a header");
  }
}

/* Among integers that are saved as reals, 2.000 is two. Among plain ones it may be two thousand. */
static void refuse_grouping_points(table *rows) {
  table_doubts *seen = &rows->doubts;
  for (int64_t i = 0; i < rows->cells.count; i++) {
    word cell = table_cell(rows, i);
    if (!seen->saw_bare_digits && cell.length)
      seen->saw_bare_digits = strspn(cell.text, "0123456789") >= (size_t)cell.length;
    if (cell.length > 4 && cell.length < 8 && !seen->thousands_line && *cell.text != '0' &&
        !memcmp(cell.text + cell.length - 4, ".000", 4))
      seen->thousands_line = rows->in->line;
  }
  if (!seen->saw_bare_digits || !seen->thousands_line)
    return;
  rows->in->line = seen->thousands_line;
  source_fail(rows->in, "a point before 000 could group thousands, since other numbers have none: "
                        "save numbers without grouping");
}

static void keep_chosen_columns(table *rows) {
  word *cells = rows->cells.data;
  int64_t width = rows->cells.count;
  if (rows->n_lines <= 2)
    doubt_first_words(rows);
  rows->cells.count = 0;
  for (int64_t i = 0; i < width; i++)
    if (column_is_chosen(&rows->columns, i))
      cells[rows->cells.count++] = cells[i];
  if (!rows->cells.count)
    source_fail(rows->in, "the line has nothing in the chosen columns");
}

static void refuse_idle_columns(const table *rows) {
  const column_range *ranges = rows->columns.ranges.data;
  for (int64_t i = 0; rows->n_lines && i < rows->columns.ranges.count; i++)
    if (ranges[i].first >= rows->doubts.widest && ranges[i].first >= rows->doubts.first_width)
      source_fail(rows->in, "no line reaches column %" PRId64 " of --columns", ranges[i].first + 1);
}

/* As in element,nodes or element,n1: the one name beside the label is that of all the data. */
static void widen_lone_column(table_header *header) {
  if (header->columns.count != 2 || header->label_column < 0 || header->n_data)
    return;
  table_column_at(header, 1 - header->label_column)->role = DATA_COLUMN;
  header->n_data = 1;
}

/* Returns whether it is a number. */
static bool note_other_cell(table_column *column, word cell) {
  int64_t number = 0;
  if (!cell_is_number(cell)) {
    column->n_words++;
    return false;
  }
  bool whole = parse_integer(cell, &number) == INTEGER_EXACT;
  column->has_fraction |= !whole;
  column->has_point |= strcspn(cell.text, ".,") < (size_t)cell.length;
  column->could_label &=
      whole && number >= 0 && (!column->n_numbers || number != column->last_number);
  column->last_number = number;
  column->n_numbers += !cell_is_missing(cell);
  return true;
}

/* Empties the cells that the header shows to be no data. Text may run on past its column. */
static void sift_cells(table *rows) {
  const table_header *header = &rows->header;
  word *cells = rows->cells.data;
  bool is_open = rows->holds_values || (header->n_data == 1 && !header->label_column &&
                                        header->columns.count == 2 && header->separator != ' ');
  bool in_text = false;
  rows->label = (word){"", 0};
  for (int64_t i = 0; i < rows->cells.count; i++) {
    bool keep = true;
    if (!cells[i].length)
      continue;
    if (i >= header->columns.count) {
      keep = !in_text || (rows->separator != ' ' && cell_is_number(cells[i]));
      if (keep && !is_open)
        table_refuse(rows, rows->in->line, "the line has more cells than the header has names",
                     "add the names, or choose with --columns");
    } else if (i == header->label_column) {
      rows->label = cells[i];
      keep = false;
    } else if (table_column_at(header, i)->role == OTHER_COLUMN) {
      bool is_number = note_other_cell(table_column_at(header, i), cells[i]);
      in_text = !is_number && i + 1 == header->columns.count;
      keep = is_number && rows->holds_values;
    }
    if (!keep)
      cells[i].length = 0;
  }
}

bool table_next(table *rows) {
  if (!(rows->n_lines ? next_data(rows) : table_find_data(rows))) {
    refuse_idle_columns(rows);
    return false;
  }
  table_watch(rows);
  if (rows->n_lines == 1)
    widen_lone_column(&rows->header);
  if (rows->header.line)
    sift_cells(rows);
  if (rows->columns.ranges.count)
    keep_chosen_columns(rows);
  refuse_split_numbers(rows);
  if (!rows->holds_values)
    refuse_grouping_points(rows);
  return !rows->in->status;
}

/* 1,234 is a thousand and more in one country, and little more than one in the next. */
static bool could_group_thousands(word cell, const char *comma) {
  const char *first = cell.text + (*cell.text == '-' || *cell.text == '+');
  return comma - first >= 1 && comma - first <= 3 && *first != '0' &&
         cell.text + cell.length - comma == 4 && is_digit(comma[2]);
}

static void replace_decimal_comma(table *rows, word cell, char *comma) {
  size_t after = (size_t)(cell.text + cell.length - comma - 1);
  if (memchr(comma + 1, ',', after) || memchr(cell.text, '.', (size_t)cell.length) ||
      could_group_thousands(cell, comma))
    source_fail(rows->in,
                "in \"%.*s\" a comma could group thousands or be a decimal comma: save numbers "
                "without grouping, and with decimal points",
                SHOWN(cell));
  *comma = '.';
  rows->saw_decimal_comma = true;
}

word table_number(table *rows, word cell) {
  if (cell.length > 3 && !memcmp(cell.text, "\xe2\x88\x92", 3)) {
    cell = (word){cell.text + 2, cell.length - 2};
    *cell.text = '-';
  }
  size_t length = (size_t)cell.length;
  if (!length || is_letter(*cell.text) || (rows->plain && rows->saw_decimal_point))
    return cell;
  if (memchr(cell.text, ' ', length))
    source_fail(rows->in,
                "\"%.*s\" is not one number: use one kind of separator, no decimal commas between "
                "blanks, and no blanks between thousands",
                SHOWN(cell));
  char *comma = memchr(cell.text, ',', length);
  if (comma)
    replace_decimal_comma(rows, cell, comma);
  else if (!rows->saw_decimal_point)
    rows->saw_decimal_point = memchr(cell.text, '.', length);
  if (rows->saw_decimal_comma && rows->saw_decimal_point)
    source_fail(rows->in, "the file has both decimal commas and points, which could group "
                          "thousands: save numbers without grouping, and with decimal points");
  return cell;
}
