/* The order-free calls: check the arguments, then hand over to the device. */
#include "order_free/jobs.h"
#include "runner/runner.h"
#include "sets/faults.h"

static colorsched_status read_how(const colorsched_runner_options *given,
                                  colorsched_runner_options *how, const backend **device,
                                  colorsched_error *error) {
  *how = colorsched_runner_defaults();
  if (given)
    TRY(struct_read(how, given, "how", error));
  TRY(check_runner_options(how, error));
  TRY(find_backend(how->device, device, error));
  int ordinal;
  return (*device)->current(&ordinal, error);
}

static colorsched_status read_fixed_sets(const colorsched_sets *given, colorsched_sets *sets,
                                         colorsched_error *error) {
  TRY(read_sets_fields(given, sets, error));
  if (sets->offsets || sets->grid_dims)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "an order-free scatter needs sets of the fixed form: list each entry as an element "
                "of arity 1");
  return COLORSCHED_OK;
}

static colorsched_status prepare(const colorsched_sets *sets,
                                 const colorsched_runner_options *given, scatter_job *job,
                                 const backend **device, size_t *bytes, colorsched_error *error) {
  colorsched_runner_options how;
  TRY(read_how(given, &how, device, error));
  *job = (scatter_job){.type = how.type,
                       .op = how.op,
                       .replace = how.replace,
                       .threads = threads_of(&how),
                       .width = (uint32_t)how.width};
  TRY(read_fixed_sets(sets, &job->sets, error));
  if (job->sets.device != how.device)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the sets must lie on the device of `how`, and say so in their `device`");
  if (job->sets.n_rows * how.width >= UINT32_MAX)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "the rows have %" PRId64 " scalars, past the limit of %u",
                job->sets.n_rows * how.width, UINT32_MAX - 1);
  job->n_entries = (uint32_t)(job->sets.n_elements * job->sets.arity);
  job->n_cells = (uint32_t)(job->sets.n_rows * how.width);
  TRY((*device)->order_free->workspace_bytes(job, bytes, error));
  *bytes += sizeof *job->report;
  return COLORSCHED_OK;
}

static colorsched_status check_workspace(const void *workspace, colorsched_error *error) {
  if (!workspace)
    return FAIL_NULL(error, "workspace");
  if ((uintptr_t)workspace % COLORSCHED_ALIGNMENT)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`workspace` is not aligned to %d bytes",
                COLORSCHED_ALIGNMENT);
  return COLORSCHED_OK;
}

colorsched_status colorsched_order_free_workspace(const colorsched_sets *sets,
                                                  const colorsched_runner_options *how,
                                                  size_t *bytes, colorsched_error *error) {
  if (!bytes)
    return FAIL_NULL(error, "bytes");
  colorsched_sets counts = colorsched_sets_defaults();
  TRY(struct_read(&counts, sets, "sets", error));
  counts.indices = bytes; /* they need not exist yet, and are not read */
  scatter_job job;
  const backend *device;
  return prepare(&counts, how, &job, &device, bytes, error);
}

colorsched_status colorsched_order_free_scatter(const colorsched_sets *sets,
                                                const colorsched_runner_options *how,
                                                const void *values, void *out, void *workspace,
                                                size_t bytes, void *stream,
                                                colorsched_error *error) {
  scatter_job job;
  const backend *device;
  size_t needed;
  TRY(prepare(sets, how, &job, &device, &needed, error));
  TRY(check_workspace(workspace, error));
  if (bytes < needed)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`workspace` has %zu bytes, but the scatter needs %zu", bytes, needed);
  if (job.n_entries && (!values || (job.n_cells && !out)))
    return FAIL_NULL(error, values ? "out" : "values");
  job.values = values;
  job.out = out;
  job.report = workspace;
  TRY(device->order_free->scatter(&job, stream, error));
  return device->is_host ? colorsched_order_free_status(sets, workspace, stream, error)
                         : COLORSCHED_OK;
}

colorsched_status colorsched_order_free_status(const colorsched_sets *sets, const void *workspace,
                                               void *stream, colorsched_error *error) {
  colorsched_sets known;
  const backend *device;
  scatter_report report;
  TRY(read_fixed_sets(sets, &known, error));
  TRY(check_workspace(workspace, error));
  TRY(find_backend((colorsched_device)known.device, &device, error));
  TRY(device->copy(&report, workspace, sizeof report, stream, error));
  if (!report.not_first_bad_entry || !known.arity)
    return COLORSCHED_OK;
  uint32_t entry = ~report.not_first_bad_entry;
  return fail_index((int32_t)(entry / known.arity), (int32_t)(entry % known.arity),
                    report.bad_index, known.n_rows, known.base, error);
}

static colorsched_status reduce(const colorsched_runner_options *given, int64_t n,
                                reduction_job job, bool is_dot, void *stream,
                                colorsched_error *error) {
  colorsched_runner_options how;
  const backend *device;
  TRY(read_how(given, &how, &device, error));
  if ((how.type != COLORSCHED_F64 && how.type != COLORSCHED_F32) || how.width != 1)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "a reduction takes f64 or f32, of width 1");
  if (is_dot ? how.op != COLORSCHED_ADD : how.op == COLORSCHED_ADD && job.position)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                is_dot ? "a dot product needs the `op` COLORSCHED_ADD" : "a sum has no `position`");
  if (n < 0 || n > COLORSCHED_MAX_COUNT)
    return FAIL(error, n < 0 ? COLORSCHED_ERROR_INVALID : COLORSCHED_ERROR_LIMIT,
                "`n` is %" PRId64 "; it must be from 0 to %d", n, COLORSCHED_MAX_COUNT);
  if (n && (!job.values || (is_dot && !job.factors)))
    return FAIL_NULL(error, !is_dot ? "values" : job.values ? "y" : "x");
  if (!job.result)
    return FAIL_NULL(error, "result");
  if (!device->is_host)
    TRY(check_workspace(job.workspace, error));
  job.is_f32 = how.type == COLORSCHED_F32;
  job.op = how.op;
  job.threads = threads_of(&how);
  job.n = (uint32_t)n;
  return device->order_free->reduce(&job, stream, error);
}

colorsched_status colorsched_reduce(const colorsched_runner_options *how, int64_t n,
                                    const void *values, void *result, int64_t *position,
                                    void *workspace, void *stream, colorsched_error *error) {
  reduction_job job = {
      .values = values, .result = result, .position = position, .workspace = workspace};
  return reduce(how, n, job, false, stream, error);
}

colorsched_status colorsched_dot(const colorsched_runner_options *how, int64_t n, const void *x,
                                 const void *y, void *result, void *workspace, void *stream,
                                 colorsched_error *error) {
  reduction_job job = {.values = x, .factors = y, .result = result, .workspace = workspace};
  return reduce(how, n, job, true, stream, error);
}
