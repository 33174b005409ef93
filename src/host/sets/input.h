/* Reading the caller's index arrays; shared by the list and box forms. */
#ifndef COLORSCHED_SETS_INPUT_H
#define COLORSCHED_SETS_INPUT_H

#include "sets/lists.h"

static inline int64_t index_at(const void *array, colorsched_type type, int64_t at) {
  return type == COLORSCHED_I32 ? ((const int32_t *)array)[at] : ((const int64_t *)array)[at];
}

/* `sets` has valid counts, types and strides, and no stride of 0. */
colorsched_status lists_from_boxes(const colorsched_sets *sets, pool *owner, lists *out,
                                   colorsched_error *error);

#endif
