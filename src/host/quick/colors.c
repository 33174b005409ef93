/* Colors for elements or for tiles, and the schedule that follows from them. */
#include "quick/planner.h"
#include "support/error.h"
#include "support/numbers.h"

enum { MOST_EPOCHS = 96 };

static void group_items(quick_planner *planner, group_task task) {
  queue *to = &planner->queue;
  task.sorted_keys = planner->work.sorted_keys;
  task.heads = planner->work.sums;
  task.n_groups = &planner->work.coloring.facts->n_groups;
  enqueue_mark_groups(to, &task, task.n + 1LL);
  enqueue_sum(to, task.heads, task.heads, task.n + 1LL);
  enqueue_list_groups(to, &task, task.n + 1LL);
}

static epoch_facts read_facts_of_epoch(quick_planner *planner) {
  epoch_facts facts = {0};
  queue_copy(&planner->queue, &facts, planner->work.coloring.facts, sizeof facts);
  return facts;
}

/* Colors the lists without gaps, and sorts them by color into `items`. Returns how many colors. */
static int32_t color_and_group(quick_planner *planner, quick_sets lists, const int32_t *length,
                               uint32_t *color, uint32_t *items, uint32_t *place_of) {
  queue *to = &planner->queue;
  epoch_task task = planner->work.coloring;
  task.lists = lists;
  task.length = length;
  task.color = planner->work.keys;
  task.gang_size = lists.most_entries >= (int64_t)SHORT_LIST * lists.n_elements ? 32 : 1;
  group_task by_color = {.n = (uint32_t)lists.n_elements,
                         .items = items,
                         .group_start = planner->kept.color_start,
                         .group_of = color,
                         .place_of = place_of};
  for (;; task.epoch++) {
    enqueue_clear(to, task.facts, sizeof *task.facts);
    enqueue_color_epoch(to, &task, (int64_t)lists.n_elements * task.gang_size);
    /* One epoch mostly does, so the grouping follows the first without a wait to find out. */
    epoch_facts facts = task.epoch ? read_facts_of_epoch(planner) : (epoch_facts){0};
    task.first_color += (facts.last_band + 1) * BAND_COLORS;
    if (!facts.n_left) {
      enqueue_sort(to, (keyed_items){task.color, planner->work.numbers},
                   (keyed_items){planner->work.sorted_keys, items}, lists.n_elements,
                   bit_length(task.first_color - 1));
      group_items(planner, by_color);
      facts = read_facts_of_epoch(planner);
    }
    if (!facts.n_left)
      return facts.n_groups;
    if (task.epoch == MOST_EPOCHS || task.first_color > 3U << 30)
      to->status =
          FAIL(to->error, COLORSCHED_ERROR_LIMIT,
               "these sets need too many colors for a quick plan: use the method `greedy`");
  }
}

static quick_sets without_repeats(quick_planner *planner) {
  distinct_task task = {planner->conflicts, planner->work.distinct, planner->work.coloring.bands,
                        planner->work.coloring.cells};
  enqueue_drop_repeats(&planner->queue, &task,
                       max32(task.sets.n_elements, task.sets.most_entries / SHORT_LIST));
  task.sets.ids = task.ids;
  return task.sets;
}

static void schedule_tiles(quick_planner *planner, const quick_tiling *tiling,
                           colorsched_schedule *out) {
  queue *to = &planner->queue;
  uint32_t n = (uint32_t)out->n_elements;
  uint32_t *items = planner->work.items;
  uint32_t *elements = (uint32_t *)planner->kept.elements;
  step_task steps = planner->work.stepping;
  steps.sets = planner->conflicts;
  steps.tiling = *tiling;
  steps.step = planner->work.step;
  if (steps.sets.max_arity > ROOM_ENTRIES)
    steps.distinct = without_repeats(planner).ids;
  enqueue_step_tile(to, &steps, tiling->n_tiles);

  quick_sets tiles = steps.sets;
  tiles.n_elements = tiling->n_tiles;
  tiles.start = steps.start;
  tiles.ids = steps.ids;
  out->n_tiles = tiling->n_tiles;
  out->n_colors = color_and_group(planner, tiles, steps.length, planner->work.tile_color, items,
                                  planner->work.tile_place);
  look_up_task colors = {n, planner->work.numbers, planner->work.tile, planner->work.tile_color,
                         planner->work.color};
  enqueue_look_up(to, &colors, n);

  enqueue_sort(to, (keyed_items){steps.step, planner->work.numbers},
               (keyed_items){planner->work.sorted_keys, items}, n, STEP_BITS);
  look_up_task places = {n, items, planner->work.tile, planner->work.tile_place,
                         planner->work.keys};
  enqueue_look_up(to, &places, n);
  enqueue_sort(to, (keyed_items){places.out, items},
               (keyed_items){planner->work.sorted_keys, elements}, n,
               bit_length(tiling->n_tiles - 1));
  group_items(planner, (group_task){.n = n,
                                    .items = elements,
                                    .second_keys = steps.step,
                                    .group_start = planner->kept.step_start,
                                    .first_group = planner->kept.tile_start});
  out->n_steps = read_facts_of_epoch(planner).n_groups;
}

colorsched_schedule quick_color(quick_planner *planner, const quick_tiling *tiling) {
  int32_t n = planner->listed.n_elements;
  colorsched_schedule out = {0,
                             n,
                             n,
                             n,
                             planner->kept.color_start,
                             planner->kept.tile_start,
                             planner->kept.step_start,
                             planner->kept.elements};
  if (n && tiling) {
    schedule_tiles(planner, tiling, &out);
    return out;
  }
  number_task identity = {n + 1U, (uint32_t *)planner->kept.tile_start};
  enqueue_count_up(&planner->queue, &identity, identity.count);
  out.step_start = out.tile_start;
  if (n)
    out.n_colors = color_and_group(planner, without_repeats(planner), NULL, planner->work.color,
                                   (uint32_t *)planner->kept.elements, NULL);
  else
    out.color_start = out.tile_start;
  return out;
}

/* Stable. `label` has a number of `bits` for each element. */
static void sort_by_label(quick_planner *planner, uint32_t *elements, const uint32_t *label,
                          int bits, uint32_t *sorted) {
  uint32_t n = (uint32_t)planner->listed.n_elements;
  look_up_task keys = {n, elements, planner->work.numbers, label, planner->work.keys};
  enqueue_look_up(&planner->queue, &keys, n);
  enqueue_sort(&planner->queue, (keyed_items){keys.out, elements},
               (keyed_items){planner->work.sorted_keys, sorted}, n, bits);
}

colorsched_schedule quick_flatten(quick_planner *planner, int32_t n_tile_colors) {
  int32_t n = planner->listed.n_elements;
  int32_t *identity = planner->kept.identity;
  uint32_t *elements = (uint32_t *)planner->kept.flat_elements;
  enqueue_count_up(&planner->queue, &(number_task){n + 1U, (uint32_t *)identity}, n + 1LL);
  if (!n)
    return (colorsched_schedule){0, 0, 0, 0, identity, identity, identity, identity};
  sort_by_label(planner, (uint32_t *)planner->kept.elements, planner->work.step, STEP_BITS,
                planner->work.items);
  sort_by_label(planner, planner->work.items, planner->work.color, bit_length(n_tile_colors),
                elements);
  group_items(planner, (group_task){.n = (uint32_t)n,
                                    .items = elements,
                                    .second_keys = planner->work.step,
                                    .group_start = planner->kept.flat_color_start});
  return (colorsched_schedule){
      read_facts_of_epoch(planner).n_groups, n,        n,        n,
      planner->kept.flat_color_start,        identity, identity, planner->kept.flat_elements};
}
