/* Puts a file's values in the places of an input's entries, for the text and .npy readers. */
#ifndef COLORSCHED_FILES_VALUES_H
#define COLORSCHED_FILES_VALUES_H

#include "input.h"
#include "tokens.h"

/* One number, on its way to an integer type or a real one. */
typedef union scalar {
  int64_t integer;
  double real;
} scalar;

typedef struct value_sink {
  source *in;
  const colorsched_input *input;
  colorsched_type type;
  int64_t width;
  int64_t arity;  /* unless the sets are mixed */
  int64_t widest; /* the most entries of one element, with its padding */
  int64_t total;  /* entries */
  void *values;
  int64_t n_stored;

  int64_t element; /* the next to get its values */
  int64_t first_pad;
} value_sink;

static inline bool sink_takes_integers(const value_sink *sink) {
  return sink->type == COLORSCHED_I32 || sink->type == COLORSCHED_I64;
}

int64_t sink_arity(const value_sink *sink, int64_t element);

/* The padding on the next element's line. */
int64_t sink_pads(const value_sink *sink);

/* Converts the number at `index` among an element's. A `filler` is not stored: the result says
 * whether it is 0, -1 or NaN, as what pads a table is. */
typedef bool value_getter(void *context, int64_t index, bool filler, scalar *value);

/* Gives the next element `count` numbers: its own, or with those of its padding, or filled up to
 * the widest element. */
void sink_element(value_sink *sink, int64_t count, value_getter *get, void *context);

void read_text_values(value_sink *sink);
void read_npy_values(value_sink *sink);

#endif
