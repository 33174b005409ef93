/* From sets and options to a draft, or to a whole plan. */
#include "graph/partition.h"
#include "plan/draft.h"
#include "plan/resident.h"
#include "quick/quick.h"
#include "support/error.h"
#include "support/numbers.h"

#include <inttypes.h>

typedef struct request {
  const colorsched_sets *sets;
  const colorsched_plan_options *options;
} request;

/* Larger tiles have fewer seams, but a small job needs many tiles to fill a GPU. Single rows gain
 * the most, since their tiles are runs of the input. */
int32_t default_tile_entries(const lists *sets) {
  int32_t least = sets->n_entries < 1 << 21 ? 2048 : sets->n_entries < 1 << 24 ? 3072 : 4096;
  if (sets->max_arity == 1 && least > 2048)
    return PORTABLE_TILE_ENTRIES;
  int64_t mean_load = divide_up(512 * sets->n_entries, max32(sets->n_elements, 1));
  return (int32_t)min64(max64(mean_load, least), PORTABLE_TILE_ENTRIES);
}

static bool makes_tiles(colorsched_method method) {
  return method == COLORSCHED_GROW || method == COLORSCHED_METIS || method == COLORSCHED_QUICK;
}

static colorsched_status check_options_for_boxes(const colorsched_plan_options *options,
                                                 colorsched_error *error) {
  if (options->tile_entries || options->method == COLORSCHED_METIS || is_quick(options->method))
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "boxes have no tiles, so they take neither `tile_entries` nor the methods `metis`, "
                "`quick` and `quick-flat`");
  return COLORSCHED_OK;
}

static colorsched_status check_options(const colorsched_plan_options *options,
                                       colorsched_error *error) {
  if ((unsigned)options->method > LAST_METHOD || options->method == COLORSCHED_IMPORTED)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`method` is %d, not COLORSCHED_GROW, _GREEDY, _METIS, _ORDERED, _QUICK or "
                "_QUICK_FLAT",
                (int)options->method);
  if (options->effort < 0 || options->effort > 3)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`effort` is %d, not 0 to 3", options->effort);
  if (options->method == COLORSCHED_ORDERED && (options->effort || options->balance))
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the method `ordered` takes neither effort nor balance: the input order decides "
                "its colors");
  if (is_quick(options->method) && (options->effort || options->balance))
    return FAIL(
        error, COLORSCHED_ERROR_INVALID,
        "the quick methods take neither effort nor balance: for those use `grow` or `greedy`");
  if (options->threads < 0)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`threads` is negative (%d)", options->threads);
  if (options->tile_entries < 0 || options->tile_entries > COLORSCHED_MAX_TILE_ENTRIES)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`tile_entries` is %" PRId64 ", not 0 to %d",
                options->tile_entries, COLORSCHED_MAX_TILE_ENTRIES);
  if (options->tile_entries && !makes_tiles(options->method))
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`tile_entries` is for the methods that make tiles: `grow`, `metis` and `quick`");
  return options->method == COLORSCHED_METIS ? check_metis_is_built_in(error) : COLORSCHED_OK;
}

colorsched_status read_plan_options(const colorsched_plan_options *given,
                                    colorsched_plan_options *options, colorsched_error *error) {
  *options = colorsched_plan_options_defaults();
  if (given)
    *options = *given;
  TRY(check_options(options, error));
  return check_granule(options->granule, error);
}

void draft_from_lists(colorsched_plan_options options, colorsched_plan *plan, pool *scratch,
                      plan_draft *draft) {
  *draft = (plan_draft){.plan = plan,
                        .unfinished = plan,
                        .scratch = scratch,
                        .options = options,
                        .has_locality = true};
  plan->info.method = options.method;
  plan->info.granule = options.granule;
  if (plan->sets.boxes.dims)
    return;
  if (options.method == COLORSCHED_QUICK)
    plan->info.tile_entries =
        quick_cap(options.tile_entries, plan->sets.n_elements, plan->sets.max_arity);
  else if (options.method == COLORSCHED_GROW || options.method == COLORSCHED_METIS)
    plan->info.tile_entries =
        options.tile_entries ? options.tile_entries : default_tile_entries(&plan->sets);
  plan->info.tiled = plan->info.tile_entries > 0;
}

colorsched_status draft_from_sets(const colorsched_sets *sets,
                                  const colorsched_plan_options *options, colorsched_plan *plan,
                                  pool *scratch, plan_draft *draft, colorsched_error *error) {
  colorsched_sets known_sets;
  colorsched_plan_options known;
  TRY(read_sets_fields(sets, &known_sets, error));
  TRY(read_plan_options(options, &known, error));
  if (known_sets.grid_dims)
    TRY(check_options_for_boxes(&known, error));
  if (!is_quick(known.method))
    TRY(download_sets(&known_sets, scratch, error));
  TRY(lists_in_parallel(&known_sets, known.threads, &plan->memory, &plan->sets, error));
  draft_from_lists(known, plan, scratch, draft);
  draft->given = known_sets;
  return COLORSCHED_OK;
}

static colorsched_status fill_by_method(const void *context, colorsched_plan *plan, pool *scratch,
                                        colorsched_error *error) {
  const request *asked = context;
  colorsched_sets sets;
  colorsched_plan_options options;
  TRY(read_sets_fields(asked->sets, &sets, error));
  TRY(read_plan_options(asked->options, &options, error));
  bool may_stay = sets.device != COLORSCHED_CPU && !sets.grid_dims;
  if (may_stay && !asked->options)
    options.method = COLORSCHED_QUICK;
  if (may_stay && is_quick(options.method))
    return keep_resident(plan, &sets, &options, error);
  plan_draft draft;
  TRY(draft_from_sets(&sets, &options, plan, scratch, &draft, error));
  return draft_complete(&draft, error);
}

colorsched_status colorsched_plan_create(const colorsched_sets *sets,
                                         const colorsched_plan_options *options,
                                         colorsched_plan **plan, colorsched_error *error) {
  return plan_build(fill_by_method, &(request){sets, options}, plan, error);
}
