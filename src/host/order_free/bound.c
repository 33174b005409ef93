/* The calls on a bound. */
#include "order_free/jobs.h"
#include "order_free/ticks.h"
#include "runner/runner.h"
#include "support/float_mode.h"
#include "support/threads.h"

#include <inttypes.h>
#include <omp.h>

enum { SCALARS_PER_THREAD = 1 << 16 };

/* Flushing subnormals to zero then changes no rounded value. */
enum { LEAST_TICK_EXPONENT = -1020 };

static const double largest_sum = 0x1p1020;
static const uint64_t clear_report[REPORT_WORDS];

static colorsched_status check_bound(const colorsched_bound *bound, const backend **device,
                                     colorsched_error *error) {
  if (!bound)
    return FAIL_NULL(error, "bound");
  if (!bound->report)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`bound` is not from colorsched_bound_create");
  return find_backend((colorsched_device)bound->device, device, error);
}

/* A sum's start and its values each come to at most largest * count, and to a little more once they
 * are rounded. Together they must stay within 2^53 ticks. */
static colorsched_status set_tick(colorsched_bound *bound, double largest, int64_t count,
                                  colorsched_error *error) {
  if (count < 1 || count > COLORSCHED_MAX_COUNT)
    return FAIL(error, count < 1 ? COLORSCHED_ERROR_INVALID : COLORSCHED_ERROR_LIMIT,
                "`count` is %" PRId64 "; it must be from 1 to %d", count, COLORSCHED_MAX_COUNT);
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
      colorsched_device_copy(device, report, clear_report, sizeof clear_report, NULL, error);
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
  colorsched_device_free((colorsched_device)bound->device, bound->report);
  bound->report = NULL;
}

colorsched_status colorsched_bound_status(const colorsched_bound *bound, double *seen, void *stream,
                                          colorsched_error *error) {
  const backend *device;
  uint64_t report[REPORT_WORDS];
  TRY(check_bound(bound, &device, error));
  TRY(device->copy(report, bound->report, sizeof report, stream, error));
  double value = double_of(report[LARGEST_VALUE]);
  double sum = double_of(report[LARGEST_SUM]);
  double share = sum / (double)bound->count;
  bool sum_is_worse = !report[LARGEST_VALUE] || bits_of(share) > bits_of(value);
  if (seen)
    *seen = sum_is_worse ? share : value;
  if (!report[LARGEST_VALUE] && !report[LARGEST_SUM])
    return COLORSCHED_OK;
  TRY(device->copy(bound->report, clear_report, sizeof clear_report, stream, error));
  return FAIL(error, COLORSCHED_ERROR_LIMIT, "%s magnitude %.17g, past the bound's %s of %.17g",
              sum_is_worse ? "a sum started from" : "a value had", sum_is_worse ? sum : value,
              sum_is_worse ? "`largest` times `count`" : "`largest`",
              sum_is_worse ? bound->largest * (double)bound->count : bound->largest);
}

/* Rows may repeat, so two threads may write one scalar, with the same result. */
colorsched_status cpu_round(const rounding_job *job, void *stream, colorsched_error *error) {
  (void)stream;
  (void)error;
#pragma omp parallel num_threads(                                                                  \
        usable_threads(job->n_rows * job->width > SCALARS_PER_THREAD ? job->threads : 1))
  {
    fenv_t callers = enter_default_float_mode();
#pragma omp for
    for (int64_t place = 0; place < job->n_rows; place++)
      for (int32_t w = 0; w < job->width; w++) {
        double *scalar = scalar_to_round(job, place, w);
        double value;
        if (!scalar)
          break;
        __atomic_load(scalar, &value, __ATOMIC_RELAXED);
        value = rounded_scalar(job, value);
        __atomic_store(scalar, &value, __ATOMIC_RELAXED);
      }
    fesetenv(&callers);
  }
  return COLORSCHED_OK;
}

/* Values at the bound may have been rounded up, and their sum must do as the next start. */
static colorsched_bound for_sums(colorsched_bound bound) {
  bound.largest += bound.tick / 2;
  return bound;
}

static colorsched_status round_array(const colorsched_bound *bound, bool are_sums, int64_t n,
                                     double *array, void *stream, colorsched_error *error) {
  const backend *device;
  TRY(check_bound(bound, &device, error));
  if (n < 0)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`n` is %" PRId64 "; it must not be negative", n);
  if (n && !array)
    return FAIL_NULL(error, are_sums ? "sums" : "values");
  rounding_job job = {
      are_sums ? for_sums(*bound) : *bound, are_sums, n, NULL, 1, omp_get_max_threads(),
      colorsched_array_strided(array, 1, 1)};
  return device->order_free->round(&job, stream, error);
}

colorsched_status colorsched_bound_round_values(const colorsched_bound *bound, int64_t n,
                                                double *values, void *stream,
                                                colorsched_error *error) {
  return round_array(bound, false, n, values, stream, error);
}

colorsched_status colorsched_bound_round_sums(const colorsched_bound *bound, int64_t n,
                                              double *sums, void *stream, colorsched_error *error) {
  return round_array(bound, true, n, sums, stream, error);
}

colorsched_status colorsched_detail_bind(const colorsched_runner *runner,
                                         const colorsched_detail_call *call,
                                         const colorsched_bound *bound,
                                         const colorsched_array *resolved, void *stream,
                                         colorsched_error *error) {
  if (!bound != !call->bounded)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                bound ? "the call has a bound, but the runner was made without `bounded`"
                      : "the runner was made with `bounded`, but the call has no bound");
  if (!bound)
    return COLORSCHED_OK;
  const backend *device;
  TRY(check_bound(bound, &device, error));
  if (bound->device != runner->options.device)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "the bound's device is not the runner's");
  if (call->replace)
    return COLORSCHED_OK;
  rounding_job job = {for_sums(*bound),     true,     call->n_touched, call->touched, call->width,
                      runner->info.threads, *resolved};
  return device->order_free->round(&job, stream, error);
}
