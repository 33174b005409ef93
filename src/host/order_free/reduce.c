/* Reductions on the CPU. */
#include "order_free/exact.h"
#include "order_free/jobs.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <fenv.h>
#include <omp.h>

enum { VALUES_PER_THREAD = 1 << 15 };

static inline double real_at(const reduction_job *job, const void *array, uint32_t i) {
  return job->is_f32 ? ((const float *)array)[i] : ((const double *)array)[i];
}

/* A significand reaches into three digits. */
static inline void add_exactly(exact_sum *sum, double value) {
  sum->has |= kind_of_value(value);
  int place = exponent_of(value) - 1;
  unsigned_ticks size = (unsigned_ticks)significand_of(value) << place % DIGIT_BITS;
  int64_t sign = signbit(value) ? -1 : 1;
  for (int i = 0; i < 3; i++)
    sum->digits[place / DIGIT_BITS + i] += sign * (uint32_t)(size >> DIGIT_BITS * i);
}

/* The threads then join their results in turn. A critical section would take a global lock. */
static void sum_share(const reduction_job *job, exact_sum *total) {
  exact_sum mine = {0};
#pragma omp for nowait
  for (uint32_t i = 0; i < job->n; i++)
    add_exactly(&mine, job->factors ? real_at(job, job->values, i) * real_at(job, job->factors, i)
                                    : real_at(job, job->values, i));
#pragma omp for ordered schedule(static, 1)
  for (int thread = 0; thread < omp_get_num_threads(); thread++)
#pragma omp ordered
  {
    total->has |= mine.has;
    for (int d = 0; d < N_DIGITS; d++)
      total->digits[d] += mine.digits[d];
  }
}

static void search_share(const reduction_job *job, contender *best) {
  contender mine = {0, -1};
#pragma omp for nowait
  for (uint32_t i = 0; i < job->n; i++)
    mine = winner_of(mine, contender_at(real_at(job, job->values, i), i, job->op));
#pragma omp for ordered schedule(static, 1)
  for (int thread = 0; thread < omp_get_num_threads(); thread++)
#pragma omp ordered
    *best = winner_of(*best, mine);
}

static void write_result(const reduction_job *job, exact_sum *total, contender best) {
  double result = job->op == COLORSCHED_ADD   ? round_exact_sum(total, job->is_f32)
                  : best.key                  ? real_at(job, job->values, (uint32_t)best.position)
                  : job->op == COLORSCHED_MIN ? INFINITY
                                              : -INFINITY;
  if (job->is_f32)
    *(float *)job->result = (float)result;
  else
    *(double *)job->result = result;
  if (job->position)
    *job->position = best.position;
}

colorsched_status cpu_reduce(const reduction_job *job, void *stream, colorsched_error *error) {
  (void)stream;
  (void)error;
  exact_sum total = {0};
  contender best = {0, -1};
#pragma omp parallel num_threads(                                                                  \
        usable_threads((int)min64(job->threads, 1 + job->n / VALUES_PER_THREAD)))
  {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    if (job->op == COLORSCHED_ADD)
      sum_share(job, &total);
    else
      search_share(job, &best);
#pragma omp single
    write_result(job, &total, best);
    fesetenv(&callers);
  }
  return COLORSCHED_OK;
}
