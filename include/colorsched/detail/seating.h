/* Internal: the tables with which a tile combines its values on chip. docs/architecture.md works
 * through an example.
 *
 * Each entry of a tile has a seat in shared memory. The tile's distinct rows, its local rows, are
 * sorted by falling degree, and the seats form jagged diagonals: value j of local row r has the
 * seat diagonal[j] + r. So threads that take neighboring rows read neighboring seats. A row of more
 * than MAX_DEGREE values is cut into pieces, each a local row of its own. */
#ifndef COLORSCHED_DETAIL_SEATING_H
#define COLORSCHED_DETAIL_SEATING_H

#include "../plan.h"
#include "boxes.h"
#include "engines/gather.h"

#include <assert.h>

/* In a table of seats or local rows: a skipped entry. */
enum { COLORSCHED_DETAIL_SKIP = 0xffff };

static_assert(COLORSCHED_MAX_TILE_ENTRIES < COLORSCHED_DETAIL_SKIP,
              "seats and local rows must fit 16 bits, and differ from SKIP");
static_assert(COLORSCHED_DETAIL_MAX_DEGREE <= 64, "a row's free seats are kept as bits of a word");

/* To save memory, only the first n_targets local rows have their targets stored. The others all go
 * to partials, which are the ones just below partial_end. */
typedef struct __attribute__((aligned(16))) colorsched_detail_tile {
  int32_t first_element;
  int32_t n_elements;
  int32_t first_entry;
  int32_t n_entries;
  int32_t first_row;
  int32_t first_target;
  int32_t partial_end;
  uint16_t n_rows;
  uint16_t n_targets;
} colorsched_detail_tile;

/* Values are fetched in units: whole elements at a fixed arity, and otherwise single entries. */
typedef struct colorsched_detail_seating {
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
  const uint16_t *seats;      /* per entry in tile order */
  const uint16_t *diagonals;  /* MAX_DEGREE per tile */
  const uint8_t *degrees;     /* per local row */
  const int32_t *targets;
  /* NULL unless tiles have no partials and some row has several pieces. Per local row, it gives the
   * next piece or SKIP. The first piece collects the others, whose targets are then negative. */
  const uint16_t *next_piece;
  /* Only `apply` needs these. A tile has a node for each local row, in an order of their own. */
  const int32_t *node_rows; /* per node: the row that it copies */
  const uint16_t *nodes;    /* per entry in tile order */
} colorsched_detail_seating;

COLORSCHED_SHARED int32_t colorsched_detail_target(const colorsched_detail_seating *seating,
                                                   const colorsched_detail_tile *tile,
                                                   int32_t local_row) {
  return local_row < tile->n_targets ? seating->targets[tile->first_target + local_row]
                                     : ~(tile->partial_end - tile->n_rows + local_row);
}

/* A block's shared memory holds the diagonals, and then the seats. */
enum { COLORSCHED_DETAIL_DIAGONAL_BYTES = COLORSCHED_DETAIL_MAX_DEGREE * sizeof(int32_t) };

static inline int64_t colorsched_detail_tile_bytes(int64_t n_entries, int64_t seat_bytes) {
  return COLORSCHED_DETAIL_DIAGONAL_BYTES + n_entries * seat_bytes;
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
