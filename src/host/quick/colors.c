/* Colors for elements or for tiles, and the schedules that follow from them. */
#include "parallel/kernels.h"
#include "quick/color_kernels.h"
#include "quick/quick.h"
#include "quick/step_kernels.h"
#include "support/error.h"
#include "support/numbers.h"

enum { MOST_EPOCHS = 96 };

/* Colors the lists without gaps, and sorts them by color into the groups' items. Returns how many
 * colors there are. */
static int32_t color_and_group(queue *to, lists all, const int32_t *length, group_task by_color) {
  arena_mark mark = to->work.top;
  int32_t n = all.n_elements;
  epoch_task task = {all, length, .n_lanes = all.n_entries >= (int64_t)SHORT_LIST * n ? 32 : 1};
  TAKE(to, task.color, n);
  arena_mark after_colors = to->work.top;
  TAKE(to, task.facts, 1);
  TAKE(to, task.waiting, n);
  TAKE(to, task.claim, n);
  TAKE(to, task.degree, all.n_rows);
  TAKE(to, task.masks, all.n_rows);
  for (epoch_facts facts = {.n_left = 1}; facts.n_left; task.epoch++) {
    if (task.epoch == 1) { /* one mostly does, so this memory can wait */
      TAKE(to, task.masks, all.n_entries);
      TAKE(to, task.bands, all.n_entries);
      TAKE(to, task.band_ids, all.n_entries);
      TAKE(to, task.cells, leader_cells((uint32_t)all.n_entries));
    }
    facts = (epoch_facts){.n_left = to->only_counts && !task.epoch};
    enqueue_clear(to, task.facts, sizeof facts);
    enqueue_color_epoch(to, &task, (int64_t)n * task.n_lanes);
    queue_copy(to, &facts, task.facts, sizeof facts);
    task.first_color += (facts.last_band + 1) * BAND_COLORS;
    if (facts.n_left && (task.epoch == MOST_EPOCHS || task.first_color > 3U << 30))
      to->status =
          FAIL(to->error, COLORSCHED_ERROR_LIMIT,
               "these sets need too many colors for a quick plan: use the method `greedy`");
  }
  arena_release(&to->work, after_colors);
  keyed_items sorted = {.items = (uint32_t *)by_color.items};
  by_color.sorted_keys = TAKE(to, sorted.keys, n);
  by_color.n = (uint32_t)n;
  enqueue_sort(to, (keyed_items){task.color, NULL}, sorted, n, bit_length(task.first_color - 1));
  int32_t n_colors = (int32_t)queue_read(to, enqueue_groups(to, by_color), n);
  arena_release(&to->work, mark);
  return n_colors;
}

static lists without_repeats(queue *to, lists sets) {
  distinct_task task = {.sets = sets};
  sets.rows = TAKE(to, task.ids, sets.n_entries);
  arena_mark mark = to->work.top;
  if (sets.max_arity > SHORT_LIST) {
    TAKE(to, task.owners, sets.n_entries);
    TAKE(to, task.cells, leader_cells((uint32_t)sets.n_entries));
  }
  enqueue_drop_repeats(to, &task, max64(sets.n_elements, sets.n_entries / SHORT_LIST));
  arena_release(&to->work, mark);
  return sets;
}

/* Sorts elements by step, and then by `keys`, which has a number of `bits` for each. A group has
 * one key and one step. Returns how many groups there are. */
static int32_t group_by_steps(queue *to, const int32_t *elements, look_up_task keys, int bits,
                              group_task groups) {
  arena_mark mark = to->work.top;
  keyed_items by_step;
  keyed_items sorted = {.items = (uint32_t *)groups.items};
  TAKE(to, by_step.keys, groups.n);
  keys.items = TAKE(to, by_step.items, groups.n);
  groups.sorted_keys = TAKE(to, sorted.keys, groups.n);
  look_up_task steps = {groups.n, (const uint32_t *)elements, NULL, groups.second_keys,
                        keys.out = by_step.keys};
  enqueue_look_up(to, &steps, groups.n);
  enqueue_sort(to, (keyed_items){steps.out, (uint32_t *)elements},
               (keyed_items){sorted.keys, by_step.items}, groups.n, STEP_BITS);
  enqueue_look_up(to, &keys, keys.n = groups.n);
  enqueue_sort(to, by_step, sorted, groups.n, bits);
  int32_t n_groups = (int32_t)queue_read(to, enqueue_groups(to, groups), groups.n);
  arena_release(&to->work, mark);
  return n_groups;
}

static void color_tiles(queue *to, lists sets, tile_labels labels, uint32_t *color, uint32_t *step,
                        schedules *out) {
  uint32_t n = (uint32_t)sets.n_elements;
  if (labels.count)
    labels.n_tiles = (int32_t)queue_read(to, labels.count, labels.n_tiles);
  if (sets.max_arity > labels.cap)
    sets = without_repeats(to, sets);
  tiling tiles =
      list_tiles(to, &sets, order_tiles(to, &sets, labels, &to->work), labels.cap, false);
  step_task steps = {list_tile_rows(to, &tiles, &to->work), .step = step};
  group_task by_color = {.group_start = (int32_t *)out->tiles.color_start};
  sets.n_elements = tiles.n_tiles;
  sets.rows = steps.rows.rows;
  sets.start = TAKE(to, steps.start, tiles.n_tiles);
  TAKE(to, steps.length, tiles.n_tiles);
  TAKE(to, by_color.items, tiles.n_tiles);
  TAKE(to, by_color.group_of, tiles.n_tiles);
  TAKE(to, by_color.place_of, tiles.n_tiles);
  enqueue_step_tile(to, &steps, tiles.n_tiles, stepping_bytes(tiles.max_entries));
  out->tiles.n_tiles = tiles.n_tiles;
  out->tiles.n_colors = color_and_group(to, sets, steps.length, by_color);
  const uint32_t *tile = (const uint32_t *)labels.tile;
  enqueue_look_up(to, &(look_up_task){n, NULL, tile, by_color.group_of, color}, n);
  out->tiles.n_steps =
      group_by_steps(to, NULL, (look_up_task){.through = tile, .table = by_color.place_of},
                     bit_length(tiles.n_tiles - 1),
                     (group_task){n, (const uint32_t *)out->tiles.elements, .second_keys = step,
                                  .group_start = (int32_t *)out->tiles.step_start,
                                  .first_group = (int32_t *)out->tiles.tile_start});
  out->flat.n_colors = group_by_steps(
      to, out->tiles.elements, (look_up_task){.table = color}, bit_length(out->tiles.n_colors),
      (group_task){n, (const uint32_t *)out->flat.elements, .second_keys = step,
                   .group_start = (int32_t *)out->flat.color_start});
}

schedules quick_colors(queue *to, const lists *sets, const tile_labels *tiles, uint32_t *color,
                       uint32_t *step) {
  int64_t n = sets->n_elements;
  const int32_t *numbers = queue_numbers(to, to->tables, n + 1);
  schedules out = {.flat = {0, n, n, n, numbers, numbers, numbers, numbers}};
  arena_mark mark = to->work.top;
  if (n) {
    KEEP(to, out.flat.color_start, n + 1);
    KEEP(to, out.flat.elements, n);
  }
  if (n && !tiles)
    out.flat.n_colors = color_and_group(to, without_repeats(to, *sets), NULL,
                                        (group_task){.items = (const uint32_t *)out.flat.elements,
                                                     .group_start = (int32_t *)out.flat.color_start,
                                                     .group_of = color});
  out.tiles = out.flat;
  if (n && tiles) {
    KEEP(to, out.tiles.color_start, tiles->n_tiles + 1LL);
    KEEP(to, out.tiles.tile_start, tiles->n_tiles + 1LL);
    KEEP(to, out.tiles.step_start, n + 1);
    KEEP(to, out.tiles.elements, n);
    color_tiles(to, *sets, *tiles, color, step, &out);
  }
  arena_release(&to->work, mark);
  return out;
}
