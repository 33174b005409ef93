/* The kernel that gives each element a key from its point: its place along a Hilbert curve.
 *
 * The curve is fine enough for a graded mesh, so its places are too long to sort quickly. A key is
 * the place's rank among some samples, and then how far it lies towards the next sample. */
#ifndef COLORSCHED_QUICK_CURVE_KERNELS_H
#define COLORSCHED_QUICK_CURVE_KERNELS_H

#include "parallel/threads.h"

#include <float.h>

enum {
  CURVE_LEVELS = 20,
  CURVE_SAMPLES = 1023,
  CURVE_FRACTION_BITS = 14,
  CURVE_KEY_BITS = 10 + CURVE_FRACTION_BITS,
  CURVE_MOVES = 3 * 8 * 8 /* a turn, a mirror and an octant */
};

typedef struct curve_room {
  uint64_t places[CURVE_SAMPLES];
  uint64_t sorted[CURVE_SAMPLES + 2]; /* between the curve's two ends */
  double points[3][CURVE_SAMPLES];
  double low[3];
  double high[3];
  uint8_t moves[CURVE_MOVES]; /* the next turn and mirror, and in 3 bits the octant's place */
} curve_room;

typedef struct curve_task {
  const double *points;
  int32_t dims;
  int32_t n_elements;
  curve_room *room;
  uint32_t *keys;
} curve_task;

PORTABLE uint32_t rotate_up(uint32_t bits, uint32_t by, uint32_t dims) {
  by %= dims;
  return (bits << by | bits >> (dims - by)) & ((1U << dims) - 1);
}

/* The curve visits a cube's octants in the order of the Gray code, turned and mirrored so that it
 * leaves each where it enters the next. */
PORTABLE uint8_t curve_move(uint32_t move, uint32_t dims) {
  uint32_t turn = move / 64 % dims;
  uint32_t mirror = move / 8 % (1U << dims);
  uint32_t gray = rotate_up((move % (1U << dims)) ^ mirror, 2 * dims - turn - 1, dims);
  uint32_t place = gray ^ gray >> 1 ^ gray >> 2;
  uint32_t even = place ? (place - 1) & ~1U : 0;
  uint32_t odd = place ? (place - 1) | 1 : 0;
  mirror ^= rotate_up(even ^ even >> 1, turn + 1, dims);
  turn = (turn + (uint32_t)count_bits(odd & ~(odd + 1)) + 1) % dims;
  return (uint8_t)(turn * 64 + mirror * 8 + place);
}

/* Cells per unit of length, the same on every axis. */
PORTABLE double curve_scale(const curve_task *task) {
  double longest = DBL_MIN * (1 << CURVE_LEVELS);
  for (int axis = 0; axis < task->dims; axis++) {
    double length = task->room->high[axis] - task->room->low[axis];
    longest = length > longest ? length : longest;
  }
  return (1 << CURVE_LEVELS) / longest;
}

/* A point outside the samples' box moves to its edge, and a NaN to its low edge. */
PORTABLE uint64_t place_on_curve(const curve_task *task, double scale, uint32_t element) {
  const uint32_t last = (1U << CURVE_LEVELS) - 1;
  uint32_t cell[3] = {0, 0, 0};
  for (int axis = 0; axis < 3; axis++)
    if (axis < task->dims) {
      double at =
          (task->points[(int64_t)element * task->dims + axis] - task->room->low[axis]) * scale;
      cell[axis] = at >= last ? last : at > 0 ? (uint32_t)at : 0;
    }
  uint64_t place = 0;
  uint32_t move = 0;
  for (int level = CURVE_LEVELS - 1; level >= 0; level--) {
    uint32_t octant =
        (cell[0] >> level & 1) | (cell[1] >> level & 1) << 1 | (cell[2] >> level & 1) << 2;
    move = task->room->moves[(move & ~7U) | octant];
    place = place << task->dims | (move & 7);
  }
  return place;
}

PORTABLE uint32_t sampled_element(const curve_task *task, uint32_t sample) {
  return scale_below(scramble(sample), (uint32_t)task->n_elements);
}

/* The box of the samples. It leaves out the 3 furthest at each end, and so most stray points. */
PORTABLE void bound_samples(const curve_task *task) {
  curve_room *room = task->room;
  const uint32_t strays = 3;
  GLOBAL_EACH(i, task->dims * CURVE_SAMPLES) {
    uint32_t axis = i / CURVE_SAMPLES;
    uint32_t sample = i % CURVE_SAMPLES;
    double at = task->points[(int64_t)sampled_element(task, sample) * task->dims + axis];
    room->points[axis][sample] = at > -1e300 && at < 1e300 ? at : 0;
  }
  global_sync();
  lanes mine = lanes_of(32);
  EACH_OF(i, global_share((uint32_t)task->dims * CURVE_SAMPLES, mine.size)) {
    const double *all = room->points[i / CURVE_SAMPLES];
    int32_t sample = (int32_t)(i % CURVE_SAMPLES);
    uint32_t rank = 0;
    for (int32_t other = mine.lane; other < CURVE_SAMPLES; other += mine.size)
      rank += (all[other] < all[sample]) | ((all[other] == all[sample]) & (other < sample));
    rank = lane_sum(mine, rank);
    if (rank == strays)
      room->low[i / CURVE_SAMPLES] = all[sample];
    if (rank == CURVE_SAMPLES - 1 - strays)
      room->high[i / CURVE_SAMPLES] = all[sample];
  }
}

PORTABLE void sample_curve(const curve_task *task) {
  curve_room *room = task->room;
  GLOBAL_EACH(move, CURVE_MOVES)
    room->moves[move] = curve_move(move, (uint32_t)task->dims);
  bound_samples(task);
  global_sync();
  GLOBAL_EACH(sample, CURVE_SAMPLES)
    room->places[sample] = place_on_curve(task, curve_scale(task), sampled_element(task, sample));
  global_sync();
  lanes mine = lanes_of(32);
  EACH_OF(sample, global_share(CURVE_SAMPLES, mine.size)) {
    uint64_t own = room->places[sample];
    uint32_t rank = 0;
    for (int32_t other = mine.lane; other < CURVE_SAMPLES; other += mine.size)
      rank +=
          (room->places[other] < own) | ((room->places[other] == own) & (other < (int32_t)sample));
    room->sorted[1 + lane_sum(mine, rank)] = own;
  }
  if (is_first_thread()) {
    room->sorted[0] = 0;
    room->sorted[CURVE_SAMPLES + 1] = UINT64_C(1) << task->dims * CURVE_LEVELS;
  }
}
KERNEL(sample_curve, curve_task, TOGETHER)

PORTABLE void key_by_curve(const curve_task *task) {
  const uint64_t *sorted = task->room->sorted;
  double scale = curve_scale(task);
  GLOBAL_EACH(element, task->n_elements) {
    uint64_t place = place_on_curve(task, scale, element);
    uint32_t rank = 0;
    for (uint32_t half = (CURVE_SAMPLES + 1) / 2; half; half /= 2)
      rank += sorted[rank + half] <= place ? half : 0;
    int excess = bit_length(sorted[rank + 1] - sorted[rank] - 1) - CURVE_FRACTION_BITS;
    task->keys[element] = rank << CURVE_FRACTION_BITS |
                          (uint32_t)((place - sorted[rank]) >> (excess > 0 ? excess : 0));
  }
}
KERNEL(key_by_curve, curve_task, ALONE)

#endif
