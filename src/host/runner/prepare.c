/* Handing each call all that a run of it needs. */
#include "runner/runner.h"
#include "support/error.h"
#include "support/numbers.h"

typedef struct preparer {
  colorsched_runner *runner;
  queue *to;
  table_source *source;
} preparer;

/* After a failure it gives zeros. */
static const void *provide(preparer with, const table_kind *kind) {
  static const union {
    colorsched_detail_sets sets;
    device_schedules schedules;
  } nothing;
  const built_tables *built =
      cache_provide(with.runner->tables, with.to, with.source, kind, (table_variant){0});
  return built ? built->tables : &nothing;
}

/* The host's sketch is smaller, but sets that it has never seen can only be kept whole. */
static void remember_sets(preparer with) {
  colorsched_runner *runner = with.runner;
  if (with.source ? with.source->on_host != NULL
                  : cache_find(runner->tables, &sketch_tables, (table_variant){0}) != NULL)
    runner->sketch = provide(with, &sketch_tables);
  else if (with.source || cache_find(runner->tables, &rows_tables, (table_variant){0}))
    runner->listed_rows = provide(with, &rows_tables);
}

/* Adds the tables that belong to no one engine. */
static void add_common_tables(preparer with, bool in_place, colorsched_detail_call *call) {
  colorsched_runner *runner = with.runner;
  call->sets = *(const colorsched_detail_sets *)provide(with, &shape_tables);
  if (call->kind != COLORSCHED_DETAIL_SCATTER)
    remember_sets(with);
  if (call->kind == COLORSCHED_DETAIL_FOR_EACH)
    runner->lent = ((const device_schedules *)provide(with, &schedule_tables))->lent;
  if (is_assembly(call->kind) || call->kind == COLORSCHED_DETAIL_FOR_EACH)
    return; /* the code finds its own rows */
  if (in_place || (call->kind == COLORSCHED_DETAIL_APPLY && !call->shared_bytes))
    *(runner->plan.boxes ? &call->sets.boxes.origins : &call->sets.rows) =
        ((const row_list *)provide(with, &rows_tables))->rows;
  if (call->bounded || call->resets) {
    const row_list *touched = provide(with, &touched_tables);
    call->n_touched = touched->count;
    call->touched = touched->rows;
    call->resets &= touched->count > 0;
  }
}

static void prepare_call(preparer with, served_call *served) {
  colorsched_runner *runner = with.runner;
  const engine *chosen = served->engine;
  colorsched_detail_call *call = &served->prepared.call;
  const built_tables *built = provide_tables(runner, with.to, with.source, served);
  bool fits = built && (!runner->scratch_is_sized ||
                        (built->n_partials + built->n_flags <= served->n_partials &&
                         built->most_entries <= served->most_entries));
  if (!fits && !with.to->status)
    with.to->status = FAIL(with.to->error, COLORSCHED_ERROR_LIMIT,
                           "these sets are too large for the %s engine", chosen->name);
  if (!fits)
    return;
  served->n_partials = max64(served->n_partials, built->n_partials + built->n_flags);
  served->most_entries = max32(served->most_entries, built->most_entries);
  bool in_place =
      chosen->writes_in_place && chosen->writes_in_place(built->tables, &served->request);
  bool is_unordered = built->n_flags && served->request.needs_no_order;
  for (call->engine = 0; engines[call->engine] != chosen;)
    call->engine++;
  call->tables = built->tables;
  call->seams = built->seams;
  /* Components pass through a scatter's tiles in stripes, each with flags of its own. */
  call->n_flags =
      is_unordered
          ? 0
          : built->n_flags * (int64_t)(call->kind == COLORSCHED_DETAIL_SCATTER ? call->width : 1);
  call->resets = call->replace && (in_place || is_unordered);
  call->n_cleared = runner->replans && call->replace ? runner->plan.n_caller_rows : 0;
  add_common_tables(with, in_place, call);
}

enum { N_SERVED = N_CALL_KINDS + N_FUSED_KINDS };

static served_call *served_at(colorsched_runner *runner, int i) {
  return i < N_CALL_KINDS ? &runner->calls[i] : &runner->heavy_calls[i - N_CALL_KINDS];
}

void prepare_calls(colorsched_runner *runner, queue *to, table_source *source) {
  for (int i = 0; i < N_SERVED; i++) {
    served_call *served = served_at(runner, i);
    if (served->engine)
      prepare_call((preparer){runner, to, source}, served);
    if (served->engine && i >= N_CALL_KINDS)
      runner->calls[i - N_CALL_KINDS].prepared.call.heavy = &served->prepared.call;
  }
}

void size_scratch(colorsched_runner *runner) {
  for (int i = 0; i < N_SERVED; i++) {
    served_call *served = served_at(runner, i);
    const colorsched_detail_call *call = &served->prepared.call;
    int64_t bytes = served->n_partials * call->width * scalar_size(call->type);
    if (served->engine && runner->memory.device->is_host)
      bytes = prepare_workers(&served->prepared, runner->info.threads, bytes, served->most_entries,
                              (int)call->kind < N_FUSED_KINDS);
    runner->info.scratch_bytes = max64(runner->info.scratch_bytes, bytes);
  }
  runner->scratch_is_sized = true;
}
