/* The kernel that gives the elements of a tile their steps. */
#ifndef COLORSCHED_QUICK_STEP_KERNELS_H
#define COLORSCHED_QUICK_STEP_KERNELS_H

#include "tiling/kernels.h"

enum { STEP_BITS = 13 }; /* for 64 steps, and one more per element */

typedef struct step_task {
  listed_tiles rows;
  uint32_t *step;
  /* Per tile: its rows, as a list to color. */
  int32_t *start;
  int32_t *length;
} step_task;

/* Each element takes the first of 64 steps that is free, or else one after all on its rows. */
PORTABLE void fit_steps(const step_task *task, const colorsched_detail_tile *tile,
                        const uint16_t *local, uint64_t *taken, uint16_t *next) {
  int32_t end = 0;
  for (int32_t place = tile->first_element; place < tile->first_element + tile->n_elements;
       place++) {
    int32_t first = end;
    end = entry_at_place(&task->rows.of, place + 1) - tile->first_entry;
    uint64_t busy = 0;
    uint32_t step = 64;
    for (int32_t i = first; i < end; i++)
      if (local[i] != SKIP) {
        busy |= taken[local[i]];
        step = greater(step, next[local[i]]);
      }
    uint64_t bit = ~busy & (busy + 1);
    step = bit ? (uint32_t)count_bits(bit - 1) : step;
    for (int32_t i = first; i < end; i++)
      if (local[i] != SKIP && bit)
        taken[local[i]] |= bit;
      else if (local[i] != SKIP)
        next[local[i]] = (uint16_t)(step + 1);
    task->step[element_at_place(&task->rows.of, place)] = step;
  }
}

static inline size_t stepping_bytes(int32_t max_entries) { return 8 + 12 * (size_t)max_entries; }

PORTABLE void step_tile(const step_task *task, uint32_t number, char *workspace) {
  colorsched_detail_tile tile = task->rows.of.tiles[number];
  int32_t n = tile.n_elements > 1 ? tile.n_entries : 0; /* a lone element may be oversized */
  uint64_t *taken = (uint64_t *)workspace;
  uint16_t *next = (uint16_t *)(taken + n);
  uint16_t *local = next + n;
  TEAM_EACH(i, n) {
    taken[i] = next[i] = 0;
    local[i] = task->rows.local[tile.first_entry + i];
  }
  team_sync();
  if (team_rank())
    return;
  if (tile.n_elements == 1)
    task->step[element_at_place(&task->rows.of, tile.first_element)] = 0;
  else
    fit_steps(task, &tile, local, taken, next);
  task->start[number] = tile.first_entry;
  task->length[number] = (int32_t)(task->rows.start[number + 1] - task->rows.start[number]);
}
TEAM_KERNEL(step_tile, step_task)

#endif
