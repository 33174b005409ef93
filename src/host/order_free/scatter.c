/* The order-free scatter on the CPU. Each thread reads all indices and takes a range of rows, so it
 * needs no atomics. */
#include "order_free/jobs.h"
#include "order_free/ticks.h"
#include "support/arithmetic.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <fenv.h>
#include <omp.h>

/* Tuning. Past THREADS_PER_COMPONENT, reading the indices takes most of a thread's time. */
enum { VALUES_PER_THREAD = 1 << 14, THREADS_PER_COMPONENT = 8 };

typedef struct own_rows {
  const scatter_job *job;
  uint32_t first;
  uint32_t count;
  ticks *sums;      /* per cell, in the memory of its limbs */
  uint32_t *scales; /* per cell */
} own_rows;

/* Runs the statement for each value on the thread's rows, with its `cell` and its place `at`. */
#define EACH_OWN_VALUE(mine)                                                                       \
  for (int64_t entry = 0, width = (mine)->job->width; entry < (mine)->job->n_entries; entry++)     \
    for (int64_t row = own_row(mine, (uint32_t)entry), cell = row * width, at = entry * width;     \
         row >= 0 && at < (entry + 1) * width; cell++, at++)

static inline int32_t own_row(const own_rows *mine, uint32_t entry) {
  const colorsched_sets *sets = &mine->job->sets;
  int32_t row = row_of_index(sets, index_of_entry(sets, entry));
  return (uint32_t)row - mine->first < mine->count ? row : -1;
}

GENERIC double real_at(bool is_f32, const void *array, int64_t i) {
  return is_f32 ? ((const float *)array)[i] : ((const double *)array)[i];
}

GENERIC ticks ticks_of(bool is_f32, double value, uint32_t scale) {
  return is_f32 ? f32_ticks((float)value, scale) : f64_ticks(value, scale);
}

#define EACH_OWN_CELL(mine)                                                                        \
  for (int64_t cell = (int64_t)(mine)->first * (mine)->job->width,                                 \
               end = cell + (int64_t)(mine)->count * (mine)->job->width;                           \
       cell < end; cell++)

GENERIC double held_in(bool is_f32, const scatter_job *job, int64_t cell) {
  return job->replace ? -0.0 : real_at(is_f32, job->out, cell);
}

GENERIC void find_scales(bool is_f32, const own_rows *mine) {
  uint32_t *scales = mine->scales;
  EACH_OWN_CELL(mine)
  scales[cell] = SCALE_OF_NOTHING;
  EACH_OWN_VALUE(mine)
    scales[cell] = (uint32_t)max64(scales[cell], scale_of(real_at(is_f32, mine->job->values, at)));
}

GENERIC void add_ticks(bool is_f32, const own_rows *mine) {
  const scatter_job *job = mine->job;
  uint32_t *scales = mine->scales;
  EACH_OWN_CELL(mine) {
    if (scales[cell])
      scales[cell] = (uint32_t)max64(scales[cell], scale_of(held_in(is_f32, job, cell)));
    if (scales[cell] || job->is_staged)
      mine->sums[cell] = 0;
  }
  EACH_OWN_VALUE(mine)
    mine->sums[cell] += ticks_of(is_f32, real_at(is_f32, job->values, at), scales[cell]);
  if (job->is_staged)
    EACH_OWN_CELL(mine) {
      int64_t limbs[] = {(int64_t)(mine->sums[cell] & ((INT64_C(1) << STAGED_LOW_BITS) - 1)),
                         (int64_t)(mine->sums[cell] >> STAGED_LOW_BITS)};
      memcpy(mine->sums + cell, limbs, sizeof limbs);
    }
}

GENERIC void round_sums(bool is_f32, const own_rows *mine) {
  const scatter_job *job = mine->job;
  EACH_OWN_CELL(mine) {
    uint32_t scale = mine->scales[cell];
    if (!scale)
      continue;
    ticks count = ticks_of(is_f32, held_in(is_f32, job, cell), scale);
    count += !job->is_staged ? mine->sums[cell]
                             : (int64_t)job->limbs[2 * cell + 1] * ((ticks)1 << STAGED_LOW_BITS) +
                                   job->limbs[2 * cell];
    if (is_f32)
      ((float *)job->out)[cell] = (float)sum_of_ticks(count, scale, true);
    else
      ((double *)job->out)[cell] = sum_of_ticks(count, scale, false);
  }
}

GENERIC void sum_rows(bool is_f32, const own_rows *mine) {
  if (runs_stage(mine->job, COLORSCHED_STAGE_SCALES))
    find_scales(is_f32, mine);
  if (runs_stage(mine->job, COLORSCHED_STAGE_TICKS))
    add_ticks(is_f32, mine);
  if (runs_stage(mine->job, COLORSCHED_STAGE_ROUND))
    round_sums(is_f32, mine);
}

GENERIC void combine_rows(arithmetic how, const own_rows *mine) {
  const scatter_job *job = mine->job;
  if (job->replace)
    EACH_OWN_VALUE(mine)
      set_identity(how, scalar_at(how, job->out, cell));
  EACH_OWN_VALUE(mine)
    combine_into(how, scalar_at(how, job->out, cell), scalar_at(how, job->values, at));
}

static void run_thread(const scatter_job *job) {
  uint64_t n_rows = (uint64_t)job->sets.n_rows;
  uint32_t first = (uint32_t)(n_rows * omp_get_thread_num() / omp_get_num_threads());
  uint32_t end = (uint32_t)(n_rows * (omp_get_thread_num() + 1) / omp_get_num_threads());
  own_rows mine = {job, first, end - first, (ticks *)job->limbs, job->scales};
  if (!needs_ticks(job)) {
    SPECIALIZE(((arithmetic){job->type, job->op}), combine_rows, &mine)
    return;
  }
  if (!job->is_staged) {
    mine.sums = (ticks *)(job->report + 1);
    mine.scales = (uint32_t *)(mine.sums + job->n_cells);
  }
  if (job->type == COLORSCHED_F32)
    sum_rows(true, &mine);
  else
    sum_rows(false, &mine);
}

static colorsched_status workspace_bytes(const scatter_job *job, size_t *bytes,
                                         colorsched_error *error) {
  (void)error;
  *bytes = needs_ticks(job) ? job->n_cells * (sizeof(ticks) + sizeof(uint32_t)) : 0;
  return COLORSCHED_OK;
}

static int threads_for(const scatter_job *job) {
  int64_t width = job->width;
  int64_t worthwhile =
      min64(1 + job->n_entries * width / VALUES_PER_THREAD, THREADS_PER_COMPONENT * width);
  return usable_threads((int)min64(job->threads, worthwhile));
}

static colorsched_status scatter(const scatter_job *job, void *stream, colorsched_error *error) {
  (void)stream;
  (void)error;
  uint32_t first_bad = UINT32_MAX;
  bool reports = runs_stage(job, COLORSCHED_STAGE_SCALES);
#pragma omp parallel num_threads(threads_for(job))
  {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    run_thread(job);
    fesetenv(&callers);
#pragma omp for reduction(min : first_bad)
    for (uint32_t entry = 0; entry < (reports ? job->n_entries : 0); entry++)
      if (entry < first_bad &&
          row_of_index(&job->sets, index_of_entry(&job->sets, entry)) == BAD_ROW)
        first_bad = entry;
  }
  if (reports)
    *job->report =
        (scatter_report){.not_first_bad_entry = ~first_bad,
                         .bad_index = ~first_bad ? index_of_entry(&job->sets, first_bad) : 0};
  return COLORSCHED_OK;
}

const order_free_calls cpu_order_free = {workspace_bytes, scatter, cpu_reduce, cpu_round};
