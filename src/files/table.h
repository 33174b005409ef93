/* Tables of numbers as people type them and as spreadsheets, NumPy, pandas and R save them.
 * docs/colorsched.1 has the rules. */
#ifndef COLORSCHED_FILES_TABLE_H
#define COLORSCHED_FILES_TABLE_H

#include "columns.h"
#include "tokens.h"

enum { MAX_WANTED = 4 };

/* A name's letters in lower case, and its last number or -1. A unit in brackets is left out. */
typedef struct column_name {
  char letters[32];
  int length;
  int64_t number;
} column_name;

column_name name_of(word cell);

typedef struct table_column {
  enum { DATA_COLUMN, LABEL_COLUMN, OTHER_COLUMN } role;
  column_name name;
  char text[44];
  /* What an other column has held so far. */
  int64_t n_words;
  int64_t n_numbers;
  int64_t last_number;
  bool has_point;
  bool has_fraction;
  bool could_label; /* whole numbers from 0, each another than the last */
} table_column;

/* What a line above the data says about the columns. */
typedef struct table_header {
  int64_t line; /* 0 if there is none */
  array columns;
  int64_t n_data;       /* the columns of one series such as n1,n2, and those that are wanted */
  int64_t label_column; /* names the element; -1 if none does */
  int64_t wanted_column[MAX_WANTED]; /* -1 if absent */
  char separator;
  bool named_twice; /* a wanted column */
  bool shuffled;    /* as in v2,v1 or x1,x2,y1,y2 or y,x */
  bool is_prose;    /* a sentence, a comment, or above an empty line */
  bool is_terse;    /* single words between commas or semicolons */
} table_header;

static inline table_header no_header(void) {
  return (table_header){.label_column = -1, .wanted_column = {-1, -1, -1, -1}};
}

static inline table_column *table_column_at(const table_header *header, int64_t column) {
  return (table_column *)header->columns.data + column;
}

/* Programs number a table's columns and lines, and those numbers then look like data. */
typedef struct table_doubts {
  int64_t title_line; /* the last line of text above the data, or 0 */
  bool below_comment;
  bool indented;
  bool may_be_labelled; /* a line above has a word per column, and the first is that of a label */
  int64_t first_line;   /* of data; these describe it */
  int64_t first_width;
  bool by_blanks;
  bool line_counts; /* 0 1 2 and so on */
  bool line_counts_down;
  bool meets_first_line; /* the second has one of those numbers */
  int64_t widest;        /* of the other lines */
  int64_t narrowest;
  int64_t first_number;
  bool column_counts; /* each line so far starts with one more than the last */
  bool column_rises;  /* or with a greater number */
  int64_t last_number;
  bool column_sizes; /* or with the count of its other numbers */
  bool chained;
  bool holds_next;
  uint64_t always_real; /* a bit per column, by its spelling */
  uint64_t always_whole;
  bool saw_bare_digits;
  int64_t thousands_line; /* the first with a number like 2.000 */
} table_doubts;

typedef struct table {
  source *in;
  column_choice columns;
  bool takes_options; /* as only the main file does */
  bool skips_lines;
  int (*wanted_as)(word name); /* which of the columns to find by name it is, or -1 */
  bool holds_values;           /* the numbers of other columns are data too */
  table_header header;
  table_doubts doubts;
  /* Of word: the current line, without empty cells at its end. Those that are no data are emptied.
   */
  array cells;
  word label;
  int64_t n_lines;      /* of data, so far */
  uint64_t first_words; /* a bit for each column in which the first line has a word */

  char text_separator; /* the only one, if some column may hold the others as text */
  char separator;      /* of the current line: a comma, semicolon, tab or space; 0 for one cell */
  char last_separator; /* of the data so far, lines like "1,5" aside */
  bool plain;          /* no cell of the current line holds a blank or a comma */
  bool saw_lone_comma;
  bool saw_decimal_comma;
  bool saw_decimal_point;
} table;

/* `options` is NULL for values and colorings. */
void table_start(table *rows, source *in, const colorsched_input_options *options,
                 column_choice columns);
void table_free(table *rows);

/* Moves to the next line of data, past titles, headers, comments and empty lines. */
bool table_next(table *rows);

static inline word table_cell(const table *rows, int64_t column) {
  return column < rows->cells.count ? ((word *)rows->cells.data)[column] : (word){"", 0};
}

/* The cell as the number parsers take it: with a decimal point, and an ASCII minus sign. */
word table_number(table *rows, word cell);

static inline int64_t table_integer(table *rows, word cell, const char *what, int64_t low,
                                    int64_t high) {
  int64_t value = 0;
  if (cell.length && scan_digits(cell.text, &value) == cell.text + cell.length && value >= low &&
      value <= high)
    return value;
  return word_integer(rows->in, table_number(rows, cell), what, low, high);
}

/* What NumPy, pandas and R put where a ragged table has no number. */
static inline bool cell_is_missing(word cell) {
  return cell.length && !is_digit(*cell.text) && word_among(cell, "nan na <na>");
}

/* Also one with a decimal comma, or too large, and a missing one. */
bool cell_is_number(word cell);

/* `way_out` names options, so it is not shown for a file that takes none. */
void table_refuse(const table *rows, int64_t line, const char *doubt, const char *way_out);

/* Whether neither a header nor an option says that the first line is data. */
static inline bool table_first_line_is_open(const table *rows) {
  return !rows->header.line && !rows->skips_lines && !columns_are_all(&rows->columns);
}

/* After the last line: whether the first column beside a label could number the lines; whether it
 * lacks a name that a person gave; and the refusals. */
bool table_column_counts(const table *rows);
bool table_starts_unnamed(const table *rows);
void table_doubt_first_line(const table *rows, bool is_own_text);
void table_doubt_columns(const table *rows);
void table_doubt_others(const table *rows, const char *data);

/* For table_next. The first splits `text` into `cells`. */
void table_split(table *rows, char *text);
/* Whether the line is data although it starts as a comment does. Fails if that is in doubt. */
bool table_starts_with_text(const table *rows, const char *line);
bool table_find_data(table *rows);
void table_watch(table *rows);

#endif
