/* The gather engine, as the engines that join their seams with it use it. */
#ifndef COLORSCHED_ENGINES_GATHER_GATHER_H
#define COLORSCHED_ENGINES_GATHER_GATHER_H

#include "engines/engine.h"
#include "engines/gather/kernels.h"

/* Source first + i belongs to row row_of[i] of some sets, or to none if that is negative. */
typedef struct source_rows {
  const int32_t *row_of;
  int32_t first;
  int64_t count;
  const uint32_t *true_count; /* NULL unless `count` is a bound that may be far too high */
  int64_t most_on_a_row;
} source_rows;

device_groups group_sources(queue *to, const lists *sets, source_rows sources);
void build_gather(queue *to, const lists *sets, source_rows sources, built_tables *built,
                  colorsched_detail_gather *out);

/* Those that are none come last. */
static inline int32_t rows_in_slice(const colorsched_detail_level *level, int32_t slice) {
  int64_t first = level->slice_start[slice];
  int32_t n = first < level->slice_start[slice + 1] ? SLICE : 0;
  while (n && level->sources[first * SLICE + n - 1] < 0)
    n--;
  return n;
}

/* The first level reads the values of `first`. */
void run_gather(const cpu_run *run, const colorsched_detail_gather *gather, cpu_operands first);

void gather_finished_slice(arithmetic how, const cpu_operands *with,
                           const colorsched_detail_level *level, int32_t slice);

#endif
