/* Internal: the tables of the colors engine, which walks the elements in passes, a kernel each. */
#ifndef COLORSCHED_DETAIL_COLORS_LAYOUT_H
#define COLORSCHED_DETAIL_COLORS_LAYOUT_H

#include <stdint.h>

/* A group is a list of steps that run one after another: a tile, or a flat color as one step. */
typedef enum colorsched_detail_spread {
  COLORSCHED_DETAIL_ELEMENTS, /* a range of elements, side by side */
  COLORSCHED_DETAIL_GROUPS,   /* a range of groups, side by side */
  COLORSCHED_DETAIL_IN_TURN   /* a range of groups, one after another: a stretch of tiny colors */
} colorsched_detail_spread;

typedef struct colorsched_detail_pass {
  colorsched_detail_spread spread;
  int32_t first;
  int32_t count;
} colorsched_detail_pass;

typedef struct colorsched_detail_walk {
  int32_t n_passes;
  const colorsched_detail_pass *passes; /* on the host */
  const int32_t *group_start;           /* per group: its first step */
  const int32_t *step_start;
  const int32_t *elements; /* NULL for the input order */
  /* An update runs on a copy of each tile's rows in shared memory, if they fit: it is staged. */
  int32_t max_rows;
  int32_t max_steps;
  const int32_t *row_start;   /* per tile; NULL if there are no such tables */
  const int32_t *rows;        /* each tile's distinct rows, its local rows */
  const int32_t *entry_start; /* per element in the walk's order; NULL at a fixed arity */
  const uint16_t *local_rows; /* per entry in that order */
} colorsched_detail_walk;

enum { COLORSCHED_DETAIL_SPARE_ROWS = 32 };

/* Shared memory holds a tile's steps and its rows' numbers. From this byte on it holds the rows,
 * and then a spare row for each of the warp's threads. */
static inline int64_t colorsched_detail_first_staged_byte(const colorsched_detail_walk *walk) {
  return ((walk->max_steps + 1 + walk->max_rows) * (int64_t)sizeof(int32_t) + 15) / 16 * 16;
}

static inline int64_t colorsched_detail_staged_bytes(const colorsched_detail_walk *walk,
                                                     int64_t row_bytes) {
  return colorsched_detail_first_staged_byte(walk) +
         (walk->max_rows + COLORSCHED_DETAIL_SPARE_ROWS) * row_bytes;
}

static inline int colorsched_detail_is_staged(const colorsched_detail_walk *walk, int64_t row_bytes,
                                              int64_t shared_bytes) {
  return walk->row_start && colorsched_detail_staged_bytes(walk, row_bytes) <= shared_bytes;
}

#endif
