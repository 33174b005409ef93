/* Internal: what all copies of a bound note together, and arithmetic that fast math cannot change.
 * Magnitudes are compared as integers, which rise through infinity to NaN and raise no trap. */
#ifndef COLORSCHED_DETAIL_BOUND_REPORT_H
#define COLORSCHED_DETAIL_BOUND_REPORT_H

#include "../common.h"

/* One fault makes NaNs, which cause those of later kinds. */
typedef enum colorsched_detail_bound_fault {
  COLORSCHED_DETAIL_VALUE_PAST,
  COLORSCHED_DETAIL_START_PAST,
  COLORSCHED_DETAIL_SUM_PAST,
  COLORSCHED_DETAIL_START_NOT_WHOLE,
  COLORSCHED_DETAIL_BOUND_FAULTS
} colorsched_detail_bound_fault;

/* Starts as zeros, and keeps the largest magnitudes. */
typedef struct colorsched_detail_report {
  uint64_t faults[COLORSCHED_DETAIL_BOUND_FAULTS];
  uint32_t value_used; /* both are upper halves, rounded up */
  uint32_t sum_used;
} colorsched_detail_report;

/* A host compiler knows nothing of what these two return. */
COLORSCHED_SHARED uint64_t colorsched_detail_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
#ifndef __CUDA_ARCH__
  __asm__("" : "+r"(bits));
#endif
  return bits;
}

COLORSCHED_SHARED double colorsched_detail_double(uint64_t bits) {
  double value;
#ifndef __CUDA_ARCH__
  __asm__("" : "+r"(bits));
#endif
  memcpy(&value, &bits, sizeof value);
  return value;
}

COLORSCHED_SHARED double colorsched_detail_opaque(double value) {
  return colorsched_detail_double(colorsched_detail_bits(value));
}

COLORSCHED_SHARED double colorsched_detail_nan(void) {
  return colorsched_detail_double(UINT64_C(0x7ff8) << 48);
}

COLORSCHED_SHARED uint64_t colorsched_detail_magnitude(double value) {
  return colorsched_detail_bits(value) & INT64_MAX;
}

/* True of a NaN too. A GPU has no traps, and its fast math leaves f64 alone. */
COLORSCHED_SHARED int colorsched_detail_is_past(double value, double largest) {
#ifdef __CUDA_ARCH__
  return !(fabs(value) <= largest);
#else
  return colorsched_detail_magnitude(value) > colorsched_detail_magnitude(largest);
#endif
}

/* Rounds to the last place of value + shift. */
COLORSCHED_SHARED double colorsched_detail_round(double value, double shift) {
#ifdef __CUDA_ARCH__
  return __dsub_rn(__dadd_rn(value, shift), shift);
#else
  return colorsched_detail_opaque(
      colorsched_detail_opaque(colorsched_detail_opaque(value) + shift) - shift);
#endif
}

/* From 2^52 ticks on, every finite double is. */
COLORSCHED_SHARED int colorsched_detail_is_whole(double value, double tick) {
  const uint64_t infinity = UINT64_C(0x7ff) << 52;
  uint64_t size = colorsched_detail_magnitude(value);
  double shift = 0x1p52 * tick;
  return size >= colorsched_detail_bits(shift)
             ? size <= infinity
             : size == colorsched_detail_bits(
                           colorsched_detail_round(colorsched_detail_double(size), shift));
}

COLORSCHED_SHARED void colorsched_detail_keep_max(uint64_t *word, uint64_t number) {
#ifdef __CUDA_ARCH__
  atomicMax((unsigned long long *)word, number);
#else
  uint64_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (seen < number &&
         !__atomic_compare_exchange_n(word, &seen, number, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

/* Returns NaN. */
COLORSCHED_SHARED double colorsched_detail_note_fault(colorsched_detail_report *report,
                                                      colorsched_detail_bound_fault kind,
                                                      uint64_t size) {
  colorsched_detail_keep_max(report->faults + kind, size ? size : 1);
  return colorsched_detail_nan();
}

/* What the word has noted, or had earlier: a stale record only costs a second look. So a GPU's
 * compiler may take it for constant, and read it once for all of a thread's additions. */
COLORSCHED_SHARED uint64_t colorsched_detail_record(const uint32_t *word) {
#ifdef __CUDA_ARCH__
  return (uint64_t)__ldg(word) << 32;
#else
  return (uint64_t)__atomic_load_n(word, __ATOMIC_RELAXED) << 32;
#endif
}

/* Whether a magnitude is neither past `limit` nor a new record. Few are. */
COLORSCHED_SHARED int colorsched_detail_is_usual(uint64_t size, uint64_t limit,
                                                 const uint32_t *word) {
  uint64_t record = colorsched_detail_record(word);
  return __builtin_expect(size <= (record < limit ? record : limit), 1) != 0;
}

COLORSCHED_SHARED void colorsched_detail_note_use(uint32_t *word, uint64_t size) {
  uint32_t upper = (uint32_t)((size + UINT32_MAX) >> 32);
#ifdef __CUDA_ARCH__
  if (size > colorsched_detail_record(word) && *word < upper)
    atomicMax(word, upper);
#else
  uint32_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (seen < upper &&
         !__atomic_compare_exchange_n(word, &seen, upper, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
/* Returns what the sum held. */
COLORSCHED_SHARED double colorsched_detail_fetch_add(double *sum, double value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(sum, value);
#else
  double seen;
  double next;
  __atomic_load(sum, &seen, __ATOMIC_RELAXED);
  do
    next = seen + value;
  while (!__atomic_compare_exchange(sum, &seen, &next, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return seen;
#endif
}
#endif

/* A plan adds in many places, and none of them checks. So during its run a tick counts as 2^971: a
 * sum that reaches 2^53 ticks then overflows, and never becomes finite again. */
#define COLORSCHED_DETAIL_STRETCHED_TICK 0x1p971

COLORSCHED_SHARED double colorsched_detail_stretch(double whole_ticks, double per_tick) {
  return colorsched_detail_opaque(colorsched_detail_opaque(whole_ticks * per_tick) *
                                  COLORSCHED_DETAIL_STRETCHED_TICK);
}

#endif
