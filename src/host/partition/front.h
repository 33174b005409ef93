/* Grows tiles one after another. A tile takes next the element that adds the fewest new rows, and
 * among those the one that was queued first. The next tile starts from the rim: the elements beside
 * finished tiles. */
#ifndef COLORSCHED_PARTITION_FRONT_H
#define COLORSCHED_PARTITION_FRONT_H

#include "graph/neighbors.h"
#include "partition/tile.h"

#include <stdalign.h>

enum { RANKS = 64, TAKEN = -1, NONE = -1 };

typedef struct offer {
  int32_t element;
  int32_t next; /* in the same rank */
} offer;

typedef struct front {
  alignas(64) lists view; /* two threads' fronts share no cache line */
  grouping writers;
  int32_t cap;
  int16_t *missing;  /* per element: its rows outside the growing tile, or TAKEN */
  uint64_t *in_tile; /* a bit per row, so that it stays in the cache */
  /* A queue of offers per count of missing rows. offers[r] for r < RANKS heads rank r. */
  offer *offers;
  int32_t n_offers;
  int32_t last[RANKS];
  int32_t served[RANKS];
  uint64_t ranks_in_use;
  int32_t visits_left;
  int32_t *rows; /* of the growing tile; the writers of those from n_offered on are being fetched */
  int32_t n_rows;
  int32_t n_offered;
  int32_t *rim;     /* elements beside finished tiles, oldest first */
  uint64_t *on_rim; /* a bit per element */
  int32_t rim_begin;
  int32_t rim_end;
  int32_t unseen; /* every element before this one is taken */
  int32_t n_tiles;
  int64_t tile_rows; /* summed over the tiles so far */
} front;

/* Returns whether the bit was clear. */
static inline bool set_bit(uint64_t *bits, uint32_t index) {
  uint64_t before = bits[index / 64];
  bits[index / 64] = before | UINT64_C(1) << index % 64;
  return !(before >> index % 64 & 1);
}

/* The caller then fills `writers` and `missing`, and marks elements larger than the cap TAKEN. */
bool front_init(front *g, const lists *view, int32_t cap, pool *owner);

/* Queues an element as the start of a tile. */
void front_seed(front *g, int32_t element);

/* Labels the next tile's elements `n_tiles`. Returns false once every element is taken. */
bool grow_tile(front *g, int32_t *tile);

#endif
