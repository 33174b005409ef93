/* What a plan holds. */
#ifndef COLORSCHED_PLAN_PLAN_H
#define COLORSCHED_PLAN_PLAN_H

#include "sets/lists.h"

enum { LAST_METHOD = COLORSCHED_QUICK_FLAT };

/* A tile of this many doubles fits the 64 KiB of shared memory that every supported GPU has. */
enum { PORTABLE_TILE_ENTRIES = 8128 };

/* With this many tiles per color, a kernel per color keeps a GPU busy. */
enum { ENOUGH_TILES_PER_COLOR = 64 };

/* The tiles that sums run on. */
typedef struct sum_tiles {
  const int32_t *tile; /* per element */
  int32_t n_tiles;
  double tiles_per_row;
} sum_tiles;

struct colorsched_plan {
  pool memory;
  uint64_t serial; /* tells plans apart, which an address does not once one is destroyed */
  lists sets;      /* as the caller gave them, whatever the granule */
  colorsched_plan_info info;
  /* Tiles are numbered so that near numbers lie near each other, whatever their colors. */
  colorsched_coloring labels;
  /* By color, then tile number, then step, then element. */
  colorsched_schedule schedule;
  /* Both with a color for each step of each of those colors. They are the same if the plan is flat.
   */
  colorsched_coloring flat_labels;
  colorsched_schedule flat_schedule;
  /* The grown tiles, if flat colors have replaced them in `labels`; else no labels. */
  sum_tiles grown;
};

static inline bool is_quick(colorsched_method method) {
  return method == COLORSCHED_QUICK || method == COLORSCHED_QUICK_FLAT;
}

/* A plan file could name a quick method for tiles that none makes. */
static inline bool has_quick_tiles(const colorsched_plan *plan) {
  return is_quick(plan->info.method) && !plan->sets.boxes.dims &&
         plan->info.tile_entries <= COLORSCHED_MAX_QUICK_TILE_ENTRIES;
}

/* Whether a kernel per color of tiles has enough to do, and something to combine on chip. */
static inline bool tiles_fill_a_gpu(const colorsched_plan *plan) {
  return plan->info.max_steps > 1 &&
         plan->info.tiles >= ENOUGH_TILES_PER_COLOR * plan->info.tile_colors;
}

#endif
