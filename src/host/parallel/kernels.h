/* Kernels that any builder may need. */
#ifndef COLORSCHED_PARALLEL_KERNELS_H
#define COLORSCHED_PARALLEL_KERNELS_H

#include "parallel/threads.h"

typedef struct copy_task {
  uint32_t n;
  const uint32_t *from; /* NULL for 0, 1, 2 and so on */
  uint32_t *to;
} copy_task;

PORTABLE void copy_words(const copy_task *task) {
  GLOBAL_EACH(i, task->n)
    task->to[i] = task->from ? task->from[i] : i;
}
KERNEL(copy_words, copy_task, ALONE)

PORTABLE void find_highest(const copy_task *task) {
  uint32_t highest = 0;
  GLOBAL_EACH(i, task->n)
    highest = greater(highest, task->from[i]);
  global_max_all(task->to, highest);
}
KERNEL(find_highest, copy_task, ALONE)

typedef struct key_task {
  const int32_t *keys;
  uint32_t n;
  uint32_t n_keys;
  keyed_items out;
} key_task;

/* Negative keys go last. */
PORTABLE void key_items(const key_task *task) {
  GLOBAL_EACH(i, task->n) {
    task->out.keys[i] = lesser((uint32_t)task->keys[i], task->n_keys);
    task->out.items[i] = i;
  }
}
KERNEL(key_items, key_task, ALONE)

typedef struct start_task {
  const uint32_t *sorted_keys;
  uint32_t n;
  uint32_t n_keys;
  uint32_t *start;
} start_task;

PORTABLE void find_starts(const start_task *task) {
  GLOBAL_EACH(key, task->n_keys + 1)
    task->start[key] = count_below(task->sorted_keys, task->n, key);
}
KERNEL(find_starts, start_task, ALONE)

/* Items that are sorted by a key, and maybe within that by a second. A group has equal keys. */
typedef struct group_task {
  uint32_t n;
  const uint32_t *items;
  const uint32_t *sorted_keys;
  const uint32_t *second_keys; /* per item, or NULL */
  uint32_t *heads;             /* per place, and one more: 1 where a group begins, then summed */
  int32_t *group_start;        /* or NULL */
  uint32_t *group_of;          /* per item, or NULL */
  uint32_t *place_of;          /* likewise */
  int32_t *first_group;        /* per key, and one more, or NULL; the keys then have no gaps */
} group_task;

PORTABLE bool key_changes(const group_task *task, uint32_t place) {
  return !place || place == task->n || task->sorted_keys[place] != task->sorted_keys[place - 1];
}

PORTABLE void mark_groups(const group_task *task) {
  GLOBAL_EACH(place, task->n + 1)
    task->heads[place] = key_changes(task, place) ||
                         (task->second_keys && task->second_keys[task->items[place]] !=
                                                   task->second_keys[task->items[place - 1]]);
}
KERNEL(mark_groups, group_task, ALONE)

PORTABLE void list_groups(const group_task *task) {
  GLOBAL_EACH(place, task->n + 1) {
    uint32_t before = task->heads[place];
    if (task->group_start && (place == task->n || task->heads[place + 1] > before))
      task->group_start[before] = (int32_t)place;
    if (task->first_group && key_changes(task, place))
      task->first_group[place ? task->sorted_keys[place - 1] + 1 : 0] = (int32_t)before;
    if (place < task->n && task->group_of)
      task->group_of[task->items[place]] = task->heads[place + 1] - 1;
    if (place < task->n && task->place_of)
      task->place_of[task->items[place]] = place;
  }
}
KERNEL(list_groups, group_task, ALONE)

/* out[i] is table[through[items[i]]], where either list may be left out. */
typedef struct look_up_task {
  uint32_t n;
  const uint32_t *items;
  const uint32_t *through;
  const uint32_t *table;
  uint32_t *out;
} look_up_task;

PORTABLE void look_up(const look_up_task *task) {
  GLOBAL_EACH(i, task->n) {
    uint32_t item = task->items ? task->items[i] : i;
    task->out[i] = task->table[task->through ? task->through[item] : item];
  }
}
KERNEL(look_up, look_up_task, ALONE)

#ifndef __CUDACC__
/* Returns where the number of groups will be. */
static inline const uint32_t *enqueue_groups(queue *to, group_task task) {
  TAKE(to, task.heads, task.n + 1LL);
  enqueue_mark_groups(to, &task, task.n + 1LL);
  enqueue_starts(to, task.heads, task.n);
  enqueue_list_groups(to, &task, task.n + 1LL);
  return task.heads + task.n;
}
#endif

#endif
