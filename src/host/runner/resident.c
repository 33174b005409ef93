/* Resident runners: those that plan on their own device, where their sets lie. No plan exists on
 * the host. With a capacity they can plan again, which replan.c does. */
#include "runner/resident.h"
#include "engines/colors/colors.h"
#include "plan/draft.h"
#include "seating/seating.h"
#include "support/numbers.h"

#include <stdlib.h>

static plan_outline outline_for(const resident *own, quick_capacity sets) {
  return (plan_outline){
      .tiled = own->planning.method == COLORSCHED_QUICK,
      .quick = true,
      .mixed = sets.is_mixed,
      .n_entries = sets.entries,
      .n_rows = sets.rows,
      .n_caller_rows = sets.rows,
      .granule = own->planning.granule,
      .max_arity = sets.arity,
      .tile_entries =
          quick_cap(own->planning.method == COLORSCHED_QUICK ? own->planning.tile_entries : 0,
                    sets.elements)};
}

static bool runs_on(const colorsched_runner *runner, const engine *wanted, int n_kinds) {
  bool found = false;
  for (int kind = 0; kind < n_kinds; kind++)
    found |= runner->calls[kind].engine == wanted;
  return found;
}

/* The cap of a second tiling, for fused code that the plan's tiles would not fit; or 0. */
static int32_t smaller_cap(const colorsched_runner *runner) {
  engine_request request = request_for(runner, COLORSCHED_DETAIL_ACCUMULATE);
  int32_t cap = seating_variant(&request).tile_entries;
  return cap && runs_on(runner, &quick_tiles_engine, N_FUSED_KINDS) ? quick_cap(cap, 0) : 0;
}

static colorsched_status check_within(int64_t count, int64_t most, const char *what,
                                      const char *name, colorsched_error *error) {
  if (count > most)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "the sets have %lld %s, but the runner's `%s` is %lld", (long long)count, what,
                name, (long long)most);
  return COLORSCHED_OK;
}

colorsched_status check_resident_sets(const colorsched_runner *runner, const colorsched_sets *given,
                                      colorsched_sets *sets, colorsched_error *error) {
  TRY(read_sets_fields(given, sets, error));
  if (sets->grid_dims)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a resident runner needs listed rows, not boxes");
  if (sets->device != runner->options.device)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the sets must lie on the runner's device, and say so in their `device`");
  return COLORSCHED_OK;
}

colorsched_status check_capacity(const colorsched_sets *sets, quick_capacity most,
                                 colorsched_error *error) {
  TRY(check_within(sets->n_elements, most.elements, "elements", "max_elements", error));
  TRY(check_within(sets->n_rows, most.rows, "rows", "max_rows", error));
  if (sets->offsets)
    return sets->indices || !most.entries || !sets->n_elements ? COLORSCHED_OK
                                                               : FAIL_NULL(error, "indices");
  TRY(check_within(sets->arity, most.arity, "entries in an element", "max_arity", error));
  return check_within(sets->n_elements * sets->arity, most.entries, "entries", "max_entries",
                      error);
}

static colorsched_status choose_capacity(const colorsched_runner *runner,
                                         const colorsched_sets *sets, quick_capacity *most,
                                         colorsched_error *error) {
  const colorsched_runner_options *options = &runner->options;
  TRY(quick_measure(&runner->memory, sets, most, error));
  if (!options->max_elements)
    return COLORSCHED_OK;
  most->is_exact = false;
  most->is_mixed = true;
  most->elements = (int32_t)options->max_elements;
  most->rows = options->max_rows ? (int32_t)options->max_rows : most->rows;
  most->arity = options->max_arity ? (int32_t)options->max_arity : most->arity;
  int64_t entries =
      options->max_entries ? options->max_entries : options->max_elements * most->arity;
  if (entries > COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "`max_elements` times the arity is %lld, past the limit of %d", (long long)entries,
                COLORSCHED_MAX_COUNT);
  most->entries = (int32_t)entries;
  return check_capacity(sets, *most, error);
}

/* The launch loop reads the colors' starts on the host. */
static colorsched_schedule with_starts_in(int32_t *color_start, colorsched_schedule schedule,
                                          queue *from) {
  queue_copy(from, color_start, schedule.color_start,
             (schedule.n_colors + 1) * sizeof *color_start);
  schedule.color_start = color_start;
  return schedule;
}

static void plan_colors(resident *own, const quick_tiling *tiles) {
  quick_planner *planner = &own->planner;
  colorsched_schedule made = quick_color(planner, tiles);
  int32_t n_colors = (int32_t)made.n_colors;
  own->walk = (colorsched_detail_walk){.passes = own->passes,
                                       .group_start = made.tile_start,
                                       .step_start = tiles ? made.step_start : made.color_start,
                                       .elements = made.elements};
  own->schedule = own->tile_schedule = with_starts_in(own->tile_color_start, made, &planner->queue);
  if (tiles)
    own->schedule =
        with_starts_in(own->color_start, quick_flatten(planner, n_colors), &planner->queue);
  if (!planner->queue.status)
    own->walk.n_passes = list_passes(own->tile_color_start, n_colors, tiles, own->passes);
}

static void point_calls(colorsched_runner *runner, bool has_smaller) {
  resident *own = runner->resident;
  const quick_sets *sets = &own->planner.listed;
  for (int kind = 0; kind < N_CALL_KINDS; kind++) {
    colorsched_detail_call *call = &runner->calls[kind].prepared.call;
    call->sets = (colorsched_detail_sets){.n_entries = sets->most_entries,
                                          .n_elements = sets->n_elements,
                                          .max_arity = sets->max_arity,
                                          .start = sets->start,
                                          .rows = sets->ids};
    /* A reset may repeat a row, but a bound may not. */
    call->n_touched = own->planner.needs.touched ? own->planner.written.n_ids : sets->most_entries;
    call->touched = own->planner.needs.touched ? own->planner.kept.touched : sets->ids;
    call->n_cleared = runner->options.max_elements && call->replace ? runner->plan.n_rows : 0;
    call->tables = &own->sums[has_smaller && kind < N_FUSED_KINDS];
    if (runner->calls[kind].engine == &colors_engine)
      call->tables = &own->walk;
  }
}

colorsched_status plan_sets(colorsched_runner *runner, const colorsched_sets *sets, void *stream,
                            colorsched_error *error) {
  resident *own = runner->resident;
  quick_planner *planner = &own->planner;
  quick_read(planner, sets, stream, error);
  const quick_sets *listed = &planner->listed;
  runner->plan =
      outline_for(own, (quick_capacity){listed->n_elements, listed->most_entries, listed->max_arity,
                                        (int32_t)sets->n_rows, .is_mixed = listed->start});
  bool tiled = runner->plan.tiled;
  int32_t smaller = planner->needs.n_tilings > 1 ? smaller_cap(runner) : 0;
  bool seats = planner->needs.sums &&
               (!smaller || runner->calls[COLORSCHED_DETAIL_SCATTER].engine == &quick_tiles_engine);
  quick_tiling tiles = {0};
  if (seats || (tiled && planner->needs.colors)) {
    quick_order order = !tiled ? BY_INPUT : sets->points ? BY_POINTS : BY_NEIGHBORS;
    quick_cut(planner, &planner->conflicts, order, runner->plan.tile_entries);
    tiles = quick_list_tiles(planner, 0, !tiled);
  }
  if (seats)
    own->sums[0] = quick_seat(planner, 0, tiles);
  if (planner->needs.colors)
    plan_colors(own, tiled ? &tiles : NULL);
  if (smaller) {
    quick_cut(planner, &planner->written, BY_NEIGHBORS, smaller);
    own->sums[1] = quick_seat(planner, 1, quick_list_tiles(planner, 1, false));
  }
  point_calls(runner, smaller);
  return planner->queue.status;
}

static quick_needs needs_of(colorsched_runner *runner, quick_capacity most) {
  const resident *own = runner->resident;
  quick_needs needs = {.most = most,
                       .granule = own->planning.granule,
                       .least_cap = runner->plan.tile_entries,
                       .sums = runs_on(runner, &quick_tiles_engine, N_CALL_KINDS),
                       .nodes =
                           runner->device.shared_bytes &&
                           runner->calls[COLORSCHED_DETAIL_APPLY].engine == &quick_tiles_engine,
                       .colors = runs_on(runner, &colors_engine, N_CALL_KINDS),
                       .touched = runner->options.bounded};
  needs.n_tilings = needs.sums || (needs.colors && runner->plan.tiled);
  if (!most.is_exact) {
    most.elements = 0;
    needs.least_cap = outline_for(own, most).tile_entries;
  }
  if (smaller_cap(runner)) {
    engine_request request = request_for(runner, COLORSCHED_DETAIL_ACCUMULATE);
    needs.n_tilings = MOST_TILINGS;
    needs.least_cap = min32(needs.least_cap, least_smaller_tile_entries(&request));
  }
  return needs;
}

static void size_scratch(colorsched_runner *runner) {
  resident *own = runner->resident;
  quick_capacity most = own->planner.needs.most;
  int64_t n_partials = most.is_exact ? 0 : most.entries;
  for (int i = 0; most.is_exact && i < MOST_TILINGS; i++) {
    const colorsched_detail_seams *seams = &own->sums[i].seams;
    if (seams->start)
      n_partials = max64(n_partials, queue_read(&own->planner.queue, seams->start + seams->n_ids));
  }
  for (colorsched_detail_call_kind kind = 0; (int)kind < N_CALL_KINDS; kind++) {
    served_call *served = &runner->calls[kind];
    bool seats = served->engine == &quick_tiles_engine;
    int32_t arity = served->prepared.call.sets.max_arity;
    served->prepared.call.sets.max_arity = most.arity;
    if (served->engine)
      reserve_scratch(runner, kind, &served->prepared, seats ? n_partials : 0,
                      seats ? ROOM_ENTRIES : 0);
    served->prepared.call.sets.max_arity = arity;
  }
}

colorsched_status resident_set_up(colorsched_runner *runner, const colorsched_sets *given,
                                  const colorsched_plan_options *planning,
                                  colorsched_error *error) {
  resident *own = runner->resident = calloc(1, sizeof *own);
  if (!own)
    return FAIL_MEMORY(error, "the runner");
  own->planning = *planning;
  colorsched_sets sets;
  quick_capacity most;
  TRY(check_resident_sets(runner, given, &sets, error));
  TRY(choose_capacity(runner, &sets, &most, error));
  runner->plan = outline_for(own, most);
  TRY(choose_resident_engines(runner, error));
  quick_needs needs = needs_of(runner, most);
  if (needs.colors) {
    own->color_start = pool_array(&own->host, most.elements + 1LL, sizeof *own->color_start);
    own->tile_color_start = pool_array(&own->host, most.elements + 1LL, sizeof *own->color_start);
    own->passes = pool_array(&own->host, most.elements, sizeof *own->passes);
    TRY(BUILT(!own->host.failed, error));
    runner->schedule = &own->schedule;
    runner->tile_schedule = &own->tile_schedule;
  }
  quick_planner *planner = &own->planner;
  int threads =
      planning->threads ? min32(planning->threads, COLORSCHED_MAX_THREADS) : runner->info.threads;
  TRY(quick_open(planner, runner->memory, threads, needs, sets.stream, error));
  TRY(plan_sets(runner, &sets, sets.stream, error));
  if (!most.is_exact)
    stamp_tables(runner, false);
  size_scratch(runner);
  TRY(planner->queue.status);
  TRY(quick_report(planner, sets.stream, error));
  if (most.is_exact)
    quick_drop_workspace(planner);
  runner->info.table_bytes = (int64_t)(planner->tables.bytes + planner->workspace.bytes);
  return COLORSCHED_OK;
}

void resident_destroy(resident *own) {
  if (!own)
    return;
  quick_close(&own->planner);
  pool_free(&own->host);
  free(own);
}

colorsched_sets resident_sets(const colorsched_runner *runner) {
  const quick_sets *listed = &runner->resident->planner.listed;
  colorsched_sets sets = colorsched_sets_fixed_i32(listed->n_elements, listed->max_arity,
                                                   listed->ids, runner->plan.n_rows);
  sets.offsets = listed->start;
  sets.device = runner->options.device;
  return sets;
}
