#ifndef COLORSCHED_SUPPORT_NUMBERS_H
#define COLORSCHED_SUPPORT_NUMBERS_H

#include <stdint.h>

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int32_t min32(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t max32(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* Writes first, first + 1 and so on, and returns `numbers`. */
static inline int32_t *count_from(int64_t first, int64_t n, int32_t *numbers) {
  for (int64_t i = 0; i < n; i++)
    numbers[i] = (int32_t)(first + i);
  return numbers;
}

/* Turns counts[0..n) into their starts, with the total in counts[n]. */
static inline void counts_to_starts(int32_t *counts, int64_t n) {
  int32_t total = 0;
  for (int64_t i = 0; i < n; i++) {
    int32_t count = counts[i];
    counts[i] = total;
    total += count;
  }
  counts[n] = total;
}

#endif
