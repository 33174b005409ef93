/* Kernels that tell the host which tiles share rows. Neighboring rows often lie in the same tiles,
 * and one then stands for the whole run of them. */
#ifndef COLORSCHED_ENGINES_RELAY_KERNELS_H
#define COLORSCHED_ENGINES_RELAY_KERNELS_H

#include "parallel/threads.h"

typedef struct run_task {
  uint32_t n_rows;
  device_groups by_row; /* of the tiles' listed rows */
  const int32_t *tile;  /* per listed row */
  uint32_t *n_runs;     /* per row, and one more: that begin before it */
  uint32_t *n_pairs;    /* likewise: of a run and one of its tiles */
  int32_t *first_row;   /* per run */
  int32_t *pair_run;
  int32_t *pair_tile;
} run_task;

PORTABLE void mark_runs(const run_task *task) {
  GLOBAL_EACH(row, task->n_rows) {
    const uint32_t *start = task->by_row.start + row;
    const int32_t *members = task->by_row.members + start[0];
    uint32_t n = start[1] - start[0];
    bool is_alike = row && start[0] - start[-1] == n;
    for (uint32_t i = 0; is_alike && i < n; i++)
      is_alike = task->tile[members[i]] == task->tile[(members - n)[i]];
    task->n_runs[row] = !is_alike;
    task->n_pairs[row] = is_alike ? 0 : n;
  }
}
KERNEL(mark_runs, run_task, ALONE)

PORTABLE void list_runs(const run_task *task) {
  GLOBAL_EACH(row, task->n_rows) {
    uint32_t run = task->n_runs[row];
    const int32_t *members = task->by_row.members + task->by_row.start[row];
    if (task->n_runs[row + 1] > run)
      task->first_row[run] = (int32_t)row;
    for (uint32_t pair = task->n_pairs[row]; pair < task->n_pairs[row + 1]; pair++) {
      task->pair_run[pair] = (int32_t)run;
      task->pair_tile[pair] = task->tile[*members++];
    }
  }
}
KERNEL(list_runs, run_task, ALONE)

/* Which tile of a relay writes each row first. */
typedef struct first_writers {
  const uint32_t *n_runs;
  const int32_t *tile; /* per run; NULL if they write in no order */
} first_writers;

/* The target of a row in a relay; `number` is its number in the output. */
PORTABLE int32_t relay_target(first_writers of, int32_t row, uint32_t tile, int32_t number) {
  return of.tile && of.tile[of.n_runs[row + 1] - 1] == (int32_t)tile ? ~number : number;
}

#endif
