/* What a plan holds. */
#ifndef COLORSCHED_PLAN_PLAN_H
#define COLORSCHED_PLAN_PLAN_H

#include "sets/lists.h"

#include <pthread.h>

enum { LAST_METHOD = COLORSCHED_QUICK_FLAT };

/* A tile of this many doubles fits the 64 KiB of shared memory that every supported GPU has. */
enum { PORTABLE_TILE_ENTRIES = 8128 };

/* With this many tiles per color, a kernel per color keeps a GPU busy. */
enum { ENOUGH_TILES_PER_COLOR = 64 };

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
  const int32_t *grown_tile;
  struct resident_sets *resident; /* unless it is NULL, all above but `serial` needs plan_on_host */
  /* What calls/ keeps for the plan's own calls. It adds to the list under the lock. */
  pthread_mutex_t lock;
  struct kept_runner *runners;
  void (*release_runners)(struct kept_runner *newest);
};

/* Comes before reading a caller's plan. It refuses NULL, and labels a resident plan. */
colorsched_status plan_on_host(const colorsched_plan *plan, colorsched_error *error);

static inline bool is_quick(colorsched_method method) {
  return method == COLORSCHED_QUICK || method == COLORSCHED_QUICK_FLAT;
}

/* A plan file could name a quick method for tiles that none makes. */
static inline bool has_quick_tiles(const colorsched_plan *plan) {
  return is_quick(plan->info.method) && !plan->sets.boxes.dims &&
         plan->info.tile_entries <= COLORSCHED_MAX_QUICK_TILE_ENTRIES;
}

#endif
