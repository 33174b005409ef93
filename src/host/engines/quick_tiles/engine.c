/* The quick-tiles engine, which runs the sums of both quick methods. For a plan on the host, the
 * CPU takes the steps that a device would, so the bits are the same. */
#include "engines/quick_tiles/quick_tiles.h"
#include "quick/labels.h"
#include "seating/seating.h"

static const char *why_not(const engine_request *request) {
  return request->plan->quick ? why_not_seating(request) : "it needs a quick plan";
}

/* The planner has room for the worst sets, and the store takes only what these need. */
static bool keep(const quick_planner *planner, table_store *store,
                 colorsched_detail_quick_tiles *out) {
  colorsched_detail_seating *seating = &out->seating;
  colorsched_detail_seams *seams = &out->seams;
  int64_t n = planner->listed.n_elements;
  int64_t n_entries = planner->listed.most_entries;
  int64_t n_rows = seams->start[seams->n_ids];
  bool units_are_elements = seating->units == seating->elements;
#define KEEP(table, count) (!(table) || STORE_COPY(store, table, table, count))
  bool kept = KEEP(seating->tiles, seating->n_tiles) && KEEP(seating->elements, n) &&
              (units_are_elements || KEEP(seating->units, n_entries)) &&
              KEEP(seating->entry_start, n + 1) && KEEP(seating->seats, n_entries) &&
              KEEP(seating->diagonals, (int64_t)seating->n_tiles * MAX_DEGREE) &&
              KEEP(seating->degrees, n_rows) && KEEP(seating->targets, n_rows) &&
              KEEP(seating->node_rows, n_rows) && KEEP(seating->nodes, n_entries) &&
              KEEP(seams->row_of_id, seams->n_ids) && KEEP(seams->start, seams->n_ids + 1LL) &&
              KEEP(seams->partials, n_rows) && KEEP(seams->long_ids, seams->long_ids[0] + 1LL);
  if (kept && units_are_elements && seating->elements)
    STORE_ALIAS(store, seating->units, seating->elements);
  take_partials(store, n_rows);
  store->most_seats = seating->max_entries;
  return kept;
}

static colorsched_status seat(const table_input *from, quick_planner *planner, pool *work,
                              table_store *store, colorsched_detail_quick_tiles *out,
                              colorsched_error *error) {
  const colorsched_plan *plan = from->plan;
  int32_t cap = quick_cap(plan->info.tile_entries, plan->sets.n_elements);
  colorsched_sets sets = lists_as_sets(&plan->sets);
  sets.n_rows = plan->sets.n_caller_rows;
  sets.indices = lists_caller_rows(&plan->sets, work);
  TRY(BUILT(sets.indices, error));
  /* A saved plan may have any tiles, however small. */
  bool are_few = from->tiles.n_tiles <=
                 most_tiles(plan->sets.n_elements, (int32_t)plan->sets.n_entries, INT32_MAX, cap);
  quick_needs needs = {.granule = 1,
                       .n_tilings = 1,
                       .least_cap = are_few ? cap : 1,
                       .sums = true,
                       .nodes = from->with_nodes};
  TRY(quick_open_for(planner, &sets, from->threads, needs, error));
  if (from->tiles.tile)
    quick_adopt_cut(planner, from->tiles.tile, from->tiles.n_tiles, cap);
  else
    quick_cut(planner, &planner->written, BY_INPUT, cap);
  *out = quick_seat(planner, 0, quick_list_tiles(planner, 0, !from->tiles.tile));
  return BUILT(!out->seating.n_tiles || keep(planner, store, out), error);
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  quick_planner planner = {0};
  pool work = {0};
  colorsched_status status = seat(from, &planner, &work, store, tables, error);
  quick_close(&planner);
  pool_free(&work);
  return status;
}

const engine quick_tiles_engine = {
    .name = "quick-tiles",
    .family = COLORSCHED_ENGINE_TILES,
    .why_not = why_not,
    .tables = {NEEDS_TILES, sizeof(colorsched_detail_quick_tiles), build},
    .variant = seating_variant,
    .run_on_cpu = run_quick_tiles};
