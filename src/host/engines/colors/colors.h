/* The colors engine, as the other engines that walk the elements use it. */
#ifndef COLORSCHED_ENGINES_COLORS_COLORS_H
#define COLORSCHED_ENGINES_COLORS_COLORS_H

#include "colorsched/detail/engines/colors.h"
#include "engines/engine.h"

/* `color_start` counts tiles if `tiled`, and otherwise elements. Only counts if `passes` is NULL.
 */
int32_t list_passes(const int32_t *color_start, int32_t n_colors, bool tiled,
                    colorsched_detail_pass *passes);

/* These return false if memory ran out. */

/* Walks a tiled plan, whose schedule is on the device already. */
bool walk_tiles(const colorsched_schedule *schedule, table_store *store,
                colorsched_detail_walk *out);

/* Walks colors of elements that share no row. The caller then sets out->elements. */
bool walk_flat_colors(const int32_t *color_start, int32_t n_colors, table_store *store,
                      colorsched_detail_walk *out);

void run_walk(cpu_run *run, const void *tables);

#endif
