/* Making a runner: for each call that it is to serve, an engine and its tables, and then scratch
 * for the call that needs the most. */
#include "plan/resident.h"
#include "runner/runner.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <stdlib.h>

colorsched_status check_runner_options(const colorsched_runner_options *options,
                                       colorsched_error *error) {
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  TRY(check_scalars(options->type, options->op, options->width, error));
  TRY(check_threads(options->threads, error));
  if ((unsigned)options->engine > COLORSCHED_ENGINE_STRANDS)
    return FAIL(error, invalid, "unknown `engine` %d", (int)options->engine);
  if (!options->uses || options->uses >= 2 * COLORSCHED_USE_TEAM_ASSEMBLE)
    return FAIL(error, invalid, "`uses` must hold COLORSCHED_USE_* flags, and at least one");
  if (options->bounded && (options->type != COLORSCHED_F64 || options->op != COLORSCHED_ADD))
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "`bounded` is for sums in f64");
  if (options->release && !options->allocate)
    return FAIL(error, invalid, "`release` is set, but `allocate` is NULL");
  const int64_t most[] = {options->max_elements, options->max_entries, options->max_arity,
                          options->max_rows};
  const char *names[] = {"elements", "entries", "arity", "rows"};
  for (int i = 0; i < 4; i++) {
    if (most[i] < 0 || most[i] > COLORSCHED_MAX_COUNT)
      return FAIL(error, most[i] < 0 ? invalid : COLORSCHED_ERROR_LIMIT,
                  "`max_%s` is %lld; it must be from 0 to %d", names[i], (long long)most[i],
                  COLORSCHED_MAX_COUNT);
    if (most[i] && !options->max_elements)
      return FAIL(error, invalid, "`max_%s` is set, but `max_elements` is 0", names[i]);
  }
  return COLORSCHED_OK;
}

static void name_engines(colorsched_runner *runner) {
  const served_call *scatter = &runner->calls[COLORSCHED_DETAIL_SCATTER];
  const served_call *fused = &runner->calls[COLORSCHED_DETAIL_ACCUMULATE];
  const engine *for_each = runner->calls[COLORSCHED_DETAIL_FOR_EACH].engine;
  const engine *update = runner->calls[COLORSCHED_DETAIL_UPDATE].engine;
  fused = fused->engine ? fused : &runner->calls[COLORSCHED_DETAIL_APPLY];
  colorsched_runner_info *info = &runner->info;
  info->scatter_engine = scatter->request.family;
  info->accumulate_engine = fused->request.family;
  info->scatter_engine_name = scatter->engine ? scatter->engine->name : NULL;
  info->accumulate_engine_name = fused->engine ? fused->engine->name : NULL;
  info->for_each_engine_name = for_each ? for_each->name : NULL;
  info->update_engine_name = update ? update->name : NULL;
  for (int kind = 0; kind < N_FUSED_KINDS; kind++)
    if (runner->heavy_calls[kind].engine)
      info->heavy_engine_name = runner->heavy_calls[kind].engine->name;
}

static void point_to_scratch(colorsched_runner *runner, void *scratch) {
  for (int kind = 0; kind < N_CALL_KINDS; kind++)
    runner->calls[kind].prepared.call.scratch = scratch;
  for (int kind = 0; kind < N_FUSED_KINDS; kind++)
    runner->heavy_calls[kind].prepared.call.scratch = scratch;
}

static colorsched_status check_sharing(const colorsched_runner *runner,
                                       const colorsched_runner *other, colorsched_error *error) {
  if (runner->plan.serial != other->plan.serial)
    return FAIL(error, COLORSCHED_ERROR_STALE, "`plan` is not the one that `other` was made from");
  if (runner->memory.device != other->memory.device)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`device` differs from that of `other`, which has the tables");
  return COLORSCHED_OK;
}

/* All that follows from the options and the device alone. */
static colorsched_status begin(colorsched_runner *runner, const colorsched_runner *other,
                               colorsched_error *error) {
  const colorsched_runner_options *options = &runner->options;
  if (other)
    runner->device = other->device;
  else
    TRY(runner->memory.device->query(&runner->device, error));
  runner->info = colorsched_runner_info_defaults();
  runner->info.threads = threads_or_default(options->threads);
  colorsched_detail_call call =
      call_for(options->type, options->op, options->width, options->replace);
  bool rounds = call.op == COLORSCHED_ADD && !options->bounded && call.type != COLORSCHED_I32 &&
                call.type != COLORSCHED_I64;
  runner->info.repeats = options->engine != COLORSCHED_ENGINE_ATOMIC || !rounds;
  call.shared_bytes = runner->device.shared_bytes;
  call.bounded = options->bounded != 0;
  for (call.kind = 0; (int)call.kind < N_CALL_KINDS; call.kind++) {
    runner->calls[call.kind].prepared.call = call;
    if ((int)call.kind < N_FUSED_KINDS)
      runner->heavy_calls[call.kind].prepared.call = call;
  }
  runner->tables = cache_create(other ? other->tables : NULL, runner->memory);
  return runner->tables ? COLORSCHED_OK : FAIL_MEMORY(error, "the runner");
}

/* Work memory would only waste an allocator that takes nothing back. */
static queue open_building(const colorsched_runner *runner, void *stream, int64_t n_entries,
                           colorsched_error *error) {
  allocator memory = runner->memory;
  memory.allocate = memory.release ? memory.allocate : NULL;
  return queue_open(memory, stream, runner->info.threads, n_entries, error);
}

/* Closes the queue. */
static colorsched_status build_tables(colorsched_runner *runner, queue *to, table_source *source) {
  if (!to->status)
    to->status = check_family(runner, to->error);
  choose_engines(runner, to, source);
  prepare_calls(runner, to, source);
  size_scratch(runner);
  runner->info.table_bytes = cache_bytes(runner->tables);
  return queue_close(to);
}

static colorsched_status set_up(colorsched_runner *runner, table_source *source,
                                const colorsched_runner *other, colorsched_error *error) {
  if (runner->options.max_elements)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "`max_elements` is for colorsched_runner_create_from_sets with a quick method");
  runner->plan = source ? source->plan : other->plan;
  if (other) {
    TRY(check_sharing(runner, other, error));
    TRY(check_current_device(other, error));
  }
  TRY(begin(runner, other, error));
  queue to = open_building(runner, NULL, runner->plan.boxes ? 0 : runner->plan.n_entries, error);
  return build_tables(runner, &to, source);
}

static colorsched_status set_up_on_device(colorsched_runner *runner, const colorsched_sets *sets,
                                          const colorsched_plan_options *planning,
                                          colorsched_error *error) {
  TRY(begin(runner, NULL, error));
  queue to = open_building(runner, sets->stream,
                           sets->n_elements * (sets->offsets ? 4 : sets->arity), error);
  table_source source = {0};
  source_on_device(&source, &to, read_exact_sets(&to, sets), planning);
  runner->plan = source.plan;
  return build_tables(runner, &to, &source);
}

/* `given` may be NULL, for the options that `known` has. */
static colorsched_status allocate_runner(colorsched_runner_options known,
                                         const colorsched_runner_options *given,
                                         const backend *device, colorsched_runner **made,
                                         colorsched_error *error) {
  if (given)
    known = *given;
  TRY(check_runner_options(&known, error));
  if (!device)
    TRY(find_backend(known.device, &device, error));
  *made = calloc(1, sizeof **made);
  if (!*made)
    return FAIL_MEMORY(error, "the runner");
  (*made)->options = known;
  (*made)->memory = (allocator){device, known.allocate, known.release, known.allocator_context};
  return COLORSCHED_OK;
}

/* Gives a runner that is set up its scratch, or destroys one that is not. */
static colorsched_status finish(colorsched_runner *made, colorsched_status status,
                                colorsched_runner **runner, colorsched_error *error) {
  if (!status && !made->options.caller_scratch)
    status = allocator_take(&made->memory, made->info.scratch_bytes, &made->own_scratch, error);
  if (status) {
    colorsched_runner_destroy(made);
    return status;
  }
  name_engines(made);
  point_to_scratch(made, made->own_scratch);
  *runner = made;
  return COLORSCHED_OK;
}

colorsched_status runner_create(table_source *source, const colorsched_runner *other,
                                const colorsched_runner_options *options, const backend *device,
                                colorsched_runner **runner, colorsched_error *error) {
  colorsched_runner *made;
  TRY(allocate_runner(!options && other ? other->options : colorsched_runner_defaults(), options,
                      device, &made, error));
  return finish(made, set_up(made, source, other, error), runner, error);
}

static colorsched_status set_up_from_sets(colorsched_runner *runner, const colorsched_sets *sets,
                                          const colorsched_plan_options *planning,
                                          colorsched_error *error) {
  colorsched_sets known_sets;
  colorsched_plan_options known;
  TRY(read_sets_fields(sets, &known_sets, error));
  TRY(read_plan_options(planning, &known, error));
  if (is_quick(known.method) && runner->options.max_elements) {
    TRY(begin(runner, NULL, error));
    return begin_replans(runner, &known_sets, &known, error);
  }
  if (is_quick(known.method) && known_sets.device && runner->options.device &&
      !known_sets.grid_dims)
    return set_up_on_device(runner, &known_sets, &known, error);
  table_source source = {0};
  colorsched_status status = source_from_sets(&source, &known_sets, &known, error);
  if (!status)
    status = set_up(runner, &source, NULL, error);
  source_free(&source);
  return status;
}

/* Leaves *runner NULL, as a failure must. */
static colorsched_status check_arguments(const void *required, const char *name,
                                         colorsched_runner **runner, colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  *runner = NULL;
  return required ? COLORSCHED_OK : FAIL_NULL(error, name);
}

static colorsched_status create_from_plan(const colorsched_plan *plan,
                                          const colorsched_runner *other,
                                          const colorsched_runner_options *options,
                                          colorsched_runner **runner, colorsched_error *error) {
  table_source source = {0};
  colorsched_device device = options ? options->device
                             : other ? other->options.device
                                     : COLORSCHED_CPU;
  if (plan && is_resident_on(plan, device)) {
    source_from_resident(&source, plan);
  } else if (plan) {
    TRY(plan_on_host(plan, error));
    source_from_plan(&source, plan);
  }
  colorsched_status status =
      runner_create(plan ? &source : NULL, other, options, NULL, runner, error);
  source_free(&source);
  return status;
}

colorsched_status colorsched_runner_create(const colorsched_plan *plan,
                                           const colorsched_runner_options *options,
                                           colorsched_runner **runner, colorsched_error *error) {
  TRY(check_arguments(plan, "plan", runner, error));
  return create_from_plan(plan, NULL, options, runner, error);
}

colorsched_status colorsched_runner_create_sharing(const colorsched_runner *other,
                                                   const colorsched_plan *plan,
                                                   const colorsched_runner_options *options,
                                                   colorsched_runner **runner,
                                                   colorsched_error *error) {
  TRY(check_arguments(other, "other", runner, error));
  if (other->replans)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a runner with a capacity rewrites its tables, and so does not share them: make "
                "another from the same sets");
  return create_from_plan(plan, other, options, runner, error);
}

colorsched_status colorsched_runner_create_from_sets(const colorsched_sets *sets,
                                                     const colorsched_plan_options *planning,
                                                     const colorsched_runner_options *options,
                                                     colorsched_runner **runner,
                                                     colorsched_error *error) {
  TRY(check_arguments(sets, "sets", runner, error));
  colorsched_runner *made;
  TRY(allocate_runner(colorsched_runner_defaults(), options, NULL, &made, error));
  return finish(made, set_up_from_sets(made, sets, planning, error), runner, error);
}

void colorsched_runner_destroy(colorsched_runner *runner) {
  if (!runner)
    return;
  allocator_give_back(&runner->memory, runner->own_scratch, runner->info.scratch_bytes);
  cache_release(runner->tables);
  end_replans(runner->replans);
  free(runner);
}

colorsched_status colorsched_runner_describe(const colorsched_runner *runner,
                                             colorsched_runner_info *info,
                                             colorsched_error *error) {
  return runner ? GIVE(info, runner->info, error) : FAIL_NULL(error, "runner");
}

colorsched_status colorsched_runner_set_scratch(colorsched_runner *runner, void *scratch,
                                                size_t bytes, colorsched_error *error) {
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  if (!runner)
    return FAIL_NULL(error, "runner");
  if (!runner->options.caller_scratch)
    return FAIL(error, invalid,
                "this runner has scratch of its own: make it with `caller_scratch`");
  if (scratch && bytes < (size_t)runner->info.scratch_bytes)
    return FAIL(error, invalid, "`scratch` has %zu bytes, but the runner needs %lld", bytes,
                (long long)runner->info.scratch_bytes);
  if ((uintptr_t)scratch % COLORSCHED_ALIGNMENT)
    return FAIL(error, invalid, "`scratch` is not aligned to %d bytes", COLORSCHED_ALIGNMENT);
  point_to_scratch(runner, scratch);
  return COLORSCHED_OK;
}
