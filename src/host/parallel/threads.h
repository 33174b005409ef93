/* What lets a kernel be written once, in C, for OpenMP and for CUDA.
 *
 * What is `global` concerns all its threads. A team takes one tile: a block on a GPU, and a single
 * thread on the CPU. A set of lanes takes one list: a warp or a thread.
 *
 * Threads meet only through sums, minima, maxima and ORs of integers, so no result depends on which
 * came first. Where something is stored may. */
#ifndef COLORSCHED_PARALLEL_THREADS_H
#define COLORSCHED_PARALLEL_THREADS_H

#include "parallel/queue.h"

#ifndef __CUDACC__ /* src/device/threads.cuh comes before this file */
#include "parallel/threads_cpu.h"
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared here
#define EACH_OF(i, mine)                                                                           \
  for (uint32_t i = (mine).first, i##_end = (mine).end, i##_step = (mine).step; i < i##_end;       \
       i += i##_step)
#define GLOBAL_EACH(i, n) EACH_OF(i, global_share((uint32_t)(n), 1))
#define TEAM_EACH(i, n) for (int32_t i = team_rank(); i < (n); i += team_size())
// NOLINTEND(bugprone-macro-parentheses)

PORTABLE uint32_t lesser(uint32_t a, uint32_t b) { return a < b ? a : b; }
PORTABLE uint32_t greater(uint32_t a, uint32_t b) { return a > b ? a : b; }

PORTABLE uint32_t scramble(uint32_t x) {
  x = (x + 1) * 0x9E3779B1U;
  x = (x ^ x >> 15) * 0x85EBCA77U;
  x = (x ^ x >> 13) * 0xC2B2AE3DU;
  return x ^ x >> 16;
}

PORTABLE uint32_t scale_below(uint32_t random, uint32_t bound) {
  return (uint32_t)((uint64_t)random * bound >> 32);
}

/* How many of the ascending `keys` are below `key`. */
PORTABLE uint32_t count_below(const uint32_t *keys, uint32_t n, uint32_t key) {
  uint32_t below = 0;
  while (n) {
    uint32_t half = n / 2;
    bool higher = keys[below + half] < key;
    below += higher ? half + 1 : 0;
    n = higher ? n - half - 1 : half;
  }
  return below;
}

/* The group that a place lies in, of `n` with these starts. Past them all it is `n`. */
PORTABLE uint32_t group_at(const uint32_t *start, uint32_t n, uint32_t place) {
  return count_below(start, n + 1, place + 1) - 1;
}

/* The same for a place in some group, which on the CPU is mostly `last` or the one after it. */
PORTABLE uint32_t group_after(const uint32_t *start, uint32_t n, uint32_t last, uint32_t place) {
  if (place < start[last + 1])
    return last;
  return place < start[last + 2] ? last + 1 : group_at(start, n, place);
}

PORTABLE void counts_into_starts(uint16_t *counts, int n, uint32_t first) {
  for (int i = 0; i < n; i++) {
    first += counts[i];
    counts[i] = (uint16_t)(first - counts[i]);
  }
}

/* A hash table that starts as zeros, and has more cells than it will get entries. */
typedef struct leader_table {
  uint32_t *cells;
  uint32_t size;
  const int32_t *keys;
  const uint32_t *tags; /* a second key, or NULL */
} leader_table;

/* Entries with equal keys all get the same one of them, their leader. Which one depends on timing.
 */
PORTABLE int32_t find_leader(leader_table table, int32_t entry) {
  int32_t key = table.keys[entry];
  uint32_t tag = table.tags ? table.tags[entry] : 0;
  uint32_t cell = scale_below(scramble((uint32_t)key + (tag ? scramble(tag) : 0)), table.size);
  for (;; cell = cell + 1 < table.size ? cell + 1 : 0) {
    uint32_t held = global_claim(table.cells + cell, (uint32_t)entry + 1);
    if (!held)
      return entry;
    if (table.keys[held - 1] == key && (!table.tags || table.tags[held - 1] == tag))
      return (int32_t)(held - 1);
  }
}

PORTABLE uint32_t leader_cells(uint32_t n_entries) { return n_entries + n_entries / 2 + 1; }

#endif
