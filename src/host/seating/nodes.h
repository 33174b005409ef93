/* Numbers a tile's nodes, the copies of its rows' data that `apply` keeps in shared memory. */
#ifndef COLORSCHED_SEATING_NODES_H
#define COLORSCHED_SEATING_NODES_H

#include "tables/store.h"

/* One thread's work space. */
typedef struct node_numberer {
  uint16_t end[COLORSCHED_MAX_TILE_ENTRIES];   /* per local row, in `reads` */
  uint16_t reads[COLORSCHED_MAX_TILE_ENTRIES]; /* those that each local row takes part in */
  uint64_t banks[COLORSCHED_MAX_TILE_ENTRIES]; /* per read: a byte for each bank, 1 if it is busy */
  uint16_t node[COLORSCHED_MAX_TILE_ENTRIES];  /* per local row */
} node_numberer;

/* Sets numberer->node, and each entry's node from its local row. Rows of a higher degree get lower
 * numbers, more or less. */
void number_nodes(node_numberer *numberer, const colorsched_detail_tile *tile,
                  const uint8_t *degrees, int32_t arity, const uint16_t *local_rows,
                  uint16_t *nodes);

#endif
