/* The threads of a step, in OpenMP. Include threads.h. */
#ifndef COLORSCHED_QUICK_STEPS_THREADS_CPU_H
#define COLORSCHED_QUICK_STEPS_THREADS_CPU_H

#include <omp.h>

#define PORTABLE static inline __attribute__((always_inline))

/* Only a GPU is ever asked to assert. */
#define FAIL_ASSERTION(format, ...) ((void)(format))

PORTABLE gang gang_of(int32_t wanted_size) {
  (void)wanted_size;
  return (gang){0, 1};
}

PORTABLE uint64_t gang_or(gang mine, uint64_t bits) {
  (void)mine;
  return bits;
}

PORTABLE uint32_t gang_sum(gang mine, uint32_t value) { return (uint32_t)gang_or(mine, value); }
PORTABLE uint32_t gang_max(gang mine, uint32_t value) { return gang_sum(mine, value); }

PORTABLE share crew_share(uint32_t n, int32_t gang_size) {
  (void)gang_size;
  uint64_t rank = (uint64_t)omp_get_thread_num();
  uint64_t size = (uint64_t)omp_get_num_threads();
  return (share){(uint32_t)(n * rank / size), (uint32_t)(n * (rank + 1) / size), 1};
}

PORTABLE bool leads_crew(void) { return omp_get_thread_num() == 0; }

static inline void crew_sync(void) {
#pragma omp barrier
}

/* These read a word that other threads may be changing. */
PORTABLE uint32_t peek(const uint32_t *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

PORTABLE four_words peek_four(const four_words *words) {
  return (four_words){
      {peek(words->at), peek(words->at + 1), peek(words->at + 2), peek(words->at + 3)}};
}

/* Both are for a word that other threads may be giving the same value. */
PORTABLE void crew_store(uint32_t *word, uint32_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}
PORTABLE void crew_clear(uint64_t *word) { __atomic_store_n(word, 0, __ATOMIC_RELAXED); }

/* These return what the word held. */
PORTABLE uint32_t crew_add(uint32_t *word, uint32_t value) {
  return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

PORTABLE uint64_t crew_or(uint64_t *word, uint64_t bits) {
  return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

/* Writes only over a 0. */
PORTABLE uint32_t crew_claim(uint32_t *word, uint32_t value) {
  uint32_t held = peek(word);
  if (!held)
    __atomic_compare_exchange_n(word, &held, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return held;
}

PORTABLE void crew_max(uint32_t *word, uint32_t value) {
  uint32_t held = peek(word);
  while (held < value &&
         !__atomic_compare_exchange_n(word, &held, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    ;
}

/* crew_add and crew_max, where every thread of the crew brings a value. */
PORTABLE void crew_add_all(uint32_t *word, uint32_t value) { crew_add(word, value); }
PORTABLE void crew_max_all(uint32_t *word, uint32_t value) { crew_max(word, value); }

PORTABLE int32_t team_rank(void) { return 0; }
PORTABLE int32_t team_size(void) { return 1; }
PORTABLE void team_sync(void) {}

PORTABLE uint32_t team_add(uint32_t *word, uint32_t value) { return (*word += value) - value; }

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

PORTABLE int count_bits(uint64_t bits) { return __builtin_popcountll(bits); }

/* How many bits a number needs. */
PORTABLE int bit_length(uint64_t number) { return number ? 64 - __builtin_clzll(number) : 0; }

#endif
