/* Bounded sums, in f64: you bound the values, and each is rounded to whole ticks. No addition of
 * those rounds, so atomics, every engine and every device give the same bits. The error is
 * absolute: docs/order-free.md says when that will not do. */
#ifndef COLORSCHED_BOUNDED_H
#define COLORSCHED_BOUNDED_H

#include "device.h"

/* Plain data, to copy into kernels and lambdas. Only these calls write it. Its layout is final. */
typedef struct colorsched_bound {
  double largest;
  int64_t count;
  double tick;      /* a power of two: about largest * count * 2^-51, or down to half of that */
  double shift;     /* adding this rounds to whole ticks */
  uint64_t *report; /* on the device; all copies share it */
  int64_t device;   /* a colorsched_device */
} colorsched_bound;

/* No value may be larger in magnitude than `largest`, which is checked. No scalar may get more than
 * `count` values in one sum, which is not. It may start from whole ticks, of at most largest *
 * count in magnitude: from zero, from such a sum, or after colorsched_bound_round_sums. */
COLORSCHED_API colorsched_status colorsched_bound_create(colorsched_device device, double largest,
                                                         int64_t count, colorsched_bound *bound,
                                                         colorsched_error *error);

/* Changes this copy of the bound, and neither allocates nor waits. */
COLORSCHED_API colorsched_status colorsched_bound_change(colorsched_bound *bound, double largest,
                                                         int64_t count, colorsched_error *error);

/* Once for all copies. Takes NULL too. */
COLORSCHED_API void colorsched_bound_destroy(colorsched_bound *bound);

/* Waits for `stream`. If a value was too large or not finite since the last report, this is
 * COLORSCHED_ERROR_LIMIT: it was added, but the bits need not repeat. `seen`, unless NULL, then
 * gets the largest magnitude, or NaN; what a sum started from counts as that over `count`.
 * Otherwise it gets 0. */
COLORSCHED_API colorsched_status colorsched_bound_status(const colorsched_bound *bound,
                                                         double *seen, void *stream,
                                                         colorsched_error *error);

/* Both round `n` scalars on the bound's device in place, and neither allocate nor wait. The first
 * is colorsched_bounded_value on each. The second is for what sums start from. */
COLORSCHED_API colorsched_status colorsched_bound_round_values(const colorsched_bound *bound,
                                                               int64_t n, double *values,
                                                               void *stream,
                                                               colorsched_error *error);
COLORSCHED_API colorsched_status colorsched_bound_round_sums(const colorsched_bound *bound,
                                                             int64_t n, double *sums, void *stream,
                                                             colorsched_error *error);

/* Internal: keeps the largest magnitude. As integers, those rise through infinity to NaN. */
COLORSCHED_SHARED void colorsched_detail_report(uint64_t *report, double value) {
#ifdef __CUDA_ARCH__
  atomicMax((unsigned long long *)report, __double_as_longlong(value) & INT64_MAX);
#else
  uint64_t seen = __atomic_load_n(report, __ATOMIC_RELAXED);
  uint64_t size;
  memcpy(&size, &value, sizeof size);
  size &= INT64_MAX;
  while (seen < size &&
         !__atomic_compare_exchange_n(report, &seen, size, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

#ifndef __CUDA_ARCH__
/* Internal: a value that the compiler knows nothing of, so that -ffast-math cannot fold it. */
static inline double colorsched_detail_opaque(double value, uint64_t *bits) {
  memcpy(bits, &value, sizeof value);
  __asm__("" : "+r"(*bits));
  memcpy(&value, bits, sizeof value);
  return value;
}
#endif

/* Checks the value, and rounds it to whole ticks, for any way of adding: `omp atomic`, Kokkos, a
 * callback or `assemble`. It runs on the bound's device. Fast math changes nothing. */
COLORSCHED_SHARED double colorsched_bounded_value(const colorsched_bound *bound, double value) {
#ifdef __CUDA_ARCH__
  if (!(fabs(value) <= bound->largest))
    colorsched_detail_report(bound->report, value);
  return __dsub_rn(__dadd_rn(value, bound->shift), bound->shift);
#else
  uint64_t bits;
  uint64_t most;
  memcpy(&most, &bound->largest, sizeof most);
  value = colorsched_detail_opaque(value, &bits);
  if ((bits & INT64_MAX) > most)
    colorsched_detail_report(bound->report, value);
  value = colorsched_detail_opaque(value + bound->shift, &bits);
  return colorsched_detail_opaque(value - bound->shift, &bits);
#endif
}

/* Older GPUs have no atomicAdd for f64, and their code may still use the rest of the C API. */
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
/* In place of atomicAdd(sum, value), in a kernel or on CPU threads. */
COLORSCHED_SHARED void colorsched_bounded_add(const colorsched_bound *bound, double *sum,
                                              double value) {
  double rounded = colorsched_bounded_value(bound, value);
#ifdef __CUDA_ARCH__
  atomicAdd(sum, rounded);
#else
  double seen;
  double next;
  __atomic_load(sum, &seen, __ATOMIC_RELAXED);
  do
    next = seen + rounded;
  while (!__atomic_compare_exchange(sum, &seen, &next, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
#endif
}
#endif

#endif
