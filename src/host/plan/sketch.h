/* As much of some write sets as it takes to tell others from them, and to say where those differ.
 */
#ifndef COLORSCHED_PLAN_SKETCH_H
#define COLORSCHED_PLAN_SKETCH_H

#include "sets/lists.h"

typedef struct sets_sketch {
  uint64_t fingerprint;
  int32_t n_elements;
  int32_t n_rows;
  int64_t n_marks;
  const uint8_t *marks; /* a hash per listed entry; boxes have none */
} sets_sketch;

/* False if memory ran out. */
bool sketch_sets(const lists *sets, pool *owner, sets_sketch *out);

/* COLORSCHED_ERROR_STALE unless the sketch is of these sets. `whose` is "runner" or "matrix". */
colorsched_status check_sketch(const sets_sketch *known, const lists *sets, const char *whose,
                               colorsched_error *error);

/* The same for one that holds its sets whole. */
colorsched_status check_same_sets(const colorsched_sets *held, const lists *sets, const char *whose,
                                  colorsched_error *error);

#endif
