/* The staged engine: exclusive updates on a copy of each tile's rows in a GPU's shared memory. */
#include "colorsched/detail/engines/staged.h"
#include "engines/colors/colors.h"
#include "support/numbers.h"
#include "support/threads.h"
#include "tables/local_rows.h"

#include <omp.h>

static int32_t first_position(const colorsched_schedule *schedule, int64_t tile) {
  return schedule->step_start[schedule->tile_start[tile]];
}

static int32_t first_entry(const colorsched_plan *plan, const colorsched_detail_stage *stage,
                           int64_t tile) {
  int32_t position = first_position(&plan->schedule, tile);
  return stage->entry_start ? stage->entry_start[position] : position * plan->sets.max_arity;
}

static bool measure_tiles(const colorsched_plan *plan, table_store *store,
                          colorsched_detail_stage *out, int32_t *max_entries) {
  const colorsched_schedule *schedule = &plan->schedule;
  if (plan->sets.start) {
    int32_t *entry_start = STORE_TABLE(store, out->entry_start, schedule->n_elements + 1);
    if (!entry_start)
      return false;
    for (int64_t position = 0; position < schedule->n_elements; position++)
      entry_start[position] = lists_arity(&plan->sets, schedule->elements[position]);
    counts_to_starts(entry_start, schedule->n_elements);
  }
  for (int64_t t = 0; t < schedule->n_tiles; t++) {
    out->max_steps = max32(out->max_steps, schedule->tile_start[t + 1] - schedule->tile_start[t]);
    *max_entries = max32(*max_entries, first_entry(plan, out, t + 1) - first_entry(plan, out, t));
  }
  return true;
}

static bool number_rows(const colorsched_plan *plan, table_store *store, pool *work,
                        colorsched_detail_stage *out) {
  const colorsched_schedule *schedule = &plan->schedule;
  const lists *sets = &plan->sets;
  int threads = (int)min64(store->threads, divide_up(schedule->n_tiles + 1, 16));
  row_sorter *sorters = pool_zeros(work, threads, sizeof *sorters);
  int32_t *listed_rows = pool_array(work, sets->n_entries, sizeof *listed_rows);
  int32_t *row_start = STORE_TABLE(store, out->row_start, schedule->n_tiles + 1);
  uint16_t *local_rows = STORE_TABLE(store, out->local_rows, sets->n_entries);
  if (!sorters || !listed_rows || !row_start || !local_rows)
    return false;
#pragma omp parallel for num_threads(usable_threads(threads)) schedule(dynamic, 16)
  for (int64_t t = 0; t < schedule->n_tiles; t++) {
    row_sorter *sorter = &sorters[omp_get_thread_num()];
    for (int32_t i = first_position(schedule, t); i < first_position(schedule, t + 1); i++)
      row_sorter_add(sorter, sets->rows + lists_first(sets, schedule->elements[i]),
                     lists_arity(sets, schedule->elements[i]));
    int32_t first = first_entry(plan, out, t);
    row_start[t] = row_sorter_number(sorter, local_rows + first, listed_rows + first, NULL);
  }
  counts_to_starts(row_start, schedule->n_tiles);
  int32_t *rows = STORE_TABLE(store, out->rows, row_start[schedule->n_tiles]);
  for (int64_t t = 0; rows && t < schedule->n_tiles; t++) {
    const int32_t *listed = listed_rows + first_entry(plan, out, t);
    out->max_rows = max32(out->max_rows, row_start[t + 1] - row_start[t]);
    for (int32_t i = row_start[t]; i < row_start[t + 1]; i++)
      rows[i] = lists_caller_row(sets, *listed++);
  }
  return rows;
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  colorsched_detail_stage *out = tables;
  int32_t max_entries = 0;
  TRY(BUILT(measure_tiles(from->plan, store, out, &max_entries), error));
  if (max32(max_entries, out->max_steps) > COLORSCHED_MAX_TILE_ENTRIES)
    return COLORSCHED_OK;
  pool work = {0};
  bool built = number_rows(from->plan, store, &work, out);
  pool_free(&work);
  return BUILT(built && walk_tiles(from->schedule, store, &out->walk), error);
}

static const char *why_not(const engine_request *request) {
  return request->kind == COLORSCHED_DETAIL_UPDATE && request->plan->tiled && request->shared_bytes
             ? NULL
             : "it serves update on a GPU, for tiled plans";
}

static bool accepts(const void *tables, const engine_request *request) {
  const colorsched_detail_stage *stage = tables;
  return stage->row_start &&
         colorsched_detail_staged_bytes(stage, request->row_bytes) <= request->shared_bytes;
}

const engine staged_engine = {.name = "staged",
                              .family = COLORSCHED_ENGINE_COLORS,
                              .why_not = why_not,
                              .tables = {NEEDS_SCHEDULE, sizeof(colorsched_detail_stage), build},
                              .accepts = accepts};
