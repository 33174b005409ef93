/* An order-free sum of wide rows on the CPU. Once the entries are sorted by row, both passes over a
 * row's values find them in the cache, and no cell needs memory of its own. */
#include "order_free/own_rows.h"
#include "support/numbers.h"

#include <float.h>

/* Tuning. A row is summed a STRIPE of components at a time, and values are prefetched about
 * BYTES_AHEAD. */
enum { STRIPE = 128, BYTES_AHEAD = 4096, LINE_BYTES = 64, WIDTH_FOR_WIDE_VECTORS = 9 };

/* A double holds the ticks of fewer values than this exactly, or in f64 either half of them. */
enum { MOST_IN_A_DOUBLE = 1 << 17 };

/* Some components of one row, and the values that it gets. */
typedef struct stripe {
  uint32_t row;
  uint32_t first;
  int count;
  uint32_t degree;
  const int64_t *offsets;
  const int64_t *end_of_all; /* of the thread's offsets */
} stripe;

/* For any layout and values. */
GENERIC void sum_as_integers(colorsched_type stored, const scatter_job *job, const stripe *own) {
  const int64_t bytes = real_bytes(stored);
  uint32_t scales[STRIPE];
  ticks sums[STRIPE];
  for (int c = 0; c < own->count; c++)
    scales[c] = scale_of(held_in(stored, job, own->row, own->first + c));
  for (uint32_t i = 0; i < own->degree; i++)
    for (int c = 0; c < own->count; c++) {
      double value =
          load_real(stored, scalar_in(&job->values, bytes, own->offsets[i], own->first + c));
      scales[c] = (uint32_t)max64(scales[c], scale_of(value));
    }
  for (int c = 0; c < own->count; c++)
    sums[c] = ticks_of(stored, held_in(stored, job, own->row, own->first + c), scales[c]);
  for (uint32_t i = 0; i < own->degree; i++)
    for (int c = 0; c < own->count; c++) {
      double value =
          load_real(stored, scalar_in(&job->values, bytes, own->offsets[i], own->first + c));
      sums[c] += ticks_of(stored, value, scales[c]);
    }
  for (int c = 0; c < own->count; c++)
    store_real(stored, scalar_of_row(job, bytes, own->row, own->first + c),
               result_of_ticks(sums[c], scales[c], stored, job->is_mean ? own->degree : 0));
}

/* The same arithmetic on doubles alone, which the compiler can do for several components at once.
 */
typedef struct lanes {
  double largest[STRIPE];
  double plain[STRIPE]; /* a rounded sum, which shows -0 and whatever is not finite */
  double grain[STRIPE]; /* f64_factor or f32_shift */
  double high[STRIPE];
  double low[STRIPE];
} lanes;

GENERIC void look_at(colorsched_type stored, const char *values, int count, lanes *restrict in) {
#pragma omp simd
  for (int c = 0; c < count; c++) {
    double value = load_real(stored, values + c * real_bytes(stored));
    in->largest[c] = in->largest[c] > fabs(value) ? in->largest[c] : fabs(value);
    in->plain[c] += value;
  }
}

GENERIC void add_rounded(colorsched_type stored, const char *values, int count,
                         lanes *restrict in) {
#pragma omp simd
  for (int c = 0; c < count; c++) {
    double value = load_real(stored, values + c * real_bytes(stored));
    if (stored == COLORSCHED_F64) {
      value *= in->grain[c];
      double high = value + COARSE_SHIFT - COARSE_SHIFT;
      in->high[c] += high;
      in->low[c] += value - high + FINE_SHIFT - FINE_SHIFT;
    } else {
      in->high[c] += value + in->grain[c] - in->grain[c];
    }
  }
}

/* For components that lie side by side. False, with nothing written, unless all is finite. */
GENERIC bool sum_as_doubles(colorsched_type stored, const scatter_job *job, const stripe *own) {
  const int64_t bytes = real_bytes(stored);
  const int count = own->count;
  const char *values = scalar_in(&job->values, bytes, 0, own->first);
  char *out = scalar_of_row(job, bytes, own->row, own->first);
  const int64_t ahead = BYTES_AHEAD / max64(count * bytes, LINE_BYTES);
  lanes in;
#pragma omp simd
  for (int c = 0; c < count; c++) {
    in.largest[c] = DBL_MIN;
    in.plain[c] = -0.0;
  }
  for (const int64_t *at = own->offsets; at < own->offsets + own->degree; at++) {
    if (own->end_of_all - at > ahead)
      for (int64_t byte = 0; byte < count * bytes; byte += LINE_BYTES)
        __builtin_prefetch(values + at[ahead] * bytes + byte);
    look_at(stored, values + *at * bytes, count, &in);
  }
  if (!job->replace)
    look_at(stored, out, count, &in);
  double zero = 0;
#pragma omp simd reduction(+ : zero)
  for (int c = 0; c < count; c++) {
    uint64_t exponent = bits_of(in.largest[c]) >> FRACTION_BITS;
    in.grain[c] = stored == COLORSCHED_F64 ? f64_factor(exponent) : f32_shift(exponent);
    in.high[c] = in.low[c] = 0;
    zero += in.plain[c] * 0;
  }
  if (isnan(zero))
    return false;
  for (uint32_t i = 0; i < own->degree; i++)
    add_rounded(stored, values + own->offsets[i] * bytes, count, &in);
  if (!job->replace)
    add_rounded(stored, out, count, &in);
  const double divisor = job->is_mean ? own->degree : 1;
#pragma omp simd
  for (int c = 0; c < count; c++) {
    double sum = stored == COLORSCHED_F64 ? (in.high[c] + in.low[c]) / in.grain[c] : in.high[c];
    /* The lowest bit of -0 is its sign. Any other number has a lower one, or none. */
    uint64_t sign_of_zero = bits_of(in.plain[c]) & ~(bits_of(in.plain[c]) - 1) & bits_of(-0.0);
    store_real(stored, out + c * bytes, double_of(bits_of(sum) | sign_of_zero) / divisor);
  }
  return true;
}

static bool is_side_by_side(const colorsched_array *array) {
  return array->data && array->component_stride == 1;
}

/* Each row's offsets end where `ends` says. The first row's begin at `start`. */
GENERIC void sum_sorted(colorsched_type stored, const own_rows *mine, const int64_t *offsets,
                        uint32_t start, const uint32_t *ends) {
  const scatter_job *job = &mine->job;
  bool has_lanes = is_side_by_side(&job->values) && is_side_by_side(&job->out);
  uint32_t end = mine->first + mine->count;
  for (uint32_t row = mine->first; row < end; start = ends[row++])
    for (uint32_t w = 0; w < job->width && start < ends[row]; w += STRIPE) {
      stripe own = {.row = row,
                    .first = w,
                    .count = (int)min64(STRIPE, job->width - w),
                    .degree = ends[row] - start,
                    .offsets = offsets + start,
                    .end_of_all = offsets + ends[end - 1]};
      if (!has_lanes || own.degree >= MOST_IN_A_DOUBLE || !sum_as_doubles(stored, job, &own))
        sum_as_integers(stored, job, &own);
    }
}

/* Wider vectors take the same steps, so they give the same bits. */
#ifdef __x86_64__
#define WITH_WIDE_VECTORS __attribute__((target("avx2")))
#define HAS_WIDE_VECTORS() __builtin_cpu_supports("avx2")
#else
#define WITH_WIDE_VECTORS
#define HAS_WIDE_VECTORS() false
#endif

WITH_WIDE_VECTORS static void sum_with_wide_vectors(const own_rows *mine, const int64_t *offsets,
                                                    uint32_t start, const uint32_t *ends) {
  SPECIALIZE_REAL(mine->job.stored, sum_sorted, mine, offsets, start, ends);
}

size_t collect_bytes(const scatter_job *job) {
  return job->n_entries * sizeof(int64_t) + job->sets.n_rows * sizeof(uint32_t);
}

void collect_rows(const own_rows *mine) {
  int64_t *offsets = (int64_t *)(mine->job.report + 1);
  uint32_t *places = (uint32_t *)(offsets + mine->job.n_entries);
  memset(places + mine->first, 0, mine->count * sizeof *places);
  uint32_t start = 0;
  EACH_BAND(band, mine) {
    for (int i = 0; i < band.count; i++)
      places[band.rows[i]]++;
    start = band.n_below;
  }
  for (uint32_t row = mine->first, place = start; row < mine->first + mine->count; row++) {
    uint32_t degree = places[row];
    places[row] = place;
    place += degree;
  }
  EACH_BAND(band, mine)
    for (int i = 0; i < band.count; i++)
      offsets[places[band.rows[i]]++] = band.offsets[i];
  if (HAS_WIDE_VECTORS() && mine->job.width >= WIDTH_FOR_WIDE_VECTORS)
    sum_with_wide_vectors(mine, offsets, start, places);
  else
    SPECIALIZE_REAL(mine->job.stored, sum_sorted, mine, offsets, start, places);
}
