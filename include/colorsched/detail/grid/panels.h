/* Internal: the tables with which the grid engine turns a scatter of boxes into a gather. */
#ifndef COLORSCHED_DETAIL_GRID_PANELS_H
#define COLORSCHED_DETAIL_GRID_PANELS_H

#include "../boxes.h"

enum { COLORSCHED_DETAIL_PANEL_CELLS = 64 };

/* The grid is cut into panels, each of which visits the boxes that overlap it, in input order.
 * Panels that no box overlaps are left out. */
typedef struct __attribute__((aligned(16))) colorsched_detail_panel {
  int32_t origin[3];
  int32_t first_visit;
} colorsched_detail_panel;

typedef struct __attribute__((aligned(16))) colorsched_detail_visit {
  int32_t offset[3]; /* of the panel's first cell from the box's */
  int32_t box;
} colorsched_detail_visit;

typedef struct colorsched_detail_panels {
  int32_t n_panels;
  const colorsched_detail_panel *panels; /* and one more, to end the visits */
  const colorsched_detail_visit *visits;
  int32_t most_visits; /* a panel with more is crowded: one warp would outlast all the others */
  int32_t n_crowded;
  const int32_t *crowded;
} colorsched_detail_panels;

/* A panel is 64, 8 x 8 or 4 x 4 x 4 cells. */
COLORSCHED_SHARED int32_t colorsched_detail_panel_side(int32_t dims, int axis) {
  return axis < dims ? 1 << (6 / dims) : 1;
}

#endif
