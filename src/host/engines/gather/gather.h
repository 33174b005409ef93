/* The gather engine, as the engines that join their seams with it use it. */
#ifndef COLORSCHED_ENGINES_GATHER_GATHER_H
#define COLORSCHED_ENGINES_GATHER_GATHER_H

#include "colorsched/detail/engines/gather.h"
#include "engines/engine.h"

enum { SLICE = COLORSCHED_DETAIL_SLICE };

/* Source first + i belongs to row row_of[i], or to none if that is negative. */
typedef struct source_rows {
  const int32_t *row_of;
  int32_t first;
  int32_t count;
} source_rows;

/* Returns false if memory ran out. */
bool build_gather(const lists *sets, source_rows sources, table_store *store,
                  colorsched_detail_gather *out);

/* The first tier reads the values of `first`. */
void run_gather(const cpu_run *run, const colorsched_detail_gather *gather, cpu_operands first);

void gather_finished_slice(arithmetic how, const cpu_operands *with,
                           const colorsched_detail_tier *tier, int32_t slice);

#endif
