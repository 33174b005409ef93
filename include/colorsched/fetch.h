/* The reverse of a scatter, which other libraries call a gather. It needs no plan. */
#ifndef COLORSCHED_FETCH_H
#define COLORSCHED_FETCH_H

#include "runner.h"

/* Rows are copied as bytes, so they may have any type and alignment. A stride may be negative or
 * COLORSCHED_BROADCAST. */
typedef struct colorsched_fetch_options {
  int64_t row_bytes;          /* at most COLORSCHED_MAX_COUNT */
  int64_t row_stride_bytes;   /* 0 means `row_bytes` */
  int64_t n_batches;          /* each has all the rows, and is read with the same indices */
  int64_t batch_stride_bytes; /* 0 means `n_rows` times the stride of a row */
  int32_t threads;            /* on the CPU; 0 means OpenMP's choice */
  /* Unless NULL, a flag on the sets' device. It ends as 0 if an index is bad, and otherwise as some
   * other number, which need not be 1. On a GPU the call then leaves its report to the flag, and
   * does not wait. COLORSCHED_ON_BAD_DEFER needs it. */
  int32_t *indices_are_good;
} colorsched_fetch_options;

/* One batch, with a double in each row. */
static inline colorsched_fetch_options colorsched_fetch_options_defaults(void) {
  colorsched_fetch_options options;
  memset(&options, 0, sizeof options);
  options.row_bytes = sizeof(double);
  options.n_batches = 1;
  return options;
}

/* Gives each entry a copy of its row, or zeros if it has none. A bad index is treated as the sets'
 * `on_bad_index` says. `values` is packed, one batch after another, and must not overlap `rows`.
 *
 * The sets have the fixed form, and all arrays lie on their `device`. On a GPU the work goes to
 * `stream`; the call does not allocate, and a CUDA graph can capture it. NULL for `options` means
 * the defaults. */
COLORSCHED_API colorsched_status colorsched_fetch_rows(const colorsched_sets *sets,
                                                       const colorsched_fetch_options *options,
                                                       const void *rows, void *values, void *stream,
                                                       colorsched_error *error);

#endif
