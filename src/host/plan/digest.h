/* Hashing and little-endian coding, both fixed by the format in file.c. */
#ifndef COLORSCHED_PLAN_DIGEST_H
#define COLORSCHED_PLAN_DIGEST_H

#include "sets/lists.h"

static inline void store_little(unsigned char *bytes, uint64_t value, int size) {
#pragma GCC unroll 8
  for (int i = 0; i < size; i++)
    bytes[i] = (unsigned char)(value >> 8 * i);
}

static inline uint64_t load_little(const unsigned char *bytes, int size) {
  uint64_t value = 0;
#pragma GCC unroll 8
  for (int i = 0; i < size; i++)
    value |= (uint64_t)bytes[i] << 8 * i;
  return value;
}

/* Words are hashed a block at a time, each block seeded with the hash so far. */
enum { BLOCK_WORDS = 4096 };

uint64_t digest_bytes(const unsigned char *bytes, size_t size, uint64_t seed);

/* The same for any index size, base, strides and form of lists. */
uint64_t sets_fingerprint(const lists *sets);

#endif
