#include "plan/source.h"

#include "support/error.h"
#include "support/invariant.h"

void source_from_plan(plan_source *source, const colorsched_plan *plan) {
  source->main = (plan_draft){.plan = plan, .scratch = &source->scratch};
}

colorsched_status source_from_sets(plan_source *source, const colorsched_sets *sets,
                                   const colorsched_plan_options *options,
                                   colorsched_error *error) {
  source->plans[0] = empty_plan();
  return draft_from_sets(sets, options, &source->plans[0], &source->scratch, &source->main, error);
}

plan_draft *source_draft(plan_source *source, int32_t tile_entries, int threads) {
  if (tile_entries && !source->smaller.plan) {
    colorsched_plan_options options = colorsched_plan_options_defaults();
    options.method = has_quick_tiles(source->main.plan) ? COLORSCHED_QUICK : COLORSCHED_GROW;
    options.tile_entries = tile_entries;
    options.threads = threads;
    source->plans[1] = empty_plan();
    source->plans[1].sets = source->main.plan->sets;
    draft_from_lists(options, &source->plans[1], &source->scratch, &source->smaller);
  }
  INVARIANT(!tile_entries || tile_entries == source->smaller.options.tile_entries);
  return tile_entries ? &source->smaller : &source->main;
}

void source_free(plan_source *source) {
  pool_free(&source->plans[0].memory);
  pool_free(&source->plans[1].memory);
  pool_free(&source->scratch);
}
