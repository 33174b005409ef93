#ifndef COLORSCHED_SUPPORT_SORT_H
#define COLORSCHED_SUPPORT_SORT_H

#include <stdint.h>

/* A stable radix sort by the bits from `low_bit` up; the bits below ride along. Returns whichever
 * of `keys` and `spare` holds the result. */
uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, int64_t n, int low_bit);

#endif
