/* From a tile per element to each tile's entries and rows, on a queue's device. Every builder that
 * works on tiles starts here. */
#ifndef COLORSCHED_TILING_TILING_H
#define COLORSCHED_TILING_TILING_H

#include "tiling/kernels.h"

typedef struct tile_labels {
  const int32_t *tile;
  int32_t n_tiles; /* a bound, if there is a `count` */
  const uint32_t *count;
  int32_t cap; /* the most entries in a tile of several elements */
  bool ascend;
} tile_labels;

typedef struct tile_order {
  device_groups tiles; /* no members for the input order */
  int32_t n_tiles;
  int32_t cap;
} tile_order;

tile_order order_tiles(queue *to, const lists *sets, tile_labels labels, arena *members);

/* An element of more than `capacity` entries is an oversized tile. But with `for_sums` it is
 * divided, and all arrays are kept. */
tiling list_tiles(queue *to, const lists *sets, tile_order order, int32_t capacity, bool for_sums);

/* `local` is where that array goes. */
listed_tiles list_tile_rows(queue *to, const tiling *tiles, arena *local);

/* Waits. */
tile_facts facts_of_tiles(queue *to, const listed_tiles *rows);

#endif
