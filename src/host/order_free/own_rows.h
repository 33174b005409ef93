/* A CPU thread's part of an order-free scatter. Each thread reads all indices and takes a range of
 * rows, so it needs no atomics. */
#ifndef COLORSCHED_ORDER_FREE_OWN_ROWS_H
#define COLORSCHED_ORDER_FREE_OWN_ROWS_H

#include "order_free/jobs.h"
#include "order_free/ticks.h"
#include "support/arithmetic.h"

/* Tuning. A band is long enough for the processor to prefetch each corner's run. */
enum { BAND = 256 };

typedef struct own_rows {
  scatter_job job; /* a copy, which the loops' stores cannot seem to change */
  uint32_t first;
  uint32_t count;
  ticks *sums;         /* per cell, in the memory of its limbs */
  uint32_t *first_bad; /* of all the entries */
} own_rows;

/* The entries of a band that lie on the thread's rows. Loops over them have no branch to guess. */
typedef struct own_band {
  uint32_t along; /* where the next band starts */
  uint32_t across;
  uint32_t n_below; /* the entries so far on the rows of earlier threads */
  int count;
  uint32_t rows[BAND];
  int64_t offsets[BAND]; /* among the values */
} own_band;

/* False once the walk has ended. It notes the bad entries. */
bool next_band(const own_rows *mine, own_band *band);

#define EACH_BAND(band, mine) for (own_band band = {0}; next_band(mine, &(band));)

/* Sums wide rows of reals by sorting their entries, in this many bytes of the workspace. */
size_t collect_bytes(const scatter_job *job);
void collect_rows(const own_rows *mine);

GENERIC double held_in(colorsched_type stored, const scatter_job *job, uint32_t row, uint32_t w) {
  return job->replace ? -0.0 : load_real(stored, scalar_of_row(job, real_bytes(stored), row, w));
}

GENERIC ticks ticks_of(colorsched_type stored, double value, uint32_t scale) {
  return stored == COLORSCHED_F64 ? f64_ticks(value, scale) : f32_ticks((float)value, scale);
}

/* Calls a GENERIC function with the real type as a constant. */
#define SPECIALIZE_REAL(stored, function, ...)                                                     \
  ((stored) == COLORSCHED_F64   ? function(COLORSCHED_F64, __VA_ARGS__)                            \
   : (stored) == COLORSCHED_F32 ? function(COLORSCHED_F32, __VA_ARGS__)                            \
   : (stored) == COLORSCHED_F16 ? function(COLORSCHED_F16, __VA_ARGS__)                            \
                                : function(COLORSCHED_BF16, __VA_ARGS__))

#endif
