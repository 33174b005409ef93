/* A plan's lifetime, and what it lends. */
#include "plan/build.h"
#include "plan/resident.h"
#include "support/error.h"

#include <stdatomic.h>
#include <stdlib.h>

colorsched_plan empty_plan(void) {
  static atomic_uint_least64_t n_plans;
  return (colorsched_plan){.serial = atomic_fetch_add(&n_plans, 1),
                           .info = colorsched_plan_info_defaults(),
                           .labels = colorsched_coloring_defaults(),
                           .schedule = colorsched_schedule_defaults(),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
}

colorsched_status plan_build(plan_filler *fill, const void *context, colorsched_plan **plan,
                             colorsched_error *error) {
  if (!plan)
    return FAIL_NULL(error, "plan");
  *plan = NULL;
  colorsched_plan *made = malloc(sizeof *made);
  if (!made)
    return FAIL_MEMORY(error, "the plan");
  *made = empty_plan();
  pool scratch = {0};
  colorsched_status status = fill(context, made, &scratch, error);
  pool_free(&scratch);
  if (status)
    colorsched_plan_destroy(made);
  else
    *plan = made;
  return status;
}

colorsched_status plan_draft_labels(colorsched_plan *plan, draft_labels *labels,
                                    colorsched_error *error) {
  int64_t n = plan->sets.n_elements;
  int32_t *all = pool_array(&plan->memory, plan->info.tiled ? 3 * n : n, sizeof *all);
  if (!all)
    return FAIL_MEMORY(error, "the plan's labels");
  *labels = plan->info.tiled ? (draft_labels){all, all + n, all + 2 * n}
                             : (draft_labels){all, NULL, NULL};
  plan->labels.n_elements = n;
  plan->labels.color = labels->color;
  plan->labels.tile = labels->tile;
  plan->labels.step = labels->step;
  plan->labels.granule = plan->info.granule;
  return COLORSCHED_OK;
}

void colorsched_plan_destroy(colorsched_plan *plan) {
  if (!plan)
    return;
  if (plan->runners)
    plan->release_runners(plan->runners);
  release_resident(plan->resident);
  pool_free(&plan->memory);
  free(plan);
}

colorsched_status colorsched_plan_shape(const colorsched_plan *plan, colorsched_shape *shape,
                                        colorsched_error *error) {
  if (!plan)
    return FAIL_NULL(error, "plan");
  const lists *sets = plan->resident ? &plan->resident->copy.sets : &plan->sets;
  colorsched_shape counts = {sets->n_elements, sets->start ? -1 : sets->max_arity, sets->n_entries,
                             sets->n_caller_rows};
  return GIVE(shape, counts, error);
}

colorsched_status colorsched_plan_describe(const colorsched_plan *plan, colorsched_plan_info *info,
                                           colorsched_error *error) {
  TRY(plan_on_host(plan, error));
  return GIVE(info, plan->info, error);
}

colorsched_status colorsched_plan_coloring(const colorsched_plan *plan,
                                           colorsched_coloring *coloring, colorsched_error *error) {
  TRY(plan_on_host(plan, error));
  return GIVE(coloring, plan->flat_labels, error);
}

colorsched_status colorsched_plan_tile_coloring(const colorsched_plan *plan,
                                                colorsched_coloring *coloring,
                                                colorsched_error *error) {
  TRY(plan_on_host(plan, error));
  return GIVE(coloring, plan->labels, error);
}

colorsched_status colorsched_plan_schedule(const colorsched_plan *plan,
                                           colorsched_schedule *schedule, colorsched_error *error) {
  TRY(plan_on_host(plan, error));
  return GIVE(schedule, plan->flat_schedule, error);
}

colorsched_status colorsched_plan_tile_schedule(const colorsched_plan *plan,
                                                colorsched_schedule *schedule,
                                                colorsched_error *error) {
  TRY(plan_on_host(plan, error));
  return GIVE(schedule, plan->schedule, error);
}
