/* Which engine runs. The choice decides the bits, so for values in memory it never depends on the
 * device, and it never depends on a timing.
 *
 * Naming `tiles` or `gather` also allows `grid`. Naming `colors` allows tiles in a relay, for
 * narrow rows with locality. Exclusive updates always take `colors`, also if `tiles` is named,
 * and `assemble` always takes `strands`. Otherwise `auto` asks for the first that applies:
 *
 *   scatter  gather, for a mean or a type of 16 bits
 *            tiles, for a quick plan
 *            colors, for an ordered plan of lists
 *            tiles, for a tiled plan that is no small job and has no wide rows
 *            gather
 *   fused    tiles, for a tiled or quick plan with rows of up to 256 bytes, if its elements fit
 *            atomic, for bounded code on a GPU
 *            colors
 *
 * But it first offers fused calls that are no small job to `strands`. That takes them if enough
 * tiles can run side by side, and one of these holds:
 *
 *   - The device is the CPU, and the plan is tiled but not quick.
 *   - The input order is local, and rows and adder are narrow. Also, either the kernel has over
 *     128 registers, or the call is `accumulate` on a large mesh that is no plain grid.
 *
 * Only a call can see its kernel's registers, so the runner keeps the tables of both engines. A
 * capacity rules out bricks and the offer to `strands`, which depend on what the sets hold. */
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

static engine_request request_for(const colorsched_runner *runner,
                                  colorsched_detail_call_kind kind) {
  const colorsched_detail_call *call = &runner->calls[kind].prepared.call;
  return (engine_request){.kind = kind,
                          .plan = &runner->plan,
                          .row_bytes = call->width * scalar_size(call->type),
                          .has_capacity = runner->options.max_elements,
                          .shared_bytes = runner->device.shared_bytes,
                          .needs_no_order = runner->options.bounded &&
                                            runner->device.shared_bytes &&
                                            (int)kind < N_FUSED_KINDS};
}

/* The engines that a family's name asks for: a special one first, and one that always serves. */
static const struct {
  const engine *special;
  const engine *general;
} families[] = {[COLORSCHED_ENGINE_COLORS] = {&tiles_engine, &colors_engine},
                [COLORSCHED_ENGINE_TILES] = {&grid_engine, &tiles_engine},
                [COLORSCHED_ENGINE_GATHER] = {&grid_engine, &gather_engine},
                [COLORSCHED_ENGINE_ATOMIC] = {NULL, &atomic_engine},
                [COLORSCHED_ENGINE_STRANDS] = {NULL, &strands_engine}};

static const char *why_not(const engine *one, const engine_request *request) {
  return one->why_not ? one->why_not(request) : NULL;
}

static const char *why_not_family(colorsched_engine family, const engine_request *request) {
  engine_request asked = *request;
  asked.family = family;
  return why_not(families[family].general, &asked);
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

static table_variant variant_for(const served_call *served) {
  const engine_request *request = &served->request;
  table_variant variant =
      served->engine->variant ? served->engine->variant(request) : (table_variant){0};
  variant.row_bytes = request->row_bytes;
  variant.shared_bytes = request->shared_bytes;
  return variant;
}

const built_tables *provide_tables(colorsched_runner *runner, queue *to, table_source *source,
                                   const served_call *served) {
  const engine *chosen = served->engine;
  const built_tables *built =
      cache_provide(runner->tables, to, source, &chosen->tables, variant_for(served));
  bool serves = built && !built->declines &&
                (!chosen->accepts || chosen->accepts(built->tables, &served->request));
  return serves ? built : NULL;
}

/* Leaves `served` as it is if it has an engine, or this one does not take the call. */
static void try_engine(colorsched_runner *runner, queue *to, table_source *source,
                       const engine *next, engine_request request, served_call *served) {
  served_call trial = {.engine = next, .request = request};
  if (served->engine || !next || why_not(next, &request) ||
      (request.is_offer && !source &&
       !cache_find(runner->tables, &next->tables, variant_for(&trial))) ||
      !provide_tables(runner, to, source, &trial))
    return;
  served->engine = next;
  served->request = request;
}

/* `auto` first offers large fused calls to the strands engine, which takes them where it is quick.
 * On the CPU a quick plan keeps to its tiles, and so to the bits that it has with a capacity. */
static void offer_to_strands(colorsched_runner *runner, queue *to, table_source *source,
                             engine_request offer, served_call *served) {
  const plan_outline *plan = offer.plan;
  offer.family = COLORSCHED_ENGINE_STRANDS;
  offer.is_offer = true;
  if (!runner->options.engine && is_fused(&offer) && !offer.has_capacity &&
      (plan->quick ? offer.shared_bytes : plan->tiled) && plan->n_entries > SMALL_JOB_ENTRIES)
    try_engine(runner, to, source, &strands_engine, offer, served);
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

void choose_engines(colorsched_runner *runner, queue *to, table_source *source) {
  for (colorsched_detail_call_kind kind = 0; (int)kind < N_CALL_KINDS; kind++) {
    served_call *served = &runner->calls[kind];
    engine_request request = request_for(runner, kind);
    if (!(runner->options.uses & use_of(kind).flag))
      continue;
    served->refusal = why_not_options(runner, &request);
    if (served->refusal)
      continue;
    request.family = family_for(runner, &request);
    offer_to_strands(runner, to, source, request, served);
    try_engine(runner, to, source, families[request.family].special, request, served);
    try_engine(runner, to, source, families[request.family].general, request, served);
    if (!served->engine) {
      const char *reason = why_not_family(request.family, &request);
      served->refusal =
          reason ? reason : "these rows or elements are too large for the strands engine on a GPU";
    }
    request.is_heavy = true;
    if (served->engine && is_fused(&request) && request.shared_bytes)
      offer_to_strands(runner, to, source, request, &runner->heavy_calls[kind]);
  }
}
