/* The order-free scatter on the CPU. */
#include "order_free/own_rows.h"
#include "support/float_mode.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <omp.h>

/* Tuning. Past THREADS_PER_COMPONENT, reading the indices takes most of a thread's time. From
 * WIDE_ROW components on, sorting the entries pays. */
enum { VALUES_PER_THREAD = 1 << 14, THREADS_PER_COMPONENT = 8, WIDE_ROW = 4 };

/* Runs the statement for component `w` of each entry on the thread's rows, with its `row`. */
#define EACH_OWN_VALUE(mine)                                                                       \
  EACH_BAND(band, mine)                                                                            \
    for (int i = 0; i < band.count; i++)                                                           \
      for (uint32_t row = band.rows[i], w = 0; w < (mine)->job.width; w++)

#define EACH_OWN_CELL(mine)                                                                        \
  for (uint32_t row = (mine)->first; row < (mine)->first + (mine)->count; row++)                   \
    for (uint32_t w = 0; w < (mine)->job.width; w++)

#define CELL ((int64_t)row * job->width + w)

#define VALUE(bytes) scalar_in(&job->values, bytes, band.offsets[i], w)
#define REAL_VALUE(stored) load_real(stored, VALUE(real_bytes(stored)))

GENERIC void find_scales(colorsched_type stored, const own_rows *mine) {
  const scatter_job *job = &mine->job;
  EACH_OWN_CELL(mine)
    job->scales[CELL] = SCALE_OF_NOTHING;
  EACH_OWN_VALUE(mine)
    job->scales[CELL] = (uint32_t)max64(job->scales[CELL], scale_of(REAL_VALUE(stored)));
}

static void count_degrees(const own_rows *mine) {
  memset(mine->job.degrees + mine->first, 0, mine->count * sizeof *mine->job.degrees);
  EACH_BAND(band, mine)
    for (int i = 0; i < band.count; i++)
      mine->job.degrees[band.rows[i]]++;
}

GENERIC void add_ticks(colorsched_type stored, const own_rows *mine) {
  const scatter_job *job = &mine->job;
  uint32_t *scales = job->scales;
  EACH_OWN_CELL(mine) {
    if (scales[CELL])
      scales[CELL] = (uint32_t)max64(scales[CELL], scale_of(held_in(stored, job, row, w)));
    if (scales[CELL] || job->is_staged)
      mine->sums[CELL] = 0;
  }
  EACH_OWN_VALUE(mine)
    mine->sums[CELL] += ticks_of(stored, REAL_VALUE(stored), scales[CELL]);
  if (job->is_staged)
    EACH_OWN_CELL(mine) {
      int64_t limbs[] = {(int64_t)(mine->sums[CELL] & ((INT64_C(1) << STAGED_LOW_BITS) - 1)),
                         (int64_t)(mine->sums[CELL] >> STAGED_LOW_BITS)};
      memcpy(mine->sums + CELL, limbs, sizeof limbs);
    }
}

GENERIC void round_sums(colorsched_type stored, const own_rows *mine) {
  const scatter_job *job = &mine->job;
  EACH_OWN_CELL(mine) {
    uint32_t scale = job->scales[CELL];
    if (!scale)
      continue;
    ticks count = ticks_of(stored, held_in(stored, job, row, w), scale);
    count += !job->is_staged ? mine->sums[CELL]
                             : (int64_t)job->limbs[2 * CELL + 1] * ((ticks)1 << STAGED_LOW_BITS) +
                                   job->limbs[2 * CELL];
    store_real(stored, scalar_of_row(job, real_bytes(stored), row, w),
               result_of_ticks(count, scale, stored, job->is_mean ? job->degrees[row] : 0));
  }
}

GENERIC void sum_rows(colorsched_type stored, const own_rows *mine) {
  if (runs_stage(&mine->job, COLORSCHED_STAGE_SCALES))
    find_scales(stored, mine);
  if (runs_stage(&mine->job, COLORSCHED_STAGE_TICKS))
    add_ticks(stored, mine);
  if (runs_stage(&mine->job, COLORSCHED_STAGE_ROUND))
    round_sums(stored, mine);
}

GENERIC void combine_rows(arithmetic how, const own_rows *mine) {
  const scatter_job *job = &mine->job;
  int64_t bytes = scalar_size(how.type);
  if (job->replace)
    EACH_OWN_VALUE(mine)
      set_identity(how, scalar_of_row(job, bytes, row, w));
  EACH_OWN_VALUE(mine)
    combine_into(how, scalar_of_row(job, bytes, row, w), VALUE(bytes));
}

/* A minimum or a maximum is one of the values, so storing it at each step rounds nothing. */
static void compare_halves(const own_rows *mine) {
  const scatter_job *job = &mine->job;
  arithmetic how = {COLORSCHED_F32, job->op};
  float held = 0;
  set_identity(how, &held);
  if (job->replace)
    EACH_OWN_VALUE(mine)
      store_real(job->stored, scalar_of_row(job, sizeof(uint16_t), row, w), held);
  EACH_OWN_VALUE(mine) {
    void *to = scalar_of_row(job, sizeof(uint16_t), row, w);
    float value = (float)REAL_VALUE(job->stored);
    held = (float)load_real(job->stored, to);
    combine_into(how, &held, &value);
    store_real(job->stored, to, held);
  }
}

static bool is_wide(const scatter_job *job) {
  return needs_ticks(job) && !job->is_staged && job->width >= WIDE_ROW;
}

static void run_thread(const scatter_job *job, uint32_t *first_bad) {
  uint64_t n_rows = (uint64_t)job->sets.n_rows;
  uint32_t first = (uint32_t)(n_rows * omp_get_thread_num() / omp_get_num_threads());
  uint32_t end = (uint32_t)(n_rows * (omp_get_thread_num() + 1) / omp_get_num_threads());
  own_rows mine = {*job, first, end - first, (ticks *)job->limbs, first_bad};
  if (runs_across(&job->walk)) /* the innermost loop goes along */
    mine.job.walk = (entry_walk){job->walk.across, job->walk.along, !job->walk.is_by_corners};
  if (!needs_ticks(job)) {
    if (is_half(job->stored))
      compare_halves(&mine);
    else
      SPECIALIZE(((arithmetic){job->type, job->op}), combine_rows, &mine)
    return;
  }
  if (is_wide(job)) {
    collect_rows(&mine);
    return;
  }
  if (!job->is_staged) {
    mine.sums = (ticks *)(job->report + 1);
    mine.job.scales = (uint32_t *)(mine.sums + job->n_cells);
    mine.job.degrees = mine.job.scales + job->n_cells;
  }
  if (job->is_mean)
    count_degrees(&mine);
  SPECIALIZE_REAL(job->stored, sum_rows, &mine);
}

static colorsched_status workspace_bytes(const scatter_job *job, size_t *bytes,
                                         colorsched_error *error) {
  (void)error;
  *bytes = needs_ticks(job) ? job->n_cells * (sizeof(ticks) + sizeof *job->scales) : 0;
  *bytes += job->is_mean ? job->sets.n_rows * sizeof *job->degrees : 0;
  *bytes = is_wide(job) ? collect_bytes(job) : *bytes;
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
#pragma omp parallel num_threads(threads_for(job)) reduction(min : first_bad)
  {
    fenv_t callers = enter_default_float_mode();
    run_thread(job, &first_bad);
    fesetenv(&callers);
  }
  if (!runs_stage(job, COLORSCHED_STAGE_SCALES))
    return COLORSCHED_OK;
  memset((char *)job->report + kept_report_bytes(job), 0,
         sizeof *job->report - kept_report_bytes(job));
  if (first_bad != UINT32_MAX && !job->report->bad_entry)
    job->report->bad_entry = key_of_entry(first_bad);
  note_bad_index(job);
  return COLORSCHED_OK;
}

const order_free_calls cpu_order_free = {workspace_bytes, scatter, cpu_reduce, cpu_round,
                                         cpu_fetch};
