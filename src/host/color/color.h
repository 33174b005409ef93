/* Colors for writers, which are elements or whole tiles. */
#ifndef COLORSCHED_COLOR_COLOR_H
#define COLORSCHED_COLOR_COLOR_H

#include "sets/view.h"

/* Fills `color` without gaps, as the method, effort and balance in `options` ask. No coloring has
 * fewer colors than `lower_bound`. `weight` is what each writer counts for; NULL means 1. */
colorsched_status color_writers(const lists *view, const colorsched_plan_options *options,
                                int32_t lower_bound, const int32_t *weight, int32_t *color,
                                colorsched_error *error);

#endif
