/* The calls of the order-free scatter: check the arguments, then hand over to the device. */
#include "backend/arrays.h"
#include "order_free/jobs.h"
#include "sets/faults.h"
#include "sets/lists.h"
#include "support/numbers.h"
#include "support/threads.h"

colorsched_status read_how(const colorsched_order_free_options *given,
                           colorsched_order_free_options *how, const backend **device,
                           colorsched_error *error) {
  *how = given ? *given : colorsched_order_free_options_defaults();
  TRY(check_scalars(how->type, how->op, how->width, error));
  TRY(check_threads(how->threads, error));
  how->threads = threads_or_default(how->threads);
  TRY(find_backend(how->device, device, error));
  int ordinal;
  return (*device)->current(&ordinal, error);
}

static colorsched_status read_lists(const colorsched_sets *given, colorsched_sets *sets,
                                    colorsched_error *error) {
  TRY(read_sets_fields(given, sets, error));
  return sets->grid_dims ? FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                                "a call with no plan needs listed rows, not boxes")
                         : COLORSCHED_OK;
}

static colorsched_status read_offset(const colorsched_sets *sets, int64_t element, int64_t *offset,
                                     void *stream, colorsched_error *error) {
  union {
    int32_t narrow;
    int64_t wide;
  } read;
  size_t bytes = colorsched_type_size(sets->offset_type);
  TRY(colorsched_device_copy(sets->device, &read, (const char *)sets->offsets + element * bytes,
                             bytes, stream, error));
  *offset = bytes == sizeof read.wide ? read.wide : read.narrow;
  return COLORSCHED_OK;
}

/* Makes each entry of mixed sets an element. Only a fault needs to know whose it was. */
static colorsched_status flatten(colorsched_sets *sets, const backend *device, void *stream,
                                 colorsched_error *error) {
  if (!device->is_host && device->is_capturing(stream))
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a CUDA graph cannot wait for the count in `offsets`: list each entry as an "
                "element of arity 1");
  int64_t first;
  int64_t end;
  TRY(read_offset(sets, 0, &first, stream, error));
  TRY(read_offset(sets, sets->n_elements, &end, stream, error));
  if (first != 0 && first != 1)
    return fail_first_offset(first, error);
  TRY(check_count(max64(end, -INT64_MAX) - first, "offsets[n_elements]", error));
  sets->n_elements = end - first;
  sets->arity = sets->element_stride = 1;
  sets->offsets = NULL;
  if (sets->on_bad_index == COLORSCHED_ON_BAD_ASSERT) /* the call has waited anyway */
    sets->on_bad_index = COLORSCHED_ON_BAD_FAIL;
  return sets->n_elements && !sets->indices ? FAIL_NULL(error, "indices") : COLORSCHED_OK;
}

colorsched_status fail_entry(const colorsched_sets *sets, uint32_t entry, int64_t index,
                             void *stream, colorsched_error *error) {
  int64_t element = sets->offsets ? 0 : entry / sets->arity;
  int64_t start = element * sets->arity;
  int64_t first = 0;
  if (sets->offsets)
    TRY(read_offset(sets, 0, &first, stream, error));
  for (int64_t end = sets->offsets ? sets->n_elements : 0; end - element > 1;) {
    int64_t middle = (element + end) / 2;
    int64_t offset;
    TRY(read_offset(sets, middle, &offset, stream, error));
    if (offset > first + entry) {
      end = middle;
    } else {
      element = middle;
      start = max64(offset, first) - first;
    }
  }
  return fail_index((int32_t)element, (int32_t)(entry - start), index, sets->n_rows, sets->base,
                    error);
}

/* A scatter whose sets and options have passed. */
typedef struct checked_scatter {
  colorsched_sets given; /* mixed ones too */
  scatter_job job;
  colorsched_detail_call call;
  const backend *device;
  size_t workspace_bytes;
} checked_scatter;

static colorsched_status prepare(const colorsched_sets *sets,
                                 const colorsched_order_free_options *given, checked_scatter *made,
                                 void *stream, colorsched_error *error) {
  colorsched_order_free_options how;
  scatter_job *job = &made->job;
  TRY(read_how(given, &how, &made->device, error));
  colorsched_detail_call call = call_for(how.type, how.op, how.width, how.replace);
  *job = (scatter_job){.type = call.type,
                       .op = call.op,
                       .stored = call.stored,
                       .is_mean = call.is_mean,
                       .replace = call.replace,
                       .threads = how.threads,
                       .width = (uint32_t)call.width,
                       .kept_sort = how.kept_sort};
  TRY(read_lists(sets, &made->given, error));
  job->sets = made->given;
  if (job->sets.device != how.device)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the sets must lie on the device of `how`, and say so in their `device`");
  if (job->sets.n_rows * call.width >= UINT32_MAX)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "the rows have %" PRId64 " scalars, past the limit of %u",
                job->sets.n_rows * call.width, UINT32_MAX - 1);
  if (job->sets.offsets)
    TRY(flatten(&job->sets, made->device, stream, error));
  job->n_entries = (uint32_t)(job->sets.n_elements * job->sets.arity);
  job->n_cells = (uint32_t)(job->sets.n_rows * call.width);
  if (how.kept_sort) {
    TRY(check_aligned(how.kept_sort, "kept_sort", error));
    size_t needed = colorsched_kept_sort_bytes(job->n_entries, job->sets.n_rows);
    if (how.kept_sort_bytes < needed)
      return FAIL(error, COLORSCHED_ERROR_INVALID,
                  "`kept_sort` has %zu bytes, but the scatter needs %zu", how.kept_sort_bytes,
                  needed);
  }
  made->call = call;
  made->call.sets.start = made->given.offsets; /* which is only compared with NULL */
  made->call.sets.max_arity = (int32_t)job->sets.arity;
  TRY(made->device->order_free->workspace_bytes(job, &made->workspace_bytes, error));
  made->workspace_bytes += sizeof *job->report;
  return COLORSCHED_OK;
}

colorsched_status check_aligned(const void *memory, const char *name, colorsched_error *error) {
  if (!memory)
    return FAIL_NULL(error, name);
  if ((uintptr_t)memory % COLORSCHED_ALIGNMENT)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` is not aligned to %d bytes", name,
                COLORSCHED_ALIGNMENT);
  return COLORSCHED_OK;
}

static colorsched_status read_report(const colorsched_sets *sets, const backend *device,
                                     const void *workspace, void *stream, colorsched_error *error) {
  scatter_report report;
  TRY(device->copy(&report, workspace, sizeof report, stream, error));
  return report.bad_entry && (sets->arity || sets->offsets)
             ? fail_entry(sets, entry_of_key(report.bad_entry), report.bad_index, stream, error)
             : COLORSCHED_OK;
}

static colorsched_status run(checked_scatter *scatter, const colorsched_array *values,
                             const colorsched_array *out, void *workspace, void *stream,
                             colorsched_error *error) {
  scatter_job *job = &scatter->job;
  TRY(check_aligned(workspace, "workspace", error));
  scatter->call.sets.n_entries = job->n_entries;
  TRY(resolve_values(&scatter->call, values, &job->values, error));
  /* `out` may be NULL if nothing can touch it. */
  scatter->call.sets.n_entries = job->n_cells && (job->n_entries || job->is_staged);
  TRY(resolve_rows(&scatter->call, out, &job->out, error));
  job->report = workspace;
  job->walk = walk_for(&job->sets, &job->values, needs_ticks(job));
  TRY(check_apart(&scatter->call, &job->values, job->n_entries, &job->out, job->sets.n_rows,
                  error));
  job->sets.on_bad_index = reaction_to_faults(&job->sets, scatter->device, stream);
  TRY(scatter->device->order_free->scatter(job, stream, error));
  return job->sets.on_bad_index == COLORSCHED_ON_BAD_FAIL &&
                 runs_stage(job, COLORSCHED_STAGE_SCALES)
             ? read_report(&scatter->given, scatter->device, workspace, stream, error)
             : COLORSCHED_OK;
}

/* A header and some padding; per entry its row, its place and a share of the pieces; a start per
 * row. */
size_t colorsched_kept_sort_bytes(int64_t n_entries, int64_t n_rows) {
  return 256 + (size_t)(8 * n_entries + n_entries / 6 + 4 * n_rows);
}

colorsched_status colorsched_order_free_workspace(const colorsched_sets *sets,
                                                  const colorsched_order_free_options *how,
                                                  size_t *bytes, colorsched_error *error) {
  if (!bytes)
    return FAIL_NULL(error, "bytes");
  if (!sets)
    return FAIL_NULL(error, "sets");
  colorsched_sets counts = *sets;
  counts.indices = bytes; /* they need not exist yet, and are not read */
  checked_scatter scatter;
  TRY(prepare(&counts, how, &scatter, sets->stream, error));
  *bytes = scatter.workspace_bytes;
  return COLORSCHED_OK;
}

colorsched_status colorsched_order_free_scatter_strided(const colorsched_sets *sets,
                                                        const colorsched_order_free_options *how,
                                                        const colorsched_array *values,
                                                        const colorsched_array *out,
                                                        void *workspace, size_t bytes, void *stream,
                                                        colorsched_error *error) {
  checked_scatter scatter;
  TRY(prepare(sets, how, &scatter, stream, error));
  if (workspace && bytes < scatter.workspace_bytes)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`workspace` has %zu bytes, but the scatter needs %zu", bytes,
                scatter.workspace_bytes);
  return run(&scatter, values, out, workspace, stream, error);
}

colorsched_status colorsched_order_free_scatter(const colorsched_sets *sets,
                                                const colorsched_order_free_options *how,
                                                const void *values, void *out, void *workspace,
                                                size_t bytes, void *stream,
                                                colorsched_error *error) {
  colorsched_array from = colorsched_array_strided(values, 0, 0);
  colorsched_array to = colorsched_array_strided(out, 0, 0);
  return colorsched_order_free_scatter_strided(sets, how, &from, &to, workspace, bytes, stream,
                                               error);
}

colorsched_status colorsched_order_free_stage(colorsched_stage stage, const colorsched_sets *sets,
                                              const colorsched_order_free_options *how,
                                              const void *values, void *out, int32_t *scales,
                                              int64_t *limbs, void *workspace, void *stream,
                                              colorsched_error *error) {
  checked_scatter scatter;
  scatter_job *job = &scatter.job;
  TRY(prepare(sets, how, &scatter, stream, error));
  if ((unsigned)stage > COLORSCHED_STAGE_ROUND)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "unknown `stage` %d", (int)stage);
  if (!needs_ticks(job) || job->is_mean)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "only a sum of reals has stages");
  if (job->n_cells) {
    TRY(check_aligned(scales, "scales", error));
    TRY(check_aligned(limbs, "limbs", error));
  }
  job->is_staged = true;
  job->stage = stage;
  job->scales = (uint32_t *)scales;
  job->limbs = (uint64_t *)limbs;
  colorsched_array from = colorsched_array_strided(values, 0, 0);
  colorsched_array to = colorsched_array_strided(out, 0, 0);
  return run(&scatter, &from, &to, workspace, stream, error);
}

colorsched_status colorsched_order_free_status(const colorsched_sets *sets, void *workspace,
                                               void *stream, colorsched_error *error) {
  colorsched_sets known;
  const backend *device;
  TRY(read_lists(sets, &known, error));
  TRY(check_aligned(workspace, "workspace", error));
  TRY(find_backend(known.device, &device, error));
  colorsched_status status = read_report(&known, device, workspace, stream, error);
  if (status == COLORSCHED_ERROR_INVALID)
    TRY(device->copy(workspace, &(scatter_report){0}, sizeof(scatter_report), stream, error));
  return status;
}
