/* The kernel that finds a schedule's tiles, to stage them. */
#ifndef COLORSCHED_ENGINES_COLORS_KERNELS_H
#define COLORSCHED_ENGINES_COLORS_KERNELS_H

#include "parallel/threads.h"

typedef struct stage_task {
  colorsched_schedule tiles;
  uint32_t *first_place;
  uint32_t *most_steps;
} stage_task;

PORTABLE void find_first_places(const stage_task *task) {
  const int32_t *tile_start = task->tiles.tile_start;
  uint32_t most = 0;
  GLOBAL_EACH(tile, task->tiles.n_tiles + 1) {
    task->first_place[tile] = (uint32_t)task->tiles.step_start[tile_start[tile]];
    most = greater(most, tile ? (uint32_t)(tile_start[tile] - tile_start[tile - 1]) : 0);
  }
  global_max_all(task->most_steps, most);
}
KERNEL(find_first_places, stage_task, ALONE)

#endif
