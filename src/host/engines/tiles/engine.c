/* The tiles engine: all tiles side by side, and then a gather of their seams. */
#include "engines/tiles/tiles.h"

bool build_tiles(const tiling *from, bool with_nodes, table_store *store,
                 colorsched_detail_tiles *out) {
  pool work = {0};
  source_rows seams;
  seating_task task = {.sets = from->sets,
                       .tiles = order_tiles(from, store, &out->seating),
                       .with_nodes = with_nodes};
  bool built = seat_entries(task, store, &work, &out->seating, &seams) &&
               build_gather(from->sets, seams, store, &out->seams);
  pool_free(&work);
  return built;
}

void run_tiles(cpu_run *run, const colorsched_detail_tiles *tiles, cpu_operands with) {
  run_seating(run, &tiles->seating, with);
  if (going_on(run)) /* after the tiles' barrier, so all threads agree */
    run_gather(run, &tiles->seams, reading_partials(run));
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  tiling tiles = tiling_for_sums(from);
  return BUILT(build_tiles(&tiles, from->with_nodes, store, tables), error);
}

static void run_on_cpu(cpu_run *run, const void *tables) {
  run_tiles(run, tables, own_operands(run));
}

const engine tiles_engine = {.name = "tiles",
                             .family = COLORSCHED_ENGINE_TILES,
                             .why_not = why_not_seating,
                             .tables = {NEEDS_TILES, sizeof(colorsched_detail_tiles), build},
                             .variant = seating_variant,
                             .run_on_cpu = run_on_cpu};
