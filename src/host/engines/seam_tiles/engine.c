/* The seam-tiles engine. Without locality a row's partials lie far apart, and a gather would fetch
 * a memory sector for each. But every tile leaves its partials in row order, so a second tile that
 * holds a range of rows finds them side by side. */
#include "colorsched/detail/engines/seam_tiles.h"
#include "engines/tiles/tiles.h"

/* Tuning. Meshes have about 2 tiles per row. At 16, this is twice as fast as a gather on an H100.
 */
enum { MOST_TILES_TO_GATHER = 4 };

/* Labels each partial with its range of rows. Returns how many ranges there are. */
static int32_t label_ranges(source_rows seams, int32_t n_rows, int32_t *range_of_row,
                            int32_t *range) {
  for (int32_t i = 0; i < seams.count; i++)
    range_of_row[seams.row_of[i]]++;
  int32_t last = 0;
  for (int32_t row = 0, load = 0; row < n_rows; row++) {
    if (load && range_of_row[row] > PORTABLE_TILE_ENTRIES - load) {
      last++;
      load = 0;
    }
    load += range_of_row[row];
    range_of_row[row] = last;
  }
  for (int32_t i = 0; i < seams.count; i++)
    range[i] = range_of_row[seams.row_of[i]];
  return last + 1;
}

static bool build_second(const lists *sets, source_rows seams, table_store *store, pool *work,
                         colorsched_detail_tiles *out) {
  int32_t *range_of_row = pool_zeros(work, sets->n_rows, sizeof *range_of_row);
  int32_t *range = pool_array(work, seams.count, sizeof *range);
  if (!range_of_row || !range)
    return false;
  lists singles = {.n_elements = seams.count,
                   .n_entries = seams.count,
                   .max_arity = 1,
                   .rows = seams.row_of,
                   .n_rows = sets->n_rows,
                   .caller_row = sets->caller_row};
  int32_t n_ranges = label_ranges(seams, sets->n_rows, range_of_row, range);
  return build_tiles(&(tiling){&singles, range, n_ranges, PORTABLE_TILE_ENTRIES}, false, store,
                     out);
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  colorsched_detail_seam_tiles *out = tables;
  tiling tiles = tiling_for_sums(from);
  /* Each entry may need a partial in both scatters. */
  if (from->tiles.tiles_per_row <= MOST_TILES_TO_GATHER ||
      tiles.sets->n_entries >= COLORSCHED_MAX_COUNT / 2)
    return COLORSCHED_OK;
  pool work = {0};
  source_rows seams;
  seating_task task = {.sets = tiles.sets,
                       .tiles = order_tiles(&tiles, store, &out->first),
                       .with_nodes = from->with_nodes};
  bool built = seat_entries(task, store, &work, &out->first, &seams) &&
               build_second(tiles.sets, seams, store, &work, &out->second);
  pool_free(&work);
  return BUILT(built, error);
}

static bool accepts(const void *tables, const engine_request *request) {
  (void)request;
  return ((const colorsched_detail_seam_tiles *)tables)->first.n_tiles > 0;
}

static void run_on_cpu(cpu_run *run, const void *tables) {
  const colorsched_detail_seam_tiles *both = tables;
  run_seating(run, &both->first, own_operands(run));
  if (going_on(run))
    run_tiles(run, &both->second, reading_partials(run));
}

const engine seam_tiles_engine = {
    .name = "seam-tiles",
    .family = COLORSCHED_ENGINE_TILES,
    .why_not = why_not_seating,
    .tables = {NEEDS_TILES, sizeof(colorsched_detail_seam_tiles), build},
    .variant = seating_variant,
    .accepts = accepts,
    .run_on_cpu = run_on_cpu};
