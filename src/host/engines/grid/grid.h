/* The grid engine, which works out the rows of its elements in place of reading them: fused GPU
 * code on a structured grid by bricks, and a scatter of boxes by panels. */
#ifndef COLORSCHED_ENGINES_GRID_GRID_H
#define COLORSCHED_ENGINES_GRID_GRID_H

#include "engines/engine.h"
#include "engines/grid/kernels.h"

void build_bricks(const table_input *from, built_tables *built);
void build_panels(const table_input *from, built_tables *built);
void run_panels(cpu_run *run, const void *tables);

#endif
