/* The tile-colors engine, as the relay-tiles engine uses it. */
#ifndef COLORSCHED_ENGINES_TILE_COLORS_TILE_COLORS_H
#define COLORSCHED_ENGINES_TILE_COLORS_TILE_COLORS_H

#include "colorsched/detail/engines/tile_colors.h"
#include "relay/relay.h"
#include "seating/seating.h"

/* A flavor of the tables. */
enum { NEVER_WAITS = 1 };

/* If `element_color` is NULL it colors the tiles itself, and builds nothing where too many would
 * wait. Returns false if memory ran out. */
bool build_tile_colors(const table_input *from, const tiling *with, const int32_t *element_color,
                       table_store *store, colorsched_detail_tile_colors *out);

void run_tile_colors(cpu_run *run, const void *tables);

#endif
