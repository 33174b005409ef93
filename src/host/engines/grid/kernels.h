/* Kernels that list the seams of bricks, and the boxes over each panel. */
#ifndef COLORSCHED_ENGINES_GRID_KERNELS_H
#define COLORSCHED_ENGINES_GRID_KERNELS_H

#include "colorsched/detail/grid/bricks.h"
#include "colorsched/detail/grid/panels.h"
#include "parallel/threads.h"

typedef struct seam_task {
  colorsched_detail_bricks bricks;
  int32_t *row_of; /* per partial */
} seam_task;

PORTABLE void list_brick_seams(const seam_task *task, uint32_t number, char *workspace) {
  (void)workspace;
  const colorsched_detail_grid *grid = &task->bricks.grid;
  colorsched_detail_brick brick = colorsched_detail_brick_at(&task->bricks, (int32_t)number);
  int32_t across = brick.cells[0] + 1;
  TEAM_EACH(i, across * (grid->line_pitch ? brick.cells[1] + 1 : 1))
    for (int32_t x = i % across, y = i / across, z = 0; z <= brick.cells[2]; z++) {
      int32_t target = colorsched_detail_brick_target(&task->bricks, &brick, x, y, z);
      if (target < 0)
        task->row_of[~target] = brick.first_row + colorsched_detail_grid_point(grid, x, y, z);
    }
}
TEAM_KERNEL(list_brick_seams, seam_task)

/* A visit is numbered by its box, then by a bit per axis that the box wraps on, then by panel. */
typedef struct visit_task {
  colorsched_detail_boxes boxes;
  uint32_t n_boxes;
  uint32_t *first_visit; /* per box, and one more */
  uint32_t *total;
  uint32_t n_visits;
  uint32_t *panel_of;              /* per visit; NULL to count them */
  colorsched_detail_visit *listed; /* likewise */
  const uint32_t *order;
  const int32_t *panel_start;
  uint32_t n_panels;
  colorsched_detail_panel *panels;
  colorsched_detail_visit *visits;
  uint32_t most_visits;
  uint32_t *crowded; /* after their count */
} visit_task;

COLORSCHED_SHARED uint32_t panels_along(const colorsched_detail_boxes *boxes, int axis) {
  return ((uint32_t)boxes->grid[axis] - 1) / colorsched_detail_panel_side(boxes->dims, axis) + 1;
}

/* The panels from `first` to before `end` that one image of a box overlaps. */
typedef struct overlap {
  int64_t origin[3];
  uint32_t first[3];
  uint32_t end[3];
} overlap;

PORTABLE uint32_t find_overlap(const colorsched_detail_boxes *boxes, uint32_t box, int wraps,
                               overlap *out) {
  uint32_t count = 1;
  for (int axis = 0; axis < 3; axis++) {
    int64_t grid = boxes->grid[axis];
    int64_t low = out->origin[axis] = boxes->origins[3LL * box + axis] - (wraps >> axis & 1) * grid;
    int64_t high = low + boxes->extent[axis];
    if (high <= 0 || low >= grid || (wraps >> axis & 1 && !boxes->periodic[axis]))
      return 0;
    uint32_t side = (uint32_t)colorsched_detail_panel_side(boxes->dims, axis);
    out->first[axis] = low > 0 ? (uint32_t)low / side : 0;
    out->end[axis] = ((uint32_t)(high < grid ? high : grid) - 1) / side + 1;
    count *= out->end[axis] - out->first[axis];
  }
  return count;
}

PORTABLE void list_image(const visit_task *task, uint32_t box, const overlap *on, uint32_t visit) {
  const colorsched_detail_boxes *boxes = &task->boxes;
  uint32_t at[3];
  for (at[2] = on->first[2]; at[2] < on->end[2]; at[2]++)
    for (at[1] = on->first[1]; at[1] < on->end[1]; at[1]++)
      for (at[0] = on->first[0]; at[0] < on->end[0]; at[0]++, visit++) {
        colorsched_detail_visit made = {{0, 0, 0}, (int32_t)box};
        for (int axis = 0; axis < 3; axis++)
          made.offset[axis] =
              (int32_t)((int64_t)at[axis] * colorsched_detail_panel_side(boxes->dims, axis) -
                        on->origin[axis]);
        task->listed[visit] = made;
        task->panel_of[visit] =
            at[0] + panels_along(boxes, 0) * (at[1] + panels_along(boxes, 1) * at[2]);
      }
}

PORTABLE void list_visits(const visit_task *task) {
  const int32_t *periodic = task->boxes.periodic;
  GLOBAL_EACH(box, task->n_boxes) {
    uint32_t n = 0;
    for (int wraps = 0; wraps < (periodic[0] || periodic[1] || periodic[2] ? 8 : 1); wraps++) {
      overlap on;
      uint32_t count = find_overlap(&task->boxes, box, wraps, &on);
      if (count && task->listed)
        list_image(task, box, &on, task->first_visit[box] + n);
      n += count;
    }
    if (!task->listed)
      task->first_visit[box] = n;
  }
}
KERNEL(list_visits, visit_task, ALONE)

/* The sum cannot wrap before it has passed the limit once. */
PORTABLE void find_most_visits(const visit_task *task) {
  uint32_t most = 0;
  GLOBAL_EACH(box, task->n_boxes)
    most = greater(most, task->first_visit[box + 1]);
  global_max_all(task->total, most);
}
KERNEL(find_most_visits, visit_task, ALONE)

PORTABLE void list_panels(const visit_task *task) {
  GLOBAL_EACH(place, task->n_visits)
    task->visits[place] = task->listed[task->order[place]];
  GLOBAL_EACH(p, task->n_panels + 1) {
    colorsched_detail_panel panel = {{0, 0, 0}, task->panel_start[p]};
    uint32_t number = p < task->n_panels ? task->panel_of[task->order[panel.first_visit]] : 0;
    for (int axis = 0; axis < 3; number /= panels_along(&task->boxes, axis++))
      panel.origin[axis] = (int32_t)(number % panels_along(&task->boxes, axis)) *
                           colorsched_detail_panel_side(task->boxes.dims, axis);
    task->panels[p] = panel;
    if (p < task->n_panels &&
        task->panel_start[p + 1] - panel.first_visit > (int32_t)task->most_visits)
      task->crowded[1 + global_add(task->crowded, 1)] = p;
  }
}
KERNEL(list_panels, visit_task, ALONE)

#endif
