#ifndef COLORSCHED_ENGINES_QUICK_TILES_QUICK_TILES_H
#define COLORSCHED_ENGINES_QUICK_TILES_QUICK_TILES_H

#include "colorsched/detail/engines/quick_tiles.h"
#include "engines/engine.h"

void run_quick_tiles(cpu_run *run, const void *tables);

#endif
