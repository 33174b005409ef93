/* The kernel with which colorsched_verify_code sees what some elements have changed in an array. */
#ifndef COLORSCHED_PROBE_KERNELS_H
#define COLORSCHED_PROBE_KERNELS_H

#include "parallel/threads.h"
#include "support/stored.h"

/* Those elements of a color whose places in it have the bits `match` under `mask`. */
typedef struct color_part {
  uint32_t mask;
  uint32_t match;
} color_part;

typedef enum watch_action {
  MARK_ZEROS, /* makes them -0, so that even adding 0 changes a bit */
  LAY_BAIT,   /* in what the running elements do not hold; the last two take it back */
  FIND_STRAY,
  UNDO_CHANGES,
  KEEP_CHANGES
} watch_action;

typedef struct watch_facts {
  uint32_t not_first_stray; /* the complement of a scalar's number */
  uint32_t largest;         /* the upper half of the largest finite magnitude that was kept */
} watch_facts;

typedef struct watch_task {
  watch_action action;
  colorsched_type type; /* f64, f32, i32 or i64 */
  int32_t scalar_bytes;
  uint32_t n_scalars;
  void *now;
  void *saved;
  const int32_t *owner;  /* per scalar; -1 between the array's own */
  const int32_t *holder; /* per granule of owners: the place of the element that has it, or -1 */
  const uint8_t *takes_bait; /* per scalar, or NULL for none */
  int32_t granule;
  color_part running;
  watch_facts *facts;
} watch_task;

PORTABLE uint64_t watched_bits(const watch_task *task, const void *array, uint32_t i) {
  return task->scalar_bytes == 8 ? ((const uint64_t *)array)[i] : ((const uint32_t *)array)[i];
}

PORTABLE void set_watched_bits(const watch_task *task, void *array, uint32_t i, uint64_t bits) {
  if (task->scalar_bytes == 8)
    ((uint64_t *)array)[i] = bits;
  else
    ((uint32_t *)array)[i] = (uint32_t)bits;
}

/* A signaling NaN, whose bits any arithmetic changes. */
PORTABLE uint64_t bait_bits(const watch_task *task) {
  return task->scalar_bytes == 8 ? UINT64_C(0x7ff4000000000000) : UINT64_C(0x7fa00000);
}

PORTABLE bool is_held(const watch_task *task, uint32_t i) {
  int32_t place = task->holder[task->owner[i] / task->granule];
  return place >= 0 && ((uint32_t)place & task->running.mask) == task->running.match;
}

PORTABLE void watch_array(const watch_task *task) {
  bool is_real = task->type != COLORSCHED_I32 && task->type != COLORSCHED_I64;
  uint32_t largest = 0;
  GLOBAL_EACH(i, task->n_scalars) {
    uint64_t now = watched_bits(task, task->now, i);
    uint64_t saved = watched_bits(task, task->saved, i);
    if (task->owner[i] < 0)
      continue;
    if (task->action == MARK_ZEROS) {
      if (is_real && !now)
        set_watched_bits(task, task->now, i, UINT64_C(1) << (8 * task->scalar_bytes - 1));
      continue;
    }
    bool has_bait = task->takes_bait && task->takes_bait[i] && !is_held(task, i);
    if (task->action == LAY_BAIT) {
      if (has_bait)
        set_watched_bits(task, task->now, i, bait_bits(task));
      continue;
    }
    if (task->action == FIND_STRAY) {
      if (now != (has_bait ? bait_bits(task) : saved) && !is_held(task, i))
        global_max(&task->facts->not_first_stray, ~i);
      continue;
    }
    if (now == saved)
      continue;
    if (task->action == UNDO_CHANGES || has_bait) {
      set_watched_bits(task, task->now, i, saved);
      continue;
    }
    set_watched_bits(task, task->saved, i, now);
    double value =
        is_real ? load_real(task->type, (char *)task->now + (int64_t)i * task->scalar_bytes) : 0;
    if (isfinite(value))
      largest = greater(largest, (uint32_t)(colorsched_detail_magnitude(value) >> 32));
  }
  global_max_all(&task->facts->largest, largest);
}
KERNEL(watch_array, watch_task, ALONE)

#endif
