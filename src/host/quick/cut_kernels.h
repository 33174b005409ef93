/* Kernels that cut an order of the elements into tiles. */
#ifndef COLORSCHED_QUICK_CUT_KERNELS_H
#define COLORSCHED_QUICK_CUT_KERNELS_H

#include "sets/read_kernels.h"

typedef struct cut_task {
  lists sets;
  const sets_facts *facts; /* NULL if the sets are mixed whenever they have starts */
  bool has_points;
  int32_t cap;
  int32_t key_bits;
  uint32_t *keys;
  const uint32_t *sorted_keys;
  const uint32_t *order; /* NULL for the input order */
  uint32_t *loads;       /* per place, and one more; then their running sum */
  int32_t *tile;
  uint32_t *n_tiles;
} cut_task;

PORTABLE uint32_t load_of(const lists *sets, uint32_t element) {
  return greater(1, (uint32_t)lists_arity(sets, element));
}

PORTABLE uint32_t most_arity(const cut_task *task) {
  return task->facts ? task->facts->most_arity : (uint32_t)task->sets.max_arity;
}

/* 0 if the arities differ. Mixed sets of one arity get the tiles of fixed ones. */
PORTABLE uint32_t even_load(const cut_task *task) {
  bool is_even =
      !task->sets.start || (task->facts && most_arity(task) == ~task->facts->not_least_arity);
  return is_even ? greater(1, most_arity(task)) : 0;
}

/* Among mixed elements, one of over half the cap goes first and has a tile to itself. */
PORTABLE bool is_large(const cut_task *task, uint32_t element) {
  return !even_load(task) && load_of(&task->sets, element) > (uint32_t)task->cap / 2;
}

PORTABLE void put_large_first(const cut_task *task) {
  bool has_keys = task->key_bits && (task->has_points || most_arity(task) > 1);
  GLOBAL_EACH(element, task->sets.n_elements)
    task->keys[element] =
        is_large(task, element) ? 0 : 1U << task->key_bits | (has_keys ? task->keys[element] : 0);
}
KERNEL(put_large_first, cut_task, ALONE)

PORTABLE void weigh_elements(const cut_task *task) {
  GLOBAL_EACH(place, task->sets.n_elements)
    task->loads[place] =
        is_large(task, task->order[place]) ? 0 : load_of(&task->sets, task->order[place]);
}
KERNEL(weigh_elements, cut_task, ALONE)

/* A mixed tile takes the elements that begin in one span, which leaves room for the last. */
PORTABLE void cut_order(const cut_task *task) {
  uint32_t n = (uint32_t)task->sets.n_elements;
  uint32_t cap = (uint32_t)task->cap;
  uint32_t even = even_load(task);
  uint32_t n_large = even ? 0 : count_below(task->sorted_keys, n, 1);
  uint32_t span = even ? greater(1, cap / even) : cap + 1 - lesser(most_arity(task), cap / 2);
  GLOBAL_EACH(place, n) {
    uint32_t tile = even              ? place / span
                    : place < n_large ? place
                                      : n_large + task->loads[place] / span;
    task->tile[task->order ? task->order[place] : place] = (int32_t)tile;
    if (place + 1 == n)
      *task->n_tiles = tile + 1;
  }
}
KERNEL(cut_order, cut_task, ALONE)

#endif
