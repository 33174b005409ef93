/* Which engine runs. The choice decides the bits, so for values in memory it never depends on the
 * device, and it never depends on a timing. */
#include "runner/runner.h"
#include "support/stored.h"

enum {
  SMALL_JOB_ENTRIES = 1 << 19, /* launches dominate, and gather needs only one */
  WIDE_ROW_BYTES = 64          /* a row fills whole memory transactions by itself */
};

use_flag use_of(colorsched_detail_call_kind kind) {
  switch (kind) {
  case COLORSCHED_DETAIL_APPLY:
    return (use_flag){COLORSCHED_USE_APPLY, "APPLY"};
  case COLORSCHED_DETAIL_ACCUMULATE:
    return (use_flag){COLORSCHED_USE_ACCUMULATE, "ACCUMULATE"};
  case COLORSCHED_DETAIL_SCATTER:
    return (use_flag){COLORSCHED_USE_SCATTER, "SCATTER"};
  case COLORSCHED_DETAIL_ASSEMBLE:
    return (use_flag){COLORSCHED_USE_ASSEMBLE, "ASSEMBLE"};
  case COLORSCHED_DETAIL_TEAM_ASSEMBLE:
    return (use_flag){COLORSCHED_USE_TEAM_ASSEMBLE, "TEAM_ASSEMBLE"};
  case COLORSCHED_DETAIL_FOR_EACH:
  case COLORSCHED_DETAIL_UPDATE:
    break;
  }
  return (use_flag){COLORSCHED_USE_EXCLUSIVE, "EXCLUSIVE"};
}

engine_request request_for(const colorsched_runner *runner, colorsched_detail_call_kind kind) {
  colorsched_detail_call call = call_for(runner->options.type, runner->options.op,
                                         runner->options.width, runner->options.replace);
  return (engine_request){.kind = kind,
                          .plan = &runner->plan,
                          .row_bytes = call.width * scalar_size(call.type),
                          .shared_bytes = runner->device.shared_bytes,
                          .needs_no_order = runner->options.bounded &&
                                            runner->device.shared_bytes &&
                                            (int)kind < N_FUSED_KINDS};
}

/* The reason of the family's last and most general engine, or NULL if that can take the call. */
static const char *why_not_family(colorsched_engine family, const engine_request *request) {
  const char *reason = "no engine is of this family";
  for (int e = 0; e < N_ENGINES; e++)
    if (engines[e]->family == family)
      reason = engines[e]->why_not ? engines[e]->why_not(request) : NULL;
  return reason;
}

static colorsched_engine automatic_family(const engine_request *request) {
  const plan_outline *plan = request->plan;
  if (is_fused(request))
    return request->row_bytes <= WIDEST_TILED_ROW_BYTES &&
                   !why_not_family(COLORSCHED_ENGINE_TILES, request)
               ? COLORSCHED_ENGINE_TILES
           : request->needs_no_order ? COLORSCHED_ENGINE_ATOMIC
                                     : COLORSCHED_ENGINE_COLORS;
  if (plan->quick)
    return COLORSCHED_ENGINE_TILES;
  if (plan->ordered && !plan->boxes)
    return COLORSCHED_ENGINE_COLORS;
  if (!plan->tiled || plan->n_entries <= SMALL_JOB_ENTRIES || request->row_bytes >= WIDE_ROW_BYTES)
    return COLORSCHED_ENGINE_GATHER;
  return COLORSCHED_ENGINE_TILES;
}

static bool needs_gather(const colorsched_runner *runner) {
  return is_finished_once(&runner->calls[COLORSCHED_DETAIL_SCATTER].prepared.call);
}

static colorsched_status refuse_without_gather(const char *cause, colorsched_error *error) {
  return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
              "a mean or a type of 16 bits needs the gather engine, which %s", cause);
}

colorsched_status check_family(const colorsched_runner *runner, colorsched_error *error) {
  colorsched_engine family = runner->options.engine;
  if (needs_gather(runner) && family && family != COLORSCHED_ENGINE_GATHER)
    return refuse_without_gather("`engine` does not name", error);
  if (needs_gather(runner) && (runner->plan.boxes || runner->plan.ordered))
    return refuse_without_gather("then takes neither boxes nor an ordered plan", error);
  engine_request request =
      request_for(runner, family == COLORSCHED_ENGINE_STRANDS ? COLORSCHED_DETAIL_ASSEMBLE
                                                              : COLORSCHED_DETAIL_SCATTER);
  const char *reason = family ? why_not_family(family, &request) : NULL;
  return reason ? FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "%s", reason) : COLORSCHED_OK;
}

/* Leaves `served` as it is if no engine of the family takes the call. */
static colorsched_status try_family(const colorsched_runner *runner, colorsched_engine family,
                                    const engine_request *request, plan_source *source,
                                    served_call *served, shelved_tables *tables,
                                    colorsched_error *error) {
  for (int e = 0; e < N_ENGINES && !served->engine; e++) {
    const engine *next = engines[e];
    if (next->family != family || (next->why_not && next->why_not(request)))
      continue;
    table_variant variant = next->variant ? next->variant(request) : (table_variant){0};
    variant.hints = (table_hints){request->row_bytes, request->shared_bytes};
    if (request->only_if_quick && !source && !shelf_has(runner->tables, &next->tables, variant))
      continue;
    TRY(shelf_provide(runner->tables, &next->tables, variant, source, tables, error));
    if (!next->accepts || next->accepts(tables->tables, request)) {
      served->engine = next;
      served->prepared.call.engine = (colorsched_detail_engine)e;
    }
  }
  return COLORSCHED_OK;
}

/* `auto` first offers large fused calls to the strands family, which takes them where it is quick.
 */
static colorsched_status offer_to_strands(const colorsched_runner *runner, engine_request offer,
                                          plan_source *source, served_call *served,
                                          shelved_tables *tables, colorsched_error *error) {
  if (runner->options.engine || !is_fused(&offer) || !offer.plan->tiled || offer.plan->quick ||
      offer.plan->n_entries <= SMALL_JOB_ENTRIES)
    return COLORSCHED_OK;
  offer.only_if_quick = true;
  return try_family(runner, COLORSCHED_ENGINE_STRANDS, &offer, source, served, tables, error);
}

/* Why a call cannot obey the runner's options, or NULL. */
static const char *why_not_options(const colorsched_runner *runner, const engine_request *request) {
  const colorsched_runner_options *options = &runner->options;
  colorsched_engine asked = options->engine;
  bool assembles = is_assembly(request->kind);
  if (options->bounded && !is_fused(request))
    return "this runner is `bounded`, which is for accumulate and apply alone";
  if (needs_gather(runner) && (is_fused(request) || request->kind == COLORSCHED_DETAIL_UPDATE))
    return "a mean or a type of 16 bits needs its values in memory";
  if (!assembles && !is_exclusive(request))
    return NULL;
  if (options->replace || options->op != COLORSCHED_ADD)
    return "code that writes in place takes neither `replace` nor an `op`: clear its arrays "
           "yourself, and give it a runner without those";
  if (asked == COLORSCHED_ENGINE_ATOMIC)
    return "code that writes in place cannot run on atomics: validate it with "
           "colorsched_verify_code";
  if (assembles)
    return asked && asked != COLORSCHED_ENGINE_STRANDS
               ? "`assemble` runs on the strands engine alone"
               : NULL;
  return asked && asked != COLORSCHED_ENGINE_COLORS && asked != COLORSCHED_ENGINE_TILES
             ? "exclusive updates run on the plan's colors or tiles, which `engine` does not name"
             : NULL;
}

static colorsched_engine family_for(const colorsched_runner *runner,
                                    const engine_request *request) {
  if (is_exclusive(request))
    return COLORSCHED_ENGINE_COLORS;
  if (is_assembly(request->kind))
    return COLORSCHED_ENGINE_STRANDS;
  if (needs_gather(runner))
    return COLORSCHED_ENGINE_GATHER;
  return runner->options.engine ? runner->options.engine : automatic_family(request);
}

colorsched_status choose_engine(const colorsched_runner *runner, colorsched_detail_call_kind kind,
                                plan_source *source, served_call *served, shelved_tables *tables,
                                colorsched_error *error) {
  engine_request request = request_for(runner, kind);
  colorsched_engine family = family_for(runner, &request);
  served->refusal = why_not_options(runner, &request);
  if (served->refusal)
    return COLORSCHED_OK;
  TRY(offer_to_strands(runner, request, source, served, tables, error));
  TRY(try_family(runner, family, &request, source, served, tables, error));
  served->refusal = served->engine ? NULL : why_not_family(family, &request);
  INVARIANT(served->engine ||
            served->refusal); /* the last of a family accepts all that it can take */
  return COLORSCHED_OK;
}

colorsched_status choose_heavy_engine(const colorsched_runner *runner,
                                      colorsched_detail_call_kind kind, plan_source *source,
                                      served_call *served, shelved_tables *tables,
                                      colorsched_error *error) {
  engine_request offer = request_for(runner, kind);
  offer.is_heavy = true;
  return offer.shared_bytes && !needs_gather(runner)
             ? offer_to_strands(runner, offer, source, served, tables, error)
             : COLORSCHED_OK;
}

colorsched_status choose_resident_engines(colorsched_runner *runner, colorsched_error *error) {
  if (needs_gather(runner))
    return refuse_without_gather("a resident runner lacks", error);
  for (colorsched_detail_call_kind kind = 0; (int)kind < N_CALL_KINDS; kind++) {
    if (!(runner->options.uses & use_of(kind).flag))
      continue;
    engine_request request = request_for(runner, kind);
    colorsched_engine family = family_for(runner, &request);
    bool by_tile_colors = family == COLORSCHED_ENGINE_COLORS && runner->options.engine &&
                          runner->plan.tiled && !is_exclusive(&request);
    if (family == COLORSCHED_ENGINE_GATHER || family == COLORSCHED_ENGINE_STRANDS || by_tile_colors)
      return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                  "a resident runner lacks %s: make the runner from a plan",
                  is_assembly(kind) ? "`assemble`" : "this engine");
    colorsched_detail_engine number =
        family == COLORSCHED_ENGINE_TILES    ? COLORSCHED_DETAIL_ENGINE_quick_tiles
        : family == COLORSCHED_ENGINE_COLORS ? COLORSCHED_DETAIL_ENGINE_colors
                                             : COLORSCHED_DETAIL_ENGINE_atomic;
    served_call *served = &runner->calls[kind];
    served->refusal = why_not_options(runner, &request);
    if (!served->refusal)
      served->refusal = why_not_family(family, &request);
    served->engine = served->refusal ? NULL : engines[number];
    served->prepared.call.engine = number;
  }
  return COLORSCHED_OK;
}
