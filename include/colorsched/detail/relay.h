/* Internal: the tables with which tiles hand their rows on to each other within one kernel.
 *
 * A tile's predecessors are the tiles that write one of its rows just before it. It waits for their
 * flags, writes, and raises its own. Tiles are stored after their predecessors, so the lowest tile
 * that is not done never waits. The flags lie in the scratch, one partial's room for each tile. */
#ifndef COLORSCHED_DETAIL_RELAY_H
#define COLORSCHED_DETAIL_RELAY_H

#include "../common.h"

typedef struct colorsched_detail_relay {
  int32_t n_tiles;
  const int32_t *start; /* per tile, and one more; NULL for bounded sums, which need no order */
  const int32_t *predecessors;
} colorsched_detail_relay;

/* The row of a target, which is ~row for the row's first writer. */
COLORSCHED_SHARED int32_t colorsched_detail_relayed_row(int32_t target) {
  return target < 0 ? ~target : target;
}

#endif
