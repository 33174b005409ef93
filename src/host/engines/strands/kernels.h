/* Kernels that list the turns of entries, and the tables of a warp's sums. */
#ifndef COLORSCHED_ENGINES_STRANDS_KERNELS_H
#define COLORSCHED_ENGINES_STRANDS_KERNELS_H

#include "colorsched/detail/strands/layout.h"
#include "engines/relay_kernels.h"
#include "tiling/kernels.h"

enum { LOCAL_ROW_BITS = COLORSCHED_DETAIL_LOCAL_ROW_BITS };

typedef struct turn_task {
  tiling tiles;
  bool side_by_side;
  uint8_t *turns;
  uint32_t *highest;
} turn_task;

PORTABLE int32_t row_at_corner(const tiling *of, int32_t place, int32_t corner) {
  uint32_t element = element_at_place(of, place);
  return corner < lists_arity(&of->sets, element)
             ? of->sets.rows[first_entry_of(&of->sets, element) + corner]
             : -1;
}

PORTABLE void list_turns(const turn_task *task, uint32_t number, char *workspace) {
  (void)workspace;
  const tiling *of = &task->tiles;
  colorsched_detail_tile tile = of->tiles[number];
  uint32_t highest = 0;
  TEAM_EACH(lane, tile.n_elements) {
    uint32_t element = element_at_place(of, tile.first_element + lane);
    for (int32_t corner = 0, n = lists_arity(&of->sets, element); corner < n; corner++) {
      int32_t row = row_at_corner(of, tile.first_element + lane, corner);
      uint32_t turn = row < 0 ? COLORSCHED_DETAIL_NO_TURN : 0;
      for (int32_t lower = 0; task->side_by_side && row >= 0 && lower < lane; lower++)
        turn += row_at_corner(of, tile.first_element + lower, corner) == row;
      task->turns[first_entry_of(&of->sets, element) + corner] = (uint8_t)turn;
      highest = greater(highest, turn);
    }
  }
  if (highest)
    global_store(task->highest, 1);
}
TEAM_KERNEL(list_turns, turn_task)

/* The arrays are those of colorsched_detail_warp_sums. */
typedef struct sums_task {
  listed_tiles from;
  first_writers first;
  const int32_t *order; /* of the relay */
  colorsched_detail_warp_tile *tiles;
  uint16_t *entries;
  int32_t *targets;
  uint32_t *n_late; /* entries that wait for two others or more */
} sums_task;

COLORSCHED_SHARED int32_t padded_rows(int32_t n_rows) { return (n_rows + 3) / 4 * 4; }

PORTABLE void fill_warp_tile(const sums_task *task, uint32_t place_in_relay, char *workspace) {
  const tiling *of = &task->from.of;
  colorsched_detail_warp_tile *tile = task->tiles + place_in_relay;
  int32_t number = task->order[place_in_relay];
  const int32_t *rows = task->from.rows + of->tiles[number].first_entry;
  int32_t arity = of->sets.max_arity;
  int32_t n_entries = (tile->n_elements + WARP_THREADS - 1) / WARP_THREADS * WARP_THREADS * arity;
  uint16_t *local = (uint16_t *)workspace;
  TEAM_EACH(i, padded_rows(tile->n_rows))
    task->targets[tile->first_target + i] =
        i < tile->n_rows
            ? relay_target(task->first, rows[i], number, lists_caller_row(&of->sets, rows[i]))
            : 0;
  TEAM_EACH(i, n_entries) {
    int32_t place = tile->first + i / WARP_THREADS / arity * WARP_THREADS + i % WARP_THREADS;
    int32_t entry = place < tile->first + tile->n_elements
                        ? entry_at_place(of, place) + i / WARP_THREADS % arity
                        : -1;
    local[i] = entry >= 0 && entry < entry_at_place(of, place + 1) ? task->from.local[entry]
                                                                   : (uint16_t)SKIP;
  }
  team_sync();
  uint32_t n_late = 0, irregular = 0;
  TEAM_EACH(i, n_entries) {
    uint32_t turn = 0;
    for (int32_t lower = i - i % WARP_THREADS; local[i] != SKIP && lower < i; lower++)
      turn += local[lower] == local[i];
    uint32_t entry = local[i] | turn << LOCAL_ROW_BITS;
    task->entries[(int64_t)tile->first_round * WARP_THREADS * arity + i] = (uint16_t)entry;
    n_late += turn > 1;
    irregular |= (uint32_t)(entry >> LOCAL_ROW_BITS > 0) << i / WARP_THREADS / arity;
  }
  lanes warp = lanes_of(WARP_THREADS);
  n_late = lane_sum(warp, n_late);
  irregular = (uint32_t)lane_or(warp, irregular);
  if (warp.lane == 0) {
    global_add(task->n_late, n_late);
    global_or(&tile->irregular_rounds, irregular);
  }
}
TEAM_KERNEL(fill_warp_tile, sums_task)

#endif
