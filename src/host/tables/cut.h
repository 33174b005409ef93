/* The order in which the tiles engine reads elements and values. */
#ifndef COLORSCHED_TABLES_CUT_H
#define COLORSCHED_TABLES_CUT_H

#include "tables/tables.h"

/* Elements with a tile each. A tile past the capacity is cut. */
typedef struct tiling {
  const lists *sets;
  const int32_t *tile;
  int32_t n_tiles;
  int32_t capacity;
} tiling;

/* Fills `out` up to its entry_start, and each tile's ranges of elements and entries. Returns the
 * tiles, writable, or NULL if memory ran out. */
colorsched_detail_tile *cut_tiles(const tiling *plan, table_store *store,
                                  colorsched_detail_tiles *out);

#endif
