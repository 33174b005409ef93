/* An exclusive update whose result depends on the order, and its serial replay. */
#ifndef TESTS_REPLAY_H
#define TESTS_REPLAY_H

#include "colorsched/detail/boxes.h"
#include "support/random_sets.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An element stirs each of its rows in turn, carrying what it read from one to the next. */
COLORSCHED_SHARED int64_t stir(int64_t row_value, int64_t *carry) {
  *carry = (*carry * 31 + row_value) % 1000003;
  return *carry;
}

/* Stirs one element's rows, which hold `width` integers each. */
void stir_element(const sample *sets, int32_t element, int64_t width, int64_t *rows);

/* The rows after all elements, from zero, one by one in the plan's order. The caller frees them. */
int64_t *replayed(const sample *sets, const colorsched_plan *plan, int64_t width);

#ifdef __cplusplus
}
#endif

#endif
