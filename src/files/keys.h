/* Finding and sorting non-negative 64-bit keys in linear time. */
#ifndef COLORSCHED_FILES_KEYS_H
#define COLORSCHED_FILES_KEYS_H

#include "array.h"

/* Numbers distinct keys from 0, as they first come. Starts as {0}. */
typedef struct key_set {
  array keys; /* of int64_t, by number */
  int32_t *buckets;
  int64_t n_buckets;
} key_set;

static inline uint64_t key_mix(uint64_t key) {
  key = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
  key = (key ^ key >> 29) * 0xd6e8feb86659fd93U;
  return key ^ key >> 32;
}

/* Two numbers below 2^31 as one key, which sorts by `high` first. */
static inline int64_t key_of_pair(int64_t high, int64_t low) { return high << 32 | low; }
static inline int64_t key_high(int64_t key) { return key >> 32; }
static inline int64_t key_low(int64_t key) { return key & UINT32_MAX; }

/* The key's number; -1 if memory ran out. */
int64_t key_set_add(key_set *set, int64_t key);

/* The key's number, or -1. */
int64_t key_set_find(const key_set *set, int64_t key);
void key_set_free(key_set *set);

/* Sorts an array of int64_t and drops its repeats. False if memory ran out. */
bool keys_sort_distinct(array *keys);

#endif
