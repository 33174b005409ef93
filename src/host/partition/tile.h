/* Cutting lists (never boxes) into tiles of at most `cap` entries; a larger element stays alone.
 * Each way fills a tile number per element, without gaps, with near numbers near each other. */
#ifndef COLORSCHED_PARTITION_TILE_H
#define COLORSCHED_PARTITION_TILE_H

#include "sets/census.h"
#include "support/numbers.h"

/* The rows of quadrilaterals and hexahedra have at most this many writers on average. */
enum { GRID_DEGREE = 8 };

/* What an element counts for against the cap. */
static inline int32_t tile_load(const lists *view, int32_t element) {
  return max32(1, lists_arity(view, element));
}

/* Runs of order[0..n) (NULL: the input order), numbered from `first`. Returns the next number. */
int32_t tile_runs(const lists *view, const int32_t *order, int32_t n, int32_t cap, int32_t first,
                  int32_t *tile);

/* Grows each tile from a seed, or falls back on runs where that gains nothing. */
colorsched_status tile_by_growth(const lists *view, int32_t cap, int threads, int32_t *tile,
                                 bool *has_locality, colorsched_error *error);

/* The same, with the census of the elements, which costs next to nothing there. */
colorsched_status grow_and_count(const lists *view, int32_t cap, int threads, int32_t *tile,
                                 bool *has_locality, census *writers, colorsched_error *error);

/* Bisects a point per element along the longest axis, again and again. */
colorsched_status tile_by_points(const lists *view, const double *points, int dims, int32_t cap,
                                 int threads, int32_t *tile, colorsched_error *error);

/* Has METIS partition the conflict graph. Leaves `tile` as it is where that graph tells too little
 * or is too dense, or where the cut is looser. */
colorsched_status tile_by_metis(const lists *view, int32_t cap, int32_t *tile,
                                colorsched_error *error);

/* Colors the elements of each tile into `step`, and lists the rows of each tile in `tile_rows`. */
colorsched_status tile_steps(const lists *view, const grouping *tiles, int32_t cap, int threads,
                             int32_t *step, pool *owner, lists *tile_rows, colorsched_error *error);

/* Sets with the same conflicts and a row per pair of tiles that touch, or `tile_rows` again if that
 * is smaller. Quadratic in the tiles on one row. Returns false if memory ran out. */
bool tile_contacts(const lists *tile_rows, int threads, pool *owner, lists *contacts);

#endif
