/* Bounded sums, in f64: you bound the values, and each is rounded to whole ticks. No addition of
 * those rounds, so atomics, every engine and every device give the same bits. The error is
 * absolute: docs/vectors.md says when that will not do.
 *
 * A fault makes its sum NaN, and is noted for colorsched_bound_status. The faults are a value past
 * the bound, a sum that starts from no whole ticks, and one that reaches 2^53 ticks. */
#ifndef COLORSCHED_BOUNDED_H
#define COLORSCHED_BOUNDED_H

#include "detail/bound_report.h"
#include "device.h"

/* Plain data, to copy into kernels and lambdas. Only these calls write it. */
typedef struct colorsched_bound {
  double largest;
  int64_t count;
  double tick;     /* a power of two: about largest * count * 2^-51, or down to half of that */
  double per_tick; /* 1 / tick */
  double shift;    /* adding this rounds to whole ticks */
  colorsched_detail_report *report; /* on the device; all copies share it */
  colorsched_device device;
} colorsched_bound;

/* As a `count`: any number of values, whose sums `largest` then bounds too. */
#define COLORSCHED_ANY_COUNT 0

/* No value may be larger in magnitude than `largest`. There is room for a sum of `count` such, on
 * top of a start as large as that; more values do no harm while their sum has room. A sum starts
 * from whole ticks: from zero, from another sum, or after colorsched_bound_round_sums. */
COLORSCHED_API colorsched_status colorsched_bound_create(colorsched_device device, double largest,
                                                         int64_t count, colorsched_bound *bound,
                                                         colorsched_error *error);

/* Changes this copy of the bound, and neither allocates nor waits. */
COLORSCHED_API colorsched_status colorsched_bound_change(colorsched_bound *bound, double largest,
                                                         int64_t count, colorsched_error *error);

/* Once for all copies. Takes NULL too. */
COLORSCHED_API void colorsched_bound_destroy(colorsched_bound *bound);

/* Waits for `stream`, and reports the faults since the last report. A value or a sum that was too
 * large, or not finite, is COLORSCHED_ERROR_LIMIT. `seen`, unless NULL, then gets the `largest`
 * that was needed, as far as is known, or NaN; otherwise it gets 0. A start from no whole ticks is
 * COLORSCHED_ERROR_INVALID. */
COLORSCHED_API colorsched_status colorsched_bound_status(const colorsched_bound *bound,
                                                         double *seen, void *stream,
                                                         colorsched_error *error);

/* The largest magnitudes that were within the bound, rounded up to six digits. */
typedef struct colorsched_bound_usage {
  double value;
  double sum;   /* with a plan, only where the sums start and end; 0 if none was checked */
  double share; /* `largest` times this would have done */
} colorsched_bound_usage;

/* Waits for `stream`, and tells how much of the bound was used since it last did. */
COLORSCHED_API colorsched_status colorsched_bound_used(const colorsched_bound *bound,
                                                       colorsched_bound_usage *usage, void *stream,
                                                       colorsched_error *error);

/* Both round `n` scalars on the bound's device in place, and neither allocate nor wait. The first
 * is colorsched_bounded_value on each. The second is for what sums start from, which may reach
 * largest * count. On the CPU a fault also fails the call. */
COLORSCHED_API colorsched_status colorsched_bound_round_values(const colorsched_bound *bound,
                                                               int64_t n, double *values,
                                                               void *stream,
                                                               colorsched_error *error);
COLORSCHED_API colorsched_status colorsched_bound_round_sums(const colorsched_bound *bound,
                                                             int64_t n, double *sums, void *stream,
                                                             colorsched_error *error);

/* The calls below run on the bound's device. Fast math changes nothing in them. */

/* Checks the value, and rounds it to whole ticks. Nothing checks a sum that you make of such values
 * yourself: you answer for its start, and for its `count`. */
COLORSCHED_SHARED double colorsched_bounded_value(const colorsched_bound *bound, double value) {
  uint64_t size = colorsched_detail_magnitude(value);
  uint64_t limit = colorsched_detail_magnitude(bound->largest);
  if (!colorsched_detail_is_usual(size, limit, &bound->report->value_used)) {
    if (size > limit)
      return colorsched_detail_note_fault(bound->report, COLORSCHED_DETAIL_VALUE_PAST, size);
    colorsched_detail_note_use(&bound->report->value_used, size);
  }
  return colorsched_detail_round(value, bound->shift);
}

/* Older GPUs have no atomicAdd for f64, and their code may still use the rest of the C API. */
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
/* In place of atomicAdd(sum, value), in a kernel or on CPU threads. */
COLORSCHED_SHARED void colorsched_bounded_add(const colorsched_bound *bound, double *sum,
                                              double value) {
  double rounded = colorsched_bounded_value(bound, value);
  double held = colorsched_detail_fetch_add(sum, rounded);
  uint64_t size = colorsched_detail_magnitude(held + rounded);
  uint64_t limit = colorsched_detail_magnitude(0x1p53 * bound->tick) - 1;
  int is_whole = colorsched_detail_is_whole(held, bound->tick);
  if (colorsched_detail_is_usual(size, limit, &bound->report->sum_used) && is_whole)
    return;
  if (is_whole && size <= limit)
    colorsched_detail_note_use(&bound->report->sum_used, size);
  else
    colorsched_detail_fetch_add(
        sum, colorsched_detail_note_fault(
                 bound->report,
                 is_whole ? COLORSCHED_DETAIL_SUM_PAST : COLORSCHED_DETAIL_START_NOT_WHOLE, size));
}

/* Faster on a GPU, which need not wait for what the sum held. It checks the value alone, and does
 * not count in colorsched_bound_used. */
COLORSCHED_SHARED void colorsched_bounded_add_unchecked(const colorsched_bound *bound, double *sum,
                                                        double value) {
  if (colorsched_detail_is_past(value, bound->largest))
    colorsched_detail_fetch_add(
        sum, colorsched_detail_note_fault(bound->report, COLORSCHED_DETAIL_VALUE_PAST,
                                          colorsched_detail_magnitude(value)));
  colorsched_detail_fetch_add(sum, colorsched_detail_round(value, bound->shift));
}
#endif

#endif
