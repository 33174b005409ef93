/* Internal: the tables of the tile-colors engine. Each tile combines its totals straight into the
 * output, after the tiles of lower colors on its rows, so there are no partials. */
#ifndef COLORSCHED_DETAIL_ENGINES_TILE_COLORS_H
#define COLORSCHED_DETAIL_ENGINES_TILE_COLORS_H

#include "../relay.h"
#include "../seating.h"

typedef struct colorsched_detail_tile_colors {
  colorsched_detail_seating seating; /* with its tiles in the relay's order */
  colorsched_detail_relay relay;
  int32_t seldom_waits; /* there are so many tiles that predecessors are mostly done */
} colorsched_detail_tile_colors;

#endif
