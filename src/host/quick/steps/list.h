/* Every step, as X(function, its task, how it runs).
 *
 *   ALONE     by a crew whose threads never wait for each other
 *   TOGETHER  by a crew that synchronizes
 *   IN_ROOMS  by a team for each number, with a tile_room
 *   IN_TEAMS  the same without one */
#ifndef COLORSCHED_QUICK_STEPS_LIST_H
#define COLORSCHED_QUICK_STEPS_LIST_H

#include "quick/steps/color.h"
#include "quick/steps/curve.h"
#include "quick/steps/pattern.h"
#include "quick/steps/replan.h"
#include "quick/steps/schedule.h"
#include "quick/steps/seat.h"
#include "quick/steps/seeds.h"
#include "quick/steps/watch.h"

#define QUICK_STEPS(X)                                                                             \
  X(read_sets, read_task, TOGETHER)                                                                \
  X(number_ids, id_task, TOGETHER)                                                                 \
  X(count_up, number_task, ALONE)                                                                  \
  X(sample_curve, curve_task, TOGETHER)                                                            \
  X(key_by_curve, curve_task, ALONE)                                                               \
  X(key_by_seeds, seed_task, TOGETHER)                                                             \
  X(put_large_first, cut_task, ALONE)                                                              \
  X(weigh_elements, cut_task, ALONE)                                                               \
  X(cut_order, cut_task, ALONE)                                                                    \
  X(list_tiles, tiling_task, ALONE)                                                                \
  X(seat_tile, seat_task, IN_ROOMS)                                                                \
  X(link_tile, seat_task, IN_TEAMS)                                                                \
  X(sort_short_seams, seat_task, ALONE)                                                            \
  X(sort_long_seams, seat_task, IN_TEAMS)                                                          \
  X(drop_repeats, distinct_task, TOGETHER)                                                         \
  X(color_epoch, epoch_task, TOGETHER)                                                             \
  X(step_tile, step_task, IN_ROOMS)                                                                \
  X(mark_groups, group_task, ALONE)                                                                \
  X(list_groups, group_task, ALONE)                                                                \
  X(look_up, look_up_task, ALONE)                                                                  \
  X(put_stamp, stamp_task, ALONE)                                                                  \
  X(demand_stamp, stamp_task, ALONE)                                                               \
  X(clear_rows, clear_task, ALONE)                                                                 \
  X(list_touched, touched_task, TOGETHER)                                                          \
  X(watch_array, watch_task, ALONE)                                                                \
  X(size_matrices, pattern_task, ALONE)                                                            \
  X(check_matrices, pattern_task, ALONE)                                                           \
  X(key_by_column, pattern_task, ALONE)                                                            \
  X(key_by_row, pattern_task, ALONE)                                                               \
  X(list_offsets, pattern_task, ALONE)                                                             \
  X(list_slots, pattern_task, ALONE)

#define STEP_NUMBER(step, task, how) STEP_##step,
typedef enum quick_step { QUICK_STEPS(STEP_NUMBER) } quick_step;

#endif
