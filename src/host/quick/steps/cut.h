/* Steps that cut an order of the elements into tiles, and list each tile's elements. */
#ifndef COLORSCHED_QUICK_STEPS_CUT_H
#define COLORSCHED_QUICK_STEPS_CUT_H

#include "quick/steps/read.h"

typedef struct cut_task {
  quick_sets sets;
  const read_facts *facts;
  int32_t cap;
  int32_t key_bits;
  uint32_t *keys;
  const uint32_t *sorted_keys;
  const uint32_t *order; /* NULL for the input order */
  uint32_t *loads;       /* per place, and one more; then their running sum */
  uint32_t *tile;
} cut_task;

PORTABLE uint32_t load_of(const quick_sets *sets, uint32_t element) {
  return greater(1, (uint32_t)arity_of(sets, element));
}

/* 0 if the arities differ. Mixed sets of one arity get the tiles of fixed ones. */
PORTABLE uint32_t even_load(const cut_task *task) {
  if (!task->sets.start)
    return load_of(&task->sets, 0);
  uint32_t most = task->facts->most_arity;
  return most == ~task->facts->not_least_arity ? greater(1, most) : 0;
}

/* Among mixed elements, one of over half the cap goes first and has a tile to itself. */
PORTABLE bool is_large(const cut_task *task, uint32_t element) {
  return !even_load(task) && load_of(&task->sets, element) > (uint32_t)task->cap / 2;
}

PORTABLE void put_large_first(const cut_task *task) {
  CREW_EACH(element, task->sets.n_elements)
    task->keys[element] = is_large(task, element)
                              ? 0
                              : 1U << task->key_bits | (task->key_bits ? task->keys[element] : 0);
}

PORTABLE void weigh_elements(const cut_task *task) {
  uint32_t n = (uint32_t)task->sets.n_elements;
  CREW_EACH(place, n + 1)
    task->loads[place] = place == n || is_large(task, task->order[place])
                             ? 0
                             : load_of(&task->sets, task->order[place]);
}

/* A mixed tile takes the elements that begin in one span, which leaves room for the last. */
PORTABLE void cut_order(const cut_task *task) {
  uint32_t n = (uint32_t)task->sets.n_elements;
  uint32_t cap = (uint32_t)task->cap;
  uint32_t even = even_load(task);
  uint32_t n_large = even ? 0 : count_below(task->sorted_keys, n, 1);
  uint32_t span =
      even ? greater(1, cap / even) : cap + 1 - lesser(task->facts->most_arity, cap / 2);
  CREW_EACH(place, n) {
    uint32_t tile = even              ? place / span
                    : place < n_large ? place
                                      : n_large + task->loads[place] / span;
    task->tile[task->order ? task->order[place] : place] = tile;
  }
}

/* Tiles whose elements ascend. Past the last there may be empty ones. */
typedef struct quick_tiling {
  int32_t n_tiles;
  int32_t max_entries;
  /* Per tile, and one more: a place. NULL if the tiles are runs of entries, whoever lists them. */
  uint32_t *first_place;
  int32_t *order;       /* NULL for the input order */
  int32_t *entry_start; /* per place, and one more; NULL at a fixed arity */
} quick_tiling;

typedef struct tiling_task {
  quick_sets sets;
  const uint32_t *sorted_tile;
  quick_tiling out; /* its entry_start gets the arities, to be summed */
} tiling_task;

PORTABLE void list_tiles(const tiling_task *task) {
  const quick_tiling *out = &task->out;
  uint32_t n = (uint32_t)task->sets.n_elements;
  CREW_EACH(tile, out->n_tiles + 1U)
    out->first_place[tile] = count_below(task->sorted_tile, n, tile);
  CREW_EACH(place, out->entry_start ? n + 1 : 0)
    out->entry_start[place] = place < n ? arity_of(&task->sets, (uint32_t)out->order[place]) : 0;
}

typedef struct number_task {
  uint32_t count;
  uint32_t *numbers;
} number_task;

PORTABLE void count_up(const number_task *task) {
  CREW_EACH(i, task->count)
    task->numbers[i] = i;
}

#endif
