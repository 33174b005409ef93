/* From labels to nested ranges. */
#include "plan/build.h"
#include "support/error.h"
#include "support/numbers.h"
#include "support/threads.h"

static bool schedule_flat(colorsched_plan *plan) {
  int32_t n = plan->sets.n_elements;
  const int32_t *color = plan->labels.color;
  const int32_t *identity = identity_order(&plan->memory, (int64_t)n + 1);
  grouping colors;
  if (!identity || !group_by_label(color, n, count_labels(color, n), &plan->memory, &colors))
    return false;
  plan->schedule = (colorsched_schedule){
      sizeof plan->schedule, colors.n, n, n, n, colors.start, identity, identity, colors.members};
  return true;
}

static int32_t count_steps(const grouping *tiles, int32_t tile, const int32_t *step) {
  int32_t highest = 0;
  for (int32_t m = tiles->start[tile]; m < tiles->start[tile + 1]; m++)
    highest = max32(highest, step[tiles->members[m]]);
  return highest + 1;
}

/* Sorts a tile by step into elements[first...]. `step_start` starts as zeros. */
static void sort_tile(const grouping *tiles, int32_t tile, const int32_t *step, int32_t first,
                      int32_t n_steps, int32_t *step_start, int32_t *elements) {
  /* The counting would wait for each miss in turn. */
  for (int32_t m = tiles->start[tile]; m < tiles->start[tile + 1]; m++)
    __builtin_prefetch(&step[tiles->members[m]]);
  for (int32_t m = tiles->start[tile]; m < tiles->start[tile + 1]; m++)
    step_start[step[tiles->members[m]]]++;
  for (int32_t s = 0, end = first; s < n_steps; s++)
    step_start[s] = end += step_start[s];
  for (int32_t m = tiles->start[tile + 1] - 1; m >= tiles->start[tile]; m--)
    elements[--step_start[step[tiles->members[m]]]] = tiles->members[m];
}

static bool group_tiles(colorsched_plan *plan, const grouping *tiles, pool *scratch,
                        grouping *colors) {
  int32_t *color = pool_array(scratch, tiles->n, sizeof *color);
  for (int32_t t = 0; color && t < tiles->n; t++)
    color[t] = plan->labels.color[tiles->members[tiles->start[t]]];
  return color &&
         group_by_label(color, tiles->n, count_labels(color, tiles->n), &plan->memory, colors);
}

static bool schedule_tiled(colorsched_plan *plan, const grouping *tiles, int threads,
                           pool *scratch) {
  const int32_t *step = plan->labels.step;
  int32_t n = plan->sets.n_elements;
  int32_t *first = pool_array(scratch, (int64_t)tiles->n + 1, sizeof *first);
  int32_t *tile_start = pool_array(&plan->memory, (int64_t)tiles->n + 1, sizeof *tile_start);
  int32_t *elements = pool_array(&plan->memory, n, sizeof *elements);
  grouping colors;
  if (!first || !tile_start || !elements || !group_tiles(plan, tiles, scratch, &colors))
    return false;
#pragma omp parallel for num_threads(usable_threads(threads))
  for (int32_t t = 0; t < tiles->n; t++) {
    int32_t tile = colors.members[t];
    first[t] = tiles->start[tile + 1] - tiles->start[tile];
    tile_start[t] = count_steps(tiles, tile, step);
  }
  counts_to_starts(first, tiles->n);
  counts_to_starts(tile_start, tiles->n);
  int32_t n_steps = tile_start[tiles->n];
  int32_t *step_start = pool_zeros(&plan->memory, (int64_t)n_steps + 1, sizeof *step_start);
  if (!step_start)
    return false;
#pragma omp parallel for num_threads(usable_threads(threads))
  for (int32_t t = 0; t < tiles->n; t++)
    sort_tile(tiles, colors.members[t], step, first[t], tile_start[t + 1] - tile_start[t],
              step_start + tile_start[t], elements);
  step_start[n_steps] = n;
  pool_drop(&plan->memory, colors.members);
  plan->schedule = (colorsched_schedule){sizeof plan->schedule, colors.n,   tiles->n,   n_steps, n,
                                         colors.start,          tile_start, step_start, elements};
  return true;
}

static void describe_schedule(const colorsched_schedule *schedule, colorsched_plan_info *info) {
  info->colors = schedule->n_colors;
  info->tiles = schedule->n_tiles;
  info->largest_color = info->max_steps = 0;
  info->smallest_color = schedule->n_elements;
  for (int64_t c = 0; c < schedule->n_colors; c++) {
    int32_t size = schedule->step_start[schedule->tile_start[schedule->color_start[c + 1]]] -
                   schedule->step_start[schedule->tile_start[schedule->color_start[c]]];
    info->largest_color = max64(info->largest_color, size);
    info->smallest_color = min64(info->smallest_color, size);
  }
  for (int64_t t = 0; t < schedule->n_tiles; t++)
    info->max_steps = max64(info->max_steps, schedule->tile_start[t + 1] - schedule->tile_start[t]);
}

void plan_note_census(colorsched_plan *plan, const census *rows) {
  plan->info.lower_bound = rows->max_degree;
  plan->info.tiles_per_row = mean_degree(rows);
}

colorsched_status plan_finish(colorsched_plan *plan, const grouping *tiles, int threads,
                              pool *scratch, colorsched_error *error) {
  if (!(tiles ? schedule_tiled(plan, tiles, threads, scratch) : schedule_flat(plan)))
    return FAIL_MEMORY(error, "the schedule");
  plan->info.elements = plan->sets.n_elements;
  plan->info.rows = plan->sets.n_caller_rows;
  plan->info.listed_entries = plan->sets.n_entries;
  describe_schedule(&plan->schedule, &plan->info);
  return COLORSCHED_OK;
}
