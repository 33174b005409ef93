/* Kernels that test whether sets are a structured grid. */
#ifndef COLORSCHED_SETS_GRID_KERNELS_H
#define COLORSCHED_SETS_GRID_KERNELS_H

#include "colorsched/detail/grid/bricks.h"
#include "sets/read_kernels.h"

typedef struct grid_task {
  lists sets;
  colorsched_detail_grid grid;
  uint32_t *not_first_misfit;
} grid_task;

/* Finds the first element that is not the grid's cell of that number. */
PORTABLE void find_misfit(const grid_task *task) {
  const colorsched_detail_grid *grid = &task->grid;
  int32_t arity = task->sets.max_arity;
  uint32_t not_first = 0;
  GLOBAL_EACH(element, task->sets.n_elements) {
    uint32_t line = element / (uint32_t)grid->cells[0];
    int64_t row = (int64_t)grid->first_row + element % (uint32_t)grid->cells[0] +
                  (int64_t)(line % (uint32_t)grid->cells[1]) * grid->line_pitch +
                  (int64_t)(line / (uint32_t)grid->cells[1]) * grid->layer_pitch;
    for (int32_t corner = 0; corner < arity; corner++)
      if (task->sets.rows[element * arity + corner] != row + grid->corner_row[corner])
        not_first = ~element;
    if (not_first)
      break;
  }
  global_max_all(task->not_first_misfit, not_first);
}
KERNEL(find_misfit, grid_task, ALONE)

#endif
