#include "support/sort.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, int64_t n, int low_bit) {
  uint64_t varying = 0;
  for (int64_t i = 1; i < n; i++)
    varying |= keys[i] ^ keys[0];
  for (int shift = low_bit; shift < 64; shift += DIGIT_BITS) {
    if ((varying >> shift) % DIGITS == 0)
      continue;
    int64_t next[DIGITS + 1] = {0};
    for (int64_t i = 0; i < n; i++)
      next[(keys[i] >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
      next[digit] += next[digit - 1];
    for (int64_t i = 0; i < n; i++)
      spare[next[(keys[i] >> shift) % DIGITS]++] = keys[i];
    uint64_t *sorted = spare;
    spare = keys;
    keys = sorted;
  }
  return keys;
}
