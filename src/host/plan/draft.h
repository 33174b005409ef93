/* A plan in the making. Sums read tiles and never colors, so planning can stop at the tiles. */
#ifndef COLORSCHED_PLAN_DRAFT_H
#define COLORSCHED_PLAN_DRAFT_H

#include "plan/build.h"

typedef struct plan_draft {
  const colorsched_plan *plan;
  colorsched_plan *unfinished; /* the same plan, or NULL once it is complete */
  pool *scratch;
  colorsched_plan_options options;
  colorsched_sets given; /* for its points, and for a quick method on a GPU; or zeros */
  lists view;
  draft_labels labels;
  grouping tiles; /* no members until the tiles are chosen */
  bool has_locality;
  census writers;         /* of the elements; zeros until it is taken */
  census tile_census;     /* taken only if a sum needs the tiles before they have colors */
  const int32_t *regrown; /* a tile per element; NULL until a sum needs those */
} plan_draft;

/* `given` may be NULL. */
colorsched_status read_plan_options(const colorsched_plan_options *given,
                                    colorsched_plan_options *options, colorsched_error *error);

/* Checks the arguments, and fills an empty plan with the sets and with what follows from the
 * options alone. The sets' points must outlive the draft. */
colorsched_status draft_from_sets(const colorsched_sets *sets,
                                  const colorsched_plan_options *options, colorsched_plan *plan,
                                  pool *scratch, plan_draft *draft, colorsched_error *error);

/* The same for plan->sets, which is filled already. */
void draft_from_lists(colorsched_plan_options options, colorsched_plan *plan, pool *scratch,
                      plan_draft *draft);

/* For a tiled plan, which if quick must be complete. The tiles are the same before and after
 * draft_complete, but that may overwrite the array in *tile, so do not keep it. */
colorsched_status draft_sum_tiles(plan_draft *draft, int threads, const int32_t **tile,
                                  colorsched_error *error);

colorsched_status draft_complete(plan_draft *draft, colorsched_error *error);

#endif
