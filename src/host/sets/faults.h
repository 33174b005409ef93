/* The words for what can be wrong with indices and offsets, whichever device found it. */
#ifndef COLORSCHED_SETS_FAULTS_H
#define COLORSCHED_SETS_FAULTS_H

#include "support/error.h"

#include <inttypes.h>

static inline colorsched_status fail_first_offset(int64_t first, colorsched_error *error) {
  return FAIL(error, COLORSCHED_ERROR_INVALID, "offsets[0] is %" PRId64 ", not 0 or 1", first);
}

static inline colorsched_status fail_offsets_fall(int32_t element, int64_t begin, int64_t end,
                                                  colorsched_error *error) {
  return FAIL_AT(error, COLORSCHED_ERROR_INVALID, element, -1, -1,
                 "the offsets of element %d fall from %" PRId64 " to %" PRId64, element, begin,
                 end);
}

static inline colorsched_status fail_index(int32_t element, int32_t corner, int64_t index,
                                           int64_t n_rows, int32_t base, colorsched_error *error) {
  if (index >= base)
    return FAIL_AT(error, COLORSCHED_ERROR_INVALID, element, -1, index,
                   "element %d lists row %" PRId64 ", but there are %" PRId64
                   " rows, counting from %d",
                   element, index, n_rows, base);
  if (index == base - 1)
    return FAIL_AT(error, COLORSCHED_ERROR_INVALID, element, -1, index,
                   "element %d lists %" PRId64 " at corner %d, but `strict` allows no padding",
                   element, index, corner);
  return FAIL_AT(error, COLORSCHED_ERROR_INVALID, element, -1, index,
                 "element %d lists %" PRId64
                 " at corner %d, but rows count from %d, and only %d is "
                 "padding",
                 element, index, corner, base, base - 1);
}

#endif
