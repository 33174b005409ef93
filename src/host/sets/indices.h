/* What one of the caller's indices means, on either device. */
#ifndef COLORSCHED_SETS_INDICES_H
#define COLORSCHED_SETS_INDICES_H

#include "colorsched/sets.h"

COLORSCHED_SHARED int64_t index_at(const void *array, colorsched_type type, int64_t at) {
  return type == COLORSCHED_I32 ? ((const int32_t *)array)[at] : ((const int64_t *)array)[at];
}

/* For sets with no stride of 0. */
COLORSCHED_SHARED int64_t place_of_entry(const colorsched_sets *sets, uint32_t entry) {
  if (sets->offsets || (sets->element_stride == sets->arity && sets->corner_stride == 1))
    return entry;
  uint32_t element = entry / (uint32_t)sets->arity;
  return element * sets->element_stride + (entry - element * sets->arity) * sets->corner_stride;
}

COLORSCHED_SHARED int64_t index_of_entry(const colorsched_sets *sets, uint32_t entry) {
  return index_at(sets->indices, sets->index_type, place_of_entry(sets, entry));
}

enum { SKIPPED_ROW = -1, BAD_ROW = -2 };

COLORSCHED_SHARED int32_t row_of_index(const colorsched_sets *sets, int64_t index) {
  if ((uint64_t)index - (uint64_t)sets->base < (uint64_t)sets->n_rows)
    return (int32_t)(index - sets->base);
  return (index == sets->base - 1 && !sets->strict) || sets->on_bad_index == COLORSCHED_ON_BAD_SKIP
             ? SKIPPED_ROW
             : BAD_ROW;
}

/* What a kernel prints before it asserts. It takes the element, the index and the count of rows. */
#define BAD_INDEX_WORDS "colorsched: element %d lists the bad index %lld; there are %lld rows\n"

#endif
