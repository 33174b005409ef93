/* Rounding an array to a bound's ticks, for both devices. */
#ifndef COLORSCHED_ORDER_FREE_ROUNDING_H
#define COLORSCHED_ORDER_FREE_ROUNDING_H

#include "colorsched.h"
#include "support/stored.h"

/* A bound's report has a word for each. */
enum { LARGEST_VALUE, LARGEST_SUM, REPORT_WORDS };

typedef struct rounding_job {
  colorsched_bound bound;
  bool are_sums;
  int64_t n_rows;
  const int32_t *rows; /* NULL for all; they may repeat, and -1 is none */
  int32_t width;
  int threads;
  colorsched_array array; /* with its strides filled in */
} rounding_job;

/* NULL for none. */
COLORSCHED_SHARED double *scalar_to_round(const rounding_job *job, int64_t place, int32_t w) {
  int64_t row = job->rows ? job->rows[place] : place;
  return row < 0 ? NULL
                 : (double *)scalar_in(&job->array, sizeof(double), row * job->array.stride, w);
}

/* A sum may be too large for the bound's shift. */
COLORSCHED_SHARED double rounded_scalar(const rounding_job *job, double value) {
  const colorsched_bound *bound = &job->bound;
  if (!job->are_sums)
    return colorsched_bounded_value(bound, value);
  if (fabs(value) <= bound->largest * (double)bound->count) {
    double shift = copysign(0x1p52 * bound->tick, value);
    return value + shift - shift;
  }
  colorsched_detail_report(bound->report + LARGEST_SUM, value);
  return value;
}

#endif
