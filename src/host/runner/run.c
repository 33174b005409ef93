/* The calls that run: check the arguments, then hand over to the runner's device. */
#include "runner/runner.h"

colorsched_status check_current_device(const colorsched_runner *runner, colorsched_error *error) {
  int current;
  TRY(runner->memory.device->current(&current, error));
  if (current != runner->device.ordinal)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "this runner belongs to CUDA device %d, but device %d is current",
                runner->device.ordinal, current);
  return COLORSCHED_OK;
}

static colorsched_status check_use(const colorsched_runner *runner,
                                   colorsched_detail_call_kind kind, colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  if (!(runner->options.uses & use_of(kind).flag))
    return FAIL(error, COLORSCHED_ERROR_INVALID, "this runner was made without COLORSCHED_USE_%s",
                use_of(kind).name);
  if (runner->replans)
    TRY(check_last_replan(runner->replans, error));
  const char *refusal = runner->calls[kind].refusal;
  return refusal ? FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "%s", refusal) : COLORSCHED_OK;
}

/* Finds what the runner has prepared for a call that can only run on `device`. */
static colorsched_status find_call(const colorsched_runner *runner,
                                   colorsched_detail_call_kind kind, colorsched_device device,
                                   const prepared_call **prepared, colorsched_error *error) {
  TRY(check_use(runner, kind, error));
  if (runner->options.device != device)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                device == COLORSCHED_CPU
                    ? "this call needs a CPU runner; namespace colorsched has those for a GPU"
                    : "this call needs a runner whose device is COLORSCHED_CUDA; namespace "
                      "colorsched::cpu has those for the CPU");
  *prepared = &runner->calls[kind].prepared;
  if (runner->info.scratch_bytes && !(*prepared)->call.scratch)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "this runner needs %lld bytes of scratch: call colorsched_runner_set_scratch",
                (long long)runner->info.scratch_bytes);
  if (runner->observer && kind == COLORSCHED_DETAIL_SCATTER)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a scatter has no element code: verify it with colorsched_verify_plan");
  if (runner->observer && runner->observer->stand_ins)
    *prepared = runner->observer->stand_ins + kind;
  return check_current_device(runner, error);
}

colorsched_status colorsched_detail_begin(const colorsched_detail_run *run,
                                          colorsched_error *error) {
  colorsched_runner *runner = run->runner;
  TRY(check_bound_of_run(run, error));
  if (runner->options.max_elements)
    TRY(begin_after_replans(run, error));
  runner->info.last_engine_name = engines[run->call->engine]->name;
  if (runner->observer) {
    runner->observer->n_runs++;
    runner->observer->last = *run;
  }
  if (run->bound && !run->call->replace)
    TRY(round_rows_of_run(run, STRETCH_SUMS, error));
  const backend *device = runner->memory.device;
  return device->begin_run ? device->begin_run(run, error) : COLORSCHED_OK;
}

colorsched_status colorsched_detail_end(const colorsched_detail_run *run, colorsched_status status,
                                        colorsched_error *error) {
  const backend *device = run->runner->memory.device;
  if (!status && device->end_run)
    status = device->end_run(run, error);
  if (!run->bound)
    return status;
  colorsched_status checked = round_rows_of_run(run, SHRINK_SUMS, status ? NULL : error);
  return status ? status : checked;
}

colorsched_status colorsched_detail_slip_status(const colorsched_detail_slip *slip,
                                                colorsched_error *error) {
  int32_t element = (int32_t)~(slip->corner >> 32);
  if (slip->corner)
    return FAIL_AT(error, COLORSCHED_ERROR_INVALID, element, -1, -1, COLORSCHED_DETAIL_SLIP_WORDS,
                   element, (int32_t)slip->corner, (int32_t)slip->component);
  return COLORSCHED_OK;
}

/* For callbacks, which have no bound and run on the CPU, and so have nothing to end. */
static colorsched_status begin(colorsched_runner *runner, const prepared_call *prepared,
                               const colorsched_array *rows, colorsched_error *error) {
  colorsched_detail_run run = {runner, NULL, NULL, &prepared->call,
                               rows ? *rows : (colorsched_array){0}};
  return colorsched_detail_begin(&run, error);
}

colorsched_status colorsched_scatter_strided(colorsched_runner *runner,
                                             const colorsched_array *values,
                                             const colorsched_array *out, void *stream,
                                             colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  const prepared_call *prepared;
  TRY(find_call(runner, COLORSCHED_DETAIL_SCATTER, runner->options.device, &prepared, error));
  colorsched_array from;
  colorsched_array to;
  TRY(resolve_values(&prepared->call, values, &from, error));
  TRY(resolve_rows(&prepared->call, out, &to, error));
  bool is_counted = !runner->options.max_elements || !runner->plan.mixed;
  TRY(check_apart(&prepared->call, &from,
                  is_counted ? runner->plan.n_entries : !!runner->plan.n_entries, &to,
                  runner->plan.n_caller_rows, error));
  colorsched_detail_run run = {runner, stream, NULL, &prepared->call, to};
  TRY(colorsched_detail_begin(&run, error));
  if (!runner->plan.n_entries)
    return COLORSCHED_OK;
  return colorsched_detail_end(
      &run, runner->memory.device->scatter(prepared, &from, &to, stream, error), error);
}

colorsched_status colorsched_scatter(colorsched_runner *runner, const void *values, void *out,
                                     void *stream, colorsched_error *error) {
  colorsched_array from = colorsched_array_strided(values, 0, 0);
  colorsched_array to = colorsched_array_strided(out, 0, 0);
  return colorsched_scatter_strided(runner, &from, &to, stream, error);
}

static colorsched_status callback_status(int returned, colorsched_error *error) {
  return returned ? FAIL(error, COLORSCHED_ERROR_CALLBACK, "the callback returned %d", returned)
                  : COLORSCHED_OK;
}

colorsched_status colorsched_accumulate(colorsched_runner *runner, colorsched_fill_fn *fill,
                                        void *context, const colorsched_array *out,
                                        colorsched_error *error) {
  const prepared_call *prepared;
  TRY(find_call(runner, COLORSCHED_DETAIL_ACCUMULATE, COLORSCHED_CPU, &prepared, error));
  if (!fill)
    return FAIL_NULL(error, "fill");
  colorsched_array to;
  TRY(resolve_rows(&prepared->call, out, &to, error));
  TRY(begin(runner, prepared, &to, error));
  return callback_status(cpu_accumulate(prepared, fill, NULL, context, &to), error);
}

colorsched_status colorsched_for_each(colorsched_runner *runner, colorsched_batch_fn *update,
                                      void *context, colorsched_error *error) {
  const prepared_call *prepared;
  TRY(find_call(runner, COLORSCHED_DETAIL_FOR_EACH, COLORSCHED_CPU, &prepared, error));
  if (!update)
    return FAIL_NULL(error, "update");
  TRY(begin(runner, prepared, NULL, error));
  return callback_status(cpu_for_each(prepared, update, context), error);
}

colorsched_status colorsched_assemble(colorsched_runner *runner, colorsched_batch_fn *add,
                                      void *context, colorsched_error *error) {
  const prepared_call *prepared;
  TRY(find_call(runner, COLORSCHED_DETAIL_ASSEMBLE, COLORSCHED_CPU, &prepared, error));
  if (!add)
    return FAIL_NULL(error, "add");
  TRY(begin(runner, prepared, NULL, error));
  return callback_status(cpu_for_each(prepared, add, context), error);
}

colorsched_status colorsched_runner_schedule(const colorsched_runner *runner,
                                             colorsched_schedule *schedule,
                                             colorsched_error *error) {
  TRY(check_use(runner, COLORSCHED_DETAIL_FOR_EACH, error));
  TRY(GIVE(schedule, runner->lent.flat, error));
  if (runner->replans)
    freeze_replans(runner->replans);
  return COLORSCHED_OK;
}

colorsched_status colorsched_runner_live_schedules(const colorsched_runner *runner,
                                                   const colorsched_schedule **schedule,
                                                   const colorsched_schedule **tile_schedule,
                                                   colorsched_error *error) {
  TRY(check_use(runner, COLORSCHED_DETAIL_FOR_EACH, error));
  if (schedule)
    *schedule = &runner->lent.flat;
  if (tile_schedule)
    *tile_schedule = &runner->lent.tiles;
  return COLORSCHED_OK;
}

static colorsched_status fetch(colorsched_device device, int version, colorsched_runner *runner,
                               uint64_t kind, const colorsched_array *rows,
                               colorsched_array *resolved, const colorsched_detail_call **call,
                               colorsched_error *error) {
  TRY(check_headers(version, error));
  const prepared_call *prepared;
  TRY(find_call(runner, (colorsched_detail_call_kind)kind, device, &prepared, error));
  *call = &prepared->call;
  return rows ? resolve_rows(*call, rows, resolved, error) : COLORSCHED_OK;
}

colorsched_status colorsched_detail_fetch(int version, colorsched_runner *runner, uint64_t kind,
                                          const colorsched_array *rows, colorsched_array *resolved,
                                          const colorsched_detail_call **call,
                                          colorsched_error *error) {
  return fetch(COLORSCHED_CUDA, version, runner, kind, rows, resolved, call, error);
}

colorsched_status colorsched_detail_fetch_cpu(int version, colorsched_runner *runner, uint64_t kind,
                                              const colorsched_array *rows,
                                              colorsched_array *resolved,
                                              const colorsched_detail_call **call,
                                              colorsched_error *error) {
  return fetch(COLORSCHED_CPU, version, runner, kind, rows, resolved, call, error);
}

void colorsched_detail_run_on_cpu(const colorsched_detail_run *run, colorsched_fill_fn *fill,
                                  colorsched_batch_fn *in_place, void *context) {
  const prepared_call *prepared = (const prepared_call *)run->call; /* its first member */
  if (fill)
    cpu_accumulate(prepared, fill, in_place, context, &run->rows);
  else
    cpu_for_each(prepared, in_place, context);
}
