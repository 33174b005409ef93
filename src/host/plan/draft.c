/* The stages of planning: the tiles, and then the colors and steps.
 *
 *   greedy      first fit in input order (color/), which each effort then tries to better
 *   ordered     each element takes the color after the highest of the earlier ones on its rows
 *   grow        tiles grown from neighbors, or cut from the sets' points (partition/)
 *   metis       tiles from a partition of the conflict graph, if those are tighter
 *   quick       tiles from an order of the elements, and colors by proposals (quick/)
 *   quick-flat  such colors for the elements
 *
 * Under grow and metis, a tile's steps are first fit in input order, and the tiles are colored
 * as greedy colors elements. Tiles are runs of the input where no element lists more than one
 * row.
 *
 * Time and memory stay linear in the entries, whatever the sets. Tiling ignores a row with very
 * many writers, and first fit gives up exactness on it. Where there are far more rows than
 * entries, the touched ones are numbered anew. The cells of boxes are generated as needed,
 * against a table of 8 bytes per cell of the grid, unless they cover under a quarter of it.
 *
 * An exclusive update by tiles is hundreds of steps in a row, which only a large job hides. So
 * grow gives the elements flat colors where tiles could fall under 0.8 of greedy's speed on a
 * GPU: up to about 3 million unstructured tetrahedra or hexahedra, or 6 million tetrahedra of a
 * split grid, and at any size for a grid of quadrilaterals or hexahedra. Such a plan is still
 * tiled, with each color divided into tiles of one step. Sums and reordering keep the grown
 * tiles, which a plan file holds but the labels do not. */
#include "plan/draft.h"

#include "color/color.h"
#include "partition/tile.h"
#include "quick/quick.h"
#include "support/error.h"
#include "support/threads.h"

#include <omp.h>

enum { MOST_THREADS = 64, ENTRIES_PER_THREAD = 1 << 15, FEW_TILES_ON_A_ROW = 16 };

/* Tuning, on an H200. An exclusive update of one tile takes about as long as LAUNCHES_PER_TILE
 * launches, and a round of it, in which a warp takes up to WARP_THREADS of a step, as long as one.
 * A kernel per flat color takes as long again for each ELEMENTS_PER_LAUNCH of the sets.
 *
 * This is the speed by tiles over that by flat colors, in f64. The flops are rough, and twice as
 * many on a hexahedron. The last column is the H200's host.
 *
 *                       update,   for_each,  for_each,   update,       CPU,
 *                       width 3   width 1    500 flops   2,000 flops   16 threads
 *   40,000 tetrahedra   2.5       0.6        0.6         0.5           1.5
 *   1.2 million         3.4       1.2        0.8         0.4           1.2
 *   2.4 million         4.5       1.0        0.9         0.5           2.0
 *   4.8 million         5.0       1.3        0.9         0.6           1.9
 *   9.5 million         5.5       1.3        1.1         0.7
 *   16^3 hexahedra      0.4       0.2        0.3         0.2           0.2
 *   128^3               1.7       0.6        0.6         0.5           0.9
 *   192^3               2.2       0.8        0.7         0.8 */
enum { LAUNCHES_PER_TILE = 4, ELEMENTS_PER_LAUNCH = 500000 };

static int threads_for(const lists *view, int32_t asked) {
  int64_t worthwhile = min64(1 + view->n_entries / ENTRIES_PER_THREAD, MOST_THREADS);
  return (int)min64(asked ? asked : omp_get_max_threads(), worthwhile);
}

static colorsched_status count_writers(plan_draft *draft, colorsched_error *error) {
  return draft->writers.entries ? COLORSCHED_OK
                                : take_census_in_parallel(&draft->view, draft->options.threads,
                                                          &draft->writers, error);
}

static colorsched_status color_elements(plan_draft *draft, colorsched_plan *plan,
                                        colorsched_error *error) {
  TRY(count_writers(draft, error));
  plan_note_census(plan, &draft->writers);
  color_task task = {.view = &draft->view, .lower_bound = draft->writers.max_degree};
  return color_writers(task, &draft->options, draft->labels.color, error);
}

/* Each color costs an exclusive update a launch, and the tiles of a mesh touch so few others that
 * a search for fewer colors is cheap beside the rest of planning. */
static colorsched_status color_tiles(plan_draft *draft, const lists *tile_rows, int32_t lower_bound,
                                     colorsched_error *error) {
  const grouping *tiles = &draft->tiles;
  int threads = draft->options.threads;
  int32_t *size = pool_array(draft->scratch, tiles->n, sizeof *size);
  int32_t *color = pool_array(draft->scratch, tiles->n, sizeof *color);
  if (!size || !color)
    return FAIL_MEMORY(error, "the colors of the tiles");
  for (int32_t t = 0; t < tiles->n; t++)
    size[t] = tiles->start[t + 1] - tiles->start[t];
  color_task task = {.view = tile_rows, .lower_bound = lower_bound, .weight = size};
  lists contacts;
  if (lower_bound <= FEW_TILES_ON_A_ROW) {
    if (!tile_contacts(tile_rows, threads, draft->scratch, &contacts))
      return FAIL_MEMORY(error, "the contacts of the tiles");
    task.view = &contacts;
    task.free_work = draft->view.n_entries / 2;
  }
  TRY(color_writers(task, &draft->options, color, error));
#pragma omp parallel for num_threads(usable_threads(threads))
  for (int32_t e = 0; e < draft->view.n_elements; e++)
    draft->labels.color[e] = color[draft->labels.tile[e]];
  return COLORSCHED_OK;
}

static colorsched_status label_by_tile(plan_draft *draft, colorsched_error *error) {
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
  TRY(grow_and_count(view, cap, threads, tile, &draft->has_locality, &draft->writers, error));
  return by_metis && draft->has_locality ? tile_by_metis(view, cap, tile, error) : COLORSCHED_OK;
}

/* Allocates the labels, and in a tiled plan chooses the tiles. A second call does nothing. */
static colorsched_status begin_labels(plan_draft *draft, colorsched_error *error) {
  if (draft->labels.color)
    return COLORSCHED_OK;
  TRY(conflict_view(&draft->plan->sets, draft->options.granule, draft->scratch, &draft->view,
                    error));
  draft->options.threads = threads_for(&draft->view, draft->options.threads);
  TRY(plan_draft_labels(draft->unfinished, &draft->labels, error));
  quick_request quick = {&draft->given,       &draft->view,
                         &draft->options,     (int32_t)draft->plan->info.tile_entries,
                         draft->labels.color, draft->labels.tile,
                         draft->labels.step};
  if (has_quick_tiles(draft->plan))
    TRY(quick_label(&quick, error));
  else if (draft->plan->info.tiled)
    TRY(label_by_tile(draft, error));
  if (!draft->plan->info.tiled)
    return COLORSCHED_OK;
  const int32_t *tile = draft->labels.tile;
  int32_t n = draft->view.n_elements;
  return group_in_parallel(tile, n, count_labels(tile, n), draft->options.threads, draft->scratch,
                           &draft->tiles)
             ? COLORSCHED_OK
             : FAIL_MEMORY(error, "the tiles");
}

/* Gives the elements greedy's colors, and keeps the tiles for sums. `rows` is the tiles' census. */
static colorsched_status label_by_flat_colors(plan_draft *draft, colorsched_plan *plan,
                                              const census *rows, colorsched_error *error) {
  TRY(color_elements(draft, plan, error));
  if (rows->entries < draft->writers.entries) { /* some tile has two writers of a row */
    plan->info.tiles_per_row = mean_degree(rows);
    plan->grown_tile =
        pool_copy(&plan->memory, draft->labels.tile, draft->view.n_elements, sizeof(int32_t));
    if (!plan->grown_tile)
      return FAIL_MEMORY(error, "the tiles");
  }
  pool_drop(draft->scratch, draft->tiles.members);
  return plan_divide_colors(plan, draft->labels, draft->options.threads, draft->scratch,
                            &draft->tiles, error);
}

/* The fewest rounds that a tile color takes. */
static int32_t least_rounds(const plan_draft *draft) {
  return draft->view.n_elements / max32(draft->tiles.n, 1) / WARP_THREADS;
}

/* The rounds that follow one another in an exclusive update by tiles; -1 if memory ran out. */
static int64_t count_rounds(const plan_draft *draft) {
  int32_t *last_step = pool_filled(draft->scratch, draft->tiles.n, -1); /* per tile color */
  if (!last_step)
    return -1;
  const int32_t *color = draft->labels.color;
  const int32_t *step = draft->labels.step;
  for (int32_t e = 0, n = draft->view.n_elements; e < n; e++)
    if (step[e] > last_step[color[e]])
      last_step[color[e]] = step[e];
  int64_t rounds = 0;
  for (int32_t c = 0; c < draft->tiles.n && last_step[c] >= 0; c++)
    rounds += max32(last_step[c] + 1, least_rounds(draft));
  return rounds;
}

/* Whether so many rounds have four fifths of the speed of a kernel per flat color. The few colors
 * of a grid read memory as well as tiles do, so only further ones count against flat colors. */
static bool tiles_keep_up(const plan_draft *draft, int64_t rounds) {
  int64_t colors = draft->writers.max_degree;
  int64_t scattered = max64(colors - GRID_DEGREE, 0) * draft->view.n_elements;
  return 4 * rounds <= 5 * (colors + scattered / ELEMENTS_PER_LAUNCH);
}

/* Colors the tiles, or the elements where that runs exclusive updates faster. Without locality
 * there would be nearly a color per tile. Otherwise a caller who has asked for tiles keeps them. */
static colorsched_status color_tiled(plan_draft *draft, colorsched_plan *plan,
                                     colorsched_error *error) {
  const colorsched_plan_options *options = &draft->options;
  bool may_choose = options->method == COLORSCHED_GROW && !options->tile_entries;
  lists tile_rows;
  census rows;
  TRY(tile_steps(&draft->view, &draft->tiles, (int32_t)plan->info.tile_entries, options->threads,
                 draft->labels.step, draft->scratch, &tile_rows, error));
  TRY(take_census_in_parallel(&tile_rows, options->threads, &rows, error));
  plan_note_census(plan, &rows);
  if (may_choose)
    TRY(count_writers(draft, error));
  bool is_hopeless =
      draft->has_locality
          ? may_choose && !tiles_keep_up(draft, (int64_t)rows.max_degree * least_rounds(draft))
          : draft->writers.max_degree < (int64_t)LAUNCHES_PER_TILE * draft->tiles.n;
  if (!is_hopeless)
    TRY(color_tiles(draft, &tile_rows, rows.max_degree, error));
  pool_drop(draft->scratch, tile_rows.rows);
  int64_t rounds = may_choose && !is_hopeless ? count_rounds(draft) : 0;
  if (rounds < 0)
    return FAIL_MEMORY(error, "the colors of the tiles");
  return is_hopeless || !tiles_keep_up(draft, rounds)
             ? label_by_flat_colors(draft, plan, &rows, error)
             : COLORSCHED_OK;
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
    TRY(take_census(&draft->view, tiles, &rows, error));
    plan_note_census(plan, &rows);
    return plan_finish(plan, tiles, draft->options.threads, draft->scratch, error);
  }
  if (plan->info.tiled) {
    TRY(color_tiled(draft, plan, error));
    return plan_finish(plan, &draft->tiles, draft->options.threads, draft->scratch, error);
  }
  TRY(color_elements(draft, plan, error));
  return plan_finish(plan, NULL, 1, draft->scratch, error);
}

/* The tiles that `grow` gives the plan's sets, before any colors. */
static colorsched_status regrow(plan_draft *draft, int threads, colorsched_error *error) {
  const colorsched_plan *plan = draft->plan;
  int32_t n = plan->sets.n_elements;
  plan_draft anew = {.plan = plan, .labels.tile = pool_array(draft->scratch, n, sizeof(int32_t))};
  if (!anew.labels.tile)
    return FAIL_MEMORY(error, "the tiles");
  TRY(conflict_view(&plan->sets, plan->info.granule, draft->scratch, &anew.view, error));
  anew.options.threads = threads_for(&anew.view, threads);
  TRY(label_by_tile(&anew, error));
  draft->regrown = anew.labels.tile;
  return COLORSCHED_OK;
}

/* If no tile has two elements on one row, as after flat coloring, sums gain nothing from the plan's
 * tiles and take grown ones. An imported plan, or one from a file of version 1, has to grow them.
 */
colorsched_status draft_sum_tiles(plan_draft *draft, int threads, const int32_t **tile,
                                  colorsched_error *error) {
  const colorsched_plan *plan = draft->plan;
  if (draft->unfinished && !draft->labels.color) {
    TRY(begin_labels(draft, error));
    TRY(take_census(&draft->view, &draft->tiles, &draft->tile_census, error));
  }
  bool own_serve =
      has_quick_tiles(plan) ||
      (draft->unfinished ? draft->tile_census.shared_within_a_tile : plan->info.max_steps > 1);
  if (!own_serve && !plan->grown_tile && !draft->regrown)
    TRY(regrow(draft, threads, error));
  *tile = own_serve ? plan->labels.tile : plan->grown_tile ? plan->grown_tile : draft->regrown;
  return COLORSCHED_OK;
}
