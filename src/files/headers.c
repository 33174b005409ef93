/* Tells the lines above a table's data from the data, and learns what they say of its columns. */
#include "table.h"

enum { MAX_HEADINGS = 50 };

column_name name_of(word cell) {
  column_name name = {.number = -1};
  for (int i = 0; i < cell.length; i++) {
    char c = cell.text[i];
    if ((c == '(' || c == '[') && !is_digit(cell.text[i + 1]))
      break;
    if (is_digit(c) && (!i || !is_digit(cell.text[i - 1])))
      scan_digits(cell.text + i, &name.number);
    if ((is_letter(c) || c & 0x80) && name.length + 1 < (int)sizeof name.letters)
      name.letters[name.length++] = (char)(c | ' ');
  }
  return name;
}

/* As in element, id or elem_no, but not elem_a or element_type. A bare number may be a count,
 * unless it comes first. */
static bool is_label(word cell, bool is_first) {
  static const char *const stems[] = {"elements", "element", "elem", "el", "e", "cell", ""};
  column_name name = name_of(cell);
  for (size_t i = 0; name.number < 0 && i < sizeof stems / sizeof *stems; i++) {
    int length = (int)strlen(stems[i]);
    word rest = {name.letters + length, name.length - length};
    if (!strncmp(name.letters, stems[i], (size_t)length) &&
        (!rest.length ? length > 1
                      : word_among(rest, "id index idx") ||
                            ((length || is_first) && word_among(rest, "no nr num number label"))))
      return true;
  }
  return false;
}

/* The two ends of a pair get names of one series, so from_node,to_node reads as node_a,node_b.
 * A row is a y, and so comes second. */
static column_name as_end_of_pair(column_name name) {
  static const char *const ends[][2] = {
      {"from", "A"},   {"to", "B"},    {"source", "D"}, {"target", "E"}, {"src", "G"},
      {"dst", "H"},    {"start", "J"}, {"end", "K"},    {"left", "M"},   {"right", "N"},
      {"column", "P"}, {"col", "P"},   {"row", "Q"}};
  for (size_t i = 0; name.number < 0 && i < sizeof ends / sizeof *ends; i++) {
    size_t length = strlen(ends[i][0]);
    if (strncmp(name.letters, ends[i][0], length) != 0)
      continue;
    memmove(name.letters + 1, name.letters + length, sizeof name.letters - length);
    name.letters[0] = *ends[i][1];
    name.length -= (int)length - 1;
    break;
  }
  return name;
}

/* As in n1,n2 or node_a,node_b or xpos,ypos or i,j. The w of u,v,w is a weight among rows. */
static bool in_one_series(const table *rows, const column_name *a, const column_name *b) {
  if (a->number >= 0 || b->number >= 0)
    return a->number >= 0 && b->number >= 0 && !strcmp(a->letters, b->letters);
  int at = 0;
  while (at + 1 < a->length && a->letters[at] == b->letters[at])
    at++;
  return a->length && a->length == b->length && abs(a->letters[at] - b->letters[at]) <= 1 &&
         !strcmp(a->letters + at + 1, b->letters + at + 1) &&
         (rows->holds_values || (a->letters[at] != 'w' && b->letters[at] != 'w'));
}

/* The first two names of a series, with at most one between, and all that continue it. */
static void find_series(const table *rows, table_header *header) {
  table_column *columns = header->columns.data;
  const column_name *last = NULL;
  int64_t highest = -1;
  for (int64_t i = 0; i < header->columns.count; i++) {
    const column_name *name = &columns[i].name;
    bool starts = false;
    for (int64_t next = i + 1; !last && next <= i + 2 && next < header->columns.count; next++)
      starts |=
          columns[next].role == OTHER_COLUMN && in_one_series(rows, name, &columns[next].name);
    if (columns[i].role != OTHER_COLUMN)
      continue;
    header->shuffled |= name->number >= 0 && name->number < highest;
    highest = name->number > highest ? name->number : highest;
    if (!starts && !(last && in_one_series(rows, last, name)))
      continue;
    header->shuffled |= last && strcmp(last->letters, name->letters) > 0;
    columns[i].role = DATA_COLUMN;
    header->n_data++;
    last = name;
  }
}

static void add_column(const table *rows, table_header *header, word cell) {
  int64_t at = header->columns.count;
  table_column column = {
      .role = OTHER_COLUMN, .name = as_end_of_pair(name_of(cell)), .could_label = true};
  snprintf(column.text, sizeof column.text, "%.*s", SHOWN(cell));
  int wanted = rows->wanted_as ? rows->wanted_as(cell) : -1;
  if (wanted >= 0) {
    header->named_twice |= header->wanted_column[wanted] >= 0;
    for (int later = wanted + 1; later < MAX_WANTED; later++)
      header->shuffled |= header->wanted_column[later] >= 0;
    header->wanted_column[wanted] = at;
    header->n_data++;
    column.role = DATA_COLUMN;
  } else if (header->label_column < 0 && (cell.length ? is_label(cell, !at) : !at)) {
    header->label_column = at;
    column.role = LABEL_COLUMN;
  }
  bool capital = *cell.text >= 'A' && *cell.text <= 'Z';
  header->is_prose &= at ? !capital : capital && (cell.length == 1 || cell.text[1] >= 'a');
  bool has_no_break_space = strstr(column.text, "\xc2\xa0"); /* as pasted text may */
  header->is_terse &= !memchr(cell.text, ' ', (size_t)cell.length) && !has_no_break_space;
  source_push(rows->in, &header->columns, &column, sizeof column);
}

/* Whether it names the data, as no title does. */
static bool is_clear(const table_header *header) {
  return header->n_data > 1 ||
         (header->separator != ' ' && header->columns.count > 1 && header->label_column >= 0 &&
          *table_column_at(header, header->label_column)->text);
}

/* A clear header gives way only to another, and not to a line of units. */
static void describe_line(const table *rows, table_header *kept) {
  table_header header = no_header();
  header.line = rows->in->line;
  header.separator = rows->separator;
  header.is_prose = rows->separator == ' ';
  header.is_terse = rows->separator == ',' || rows->separator == ';';
  int64_t introduced = 0; /* by words up to a colon */
  for (int64_t i = 0; rows->separator == ' ' && i < rows->cells.count; i++)
    if (table_cell(rows, i).text[table_cell(rows, i).length - 1] == ':')
      introduced = i + 1;
  for (int64_t i = introduced; i < rows->cells.count; i++)
    if (rows->separator != ' ' || !strchr("([", *table_cell(rows, i).text)) /* a unit */
      add_column(rows, &header, table_cell(rows, i));
  header.is_prose |= introduced > 0;
  find_series(rows, &header);
  bool replaces = header.columns.count > 1 && (is_clear(&header) || !is_clear(kept));
  free(replaces ? kept->columns.data : header.columns.data);
  if (replaces)
    *kept = header;
}

bool cell_is_number(word cell) {
  int sign = cell.length > 3 && !memcmp(cell.text, "\xe2\x88\x92", 3) ? 3 : 0;
  int n_digits = 0;
  for (int i = sign; i < cell.length; i++) {
    char c = cell.text[i];
    n_digits += is_digit(c);
    if (!(n_digits ? strchr("0123456789.,+- eEdD", c) : strchr(".+-", c)) ||
        (c == '-' && n_digits && is_digit(cell.text[i - 1])))
      n_digits = INT32_MIN;
  }
  sign = cell.length && strchr("+-", *cell.text);
  return n_digits > 0 || cell_is_missing(cell) ||
         word_among((word){cell.text + sign, cell.length - sign}, "nan inf infinity");
}

typedef struct heading {
  int64_t words;
  int64_t numbers;
  int64_t others; /* such as 1x, which must not turn a line of data into a title */
  bool in_doubt;  /* its numbers could be data */
} heading;

static heading count_cells(const table *rows) {
  heading seen = {0};
  bool reaches_chosen = false;
  for (int64_t i = 0; i < rows->cells.count; i++)
    reaches_chosen |= column_is_chosen(&rows->columns, i);
  bool after_number = rows->separator != ' '; /* only prose starts with a number */
  for (int64_t i = 0; i < rows->cells.count; i++) {
    word cell = table_cell(rows, i);
    if ((reaches_chosen && !column_is_chosen(&rows->columns, i)) ||
        strspn(cell.text, "-=_*") >= (size_t)cell.length)
      continue;
    bool number = cell_is_number(cell);
    bool numeric = number || is_digit(cell.text[strspn(cell.text, "+-.[(\"'")]);
    seen.in_doubt |= numeric && after_number;
    after_number = number;
    seen.numbers += number;
    seen.others += numeric && !number;
    seen.words += !numeric;
  }
  seen.in_doubt |= seen.numbers && seen.numbers >= seen.words;
  return seen;
}

/* Text in the other columns may hold any separator, so the one counts that leaves only numbers in
 * the chosen columns. Failing that, the line is split as usual. */
static heading split_for_numbers(table *rows, char *text) {
  for (const char *separator = "\t;, ";; separator++) {
    rows->text_separator = *separator;
    table_split(rows, text);
    heading seen = count_cells(rows);
    if (!*separator ||
        (rows->separator == *separator && seen.numbers && !seen.words && !seen.others))
      return seen;
  }
}

/* pandas heads a table that has an index with ",0,1,2". A leading tab may just indent the data. */
static bool numbers_its_columns(const table *rows) {
  word first = table_cell(rows, 0);
  int64_t value = 0;
  int64_t i = 1;
  int64_t lag = !(first.length && word_is(table_cell(rows, 1), "1"));
  while (!parse_integer(table_cell(rows, i), &value) && value == i - lag)
    i++;
  if (i == 1 || cell_is_number(table_cell(rows, i)))
    return false;
  return first.length ? is_label(first, true)
                      : rows->separator != '\t' || is_digit(*rows->in->next);
}

static bool starts_as_header(const table_header *header) {
  return is_clear(header) && table_column_at(header, 0)->role != OTHER_COLUMN;
}

static bool ends_in_weight(const table_header *header) {
  return !strncmp(table_column_at(header, header->columns.count - 1)->name.letters, "weight", 6);
}

/* Words between blanks are more often a title or a remark than a header. */
static bool fits_data(const table *rows, const table_header *header, bool is_comment) {
  int64_t n_names = header->columns.count;
  int64_t width = rows->cells.count;
  if (!n_names || (is_clear(header) && header->separator != ' ' && !is_comment))
    return n_names;
  if (n_names == width && (header->n_data > 1 || ends_in_weight(header)))
    return true;
  if (n_names == width && rows->holds_values && header->label_column <= 0)
    return true;
  if (is_comment && n_names != width)
    return starts_as_header(header) &&
           (header->is_terse || (header->n_data == n_names && n_names + 1 == width));
  if (is_comment)
    return header->is_terse;
  if (header->separator != ' ')
    return header->separator == rows->separator && (n_names >= width || header->is_terse);
  return starts_as_header(header) ||
         (n_names == width && !header->is_prose && is_blank(rows->separator));
}

/* A line that is no header must not look like one. */
static void drop_header(table *rows, table_header *header, bool is_comment) {
  bool hints_at_label =
      !is_comment && !header->label_column && header->separator == ' ' && !header->is_prose;
  rows->doubts.may_be_labelled |=
      !header->label_column && header->columns.count == rows->cells.count;
  if (!rows->columns.ranges.count && (hints_at_label || (rows->wanted_as && header->shuffled)))
    table_refuse(rows, header->line, "the line seems to name columns, but not one each",
                 "--skip-lines and --columns choose the data");
  free(header->columns.data);
  *header = no_header();
}

/* Now that the first line of data is at hand. */
static void settle_header(table *rows, table_header *comment) {
  table_header *header = &rows->header;
  if (rows->columns.ranges.count || !fits_data(rows, header, false)) {
    drop_header(rows, header, false);
    if (rows->columns.ranges.count || !fits_data(rows, comment, true))
      drop_header(rows, comment, true);
    *header = *comment;
    header->is_prose = true;
    *comment = no_header();
  }
  if (header->named_twice)
    table_refuse(rows, header->line, "two columns have one name", "choose with --columns");
  table_column *first = header->columns.data;
  if (header->label_column || *first->text || table_cell(rows, 0).length)
    return;
  first->role = OTHER_COLUMN; /* the whole table stands one column to the right */
  header->label_column = -1;
  if (!first[1].name.length)
    table_refuse(rows, header->line, "the line could be a header or data",
                 "remove the empty first column, or use --skip-lines");
}

/* Text may hold any separator, so below a header with a column for it only the header's counts. */
static void keep_separator(table *rows, const table_header *header) {
  int64_t n_numeric = header->n_data + (header->label_column >= 0 && !rows->wanted_as);
  bool has_text = is_clear(header) && n_numeric < header->columns.count &&
                  (header->separator != ' ' || starts_as_header(header));
  rows->text_separator = (char)(has_text && !rows->columns.ranges.count ? header->separator : 0);
}

/* Of a line that has been split. % starts one too, unless it is part of a header's first name. */
static bool take_comment(table *rows, char *text, table_header *comment) {
  char *mark = text + strspn(text, " \t");
  bool quoted = !strncmp(mark, "\"#", 2);
  if (table_starts_with_text(rows, mark))
    return false;
  if (*mark == '#' ? rows->cells.count > 0
                   : !quoted && !(*mark == '%' && (count_cells(rows).numbers || is_blank(mark[1]))))
    return false;
  rows->doubts.below_comment = true;
  table_split(rows, mark + 1 + quoted + (quoted && mark[2] == '"'));
  if (!count_cells(rows).numbers || (rows->cells.count > 2 && numbers_its_columns(rows)))
    describe_line(rows, comment);
  if (comment->is_terse && !is_clear(&rows->header))
    keep_separator(rows, comment);
  return true;
}

/* Below a header, a line with any number is data. */
static bool is_data(const table *rows, heading seen) {
  const table_header *header = &rows->header;
  bool below_header = is_clear(header) && (header->separator != ' ' || starts_as_header(header));
  if (!(below_header && header->n_data > 1) && numbers_its_columns(rows))
    return false;
  return seen.words ? seen.numbers > seen.words || (seen.numbers && below_header)
                    : seen.numbers + seen.others > 0;
}

static void reach_data(table *rows, table_header *comment) {
  source *in = rows->in;
  int64_t doubtful_line = 0; /* what stands above a clear header is a title */
  int64_t leading_numbers = 0;
  int n_headings = 0;
  while (n_headings < MAX_HEADINGS && source_line(in)) {
    char *text = in->at;
    table_split(rows, text);
    if (take_comment(rows, text, comment))
      continue;
    rows->header.is_prose |= !rows->cells.count;
    if (!rows->cells.count)
      continue;
    heading seen = count_cells(rows);
    if (rows->columns.ranges.count && seen.words + seen.others)
      seen = split_for_numbers(rows, text);
    if (is_data(rows, seen)) {
      rows->n_lines = 1;
      table_split(rows, text);
      if (leading_numbers >= rows->cells.count && !doubtful_line)
        doubtful_line = rows->doubts.title_line;
      break;
    }
    n_headings++;
    rows->doubts.title_line = in->line;
    leading_numbers = is_digit(*table_cell(rows, 0).text) ? seen.numbers : 0;
    bool numbered = numbers_its_columns(rows);
    if (seen.words || numbered)
      describe_line(rows, &rows->header);
    if (seen.in_doubt && !numbered && !doubtful_line)
      doubtful_line = in->line;
    if (rows->header.line == in->line && is_clear(&rows->header) && (numbered || !seen.in_doubt))
      doubtful_line = 0;
    keep_separator(rows, &rows->header);
  }
  if (doubtful_line)
    table_refuse(rows, doubtful_line,
                 "words stand among numbers, so the line could be a title or data",
                 "--skip-lines passes over a title, and --columns over words");
  if (!rows->n_lines && n_headings && (n_headings == MAX_HEADINGS || !is_clear(&rows->header)))
    source_fail(in, "expected lines of numbers, found only text");
}

bool table_find_data(table *rows) {
  table_header comment = no_header();
  reach_data(rows, &comment);
  if (rows->n_lines)
    settle_header(rows, &comment);
  free(comment.columns.data);
  return rows->n_lines && !rows->in->status;
}
