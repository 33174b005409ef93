/* Builds and runs a relay: tiles that write straight to the output, each after its predecessors.
 * The tiles' colors fix which of a row comes first, and so the bits. The order in which they start
 * only decides how long they wait. The host works out both, from the graph of the tiles. */
#ifndef COLORSCHED_ENGINES_RELAY_H
#define COLORSCHED_ENGINES_RELAY_H

#include "engines/engine.h"
#include "engines/relay_kernels.h"

/* Tuning. Runs of the input order take up to 12 colors on a grid, and in a mesher's order hundreds.
 */
enum { MOST_RUN_COLORS = 16 };

typedef struct colored_tiles {
  lists tiles; /* on the host: an element per tile, which lists its runs of rows */
  int32_t *color;
  int32_t n_colors;
  const uint32_t *n_runs;
} colored_tiles;

/* Both wait, and fail unless the queue runs. */

bool color_for_relay(queue *to, const listed_tiles *rows, colored_tiles *out);

/* Returns the tiles in the order in which they start, on the host. Where it can, a tile comes
 * `distance` places or more after its predecessors. */
const int32_t *build_relay(queue *to, const colored_tiles *all, int32_t distance,
                           colorsched_detail_relay *out, first_writers *first);

/* Whether so many tiles can run side by side that few of them wait. */
static inline bool enough_side_by_side(const colored_tiles *all) {
  return all->tiles.n_elements >= (int64_t)ENOUGH_TILES_PER_COLOR * all->n_colors;
}

/* The distance for tables that CPU threads will run. */
static inline int32_t cpu_distance(const queue *to) { return 4 * (to->threads - 1); }

typedef void tile_runner(cpu_run *run, const void *tables, int32_t tile);

/* All threads must call it. */
void run_relay(cpu_run *run, const colorsched_detail_relay *relay, tile_runner *run_tile,
               const void *tables);

#endif
