/* The words and numbers of a source. A `take_` function that fails returns a harmless value. */
#ifndef COLORSCHED_FILES_TOKENS_H
#define COLORSCHED_FILES_TOKENS_H

#include "source.h"

#include <inttypes.h>
#include <strings.h>

/* Part of the current line. */
typedef struct word {
  char *text;
  int length;
} word;

/* For "%.*s" in a message. */
#define SHOWN(w) ((w).length < 40 ? (w).length : 40), (w).text

static inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

/* Ignores case, as does word_among, whose `names` are separated by spaces. */
static inline bool word_is(word w, const char *name) {
  return strlen(name) == (size_t)w.length && !strncasecmp(w.text, name, (size_t)w.length);
}

bool word_among(word w, const char *names);
word word_trimmed(char *from, char *to);

typedef enum integer_form {
  INTEGER_EXACT,
  INTEGER_NONE,
  INTEGER_FRACTION,
  INTEGER_ROUNDED, /* as in 1.23457e+06, which stands for many integers */
  INTEGER_HUGE
} integer_form;

/* Takes 12, +12, 12.0 and 1.2e+01 alike, by decimal arithmetic. */
integer_form parse_integer(word w, int64_t *value);

/* `what` completes "expected ...". A failure returns `low`. */
int64_t word_integer(source *in, word w, const char *what, int64_t low, int64_t high);

/* Both round once, to `type`, which is F32 or F64. */
bool parse_real(word w, colorsched_type type, double *value);
double word_real(source *in, word w, colorsched_type type);

/* Returns the end of the digits, or `text` if they are more than 18, which could overflow. */
static inline char *scan_digits(char *text, int64_t *value) {
  char *end = text;
  uint64_t sum = 0;
  for (; is_digit(*end); end++)
    sum = sum * 10 + (uint64_t)(*end - '0');
  *value = (int64_t)(sum & INT64_MAX);
  return end - text > 18 ? text : end;
}

static inline bool more_on_line(source *in) {
  while (is_blank(*in->at))
    in->at++;
  return *in->at && !in->status;
}

/* Moves to the next word, on whichever line. */
static inline bool more_in_file(source *in) {
  while (!more_on_line(in))
    if (!source_line(in))
      return false;
  return true;
}

/* Moves to the next line that is not blank and does not start with `comment`. */
bool next_record(source *in, char comment);

/* Fails unless the line is used up. */
void end_record(source *in);

static inline bool ends_word(const source *in, char c) {
  return !c || is_blank(c) || (c == ',' && in->commas);
}

/* Empty at the end of the line. */
static inline word take_word(source *in) {
  more_on_line(in);
  char *text = in->at;
  char *end = text;
  while (!ends_word(in, *end))
    end++;
  in->at = end;
  return (word){text, (int)(end - text)};
}

static inline int64_t take_integer(source *in, const char *what, int64_t low, int64_t high) {
  int64_t value = 0;
  more_on_line(in);
  char *end = scan_digits(in->at, &value);
  if (end == in->at || !ends_word(in, *end) || value < low || value > high)
    return word_integer(in, take_word(in), what, low, high);
  in->at = end;
  return value;
}

/* Refuses a declared number of `things` past COLORSCHED_MAX_COUNT. */
int64_t within_limit(source *in, int64_t count, const char *things);
int64_t take_count(source *in, const char *things);

static inline uint64_t decode_bits(const char *bytes, int size, bool big_endian) {
  uint64_t bits = 0;
  for (int i = 0; i < size; i++)
    bits = bits << 8 | (unsigned char)bytes[big_endian ? i : size - 1 - i];
  return bits;
}

static inline int64_t bits_to_integer(uint64_t bits, int size) {
  uint64_t sign = (uint64_t)1 << (8 * size - 1);
  return (int64_t)((bits ^ sign) - sign);
}

/* `size` is 4 or 8. */
double bits_to_real(uint64_t bits, int size);

/* For formats that come as text and as binary: the next word on any line, or `size` bytes. */
int64_t take_binary_integer(source *in, int size, const char *what, int64_t low, int64_t high);
double take_stored_real(source *in, int size);
void skip_stored(source *in, int64_t count, int size);
bool reach_stored(source *in, int size, const char *what);

static inline int64_t take_stored_integer(source *in, int size, const char *what, int64_t low,
                                          int64_t high) {
  if (in->binary)
    return take_binary_integer(in, size, what, low, high);
  return more_in_file(in) || reach_stored(in, size, what) ? take_integer(in, what, low, high) : low;
}

#endif
