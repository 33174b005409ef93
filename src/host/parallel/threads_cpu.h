/* The threads of a kernel, in OpenMP. Include threads.h. */
#ifndef COLORSCHED_PARALLEL_THREADS_CPU_H
#define COLORSCHED_PARALLEL_THREADS_CPU_H

#include <omp.h>

#define PORTABLE static inline __attribute__((always_inline))

/* Each follows a function, and defines enqueue_NAME. See kernel_call for its arguments. */
#define KERNEL(name, Task, kind)                                                                   \
  static inline void name##_on_cpu(const kernel_call *call, char *workspace) {                     \
    (void)workspace;                                                                               \
    name(call->task);                                                                              \
  }                                                                                                \
  static inline void enqueue_##name(queue *to, const Task *task, int64_t count) {                  \
    enqueue(to, (kernel_call){#name, name##_on_cpu, kind, task, count, 0});                        \
  }

#define TEAM_KERNEL(name, Task)                                                                    \
  static inline void name##_on_cpu(const kernel_call *call, char *workspace) {                     \
    _Pragma("omp for schedule(dynamic, 4)") for (int64_t i = 0; i < call->count; i++)              \
        name(call->task, (uint32_t)i, workspace);                                                  \
  }                                                                                                \
  static inline void enqueue_##name(queue *to, const Task *task, int64_t count, size_t bytes) {    \
    enqueue(to, (kernel_call){#name, name##_on_cpu, BY_TEAMS, task, count, bytes});                \
  }

/* Only a GPU is ever asked to assert. */
#define FAIL_ASSERTION(format, ...) ((void)(format))

PORTABLE lanes lanes_of(int32_t wanted_size) {
  (void)wanted_size;
  return (lanes){0, 1};
}

PORTABLE uint64_t lane_or(lanes mine, uint64_t bits) {
  (void)mine;
  return bits;
}

PORTABLE uint32_t lane_sum(lanes mine, uint32_t value) { return (uint32_t)lane_or(mine, value); }
PORTABLE uint32_t lane_max(lanes mine, uint32_t value) { return lane_sum(mine, value); }

PORTABLE thread_share global_share(uint32_t n, int32_t n_lanes) {
  (void)n_lanes;
  uint64_t rank = (uint64_t)omp_get_thread_num();
  uint64_t size = (uint64_t)omp_get_num_threads();
  return (thread_share){(uint32_t)(n * rank / size), (uint32_t)(n * (rank + 1) / size), 1};
}

PORTABLE bool is_first_thread(void) { return omp_get_thread_num() == 0; }

static inline void global_sync(void) {
#pragma omp barrier
}

/* These read a word that other threads may be changing. */
PORTABLE uint32_t peek(const uint32_t *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

PORTABLE four_words peek_four(const four_words *words) {
  return (four_words){
      {peek(words->at), peek(words->at + 1), peek(words->at + 2), peek(words->at + 3)}};
}

/* Both are for a word that other threads may be giving the same value. */
PORTABLE void global_store(uint32_t *word, uint32_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}
PORTABLE void global_clear(uint64_t *word) { __atomic_store_n(word, 0, __ATOMIC_RELAXED); }

/* These return what the word held. */
PORTABLE uint32_t global_add(uint32_t *word, uint32_t value) {
  return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

PORTABLE uint64_t global_or(uint64_t *word, uint64_t bits) {
  return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

/* Writes only over a 0. */
PORTABLE uint32_t global_claim(uint32_t *word, uint32_t value) {
  uint32_t held = peek(word);
  if (!held)
    __atomic_compare_exchange_n(word, &held, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return held;
}

PORTABLE void global_max(uint32_t *word, uint32_t value) {
  uint32_t held = peek(word);
  while (held < value &&
         !__atomic_compare_exchange_n(word, &held, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    ;
}

/* global_add and global_max, where every thread brings a value. */
PORTABLE void global_add_all(uint32_t *word, uint32_t value) { global_add(word, value); }
PORTABLE void global_max_all(uint32_t *word, uint32_t value) { global_max(word, value); }

PORTABLE int32_t team_rank(void) { return 0; }
PORTABLE int32_t team_size(void) { return 1; }
PORTABLE void team_sync(void) {}

PORTABLE uint32_t team_add(uint32_t *word, uint32_t value) { return (*word += value) - value; }

PORTABLE void team_max(uint32_t *word, uint32_t value) { *word = *word > value ? *word : value; }

PORTABLE uint32_t team_claim(uint32_t *word, uint32_t value) {
  uint32_t held = *word;
  *word = held ? held : value;
  return held;
}

/* rank[i] counts the equal keys before key i, and `count`, which starts as zeros, all of each key.
 * The key 0xffff is passed over. The team synchronizes before and after. */
PORTABLE void team_rank_keys(const uint16_t *keys, int32_t n, uint16_t *count, uint16_t *rank) {
  for (int32_t i = 0; i < n; i++)
    if (keys[i] != 0xffff)
      rank[i] = count[keys[i]]++;
}

/* For items that are not negative; on the CPU `spare` has room for as many. The team synchronizes
 * before and after. */
void team_sort(int32_t *items, uint32_t n, int32_t *spare);

/* A GPU has other threads to run meanwhile. */
PORTABLE void fetch_ahead(const void *address) { __builtin_prefetch(address); }

PORTABLE int lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }
PORTABLE int count_bits(uint64_t bits) { return __builtin_popcountll(bits); }

/* How many bits a number needs. */
PORTABLE int bit_length(uint64_t number) { return number ? 64 - __builtin_clzll(number) : 0; }

#endif
