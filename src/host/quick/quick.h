/* The quick methods, which label elements on a queue's device, the same on each. */
#ifndef COLORSCHED_QUICK_QUICK_H
#define COLORSCHED_QUICK_QUICK_H

#include "sets/read.h"
#include "tiling/tiling.h"

/* The cap that a `tile_entries` means. */
int32_t quick_cap(int64_t tile_entries, int64_t n_elements, int32_t max_arity);

/* Fills `tile`, which has room for a number per element and one more. Without `gathers` the tiles
 * are runs of the input order. */
tile_labels quick_tiles(queue *to, const device_sets *from, bool gathers, int32_t cap,
                        int32_t *tile);

/* Both schedules of a plan, with all arrays on the device. */
typedef struct schedules {
  colorsched_schedule tiles;
  colorsched_schedule flat;
} schedules;

/* Waits. Fills a color per element, and a step unless `tiles` is NULL. Keeps the schedules. */
schedules quick_colors(queue *to, const lists *sets, const tile_labels *tiles, uint32_t *color,
                       uint32_t *step);

/* For a plan on the host. Either `given` lies on a GPU, or the host's `view` is labeled. */
typedef struct quick_request {
  const colorsched_sets *given;
  const lists *view;
  const colorsched_plan_options *options;
  int32_t cap; /* 0 for a flat plan, which has neither tiles nor steps */
  int32_t *color;
  int32_t *tile;
  int32_t *step;
} quick_request;

colorsched_status quick_label(const quick_request *request, colorsched_error *error);

#endif
