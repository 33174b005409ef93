/* colorsched_fetch_rows: its arguments, and its loop on the CPU. */
#include "order_free/jobs.h"
#include "runner/runner.h"
#include "support/arithmetic.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <omp.h>

enum { BYTES_PER_THREAD = 1 << 17 };

GENERIC void fetch_share(int64_t row_bytes, fetch_job job) {
  int64_t all = job.n_batches * job.n_entries;
  int64_t each = divide_up(all, omp_get_num_threads());
  int64_t end = min64(all, each * (omp_get_thread_num() + 1));
  for (int64_t at = each * omp_get_thread_num(); at < end;) {
    int64_t batch = at / job.n_entries;
    for (uint32_t entry = at % job.n_entries; entry < job.n_entries && at < end; entry++, at++) {
      int32_t row = row_of_index(&job.sets, index_of_entry(&job.sets, entry));
      if (row >= 0)
        memcpy(job.values + at * row_bytes, row_to_fetch(&job, batch, row), row_bytes);
      else
        memset(job.values + at * row_bytes, 0, row_bytes);
    }
  }
}

static int threads_for(const fetch_job *job) {
  return usable_threads((int)min64(job->threads, 1 + job->n_bytes / BYTES_PER_THREAD));
}

colorsched_status cpu_fetch(const fetch_job *job, void *stream, colorsched_error *error) {
  (void)stream;
  uint32_t first_bad = UINT32_MAX;
#pragma omp parallel num_threads(threads_for(job)) reduction(min : first_bad)
  {
    /* With a constant size, the copy is one instruction. */
    if (job->row_bytes == sizeof(float))
      fetch_share(sizeof(float), *job);
    else if (job->row_bytes == sizeof(double))
      fetch_share(sizeof(double), *job);
    else if (job->row_bytes)
      fetch_share(job->row_bytes, *job);
    first_bad = first_bad_entry(&job->sets);
  }
  if (job->indices_are_good)
    *job->indices_are_good = first_bad == UINT32_MAX;
  return first_bad == UINT32_MAX
             ? COLORSCHED_OK
             : fail_entry(&job->sets, first_bad, index_of_entry(&job->sets, first_bad), error);
}

static int64_t resolved_stride(int64_t given, int64_t packed) {
  return given == COLORSCHED_BROADCAST ? 0 : given ? given : packed;
}

colorsched_status colorsched_fetch_rows(const colorsched_sets *sets,
                                        const colorsched_fetch_options *options, const void *rows,
                                        void *values, void *stream, colorsched_error *error) {
  colorsched_fetch_options how = colorsched_fetch_options_defaults();
  if (options)
    TRY(struct_read(&how, options, "options", error));
  fetch_job job = {.rows = rows, .values = values, .indices_are_good = how.indices_are_good};
  TRY(read_fixed_sets(sets, &job.sets, error));
  TRY(check_count(how.row_bytes, "row_bytes", error));
  TRY(check_count(how.n_batches, "n_batches", error));
  TRY(check_count(how.threads, "threads", error));
  job.n_entries = (uint32_t)(job.sets.n_elements * job.sets.arity);
  job.n_batches = how.n_batches;
  job.row_bytes = how.row_bytes;
  job.row_stride = resolved_stride(how.row_stride_bytes, how.row_bytes);
  int64_t batch_bytes;
  if (__builtin_mul_overflow(job.sets.n_rows, job.row_stride, &batch_bytes) ||
      __builtin_mul_overflow(job.n_batches * job.n_entries, job.row_bytes, &job.n_bytes))
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "`rows` or `values` would span over 2^63 bytes");
  job.batch_stride = resolved_stride(how.batch_stride_bytes, batch_bytes);
  if (job.n_bytes && !values)
    return FAIL_NULL(error, "values");
  if (job.n_bytes && job.sets.n_rows && !rows)
    return FAIL_NULL(error, "rows");
  colorsched_runner_options where = colorsched_runner_defaults();
  where.device = (colorsched_device)job.sets.device;
  where.threads = (int32_t)how.threads;
  colorsched_runner_options checked;
  const backend *device;
  TRY(read_how(&where, &checked, &device, error));
  job.threads = threads_of(&checked);
  return device->order_free->fetch(&job, stream, error);
}
