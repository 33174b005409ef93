/* A bound's passes over an array, for both devices. */
#ifndef COLORSCHED_ORDER_FREE_ROUNDING_H
#define COLORSCHED_ORDER_FREE_ROUNDING_H

#include "colorsched.h"
#include "support/stored.h"

/* The last two come before and after a plan's run, in which the ticks are stretched. */
typedef enum rounding_kind { ROUND_VALUES, ROUND_SUMS, STRETCH_SUMS, SHRINK_SUMS } rounding_kind;

typedef struct rounding_job {
  colorsched_bound bound;
  rounding_kind kind;
  int64_t n_rows;
  const int32_t *rows; /* NULL for all; none repeats, and -1 is none */
  int32_t width;
  int threads;
  colorsched_array array; /* with its strides filled in */
} rounding_job;

COLORSCHED_SHARED double values_per_sum(const colorsched_bound *bound) {
  return bound->count == COLORSCHED_ANY_COUNT ? 1 : (double)bound->count;
}

/* NULL for none. */
COLORSCHED_SHARED double *scalar_to_round(const rounding_job *job, int64_t place, int32_t w) {
  int64_t row = job->rows ? job->rows[place] : place;
  return row < 0 ? NULL
                 : (double *)scalar_in(&job->array, sizeof(double), row * job->array.stride, w);
}

/* Values at the bound may have been rounded up, and their sum must do as the next start. A start
 * may be too large for the bound's shift. */
COLORSCHED_SHARED double rounded_start(const colorsched_bound *bound, double value) {
  uint64_t size = colorsched_detail_magnitude(value);
  if (!(fabs(value) <= (bound->largest + bound->tick / 2) * values_per_sum(bound)))
    return colorsched_detail_note_fault(bound->report, COLORSCHED_DETAIL_START_PAST, size);
  colorsched_detail_note_use(&bound->report->sum_used, size);
  return colorsched_detail_round(value, copysign(0x1p52 * bound->tick, value));
}

COLORSCHED_SHARED double shrunk_sum(const colorsched_bound *bound, double stretched) {
  if (!isfinite(stretched))
    return colorsched_detail_note_fault(bound->report, COLORSCHED_DETAIL_SUM_PAST,
                                        colorsched_detail_bits(0x1p53 * bound->tick));
  double sum = stretched / COLORSCHED_DETAIL_STRETCHED_TICK * bound->tick;
  colorsched_detail_note_use(&bound->report->sum_used, colorsched_detail_magnitude(sum));
  return sum;
}

/* NaN after a fault. */
COLORSCHED_SHARED double rounded_scalar(const rounding_job *job, double value) {
  const colorsched_bound *bound = &job->bound;
  if (job->kind == ROUND_VALUES)
    return colorsched_bounded_value(bound, value);
  if (job->kind == SHRINK_SUMS)
    return shrunk_sum(bound, value);
  value = rounded_start(bound, value);
  return job->kind == STRETCH_SUMS ? colorsched_detail_stretch(value, bound->per_tick) : value;
}

#endif
