/* Recognizes write sets that are a structured grid of quadrilaterals or hexahedra. */
#ifndef COLORSCHED_SETS_GRID_H
#define COLORSCHED_SETS_GRID_H

#include "colorsched/detail/grid/bricks.h"
#include "parallel/queue.h"
#include "sets/lists.h"

/* True if elements and rows both go in row order, and every element lists its corners in the same
 * order, whichever that is. It waits. */
bool find_grid(queue *to, const lists *sets, colorsched_detail_grid *out);
bool find_grid_on_host(const lists *sets, int threads, colorsched_detail_grid *out);

#endif
