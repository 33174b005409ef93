/* Reductions on the CPU, which leave their result unrounded. */
#include "order_free/exact.h"
#include "order_free/jobs.h"
#include "support/float_mode.h"
#include "support/numbers.h"
#include "support/threads.h"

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
    if (id_of_value(job, i) >= 0)
      add_exactly(&mine, job->factors ? real_at(job, job->values, i) * real_at(job, job->factors, i)
                                      : real_at(job, job->values, i));
#pragma omp for ordered schedule(static, 1)
  for (int thread = 0; thread < omp_get_num_threads(); thread++)
#pragma omp ordered
    join_exact_sums(total, &mine);
}

static void search_share(const reduction_job *job, contender *best) {
  contender mine = {0, -1};
#pragma omp for nowait
  for (uint32_t i = 0; i < job->n; i++)
    if (id_of_value(job, i) >= 0)
      mine =
          winner_of(mine, contender_at(real_at(job, job->values, i), id_of_value(job, i), job->op));
#pragma omp for ordered schedule(static, 1)
  for (int thread = 0; thread < omp_get_num_threads(); thread++)
#pragma omp ordered
    *best = winner_of(*best, mine);
}

colorsched_status cpu_reduce(const reduction_job *job, void *stream, colorsched_error *error) {
  (void)stream;
  (void)error;
  unrounded *total = job->workspace;
  *total = job->op == COLORSCHED_ADD ? (unrounded){.sum = {{0}, 0}} : (unrounded){.best = {0, -1}};
#pragma omp parallel num_threads(                                                                  \
        usable_threads((int)min64(job->threads, 1 + job->n / VALUES_PER_THREAD)))
  {
    fenv_t callers = enter_default_float_mode();
    if (job->op == COLORSCHED_ADD)
      sum_share(job, &total->sum);
    else
      search_share(job, &total->best);
    fesetenv(&callers);
  }
  return COLORSCHED_OK;
}
