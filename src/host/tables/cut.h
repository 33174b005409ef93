/* The order in which the tiles engine reads elements and values. */
#ifndef COLORSCHED_TABLES_CUT_H
#define COLORSCHED_TABLES_CUT_H

#include "tables/tables.h"

/* Fills `out` up to its entry_start, and each tile's ranges of elements and entries. Returns the
 * tiles, writable, or NULL if memory ran out. */
colorsched_detail_tile *cut_tiles(const colorsched_plan *plan, table_store *store,
                                  colorsched_detail_tiles *out);

#endif
