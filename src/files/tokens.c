#include "tokens.h"

#include "support/numbers.h"

#include <errno.h>
#include <math.h>

bool word_among(word w, const char *names) {
  while (*names) {
    size_t length = strcspn(names, " ");
    if (length == (size_t)w.length && !strncasecmp(w.text, names, length))
      return true;
    names += length + (names[length] == ' ');
  }
  return false;
}

word word_trimmed(char *from, char *to) {
  while (from < to && is_blank(*from))
    from++;
  while (from < to && is_blank(to[-1]))
    to--;
  return (word){from, (int)(to - from)};
}

static void fail_expected(source *in, word w, const char *what) {
  if (w.length)
    source_fail(in, "expected %s, found \"%.*s\"", what, SHOWN(w));
  else
    source_fail(in, "expected %s, found nothing", what);
}

static int64_t in_range(source *in, int64_t value, const char *what, int64_t low, int64_t high) {
  if (value >= low && value <= high)
    return value;
  if (high == INT64_MAX)
    source_fail(in, "expected %s of %" PRId64 " or more, found %" PRId64, what, low, value);
  else
    source_fail(in, "expected %s from %" PRId64 " to %" PRId64 ", found %" PRId64, what, low, high,
                value);
  return low;
}

int64_t word_integer(source *in, word w, const char *what, int64_t low, int64_t high) {
  int64_t value = 0;
  switch (parse_integer(w, &value)) {
  case INTEGER_EXACT:
    return in_range(in, value, what, low, high);
  case INTEGER_NONE:
    fail_expected(in, w, what);
    break;
  case INTEGER_FRACTION:
    source_fail(in, "expected %s, found %.*s, which is not a whole number", what, SHOWN(w));
    break;
  case INTEGER_ROUNDED:
    source_fail(in, "%.*s may have lost digits to rounding: save it as a plain integer", SHOWN(w));
    break;
  case INTEGER_HUGE:
    source_refuse(in, COLORSCHED_ERROR_LIMIT, "%.*s is past the limit of 2^63 - 1", SHOWN(w));
  }
  return low;
}

bool parse_real(word w, colorsched_type type, double *value) {
  char *end = w.text;
  if (!w.length)
    return false;
  char after = w.text[w.length];
  w.text[w.length] = 0;
  char *fortran = strpbrk(w.text, "dD"); /* 1.0D3 is 1.0E3 */
  if (fortran && fortran == w.text + strspn(w.text, "+-.0123456789") && fortran > w.text &&
      fortran[1] && !fortran[1 + strspn(fortran + 1, "+-0123456789")])
    *fortran = 'e';
  *value = type == COLORSCHED_F32 ? strtof(w.text, &end) : strtod(w.text, &end);
  w.text[w.length] = after;
  return end == w.text + w.length;
}

double word_real(source *in, word w, colorsched_type type) {
  double value = 0;
  errno = 0;
  if (!parse_real(w, type, &value))
    fail_expected(in, w, "a number");
  else if (errno == ERANGE && isinf(value)) /* a subnormal sets ERANGE too */
    source_fail(in, "%.*s is too large for %s", SHOWN(w), type == COLORSCHED_F32 ? "f32" : "f64");
  return value;
}

bool next_record(source *in, char comment) {
  while (source_line(in))
    if (more_on_line(in) && *in->at != comment)
      return true;
  return false;
}

void end_record(source *in) {
  if (more_on_line(in))
    fail_expected(in, take_word(in), "the end of the line");
}

int64_t within_limit(source *in, int64_t count, const char *things) {
  if (count <= COLORSCHED_MAX_COUNT)
    return count;
  source_refuse(in, COLORSCHED_ERROR_LIMIT, "%" PRId64 " %s are past the limit of %d", count,
                things, COLORSCHED_MAX_COUNT);
  return 0;
}

int64_t take_count(source *in, const char *things) {
  char what[64];
  snprintf(what, sizeof what, "a number of %s", things);
  return within_limit(in, take_integer(in, what, 0, INT64_MAX), things);
}

double bits_to_real(uint64_t bits, int size) {
  union {
    uint32_t bits;
    float value;
  } single = {(uint32_t)bits};
  union {
    uint64_t bits;
    double value;
  } twice = {bits};
  return size == 4 ? single.value : twice.value;
}

bool reach_stored(source *in, int size, const char *what) {
  if (in->binary ? in->filled - in->next >= size || source_has(in, size) : more_in_file(in))
    return true;
  source_fail(in, "the file ends where %s should be", what);
  return false;
}

static uint64_t take_bits(source *in, int size) {
  in->next += size;
  return decode_bits(in->next - size, size, in->big_endian);
}

int64_t take_binary_integer(source *in, int size, const char *what, int64_t low, int64_t high) {
  if (!reach_stored(in, size, what))
    return low;

  return in_range(in, bits_to_integer(take_bits(in, size), size), what, low, high);
}

double take_stored_real(source *in, int size) {
  if (!reach_stored(in, size, "a number"))
    return 0;
  return in->binary ? bits_to_real(take_bits(in, size), size)
                    : word_real(in, take_word(in), COLORSCHED_F64);
}

void skip_stored(source *in, int64_t count, int size) {
  if (in->binary) {
    source_skip(in, min64(count, INT64_MAX / 8) * size);
    return;
  }
  /* Converting each number would cost more than all the rest of a mesh. */
  for (; count > 0 && reach_stored(in, size, "a number"); count--) {
    word w = take_word(in);
    if (!is_digit(*w.text) && !strchr("+-.nNiI", *w.text))
      fail_expected(in, w, "a number");
  }
}
