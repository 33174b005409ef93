/* The calls of the reductions. A subtotal is one that has not been rounded yet. */
#include "order_free/exact.h"
#include "order_free/jobs.h"
#include "support/error.h"
#include "support/float_mode.h"

#include <assert.h>
#include <inttypes.h>

/* What a colorsched_subtotal holds. Each digit of its sum is carried, and the last has the sign. */
typedef struct open_subtotal {
  int32_t scalar_bytes;
  colorsched_op op;
  unrounded so_far;
} open_subtotal;

static_assert(sizeof(open_subtotal) <= sizeof(colorsched_subtotal), "a subtotal must fit its room");

static colorsched_status prepare(const colorsched_order_free_options *given, int64_t n, bool is_dot,
                                 reduction_job *job, const backend **device,
                                 colorsched_error *error) {
  colorsched_order_free_options how;
  TRY(read_how(given, &how, device, error));
  if ((how.type != COLORSCHED_F64 && how.type != COLORSCHED_F32) || how.width != 1 ||
      how.op == COLORSCHED_MEAN)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a reduction takes f64 or f32, of width 1, and no mean");
  if (is_dot ? how.op != COLORSCHED_ADD : how.op == COLORSCHED_ADD && job->position)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                is_dot ? "a dot product needs the `op` COLORSCHED_ADD" : "a sum has no `position`");
  if (n < 0 || n > COLORSCHED_MAX_COUNT)
    return FAIL(error, n < 0 ? COLORSCHED_ERROR_INVALID : COLORSCHED_ERROR_LIMIT,
                "`n` is %" PRId64 "; it must be from 0 to %d", n, COLORSCHED_MAX_COUNT);
  if (n && (!job->values || (is_dot && !job->factors)))
    return FAIL_NULL(error, !is_dot ? "values" : job->values ? "y" : "x");
  job->is_f32 = how.type == COLORSCHED_F32;
  job->op = how.op;
  job->threads = how.threads;
  job->n = (uint32_t)n;
  return (*device)->is_host ? COLORSCHED_OK : check_aligned(job->workspace, "workspace", error);
}

static void carry(exact_sum *sum) {
  if (carry_digits(sum->digits, 1))
    sum->digits[N_DIGITS - 1] -= INT64_C(1) << DIGIT_BITS;
}

static colorsched_status find_subtotal(reduction_job job, const backend *device,
                                       open_subtotal *found, void *stream,
                                       colorsched_error *error) {
  memset(found, 0, sizeof *found);
  found->scalar_bytes = job.is_f32 ? sizeof(float) : sizeof(double);
  found->op = job.op;
  job.result = NULL;
  if (device->is_host)
    job.workspace = &found->so_far;
  TRY(device->order_free->reduce(&job, stream, error));
  if (!device->is_host)
    TRY(device->copy(&found->so_far, job.workspace,
                     job.op == COLORSCHED_ADD ? sizeof(exact_sum) : sizeof(contender), stream,
                     error));
  if (job.op == COLORSCHED_ADD)
    carry(&found->so_far.sum);
  return COLORSCHED_OK;
}

static void write_result(open_subtotal *whole, void *result, int64_t *position) {
  bool is_f32 = whole->scalar_bytes == sizeof(float);
  fenv_t callers = enter_default_float_mode();
  double value = whole->op == COLORSCHED_ADD ? round_exact_sum(&whole->so_far.sum, is_f32)
                                             : value_of_winner(whole->so_far.best, whole->op);
  if (is_f32)
    *(float *)result = (float)value;
  else
    *(double *)result = value;
  fesetenv(&callers);
  if (position)
    *position = whole->so_far.best.position;
}

static colorsched_status reduce(const colorsched_order_free_options *how, int64_t n, bool is_dot,
                                reduction_job job, void *stream, colorsched_error *error) {
  const backend *device;
  TRY(prepare(how, n, is_dot, &job, &device, error));
  if (!job.result)
    return FAIL_NULL(error, "result");
  if (!device->is_host)
    return device->order_free->reduce(&job, stream, error);
  open_subtotal whole;
  TRY(find_subtotal(job, device, &whole, stream, error));
  write_result(&whole, job.result, job.position);
  return COLORSCHED_OK;
}

colorsched_status colorsched_reduce(const colorsched_order_free_options *how, int64_t n,
                                    const void *values, void *result, int64_t *position,
                                    void *workspace, void *stream, colorsched_error *error) {
  reduction_job job = {
      .values = values, .result = result, .position = position, .workspace = workspace};
  return reduce(how, n, false, job, stream, error);
}

colorsched_status colorsched_dot(const colorsched_order_free_options *how, int64_t n, const void *x,
                                 const void *y, void *result, void *workspace, void *stream,
                                 colorsched_error *error) {
  reduction_job job = {.values = x, .factors = y, .result = result, .workspace = workspace};
  return reduce(how, n, true, job, stream, error);
}

colorsched_status colorsched_subtotal_of(const colorsched_order_free_options *how, int64_t n,
                                         const void *values, const void *factors,
                                         const int64_t *ids, colorsched_subtotal *subtotal,
                                         void *workspace, void *stream, colorsched_error *error) {
  if (!subtotal)
    return FAIL_NULL(error, "subtotal");
  reduction_job job = {.values = values, .factors = factors, .ids = ids, .workspace = workspace};
  const backend *device;
  open_subtotal found;
  TRY(prepare(how, n, factors, &job, &device, error));
  TRY(find_subtotal(job, device, &found, stream, error));
  memcpy(memset(subtotal, 0, sizeof *subtotal), &found, sizeof found);
  return COLORSCHED_OK;
}

static colorsched_status read_subtotal(const colorsched_subtotal *given, const char *name,
                                       open_subtotal *read, colorsched_error *error) {
  if (!given)
    return FAIL_NULL(error, name);
  memcpy(read, given, sizeof *read);
  if (read->scalar_bytes != sizeof(float) && read->scalar_bytes != sizeof(double))
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` is not from colorsched_subtotal_of", name);
  return COLORSCHED_OK;
}

colorsched_status colorsched_subtotal_join(colorsched_subtotal *into,
                                           const colorsched_subtotal *other,
                                           colorsched_error *error) {
  open_subtotal a;
  open_subtotal b;
  TRY(read_subtotal(into, "into", &a, error));
  TRY(read_subtotal(other, "other", &b, error));
  if (a.scalar_bytes != b.scalar_bytes || a.op != b.op)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "the subtotals differ in their %s",
                a.op != b.op ? "`op`" : "`type`");
  if (a.op == COLORSCHED_ADD) {
    join_exact_sums(&a.so_far.sum, &b.so_far.sum);
    carry(&a.so_far.sum);
  } else {
    a.so_far.best = winner_of(a.so_far.best, b.so_far.best);
  }
  memcpy(into, &a, sizeof a);
  return COLORSCHED_OK;
}

colorsched_status colorsched_subtotal_result(const colorsched_subtotal *subtotal, void *result,
                                             int64_t *position, colorsched_error *error) {
  open_subtotal whole;
  TRY(read_subtotal(subtotal, "subtotal", &whole, error));
  if (!result)
    return FAIL_NULL(error, "result");
  if (position && whole.op == COLORSCHED_ADD)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "a sum has no `position`");
  write_result(&whole, result, position);
  return COLORSCHED_OK;
}
