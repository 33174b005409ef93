/* Internal: the tables of the strands engine, a relay in which a warp, a team or a CPU thread takes
 * a tile's elements in order. */
#ifndef COLORSCHED_DETAIL_STRANDS_LAYOUT_H
#define COLORSCHED_DETAIL_STRANDS_LAYOUT_H

#include "../relay.h"

enum { COLORSCHED_DETAIL_NO_TURN = 0xff }; /* of a skipped entry */

/* For code that writes in place: on a GPU side by side, corner by corner. */
typedef struct __attribute__((aligned(8))) colorsched_detail_strand {
  int32_t first; /* its place in the order of the elements */
  int32_t n_elements;
} colorsched_detail_strand;

typedef struct colorsched_detail_strands {
  colorsched_detail_relay relay;
  const colorsched_detail_strand *strands; /* in the relay's order */
  const int32_t *elements;                 /* NULL if the order is the input's */
  /* Per entry: how many earlier elements of its tile have the same row at the same corner. NULL
   * if every turn is 0. */
  const uint8_t *turns;
} colorsched_detail_strands;

/* For sums, a warp takes a tile in rounds of 32 elements, and combines their values into a copy of
 * the tile's rows in shared memory. An entry has 16 bits: its local row, and above that its turn,
 * which counts the lower lanes that have the same row at the same corner. A skipped entry is SKIP.
 */
enum { COLORSCHED_DETAIL_LOCAL_ROW_BITS = 11 };

typedef struct __attribute__((aligned(16))) colorsched_detail_warp_tile {
  int32_t first; /* its place in the order of the elements */
  int32_t first_round;
  int32_t first_target; /* a multiple of 4, for copies of 16 bytes */
  int32_t n_elements;
  int32_t n_rows;
  uint64_t irregular_rounds; /* a bit for each in which an entry is skipped or has a turn */
} colorsched_detail_warp_tile;

typedef struct colorsched_detail_warp_sums {
  colorsched_detail_relay relay;
  int32_t max_rows; /* a multiple of 4 */
  /* The tiles are runs of the input order with few turns, but no grid, which bricks do better. */
  int32_t suits_light_code;
  const colorsched_detail_warp_tile *tiles; /* in the relay's order; NULL if there are no tables */
  const int32_t *elements;                  /* NULL if the order is the input's */
  const uint16_t *entries;                  /* by round, then corner up to max_arity, then lane */
  const int32_t *targets;                   /* per local row, ascending; see relay.h */
} colorsched_detail_warp_sums;

/* A warp's shared memory holds one round's entries, the targets, and a plane per component. */
static inline int64_t colorsched_detail_warp_bytes(const colorsched_detail_warp_sums *sums,
                                                   int64_t arity, int64_t row_bytes) {
  return arity * 32 * (int64_t)sizeof(uint16_t) +
         sums->max_rows * ((int64_t)sizeof(int32_t) + row_bytes);
}

#endif
