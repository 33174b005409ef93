/* Builds and runs the tables with which a tile combines its values on chip. Several engines use
 * them, and differ in how the tiles' results are joined. */
#ifndef COLORSCHED_SEATING_SEATING_H
#define COLORSCHED_SEATING_SEATING_H

#include "colorsched/detail/seating.h"
#include "engines/gather/gather.h"

/* Elements with a tile each. */
typedef struct tiling {
  const lists *sets;
  const int32_t *tile;
  int32_t n_tiles;
  /* A tile of more entries is divided, if need be in the middle of an element. Only values in
   * memory allow that. */
  int32_t capacity;
} tiling;

/* The capacity for a plan's tile_entries. */
int32_t tile_capacity(int64_t tile_entries);

static inline tiling tiling_for_sums(const table_input *from) {
  return (tiling){&from->plan->sets, from->tiles.tile, from->tiles.n_tiles,
                  tile_capacity(from->plan->info.tile_entries)};
}

/* The cap to plan anew with, so that this many tiles share a multiprocessor; 0 if the plan's own
 * fit. */
int32_t smaller_tile_entries(const engine_request *request, int tiles_at_once);

/* The least that seating_variant gives for rows of this size, whatever the plan. */
int32_t least_smaller_tile_entries(const engine_request *request);

/* For the records of the engines that seat entries. */
const char *why_not_seating(const engine_request *request);
table_variant seating_variant(const engine_request *request);

/* The first step: orders the elements by tile, and gives each tile its elements and entries.
 * Returns the tiles, which the caller may reorder, or NULL if memory ran out. */
colorsched_detail_tile *order_tiles(const tiling *from, table_store *store,
                                    colorsched_detail_seating *out);

typedef struct seating_task {
  const lists *sets;
  colorsched_detail_tile *tiles; /* from order_tiles; NULL fails the task */
  bool with_nodes;               /* adds the tables for `apply` */
} seating_task;

/* The second step: all the other tables. Each seam takes a partial in each of its tiles, and
 * `seams`, in `work`, says whose they are. If it is NULL there are no partials, and tiles that
 * share a row must not run at once. Returns false if memory ran out. */
bool seat_entries(seating_task task, table_store *store, pool *work, colorsched_detail_seating *out,
                  source_rows *seams);

void run_seated_tile(cpu_run *run, const colorsched_detail_seating *seating,
                     const cpu_operands *with, int32_t tile);

/* Runs all the tiles side by side on the CPU. All threads must call it. */
void run_seating(cpu_run *run, const colorsched_detail_seating *seating, cpu_operands with);

#endif
