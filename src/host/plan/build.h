/* The steps that every way of making a plan shares. */
#ifndef COLORSCHED_PLAN_BUILD_H
#define COLORSCHED_PLAN_BUILD_H

#include "plan/plan.h"
#include "sets/census.h"

/* A plan's labels while they may still be written. */
typedef struct draft_labels {
  int32_t *color;
  int32_t *tile;
  int32_t *step;
} draft_labels;

colorsched_plan empty_plan(void);

/* Fills an empty plan. `scratch` is freed afterwards. */
typedef colorsched_status plan_filler(const void *context, colorsched_plan *plan, pool *scratch,
                                      colorsched_error *error);

/* Makes *plan by `fill`, or sets it to NULL and leaves nothing behind. */
colorsched_status plan_build(plan_filler *fill, const void *context, colorsched_plan **plan,
                             colorsched_error *error);

/* Allocates the labels for plan->sets and plan->info.tiled. */
colorsched_status plan_draft_labels(colorsched_plan *plan, draft_labels *labels,
                                    colorsched_error *error);

/* The cap that a `tile_entries` of 0 means. */
int32_t default_tile_entries(const lists *sets);

/* Notes how many tiles the rows have. */
void plan_note_census(colorsched_plan *plan, const census *rows);

/* Divides each color into tiles of a single step. */
colorsched_status plan_divide_colors(const colorsched_plan *plan, draft_labels labels, int threads,
                                     pool *scratch, grouping *tiles, colorsched_error *error);

/* Builds the schedule and its figures from labels without gaps. `tiles` is NULL if flat. */
colorsched_status plan_finish(colorsched_plan *plan, const grouping *tiles, int threads,
                              pool *scratch, colorsched_error *error);

/* Checks labels from outside, closes their gaps and finishes the plan. */
colorsched_status plan_adopt_labels(colorsched_plan *plan, draft_labels labels, pool *scratch,
                                    colorsched_error *error);

/* Then likewise for the tiles that sums run on, which must lie in the plan's memory. */
colorsched_status plan_adopt_grown(colorsched_plan *plan, int32_t *tile, pool *scratch,
                                   colorsched_error *error);

#endif
