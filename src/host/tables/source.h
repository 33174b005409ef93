/* What tables are built from: sets and their labels, on the runner's device. A method on the host
 * labels there, no further than is asked, and the quick ones label on the device itself. */
#ifndef COLORSCHED_TABLES_SOURCE_H
#define COLORSCHED_TABLES_SOURCE_H

#include "plan/draft.h"
#include "quick/quick.h"

/* What a choice of engine may depend on. It outlives the plan, for runners that share tables. */
typedef struct plan_outline {
  uint64_t serial;
  bool tiled;
  bool ordered;
  bool quick; /* its sums run on tiles, even if it is flat */
  bool boxes;
  bool mixed;
  int64_t n_entries;
  int32_t n_caller_rows;
  int32_t max_arity;
  int32_t tile_entries;
  int64_t granule;
} plan_outline;

/* Starts as {0}, and must not move. */
typedef struct table_source {
  plan_outline plan;
  const lists *on_host; /* NULL if the sets lie on the device alone */
  plan_draft draft;     /* has no plan if the device is to label */
  colorsched_sets given;
  colorsched_plan own;
  pool scratch;

  queue *to;
  device_sets there;
  lists conflicts;
  int32_t *tile;
  tile_labels quick_tiles; /* no labels until they are asked for */
} table_source;

/* One of these four comes first. They take checked arguments. */
void source_from_plan(table_source *source, const colorsched_plan *plan);
void source_from_resident(table_source *source, const colorsched_plan *plan);
colorsched_status source_from_sets(table_source *source, const colorsched_sets *sets,
                                   const colorsched_plan_options *planning,
                                   colorsched_error *error);
void source_on_device(table_source *source, queue *to, device_sets sets,
                      const colorsched_plan_options *planning);

/* Brings the sets to the queue's device, unless they are there. The rest needs that. */
void source_place(table_source *source, queue *to);

/* The tiles for sums; or if `cap` is not 0, others of that size. */
tile_labels source_tiles(table_source *source, int32_t cap);

/* Keeps them among the tables. */
schedules source_schedules(table_source *source);

void source_free(table_source *source);

#endif
