/* Kernels for a runner whose sets change. */
#ifndef COLORSCHED_RUNNER_KERNELS_H
#define COLORSCHED_RUNNER_KERNELS_H

#include "sets/read_kernels.h"
#include "support/stored.h"

/* A captured kernel keeps its arguments, so it suits only the tables that had the same stamp. Zeros
 * suit no run. */
typedef struct table_stamp {
  uint64_t shape;  /* a hash of the counts, which is all that sums depend on */
  uint64_t serial; /* of the replan, for runs that depend on the colors */
} table_stamp;

typedef struct stamp_task {
  table_stamp *held;
  table_stamp stamp;
  const sets_fault *fault; /* unless NULL, it must be none */
} stamp_task;

PORTABLE void put_stamp(const stamp_task *task) {
  if (!is_first_thread())
    return;
  *task->held = task->stamp;
  const sets_fault *fault = task->fault;
  if (fault && fault->kind == FAULT_INDEX)
    FAIL_ASSERTION(BAD_INDEX_WORDS, fault->element, (long long)fault->value,
                   (long long)fault->bound);
  else if (fault && fault->kind)
    FAIL_ASSERTION("colorsched: the offsets of element %d are bad, or pass the runner's capacity\n",
                   fault->element);
}
KERNEL(put_stamp, stamp_task, ALONE)

/* A `serial` of 0 is any. */
PORTABLE void demand_stamp(const stamp_task *task) {
  if (is_first_thread() && (task->held->shape != task->stamp.shape ||
                            (task->stamp.serial && task->held->serial != task->stamp.serial)))
    FAIL_ASSERTION("colorsched: this CUDA graph was captured for other tables than the runner has "
                   "now: capture it again after a replan that %s\n",
                   task->stamp.serial ? "makes new colors" : "fails or changes the counts");
}
KERNEL(demand_stamp, stamp_task, ALONE)

typedef struct clear_task {
  colorsched_array rows;
  int32_t n_rows;
  int32_t width;
  int32_t scalar_bytes;
} clear_task;

PORTABLE void clear_rows(const clear_task *task) {
  GLOBAL_EACH(row, task->n_rows)
    for (int32_t w = 0; w < task->width; w++) {
      void *scalar = scalar_in(&task->rows, task->scalar_bytes, row * task->rows.stride, w);
      if (task->scalar_bytes == sizeof(double))
        *(double *)scalar = 0;
      else if (task->scalar_bytes == sizeof(float))
        *(float *)scalar = 0;
      else
        *(uint16_t *)scalar = 0;
    }
}
KERNEL(clear_rows, clear_task, ALONE)

#endif
