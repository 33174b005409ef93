#ifndef COLORSCHED_ENGINES_COLORS_COLORS_H
#define COLORSCHED_ENGINES_COLORS_COLORS_H

#include "colorsched/detail/colors/layout.h"
#include "engines/engine.h"

void run_walk(cpu_run *run, const void *tables);

#endif
