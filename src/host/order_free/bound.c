/* The calls on a bound. */
#include "order_free/jobs.h"
#include "order_free/ticks.h"
#include "support/error.h"
#include "support/float_mode.h"
#include "support/threads.h"

#include <inttypes.h>
#include <omp.h>

enum { SCALARS_PER_THREAD = 1 << 16 };

/* Flushing subnormals to zero then changes no rounded value. */
enum { LEAST_TICK_EXPONENT = -1020 };

static const double largest_sum = 0x1p1020;
static const colorsched_detail_report clear_report;

colorsched_status check_bound(const colorsched_bound *bound, const backend **device,
                              colorsched_error *error) {
  if (!bound)
    return FAIL_NULL(error, "bound");
  if (!bound->report)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`bound` is not from colorsched_bound_create");
  return find_backend(bound->device, device, error);
}

/* A sum's start and its values each come to at most largest * count, and to a little more once they
 * are rounded. Together they must stay within 2^53 ticks. */
static colorsched_status set_tick(colorsched_bound *bound, double largest, int64_t count,
                                  colorsched_error *error) {
  if (count < 0 || count > COLORSCHED_MAX_COUNT)
    return FAIL(error, count < 0 ? COLORSCHED_ERROR_INVALID : COLORSCHED_ERROR_LIMIT,
                "`count` is %" PRId64 "; it must be from 1 to %d, or COLORSCHED_ANY_COUNT", count,
                COLORSCHED_MAX_COUNT);
  if (!(largest >= 0) || isinf(largest))
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`largest` is %g; it must be finite, and not negative", largest);
  /* With 21 bits the product is exact, and so the same in any rounding mode. */
  int exponent;
  double fraction = ldexp(ceil(ldexp(frexp(largest, &exponent), 21)) + 1, -21);
  exponent += ilogb(fraction * (double)(count > 1 ? count : 2)) + 1;
  if (exponent > ilogb(largest_sum))
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "`largest` times `count` must be under %g",
                largest_sum);
  exponent -= FRACTION_BITS;
  bound->largest = fabs(largest);
  bound->count = count;
  bound->tick =
      ldexp(1, largest && exponent > LEAST_TICK_EXPONENT ? exponent : LEAST_TICK_EXPONENT);
  bound->per_tick = 1 / bound->tick;
  bound->shift = 0x1.8p52 * bound->tick;
  return COLORSCHED_OK;
}

colorsched_status colorsched_bound_create(colorsched_device device, double largest, int64_t count,
                                          colorsched_bound *bound, colorsched_error *error) {
  if (!bound)
    return FAIL_NULL(error, "bound");
  *bound = (colorsched_bound){.device = device};
  void *report;
  TRY(set_tick(bound, largest, count, error));
  TRY(colorsched_device_allocate(device, sizeof clear_report, &report, error));
  bound->report = report;
  colorsched_status status =
      colorsched_device_copy(device, report, &clear_report, sizeof clear_report, NULL, error);
  if (status)
    colorsched_bound_destroy(bound);
  return status;
}

colorsched_status colorsched_bound_change(colorsched_bound *bound, double largest, int64_t count,
                                          colorsched_error *error) {
  const backend *device;
  TRY(check_bound(bound, &device, error));
  return set_tick(bound, largest, count, error);
}

void colorsched_bound_destroy(colorsched_bound *bound) {
  if (!bound)
    return;
  colorsched_device_free(bound->device, bound->report);
  bound->report = NULL;
}

static colorsched_status describe_faults(const colorsched_bound *bound, const uint64_t *faults,
                                         double *seen, colorsched_error *error) {
  const colorsched_status limit = COLORSCHED_ERROR_LIMIT;
  double count = values_per_sum(bound);
  double value = double_of(faults[COLORSCHED_DETAIL_VALUE_PAST]);
  double start = double_of(faults[COLORSCHED_DETAIL_START_PAST]);
  double sum = double_of(faults[COLORSCHED_DETAIL_SUM_PAST]);
  if (bits_of(start / count) > bits_of(value) || (bits_of(start) && !bits_of(value))) {
    *seen = start / count;
    return FAIL(error, limit, "a sum started from magnitude %.17g, past the bound's %s of %.17g",
                start, bound->count ? "`largest` times `count`" : "`largest`",
                bound->largest * count);
  }
  *seen = value;
  if (bits_of(value))
    return FAIL(error, limit, "a value had magnitude %.17g, past the bound's `largest` of %.17g",
                value, bound->largest);
  *seen = sum / count;
  if (bits_of(sum))
    return FAIL(error, limit,
                "a sum reached magnitude %.17g or more, where its additions round: raise the "
                "bound's `largest` or `count`",
                sum);
  if (faults[COLORSCHED_DETAIL_START_NOT_WHOLE])
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "a sum started from no whole number of ticks: clear it first, or pass it through "
                "colorsched_bound_round_sums");
  return COLORSCHED_OK;
}

/* Reads a part of the report, and clears it. */
static colorsched_status take_report(const colorsched_bound *bound, size_t first, size_t end,
                                     colorsched_detail_report *report, void *stream,
                                     colorsched_error *error) {
  const backend *device;
  TRY(check_bound(bound, &device, error));
  TRY(device->copy(report, bound->report, sizeof *report, stream, error));
  if (!memcmp((char *)report + first, &clear_report, end - first))
    return COLORSCHED_OK;
  return device->copy((char *)bound->report + first, &clear_report, end - first, stream, error);
}

colorsched_status colorsched_bound_status(const colorsched_bound *bound, double *seen, void *stream,
                                          colorsched_error *error) {
  colorsched_detail_report report;
  double needed;
  TRY(take_report(bound, 0, sizeof report.faults, &report, stream, error));
  return describe_faults(bound, report.faults, seen ? seen : &needed, error);
}

colorsched_status colorsched_bound_used(const colorsched_bound *bound,
                                        colorsched_bound_usage *usage, void *stream,
                                        colorsched_error *error) {
  colorsched_detail_report report;
  if (!usage)
    return FAIL_NULL(error, "usage");
  TRY(take_report(bound, sizeof report.faults, sizeof report, &report, stream, error));
  usage->value = double_of((uint64_t)report.value_used << 32);
  usage->sum = double_of((uint64_t)report.sum_used << 32);
  double needed = fmax(usage->value, usage->sum / values_per_sum(bound));
  usage->share = bound->largest ? needed / bound->largest : 0;
  return COLORSCHED_OK;
}

colorsched_status cpu_round(const rounding_job *job, void *stream, colorsched_error *error) {
  (void)stream;
  bool has_fault = false;
#pragma omp parallel reduction(|| : has_fault)                                                     \
    num_threads(usable_threads(job->n_rows * job->width > SCALARS_PER_THREAD ? job->threads : 1))
  {
    fenv_t callers = enter_default_float_mode();
#pragma omp for
    for (int64_t place = 0; place < job->n_rows; place++)
      for (int32_t w = 0; w < job->width; w++) {
        double *scalar = scalar_to_round(job, place, w);
        if (!scalar)
          break;
        *scalar = rounded_scalar(job, *scalar);
        has_fault |= isnan(*scalar);
      }
    fesetenv(&callers);
  }
  double needed;
  return has_fault && job->kind != STRETCH_SUMS /* the run goes on, and fails at its end */
             ? describe_faults(&job->bound, job->bound.report->faults, &needed, error)
             : COLORSCHED_OK;
}

static colorsched_status round_array(const colorsched_bound *bound, rounding_kind kind, int64_t n,
                                     double *array, void *stream, colorsched_error *error) {
  const backend *device;
  TRY(check_bound(bound, &device, error));
  if (n < 0)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`n` is %" PRId64 "; it must not be negative", n);
  if (n && !array)
    return FAIL_NULL(error, kind == ROUND_SUMS ? "sums" : "values");
  rounding_job job = {
      *bound, kind, n, NULL, 1, omp_get_max_threads(), colorsched_array_strided(array, 1, 1)};
  return device->order_free->round(&job, stream, error);
}

colorsched_status colorsched_bound_round_values(const colorsched_bound *bound, int64_t n,
                                                double *values, void *stream,
                                                colorsched_error *error) {
  return round_array(bound, ROUND_VALUES, n, values, stream, error);
}

colorsched_status colorsched_bound_round_sums(const colorsched_bound *bound, int64_t n,
                                              double *sums, void *stream, colorsched_error *error) {
  return round_array(bound, ROUND_SUMS, n, sums, stream, error);
}
