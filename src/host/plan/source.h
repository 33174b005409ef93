/* What a new runner builds its tables from: a plan, whole or in the making, and perhaps a second
 * one with smaller tiles. */
#ifndef COLORSCHED_PLAN_SOURCE_H
#define COLORSCHED_PLAN_SOURCE_H

#include "plan/draft.h"

/* Starts as {0}, and must not move. */
typedef struct plan_source {
  plan_draft main;
  plan_draft smaller;
  colorsched_plan plans[2]; /* those that the source owns */
  pool scratch;
} plan_source;

void source_from_plan(plan_source *source, const colorsched_plan *plan);
colorsched_status source_from_sets(plan_source *source, const colorsched_sets *sets,
                                   const colorsched_plan_options *options, colorsched_error *error);

/* The main draft if `tile_entries` is 0. One source takes only one other value. */
plan_draft *source_draft(plan_source *source, int32_t tile_entries, int threads);

void source_free(plan_source *source);

#endif
