/* Plans from labels that came from outside: the caller's, a plan file's, or another plan's. */
#include "partition/tile.h"
#include "plan/build.h"
#include "plan/check.h"
#include "support/error.h"

#include <inttypes.h>

typedef struct request {
  const colorsched_sets *sets;
  const colorsched_coloring *coloring;
  const colorsched_plan *model; /* whose coloring it is, or NULL */
} request;

/* Numbers each tile's steps from 0. */
static bool close_step_gaps(int32_t *step, const grouping *tiles, pool *scratch) {
  int32_t *own = pool_array(scratch, tiles->start[tiles->n], sizeof *own);
  for (int32_t t = 0; own && t < tiles->n; t++) {
    const int32_t *members = tiles->members + tiles->start[t];
    int32_t size = tiles->start[t + 1] - tiles->start[t];
    for (int32_t m = 0; m < size; m++)
      own[m] = step[members[m]];
    if (!close_label_gaps(own, size))
      return false;
    for (int32_t m = 0; m < size; m++)
      step[members[m]] = own[m];
  }
  return own;
}

/* Runners rely on the cap, so it rises to the fullest tile that holds several elements. */
static colorsched_status raise_cap(colorsched_plan *plan, const grouping *tiles,
                                   colorsched_error *error) {
  for (int32_t t = 0; t < tiles->n; t++) {
    if (tiles->start[t + 1] - tiles->start[t] == 1)
      continue;
    int64_t load = 0;
    for (int32_t m = tiles->start[t]; m < tiles->start[t + 1]; m++)
      load += tile_load(&plan->sets, tiles->members[m]);
    int32_t element = tiles->members[tiles->start[t]];
    if (load > COLORSCHED_MAX_TILE_ENTRIES)
      return FAIL_AT(error, COLORSCHED_ERROR_LIMIT, element, -1, -1,
                     "the tile of element %d has %" PRId64 " entries, past the limit of %d",
                     element, load, COLORSCHED_MAX_TILE_ENTRIES);
    plan->info.tile_entries = max64(plan->info.tile_entries, load);
  }
  return COLORSCHED_OK;
}

static colorsched_status adopt_tiles(colorsched_plan *plan, int32_t *tile, pool *scratch,
                                     grouping *tiles, colorsched_error *error) {
  int32_t n = plan->sets.n_elements;
  if (plan->sets.boxes.dims)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "a plan of boxes must be flat");
  if (!close_label_gaps(tile, n) || !group_by_label(tile, n, count_labels(tile, n), scratch, tiles))
    return FAIL_MEMORY(error, "the tiles");
  return raise_cap(plan, tiles, error);
}

colorsched_status plan_adopt_labels(colorsched_plan *plan, draft_labels labels, pool *scratch,
                                    colorsched_error *error) {
  TRY(check_rule(&plan->sets, &plan->labels, error));
  if (!close_label_gaps(labels.color, plan->sets.n_elements))
    return FAIL_MEMORY(error, "the colors");
  grouping by_tile;
  grouping *tiles = labels.tile ? &by_tile : NULL;
  if (tiles)
    TRY(adopt_tiles(plan, labels.tile, scratch, tiles, error));
  if (tiles && !close_step_gaps(labels.step, tiles, scratch))
    return FAIL_MEMORY(error, "the steps");
  lists view;
  census rows;
  TRY(conflict_view(&plan->sets, plan->info.granule, scratch, &view, error));
  TRY(take_census(&view, tiles, &rows, error));
  plan_note_census(plan, &rows);
  return plan_finish(plan, tiles, 1, scratch, error);
}

colorsched_status plan_adopt_grown(colorsched_plan *plan, int32_t *tile, pool *scratch,
                                   colorsched_error *error) {
  grouping tiles;
  lists view;
  census rows;
  TRY(adopt_tiles(plan, tile, scratch, &tiles, error));
  TRY(conflict_view(&plan->sets, plan->info.granule, scratch, &view, error));
  TRY(take_census(&view, &tiles, &rows, error));
  plan->info.tiles_per_row = mean_degree(&rows);
  plan->grown_tile = tile;
  return COLORSCHED_OK;
}

/* Whether each row's writers have ascending colors. */
static colorsched_status keeps_order(const lists *sets, const int32_t *color, pool *scratch,
                                     bool *keeps, colorsched_error *error) {
  *keeps = false;
  if (sets->boxes.dims)
    return COLORSCHED_OK;
  int32_t *last = pool_filled(scratch, sets->n_rows, -1);
  if (!last)
    return FAIL_MEMORY(error, "the order of the writers");
  const int32_t *row = sets->rows;
  for (int32_t e = 0; e < sets->n_elements; e++)
    for (int32_t left = lists_arity(sets, e); left > 0; left--, row++) {
      if (*row >= 0 && last[*row] > color[e])
        return COLORSCHED_OK;
      if (*row >= 0)
        last[*row] = color[e];
    }
  *keeps = true;
  return COLORSCHED_OK;
}

static colorsched_status follow_model(colorsched_plan *plan, const colorsched_plan *model,
                                      pool *scratch, colorsched_error *error) {
  bool keeps_method = true;
  if (model->info.method == COLORSCHED_ORDERED)
    TRY(keeps_order(&plan->sets, plan->labels.color, scratch, &keeps_method, error));
  if (keeps_method)
    plan->info.method = model->info.method;
  if (!model->grown_tile)
    return COLORSCHED_OK;
  int32_t *grown =
      pool_copy(&plan->memory, model->grown_tile, plan->sets.n_elements, sizeof *grown);
  return grown ? plan_adopt_grown(plan, grown, scratch, error) : FAIL_MEMORY(error, "the tiles");
}

static colorsched_status fill_from_coloring(const void *context, colorsched_plan *plan,
                                            pool *scratch, colorsched_error *error) {
  const request *asked = context;
  colorsched_coloring given;
  TRY(lists_from_sets(asked->sets, &plan->memory, &plan->sets, error));
  TRY(coloring_read(asked->coloring, plan->sets.n_elements, &given, error));
  plan->info.method = COLORSCHED_IMPORTED;
  plan->info.granule = given.granule;
  plan->info.tiled = given.tile != NULL;
  plan->info.tile_entries = given.tile ? default_tile_entries(&plan->sets) : 0;
  if (asked->model)
    plan->info.tile_entries = asked->model->info.tile_entries;
  draft_labels labels;
  TRY(plan_draft_labels(plan, &labels, error));
  size_t bytes = (size_t)given.n_elements * sizeof *given.color;
  if (bytes)
    memcpy(labels.color, given.color, bytes);
  if (given.tile) {
    memcpy(labels.tile, given.tile, bytes);
    memcpy(labels.step, given.step, bytes);
  }
  TRY(plan_adopt_labels(plan, labels, scratch, error));
  return asked->model ? follow_model(plan, asked->model, scratch, error) : COLORSCHED_OK;
}

colorsched_status colorsched_plan_import(const colorsched_sets *sets,
                                         const colorsched_coloring *coloring,
                                         colorsched_plan **plan, colorsched_error *error) {
  return plan_build(fill_from_coloring, &(request){sets, coloring, NULL}, plan, error);
}

colorsched_status colorsched_plan_transfer(const colorsched_plan *plan, const colorsched_sets *sets,
                                           colorsched_plan **transferred, colorsched_error *error) {
  TRY(plan_on_host(plan, error));
  if (!transferred)
    return FAIL_NULL(error, "transferred");
  return plan_build(fill_from_coloring, &(request){sets, &plan->labels, plan}, transferred, error);
}
