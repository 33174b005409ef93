/* Internal: the tables with which a tile combines its values on chip. Their builder,
 * src/host/engines/tiles/engine.c, works through an example.
 *
 * Each entry of a tile has a position in shared memory. The tile's distinct rows, its local rows,
 * are sorted by falling degree, and the positions form jagged diagonals: value j of local row r has
 * the position diagonal[j] + r. So threads that take neighboring rows read neighboring positions. A
 * row of more than MAX_DEGREE values is cut into pieces, each a local row of its own. */
#ifndef COLORSCHED_DETAIL_TILES_LAYOUT_H
#define COLORSCHED_DETAIL_TILES_LAYOUT_H

#include "../../plan.h"
#include "../gather/layout.h"
#include "../relay.h"

#include <assert.h>

/* In a table of positions or local rows: a skipped entry. */
enum { COLORSCHED_DETAIL_SKIP = 0xffff };

static_assert(COLORSCHED_MAX_TILE_ENTRIES < COLORSCHED_DETAIL_SKIP,
              "positions and local rows must fit 16 bits, and differ from SKIP");
static_assert(COLORSCHED_DETAIL_MAX_DEGREE <= 64,
              "a row's free positions are kept as bits of a word");

/* In a relay, a target ~row marks the row's first writer, and this one a later piece. */
enum { COLORSCHED_DETAIL_NO_TARGET = INT32_MIN };

typedef struct __attribute__((aligned(16))) colorsched_detail_tile {
  int32_t first_element;
  int32_t n_elements;
  int32_t first_entry;
  int32_t n_entries;
  int32_t first_row;
  int32_t n_rows;
} colorsched_detail_tile;

/* Values are fetched in units: whole elements at a fixed arity, and otherwise single entries. */
typedef struct colorsched_detail_jagged {
  int32_t n_tiles;
  int32_t n_units;
  int32_t max_entries;
  int32_t max_rows;
  int32_t unit_size;
  uint32_t unit_inverse; /* 2^31 / unit_size, rounded up, to divide by multiplying */
  const colorsched_detail_tile *tiles;
  const int32_t *units;       /* in tile order; NULL if that is the input order */
  const int32_t *elements;    /* likewise */
  const int32_t *entry_start; /* per element in tile order; NULL at a fixed arity */
  const uint16_t *positions;  /* per entry in tile order */
  const uint16_t *diagonals;  /* MAX_DEGREE per tile */
  const uint8_t *degrees;     /* per local row */
  const int32_t *targets;     /* likewise; NULL if each goes to the partial of its own number */
  /* NULL unless some row of a relay has several pieces. Per local row, it gives the next piece or
   * SKIP. The first piece collects the others. */
  const uint16_t *next_piece;
  /* Only `apply` needs these. A tile has a node for each local row, in an order of their own. */
  const int32_t *node_rows; /* per node: the row that it copies */
  const uint16_t *nodes;    /* per entry in tile order */
} colorsched_detail_jagged;

COLORSCHED_SHARED int32_t colorsched_detail_target(const colorsched_detail_jagged *jagged,
                                                   const colorsched_detail_tile *tile,
                                                   int32_t local_row) {
  int32_t number = tile->first_row + local_row;
  return jagged->targets ? jagged->targets[number] : ~number;
}

/* How the partials of rows in several tiles are joined. Where rows lie in very many, a second
 * scatter by tiles comes first, each of which takes a range of rows. That leaves the bits alone. */
typedef struct colorsched_detail_seams {
  colorsched_detail_jagged second;
  colorsched_detail_gather gather;
} colorsched_detail_seams;

/* Either the tiles form a relay and are stored in its order, or they leave partials. */
typedef struct colorsched_detail_tiles {
  colorsched_detail_jagged jagged;
  colorsched_detail_relay relay;
  int32_t seldom_waits; /* there are so many tiles that predecessors are mostly done */
  colorsched_detail_seams seams;
} colorsched_detail_tiles;

/* A block's shared memory holds the diagonals, and then the positions. */
enum { COLORSCHED_DETAIL_DIAGONAL_BYTES = COLORSCHED_DETAIL_MAX_DEGREE * sizeof(int32_t) };

static inline int64_t colorsched_detail_tile_bytes(int64_t n_entries, int64_t position_bytes) {
  return COLORSCHED_DETAIL_DIAGONAL_BYTES + n_entries * position_bytes;
}

/* A multiprocessor has the shared memory of one block's `limit`, plus 1 KiB that CUDA reserves for
 * each block. It hands that out in units of 128 bytes. */
static inline int64_t colorsched_detail_blocks_that_fit(int64_t limit, int64_t bytes) {
  return (limit + 1024) / (bytes + 1024);
}

static inline int64_t colorsched_detail_shared_each(int64_t limit, int64_t n_blocks) {
  return (limit + 1024) / n_blocks / 128 * 128 - 1024;
}

#endif
