/* Internal, outside the compatibility promise: the cells of a box, for host and device alike. */
#ifndef COLORSCHED_DETAIL_BOXES_H
#define COLORSCHED_DETAIL_BOXES_H

#include "../common.h"

/* Unused axes have a grid and an extent of 1. */
typedef struct colorsched_detail_boxes {
  int32_t dims; /* 0 if the sets are lists */
  int32_t grid[3];
  int32_t extent[3];
  int32_t periodic[3];
  /* Three per box: its first cell, from 0. In [0, grid) if periodic, else in [-extent, grid]. */
  const int32_t *origins;
} colorsched_detail_boxes;

/* The row of a box's `cell`-th cell, or -1 off the grid. */
COLORSCHED_SHARED int32_t colorsched_detail_box_row(const colorsched_detail_boxes *boxes,
                                                    int32_t box, int32_t cell) {
  int64_t row = 0;
  int64_t pitch = 1;
  for (int axis = 0; axis < 3; axis++) {
    int64_t at = (int64_t)boxes->origins[3 * (int64_t)box + axis] + cell % boxes->extent[axis];
    cell /= boxes->extent[axis];
    if (boxes->periodic[axis] && at >= boxes->grid[axis])
      at -= boxes->grid[axis];
    if (at < 0 || at >= boxes->grid[axis])
      return -1;
    row += at * pitch;
    pitch *= boxes->grid[axis];
  }
  return (int32_t)row;
}

#endif
