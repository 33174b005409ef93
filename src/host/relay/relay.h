/* Builds and runs a relay: tiles that write straight to the output, each after its predecessors.
 * The colors fix which tile of a row comes first, and so the bits. The order in which tiles start
 * only decides how long they wait. */
#ifndef COLORSCHED_RELAY_RELAY_H
#define COLORSCHED_RELAY_RELAY_H

#include "colorsched/detail/relay.h"
#include "engines/engine.h"
#include "sets/sort.h"

/* The functions that return a bool return false if memory ran out. */

typedef struct colored_tiles {
  grouping tiles; /* no members if the tiles are runs of the input order */
  lists rows;     /* an element per tile, which lists the tile's distinct rows */
  int32_t *color;
  int32_t n_colors;
} colored_tiles;

static inline int32_t member_at(const grouping *tiles, int32_t place) {
  return tiles->members ? tiles->members[place] : place;
}

/* Whether so many tiles can run side by side that few of them wait. */
static inline bool enough_side_by_side(const colored_tiles *all) {
  return all->tiles.n >= (int64_t)ENOUGH_TILES_PER_COLOR * all->n_colors;
}

/* A tile's first round may have any number of rows. */
typedef struct tile_limits {
  int32_t elements;
  int32_t rows;
} tile_limits;

/* Cuts each group into tiles of whole rounds, and colors those. The groups may lack members. */
bool cut_tiles(const lists *sets, const grouping *groups, tile_limits most, pool *work,
               colored_tiles *out);

/* Cuts strands: runs of the input order, if those have few colors, as
 * on a grid. Otherwise it cuts tiles that are grown. */
colorsched_status cut_strands(const table_input *from, const lists *sets, tile_limits runs,
                              tile_limits grown, pool *work, colored_tiles *out,
                              colorsched_error *error);

/* Returns the tiles in the order in which they start, or NULL if memory ran out. Where it can, a
 * tile comes `lag` places or more after its predecessors. */
const int32_t *build_relay(const colored_tiles *all, int32_t lag, table_store *store, pool *work,
                           colorsched_detail_relay *out);

/* The lag for tables that CPU threads will run. */
static inline int32_t cpu_lag(const table_input *from) { return 4 * (from->threads - 1); }

typedef void tile_runner(cpu_run *run, const void *tables, int32_t tile);

/* Resets the rows if they are to be replaced, and runs each tile. All threads must call it. */
void run_relay(cpu_run *run, const colorsched_detail_relay *relay, tile_runner *run_tile,
               const void *tables);

#endif
