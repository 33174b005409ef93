/* The tiles engine: a block combines a tile's values on chip. The tiles then write in a relay, or
 * leave partials for the rows that they share. */
#ifndef COLORSCHED_ENGINES_TILES_TILES_H
#define COLORSCHED_ENGINES_TILES_TILES_H

#include "engines/gather/gather.h"
#include "engines/relay.h"

/* The flavors of its tables. */
enum { BY_PARTIALS, BY_RELAY_IF_QUICK, BY_RELAY, IN_NO_ORDER };

/* A larger element is divided among several tiles, which only values in memory allow. */
int32_t tile_capacity(int32_t tile_entries);

const char *why_not_tiles(const engine_request *request);
table_variant tiles_variant(const engine_request *request);
void run_tiles(cpu_run *run, const void *tables);

#endif
