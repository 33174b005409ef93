/* Internal: the tables of the grid engine, for fused code on a structured grid. */
#ifndef COLORSCHED_DETAIL_GRID_BRICKS_H
#define COLORSCHED_DETAIL_GRID_BRICKS_H

#include "../boxes.h"
#include "../tiles/layout.h"

enum { COLORSCHED_DETAIL_BRICK_THREADS = 256 };

/* A brick of wider rows would not fit the 64 KiB of the smallest GPU. */
enum { COLORSCHED_DETAIL_BRICK_ROW_BYTES = 32 };

/* Elements that form a structured grid: cell (x, y, z) is element x + cells[0] * (y + cells[1] *
 * z), and point (x, y, z) is row first_row + x + y * line_pitch + z * layer_pitch. A 2-D grid has
 * only x and z, and a line_pitch of 0. */
typedef struct colorsched_detail_grid {
  int32_t cells[3];
  int32_t first_row;
  int32_t line_pitch;
  int32_t layer_pitch;
  int32_t corner_shift[8]; /* x + 2 * y + 4 * z, from the cell's first point */
  int32_t corner_row[8];   /* likewise, in rows */
} colorsched_detail_grid;

/* Such a grid cut into bricks, each with brick_partials of its own. */
typedef struct colorsched_detail_bricks {
  colorsched_detail_grid grid;
  int32_t brick[3]; /* in cells */
  int32_t count[3];
  int32_t n_bricks; /* 0 if the sets are no such grid */
  int32_t brick_partials;
  colorsched_detail_seams seams;
} colorsched_detail_bricks;

typedef struct colorsched_detail_brick {
  int32_t first_element;
  int32_t first_row;
  int32_t first_partial;
  int32_t cells[3];
  int32_t low_seam[3];  /* 0 if the brick shares its low face on that axis, else -1 */
  int32_t high_seam[3]; /* cells[axis] if it shares its high face, else -1 */
} colorsched_detail_brick;

COLORSCHED_SHARED int32_t colorsched_detail_grid_point(const colorsched_detail_grid *grid,
                                                       int32_t x, int32_t y, int32_t z) {
  return x + y * grid->line_pitch + z * grid->layer_pitch;
}

COLORSCHED_SHARED colorsched_detail_brick
colorsched_detail_brick_at(const colorsched_detail_bricks *bricks, int32_t number) {
  const colorsched_detail_grid *grid = &bricks->grid;
  colorsched_detail_brick brick;
  int32_t first[3];
  brick.first_partial = number * bricks->brick_partials;
  for (int axis = 0; axis < 3; axis++) {
    int32_t size = bricks->brick[axis];
    first[axis] = number % bricks->count[axis] * size;
    number /= bricks->count[axis];
    int32_t left = grid->cells[axis] - first[axis];
    brick.cells[axis] = left < size ? left : size;
    brick.low_seam[axis] = first[axis] ? 0 : -1;
    brick.high_seam[axis] = left > size ? size : -1;
  }
  brick.first_element = first[0] + grid->cells[0] * (first[1] + grid->cells[1] * first[2]);
  brick.first_row =
      grid->first_row + colorsched_detail_grid_point(grid, first[0], first[1], first[2]);
  return brick;
}

/* The target of a brick's point. Its partials are the two z faces, then the y and x faces. */
COLORSCHED_SHARED int32_t colorsched_detail_brick_target(const colorsched_detail_bricks *bricks,
                                                         const colorsched_detail_brick *brick,
                                                         int32_t x, int32_t y, int32_t z) {
  int32_t across = bricks->brick[0] + 1;
  int32_t lines = bricks->grid.line_pitch ? bricks->brick[1] + 1 : 1;
  int32_t layers = bricks->brick[2] + 1;
  int32_t partial = brick->first_partial;
  if (z == brick->low_seam[2] || z == brick->high_seam[2])
    return ~(partial + ((z > 0) * lines + y) * across + x);
  partial += 2 * lines * across;
  if (y == brick->low_seam[1] || y == brick->high_seam[1])
    return ~(partial + ((y > 0) * layers + z) * across + x);
  partial += bricks->grid.line_pitch ? 2 * layers * across : 0;
  if (x == brick->low_seam[0] || x == brick->high_seam[0])
    return ~(partial + ((x > 0) * layers + z) * lines + y);
  return brick->first_row + colorsched_detail_grid_point(&bricks->grid, x, y, z);
}

/* A block's shared memory: a row for each of 8 corner shifts at each thread's point. */
static inline int64_t colorsched_detail_brick_bytes(int64_t row_bytes) {
  return 8 * COLORSCHED_DETAIL_BRICK_THREADS * row_bytes;
}

#endif
