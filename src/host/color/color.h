/* Colors for writers, which are elements or whole tiles. */
#ifndef COLORSCHED_COLOR_COLOR_H
#define COLORSCHED_COLOR_COLOR_H

#include "sets/view.h"

typedef struct color_task {
  const lists *view;
  int32_t lower_bound;   /* no coloring has fewer colors */
  const int32_t *weight; /* what each writer counts for; NULL means 1 */
  int64_t free_work;     /* for local search at every effort; 0 for boxes */
} color_task;

/* Fills `color` without gaps, as the method, effort and balance in `options` ask. */
colorsched_status color_writers(color_task task, const colorsched_plan_options *options,
                                int32_t *color, colorsched_error *error);

#endif
