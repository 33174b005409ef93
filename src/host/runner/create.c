/* Making a runner: for each call that it is to serve, an engine and its tables, and then scratch
 * for the call that needs the most. */
#include "quick/planner.h"
#include "runner/runner.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <stdlib.h>

static bool is_family(colorsched_engine asked) {
  bool known = asked == COLORSCHED_ENGINE_AUTO;
  for (int e = 0; e < N_ENGINES; e++)
    known |= engines[e]->family == asked;
  return known;
}

colorsched_status check_runner_options(const colorsched_runner_options *options,
                                       colorsched_error *error) {
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  TRY(check_scalars(options->type, options->op, options->width, error));
  TRY(check_threads(options->threads, error));
  if (!is_family(options->engine))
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

static plan_outline outline_of(const colorsched_plan *plan) {
  bool quick = has_quick_tiles(plan);
  return (plan_outline){.serial = plan->serial,
                        .tiled = plan->info.tiled,
                        .ordered = plan->info.method == COLORSCHED_ORDERED,
                        .quick = quick,
                        .boxes = plan->sets.boxes.dims,
                        .mixed = plan->sets.start,
                        .n_entries = plan->sets.n_entries,
                        .n_rows = plan->sets.n_rows,
                        .n_caller_rows = plan->sets.n_caller_rows,
                        .granule = plan->info.granule,
                        .max_arity = plan->sets.max_arity,
                        .tile_entries =
                            quick ? quick_cap(plan->info.tile_entries, plan->sets.n_elements)
                                  : (int32_t)plan->info.tile_entries};
}

static colorsched_status provide(colorsched_runner *runner, const table_kind *kind,
                                 plan_source *source, const void **tables,
                                 colorsched_error *error) {
  shelved_tables found;
  TRY(shelf_provide(runner->tables, kind, (table_variant){0}, source, &found, error));
  *tables = found.tables;
  return COLORSCHED_OK;
}

/* Adds the tables that the call's engine shares with others. */
static colorsched_status add_common_tables(colorsched_runner *runner,
                                           colorsched_detail_call_kind kind, plan_source *source,
                                           served_call *served, colorsched_error *error) {
  const engine *chosen = served->engine;
  colorsched_detail_call *call = &served->prepared.call;
  const void *tables;
  TRY(provide(runner, &shape_tables, source, &tables, error));
  call->sets = *(const colorsched_detail_sets *)tables;
  if (kind != COLORSCHED_DETAIL_SCATTER &&
      (source || shelf_has(runner->tables, &sketch_tables, (table_variant){0}))) {
    TRY(provide(runner, &sketch_tables, source, &tables, error));
    runner->sketch = tables;
  }
  if (is_assembly(kind) || kind == COLORSCHED_DETAIL_FOR_EACH) /* the code finds its own rows */
    return COLORSCHED_OK;
  if (chosen->reads_rows || (kind == COLORSCHED_DETAIL_APPLY && !call->shared_bytes)) {
    TRY(provide(runner, &rows_tables, source, &tables, error));
    *(runner->plan.boxes ? &call->sets.boxes.origins : &call->sets.rows) =
        ((const row_list *)tables)->rows;
  }
  if (call->bounded || (call->replace && chosen->piecemeal)) {
    TRY(provide(runner, &touched_tables, source, &tables, error));
    call->n_touched = ((const row_list *)tables)->count;
    call->touched = ((const row_list *)tables)->rows;
  }
  return COLORSCHED_OK;
}

static colorsched_status add_schedules(colorsched_runner *runner, plan_source *source,
                                       colorsched_error *error) {
  const void *tables;
  TRY(provide(runner, &schedule_tables, source, &tables, error));
  runner->tile_schedule = tables;
  if (runner->plan.tiled)
    TRY(provide(runner, &flat_schedule_tables, source, &tables, error));
  runner->schedule = tables;
  return COLORSCHED_OK;
}

void reserve_scratch(colorsched_runner *runner, colorsched_detail_call_kind kind,
                     prepared_call *prepared, int64_t n_partials, int32_t most_seats) {
  int64_t bytes = n_partials * prepared->call.width * scalar_size(prepared->call.type);
  if (runner->memory.device->is_host)
    bytes = prepare_workers(prepared, runner->info.threads, bytes, most_seats,
                            (int)kind < N_FUSED_KINDS);
  runner->info.scratch_bytes = max64(runner->info.scratch_bytes, bytes);
}

static colorsched_status prepare_call(colorsched_runner *runner, colorsched_detail_call_kind kind,
                                      bool heavy, plan_source *source, colorsched_error *error) {
  served_call *served = heavy ? &runner->heavy_calls[kind] : &runner->calls[kind];
  prepared_call *prepared = &served->prepared;
  shelved_tables own = {0};
  TRY((heavy ? choose_heavy_engine : choose_engine)(runner, kind, source, served, &own, error));
  if (!served->engine)
    return COLORSCHED_OK;
  if (heavy)
    runner->calls[kind].prepared.call.heavy = &prepared->call;
  prepared->call.tables = own.tables;
  TRY(add_common_tables(runner, kind, source, served, error));
  reserve_scratch(runner, kind, prepared, own.n_partials, own.most_seats);
  return COLORSCHED_OK;
}

static void name_engines(colorsched_runner *runner) {
  const engine *scatter = runner->calls[COLORSCHED_DETAIL_SCATTER].engine;
  const engine *fused = runner->calls[COLORSCHED_DETAIL_ACCUMULATE].engine;
  const engine *for_each = runner->calls[COLORSCHED_DETAIL_FOR_EACH].engine;
  const engine *update = runner->calls[COLORSCHED_DETAIL_UPDATE].engine;
  fused = fused ? fused : runner->calls[COLORSCHED_DETAIL_APPLY].engine;
  colorsched_runner_info *info = &runner->info;
  info->scatter_engine = scatter ? scatter->family : COLORSCHED_ENGINE_AUTO;
  info->accumulate_engine = fused ? fused->family : COLORSCHED_ENGINE_AUTO;
  info->scatter_engine_name = scatter ? scatter->name : NULL;
  info->accumulate_engine_name = fused ? fused->name : NULL;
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
  return COLORSCHED_OK;
}

static colorsched_status set_up(colorsched_runner *runner, plan_source *source,
                                const colorsched_runner *other, colorsched_error *error) {
  if (runner->options.max_elements)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "`max_elements` is for colorsched_runner_create_from_sets with a quick method");
  runner->plan = source ? outline_of(source->main.plan) : other->plan;
  if (other) {
    TRY(check_sharing(runner, other, error));
    TRY(check_current_device(other, error));
  }
  TRY(begin(runner, other, error));
  TRY(check_family(runner, error));
  runner->tables = shelf_create(other ? other->tables : NULL, runner->memory, runner->info.threads);
  TRY(BUILT(runner->tables, error));
  for (colorsched_detail_call_kind kind = 0; (int)kind < N_CALL_KINDS; kind++) {
    if (!(runner->options.uses & use_of(kind).flag))
      continue;
    TRY(prepare_call(runner, kind, false, source, error));
    if ((int)kind < N_FUSED_KINDS)
      TRY(prepare_call(runner, kind, true, source, error));
  }
  if (runner->calls[COLORSCHED_DETAIL_FOR_EACH].engine)
    TRY(add_schedules(runner, source, error));
  runner->info.table_bytes = shelf_bytes(runner->tables);
  return COLORSCHED_OK;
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

colorsched_status runner_create(plan_source *source, const colorsched_runner *other,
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
  bool stay_there = known_sets.device && runner->options.device && !known_sets.grid_dims;
  if (is_quick(known.method) && (stay_there || runner->options.max_elements)) {
    TRY(begin(runner, NULL, error));
    return resident_set_up(runner, &known_sets, &known, error);
  }
  plan_source source = {0};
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
  plan_source source = {0};
  source_from_plan(&source, plan);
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
  if (other->resident)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a resident runner does not share its tables: make another from the same sets");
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
  shelf_release(runner->tables);
  resident_destroy(runner->resident);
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
