/* From labels to nested ranges. */
#include "partition/tile.h"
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
  plan->schedule =
      (colorsched_schedule){colors.n, n, n, n, colors.start, identity, identity, colors.members};
  plan->flat_labels = plan->labels;
  plan->flat_schedule = plan->schedule;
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
  plan->schedule = (colorsched_schedule){colors.n,     tiles->n,   n_steps,    n,
                                         colors.start, tile_start, step_start, elements};
  return true;
}

static int32_t steps_of(const colorsched_schedule *tiled, int32_t tile) {
  return tiled->tile_start[tile + 1] - tiled->tile_start[tile];
}

/* Per tile color, and one more: its first color. */
static int32_t *number_steps(const colorsched_schedule *tiled, pool *scratch) {
  int32_t *first = pool_zeros(scratch, tiled->n_colors + 1, sizeof *first);
  for (int64_t c = 0; first && c < tiled->n_colors; c++)
    for (int32_t t = tiled->color_start[c]; t < tiled->color_start[c + 1]; t++)
      first[c] = max32(first[c], steps_of(tiled, t));
  if (first)
    counts_to_starts(first, tiled->n_colors);
  return first;
}

/* Lists the elements of a tile color step by step, where they lie in the tile schedule. `end`
 * starts as zeros, and is left with the end of each step. */
static void list_by_step(const colorsched_schedule *tiled, int64_t color, int32_t n_steps,
                         int32_t *end, int32_t *elements) {
  const int32_t *tile_start = tiled->tile_start;
  const int32_t *step_start = tiled->step_start;
  for (int32_t t = tiled->color_start[color]; t < tiled->color_start[color + 1]; t++)
    for (int32_t s = tile_start[t]; s < tile_start[t + 1]; s++)
      end[s - tile_start[t]] += step_start[s + 1] - step_start[s];
  for (int32_t s = 0, next = step_start[tile_start[tiled->color_start[color]]]; s < n_steps; s++) {
    int32_t size = end[s];
    end[s] = next;
    next += size;
  }
  for (int32_t t = tiled->color_start[color]; t < tiled->color_start[color + 1]; t++)
    for (int32_t s = tile_start[t]; s < tile_start[t + 1]; s++) {
      int32_t size = step_start[s + 1] - step_start[s];
      memcpy(elements + end[s - tile_start[t]], tiled->elements + step_start[s],
             size * sizeof *elements);
      end[s - tile_start[t]] += size;
    }
}

/* Makes a color of each step of each tile color. Within it the tiles keep their order. */
static bool flatten(colorsched_plan *plan, int threads, pool *scratch) {
  const colorsched_schedule *tiled = &plan->schedule;
  int32_t n = plan->sets.n_elements;
  const int32_t *first = number_steps(tiled, scratch);
  int32_t n_colors = first ? first[tiled->n_colors] : 0;
  int32_t *start = pool_zeros(&plan->memory, n_colors + 1LL, sizeof *start);
  int32_t *color = pool_array(&plan->memory, n, sizeof *color);
  int32_t *elements = pool_array(&plan->memory, n, sizeof *elements);
  int32_t *identity = pool_array(&plan->memory, n + 1LL, sizeof *identity);
  if (!first || !start || !color || !elements || !identity)
    return false;
#pragma omp parallel num_threads(usable_threads(threads))
  {
#pragma omp for nowait
    for (int32_t e = 0; e < n; e++) {
      color[e] = first[plan->labels.color[e]] + plan->labels.step[e];
      identity[e] = e;
    }
#pragma omp for
    for (int64_t c = 0; c < tiled->n_colors; c++)
      list_by_step(tiled, c, first[c + 1] - first[c], start + first[c] + 1, elements);
  }
  identity[n] = n;
  plan->flat_labels = (colorsched_coloring){n, color, NULL, NULL, plan->labels.granule};
  plan->flat_schedule =
      (colorsched_schedule){n_colors, n, n, n, start, identity, identity, elements};
  return true;
}

static void describe_schedules(colorsched_plan *plan) {
  const colorsched_schedule *flat = &plan->flat_schedule;
  colorsched_plan_info *info = &plan->info;
  info->colors = flat->n_colors;
  info->tile_colors = plan->schedule.n_colors;
  info->tiles = plan->schedule.n_tiles;
  info->largest_color = info->max_steps = 0;
  info->smallest_color = flat->n_elements;
  for (int64_t c = 0; c < flat->n_colors; c++) {
    int32_t size = flat->color_start[c + 1] - flat->color_start[c];
    info->largest_color = max64(info->largest_color, size);
    info->smallest_color = min64(info->smallest_color, size);
  }
  for (int32_t t = 0; t < info->tiles; t++)
    info->max_steps = max64(info->max_steps, steps_of(&plan->schedule, t));
}

void plan_note_census(colorsched_plan *plan, const census *rows) {
  plan->info.lower_bound = rows->max_degree;
  plan->info.tiles_per_row = mean_degree(rows);
}

colorsched_status plan_divide_colors(const colorsched_plan *plan, draft_labels labels, int threads,
                                     pool *scratch, grouping *tiles, colorsched_error *error) {
  int32_t n = plan->sets.n_elements;
  grouping colors;
  if (!group_in_parallel(labels.color, n, count_labels(labels.color, n), threads, scratch, &colors))
    return FAIL_MEMORY(error, "the colors");
  int32_t n_tiles = 0;
  for (int32_t c = 0; c < colors.n; c++)
    n_tiles = tile_runs(&plan->sets, colors.members + colors.start[c],
                        colors.start[c + 1] - colors.start[c], (int32_t)plan->info.tile_entries,
                        n_tiles, labels.tile);
  memset(labels.step, 0, (size_t)n * sizeof *labels.step);
  pool_drop(scratch, colors.members);
  return group_in_parallel(labels.tile, n, n_tiles, threads, scratch, tiles)
             ? COLORSCHED_OK
             : FAIL_MEMORY(error, "the tiles");
}

colorsched_status plan_finish(colorsched_plan *plan, const grouping *tiles, int threads,
                              pool *scratch, colorsched_error *error) {
  if (!(tiles ? schedule_tiled(plan, tiles, threads, scratch) && flatten(plan, threads, scratch)
              : schedule_flat(plan)))
    return FAIL_MEMORY(error, "the schedule");
  plan->info.elements = plan->sets.n_elements;
  plan->info.rows = plan->sets.n_caller_rows;
  plan->info.listed_entries = plan->sets.n_entries;
  describe_schedules(plan);
  return COLORSCHED_OK;
}
