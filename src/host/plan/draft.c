/* The stages of planning: the tiles, and then the colors and steps. */
#include "plan/draft.h"

#include "color/color.h"
#include "quick/labels.h"
#include "support/error.h"
#include "support/threads.h"
#include "tile/tile.h"

#include <omp.h>

enum { MOST_THREADS = 64, ENTRIES_PER_THREAD = 1 << 15, FEW_TILES_ON_A_ROW = 16 };

/* Tuning. An exclusive update of one tile takes about as long as LAUNCHES_PER_TILE launches. The
 * tiles of a mesh take at most MESH_COLORS colors. */
enum { LAUNCHES_PER_TILE = 4, MESH_COLORS = 32 };

static int threads_for(const lists *view, int32_t asked) {
  int64_t worthwhile = min64(1 + view->n_entries / ENTRIES_PER_THREAD, MOST_THREADS);
  return (int)min64(asked ? asked : omp_get_max_threads(), worthwhile);
}

static colorsched_status count_writers(colorsched_plan *plan, color_task *task, int threads,
                                       colorsched_error *error) {
  census rows;
  TRY(take_census_in_parallel(task->view, threads, &rows, error));
  plan_note_census(plan, &rows);
  task->lower_bound = rows.max_degree;
  return COLORSCHED_OK;
}

/* Each color costs an exclusive update a launch, and the tiles of a mesh touch so few others that
 * a search for fewer colors is cheap beside the rest of planning. */
static colorsched_status color_tiles(colorsched_plan *plan, const lists *tile_rows,
                                     const int32_t *size, const colorsched_plan_options *options,
                                     int32_t *color, pool *scratch, colorsched_error *error) {
  color_task task = {.view = tile_rows, .weight = size};
  TRY(count_writers(plan, &task, options->threads, error));
  lists contacts;
  if (task.lower_bound <= FEW_TILES_ON_A_ROW) {
    if (!tile_contacts(tile_rows, options->threads, scratch, &contacts))
      return FAIL_MEMORY(error, "the contacts of the tiles");
    task.view = &contacts;
    task.free_work = plan->sets.n_entries / 2;
  }
  return color_writers(task, options, color, error);
}

static colorsched_status label_tiles(colorsched_plan *plan, const lists *view,
                                     const grouping *tiles, const colorsched_plan_options *options,
                                     draft_labels labels, pool *scratch, colorsched_error *error) {
  int32_t *size = pool_array(scratch, tiles->n, sizeof *size);
  int32_t *color = pool_array(scratch, tiles->n, sizeof *color);
  if (!size || !color)
    return FAIL_MEMORY(error, "the colors of the tiles");
  for (int32_t t = 0; t < tiles->n; t++)
    size[t] = tiles->start[t + 1] - tiles->start[t];
  lists tile_rows;
  TRY(tile_steps(view, tiles, (int32_t)plan->info.tile_entries, options->threads, labels.step,
                 scratch, &tile_rows, error));
  TRY(color_tiles(plan, &tile_rows, size, options, color, scratch, error));
  pool_drop(scratch, tile_rows.rows);
#pragma omp parallel for num_threads(usable_threads(options->threads))
  for (int32_t e = 0; e < view->n_elements; e++)
    labels.color[e] = color[labels.tile[e]];
  return COLORSCHED_OK;
}

static colorsched_status label_quickly(plan_draft *draft, bool with_colors,
                                       colorsched_error *error) {
  quick_request request = {draft->given,           draft->options.granule,
                           draft->options.threads, (int32_t)draft->plan->info.tile_entries,
                           draft->tiles.n,         with_colors};
  if (draft->given.device == COLORSCHED_CPU) {
    request.sets = lists_as_sets(&draft->view);
    request.sets.points = draft->given.points;
    request.sets.point_dims = draft->given.point_dims;
    request.granule = 1;
  }
  return quick_label(&request, draft->labels, error);
}

static colorsched_status label_by_tile(plan_draft *draft, colorsched_error *error) {
  if (is_quick(draft->options.method))
    return label_quickly(draft, false, error);
  const lists *view = &draft->view;
  int32_t cap = (int32_t)draft->plan->info.tile_entries;
  int32_t *tile = draft->labels.tile;
  int threads = draft->options.threads;
  if (view->max_arity <= 1 || view->n_elements * (int64_t)view->max_arity <= cap) {
    tile_runs(view, NULL, view->n_elements, cap, 0, tile);
    return COLORSCHED_OK;
  }
  bool by_metis = draft->options.method == COLORSCHED_METIS;
  if (draft->given.points && !by_metis)
    return tile_by_points(view, draft->given.points, draft->given.point_dims, cap, threads, tile,
                          error);
  /* Without locality METIS takes minutes and gains nothing, which the grower finds out quickly. */
  TRY(tile_by_growth(view, cap, threads, tile, &draft->has_locality, error));
  bool was_cut = false;
  if (by_metis && draft->has_locality)
    TRY(tile_by_metis(view, cap, tile, &was_cut, error));
  draft->tiles_were_grown = !was_cut;
  return COLORSCHED_OK;
}

static colorsched_status group_elements(const plan_draft *draft, const int32_t *label,
                                        grouping *groups, colorsched_error *error) {
  int32_t n = draft->view.n_elements;
  return group_in_parallel(label, n, count_labels(label, n), draft->options.threads, draft->scratch,
                           groups)
             ? COLORSCHED_OK
             : FAIL_MEMORY(error, "the tiles");
}

/* Allocates the labels, and in a tiled plan chooses the tiles. A second call does nothing. */
static colorsched_status begin_labels(plan_draft *draft, colorsched_error *error) {
  if (draft->labels.color)
    return COLORSCHED_OK;
  TRY(conflict_view(&draft->plan->sets, draft->options.granule, draft->scratch, &draft->view,
                    error));
  draft->options.threads = threads_for(&draft->view, draft->options.threads);
  TRY(plan_draft_labels(draft->unfinished, &draft->labels, error));
  if (!draft->plan->info.tiled)
    return COLORSCHED_OK;
  TRY(label_by_tile(draft, error));
  return group_elements(draft, draft->labels.tile, &draft->tiles, error);
}

/* Gives each element its color, and divides each color into tiles of a single step. */
static colorsched_status label_by_flat_colors(plan_draft *draft, colorsched_plan *plan,
                                              const census *writers, colorsched_error *error) {
  const lists *view = &draft->view;
  draft_labels labels = draft->labels;
  grouping colors;
  census rows;
  TRY(take_census(view, &draft->tiles, &rows, error));
  plan->grown =
      (sum_tiles){pool_copy(&plan->memory, labels.tile, view->n_elements, sizeof *labels.tile),
                  draft->tiles.n, mean_degree(&rows)};
  if (!plan->grown.tile)
    return FAIL_MEMORY(error, "the tiles");
  TRY(color_writers((color_task){.view = view, .lower_bound = writers->max_degree}, &draft->options,
                    labels.color, error));
  TRY(group_elements(draft, labels.color, &colors, error));
  for (int32_t c = 0, next = 0; c < colors.n; c++)
    next = tile_runs(view, colors.members + colors.start[c], colors.start[c + 1] - colors.start[c],
                     (int32_t)plan->info.tile_entries, next, labels.tile);
  memset(labels.step, 0, (size_t)view->n_elements * sizeof *labels.step);
  pool_drop(draft->scratch, colors.members);
  pool_drop(draft->scratch, draft->tiles.members);
  plan_note_census(plan, writers); /* no tile has two writers of a row */
  return group_elements(draft, labels.tile, &draft->tiles, error);
}

/* If most tiles share rows with each other, there is nearly a color per tile. Coloring the elements
 * directly then runs faster, unless some row has very many writers. */
static colorsched_status color_tiled(plan_draft *draft, colorsched_plan *plan,
                                     colorsched_error *error) {
  const lists *view = &draft->view;
  int64_t n_colors = draft->tiles.n; /* without locality, assume a color per tile */
  if (draft->has_locality) {
    TRY(label_tiles(plan, view, &draft->tiles, &draft->options, draft->labels, draft->scratch,
                    error));
    n_colors = count_labels(draft->labels.color, view->n_elements);
    if (!draft->tiles_were_grown || n_colors <= MESH_COLORS ||
        draft->tiles.n >= ENOUGH_TILES_PER_COLOR * n_colors)
      return COLORSCHED_OK;
  }
  census writers;
  TRY(take_census(view, NULL, &writers, error));
  if (writers.max_degree < LAUNCHES_PER_TILE * n_colors)
    return label_by_flat_colors(draft, plan, &writers, error);
  return draft->has_locality ? COLORSCHED_OK
                             : label_tiles(plan, view, &draft->tiles, &draft->options,
                                           draft->labels, draft->scratch, error);
}

colorsched_status draft_complete(plan_draft *draft, colorsched_error *error) {
  colorsched_plan *plan = draft->unfinished;
  if (!plan)
    return COLORSCHED_OK;
  TRY(begin_labels(draft, error));
  draft->unfinished = NULL;
  if (has_quick_tiles(plan)) {
    const grouping *tiles = plan->info.tiled ? &draft->tiles : NULL;
    census rows;
    TRY(label_quickly(draft, true, error));
    TRY(take_census(&draft->view, tiles, &rows, error));
    plan_note_census(plan, &rows);
    return plan_finish(plan, tiles, draft->options.threads, draft->scratch, error);
  }
  if (plan->info.tiled) {
    TRY(color_tiled(draft, plan, error));
    return plan_finish(plan, &draft->tiles, draft->options.threads, draft->scratch, error);
  }
  color_task task = {.view = &draft->view};
  TRY(count_writers(plan, &task, draft->options.threads, error));
  TRY(color_writers(task, &draft->options, draft->labels.color, error));
  return plan_finish(plan, NULL, 1, draft->scratch, error);
}

/* The tiles that `grow` gives the plan's sets, before any colors. */
static colorsched_status regrow(plan_draft *draft, int threads, colorsched_error *error) {
  const colorsched_plan *plan = draft->plan;
  int32_t n = plan->sets.n_elements;
  plan_draft anew = {.plan = plan, .labels.tile = pool_array(draft->scratch, n, sizeof(int32_t))};
  if (!anew.labels.tile)
    return FAIL_MEMORY(error, "the tiles");
  census rows;
  TRY(conflict_view(&plan->sets, plan->info.granule, draft->scratch, &anew.view, error));
  anew.options.threads = threads_for(&anew.view, threads);
  TRY(label_by_tile(&anew, error));
  TRY(take_census_by_label(&anew.view, anew.labels.tile, &rows, error));
  draft->regrown =
      (sum_tiles){anew.labels.tile, count_labels(anew.labels.tile, n), mean_degree(&rows)};
  return COLORSCHED_OK;
}

/* If no tile has two elements on one row, as after flat coloring, sums gain nothing from the plan's
 * tiles and take grown ones. Those can be grown again, so plan files leave them out. */
colorsched_status draft_sum_tiles(plan_draft *draft, int threads, sum_tiles *out,
                                  colorsched_error *error) {
  const colorsched_plan *plan = draft->plan;
  if (has_quick_tiles(plan)) {
    if (draft->unfinished && plan->info.tiled)
      TRY(begin_labels(draft, error));
    int32_t n_tiles = draft->unfinished ? draft->tiles.n : (int32_t)plan->info.tiles;
    *out = plan->info.tiled ? (sum_tiles){plan->labels.tile, n_tiles, 0} : (sum_tiles){0};
    return COLORSCHED_OK;
  }
  if (draft->unfinished && !draft->labels.color) {
    TRY(begin_labels(draft, error));
    TRY(take_census(&draft->view, &draft->tiles, &draft->tile_census, error));
  }
  if (draft->unfinished && draft->tile_census.shared_within_a_tile) {
    *out = (sum_tiles){plan->labels.tile, draft->tiles.n, mean_degree(&draft->tile_census)};
  } else if (!draft->unfinished && plan->info.max_steps > 1) {
    *out = (sum_tiles){plan->labels.tile, (int32_t)plan->info.tiles, plan->info.tiles_per_row};
  } else if (plan->grown.tile) {
    *out = plan->grown;
  } else {
    if (!draft->regrown.tile)
      TRY(regrow(draft, threads, error));
    *out = draft->regrown;
  }
  return COLORSCHED_OK;
}
