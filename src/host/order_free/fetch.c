/* colorsched_fetch_rows: its arguments, and its loop on the CPU. */
#include "order_free/jobs.h"
#include "sets/lists.h"
#include "support/arithmetic.h"
#include "support/error.h"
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

/* For the threads of a parallel region, each of which searches a part. UINT32_MAX if it has none.
 */
static uint32_t first_bad_entry(const fetch_job *job) {
  uint32_t first = UINT32_MAX;
#pragma omp for nowait
  for (uint32_t entry = 0; entry < job->n_entries; entry++)
    if (entry < first && row_of_index(&job->sets, index_of_entry(&job->sets, entry)) == BAD_ROW)
      first = entry;
  return first;
}

static int threads_for(const fetch_job *job) {
  return usable_threads((int)min64(job->threads, 1 + job->n_bytes / BYTES_PER_THREAD));
}

colorsched_status cpu_fetch(const fetch_job *job, void *stream, colorsched_error *error) {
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
    first_bad = first_bad_entry(job);
  }
  if (job->indices_are_good)
    *job->indices_are_good = first_bad == UINT32_MAX;
  return first_bad == UINT32_MAX || job->sets.on_bad_index == COLORSCHED_ON_BAD_DEFER
             ? COLORSCHED_OK
             : fail_entry(&job->sets, first_bad, index_of_entry(&job->sets, first_bad), stream,
                          error);
}

static int64_t resolved_stride(int64_t given, int64_t packed) {
  return given == COLORSCHED_BROADCAST ? 0 : given ? given : packed;
}

/* A row that a value has overwritten may be read later. */
static colorsched_status check_values_apart(const fetch_job *job, colorsched_error *error) {
  if (!job->n_bytes || !job->sets.n_rows)
    return COLORSCHED_OK;
  uintptr_t low = (uintptr_t)job->rows;
  uintptr_t high = low + job->row_bytes;
  *(job->row_stride < 0 ? &low : &high) += (uintptr_t)job->row_stride * (job->sets.n_rows - 1);
  *(job->batch_stride < 0 ? &low : &high) += (uintptr_t)job->batch_stride * (job->n_batches - 1);
  if (low < (uintptr_t)job->values + job->n_bytes && (uintptr_t)job->values < high)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`values` overlaps the span of `rows` in memory");
  return COLORSCHED_OK;
}

colorsched_status colorsched_fetch_rows(const colorsched_sets *sets,
                                        const colorsched_fetch_options *options, const void *rows,
                                        void *values, void *stream, colorsched_error *error) {
  colorsched_fetch_options how = colorsched_fetch_options_defaults();
  if (options)
    how = *options;
  fetch_job job = {.rows = rows, .values = values, .indices_are_good = how.indices_are_good};
  TRY(read_sets_fields(sets, &job.sets, error));
  if (job.sets.offsets || job.sets.grid_dims)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a fetch needs sets of the fixed form: list each entry as an element of arity 1");
  TRY(check_count(how.row_bytes, "row_bytes", error));
  TRY(check_count(how.n_batches, "n_batches", error));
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
  TRY(check_values_apart(&job, error));
  colorsched_order_free_options where = colorsched_order_free_options_defaults();
  where.device = job.sets.device;
  where.threads = how.threads;
  const backend *device;
  TRY(read_how(&where, &where, &device, error));
  job.threads = where.threads;
  if (job.sets.on_bad_index == COLORSCHED_ON_BAD_DEFER && !job.indices_are_good)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "COLORSCHED_ON_BAD_DEFER needs `indices_are_good`, to leave its report in");
  if (job.indices_are_good && !device->is_host && job.sets.on_bad_index == COLORSCHED_ON_BAD_FAIL)
    job.sets.on_bad_index = COLORSCHED_ON_BAD_DEFER;
  job.sets.on_bad_index = reaction_to_faults(&job.sets, device, stream);
  return device->order_free->fetch(&job, stream, error);
}
