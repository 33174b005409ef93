/* The tile-colors engine: a tile combines on chip and writes each of its rows once, color by color.
 */
#include "engines/tile_colors/tile_colors.h"
#include "support/numbers.h"

enum { SMALLEST_SHARED_BYTES = 64 * 1024 }; /* sm_75 */

/* Tuning, on an H100. The best lag is two fifths of the tiles that run at once: with a shorter one
 * tiles wait, and with a longer one rows leave the cache. */
enum { LAG_PER_RESIDENT_TILE = 55, MOST_RESIDENT_TILES = 8, PLENTY_PER_COLOR = 256 };

static int32_t lag_for(const table_input *from, const colorsched_detail_seating *seating) {
  int64_t bytes = colorsched_detail_tile_bytes(seating->max_entries, from->hints.row_bytes);
  int64_t resident = colorsched_detail_blocks_that_fit(from->hints.shared_bytes, bytes);
  return from->hints.shared_bytes
             ? LAG_PER_RESIDENT_TILE * (int32_t)min64(max64(resident, 2), MOST_RESIDENT_TILES)
             : cpu_lag(from);
}

/* The tiles that order_tiles made, with the plan's colors if there are any. */
static bool color_seating(const lists *sets, const colorsched_detail_seating *seating,
                          const int32_t *element_color, pool *work, colored_tiles *out) {
  grouping tiles = {seating->n_tiles, pool_array(work, seating->n_tiles + 1LL, sizeof(int32_t)),
                    (int32_t *)seating->elements};
  if (!tiles.start)
    return false;
  for (int32_t t = 0; t < tiles.n; t++)
    tiles.start[t] = seating->tiles[t].first_element;
  tiles.start[tiles.n] = sets->n_elements;
  if (!cut_tiles(sets, &tiles, (tile_limits){INT32_MAX, INT32_MAX}, work, out))
    return false;
  INVARIANT(out->tiles.n == tiles.n);
  for (int32_t t = 0; element_color && t < tiles.n; t++)
    out->color[t] = element_color[member_at(&tiles, tiles.start[t])];
  out->n_colors = count_labels(out->color, tiles.n);
  return true;
}

static bool relay_and_seat(const table_input *from, const colored_tiles *colored,
                           colorsched_detail_tile *tiles, table_store *store, pool *work,
                           colorsched_detail_tile_colors *out) {
  const int32_t *order =
      build_relay(colored, lag_for(from, &out->seating), store, work, &out->relay);
  const colorsched_detail_tile *unsorted = pool_copy(work, tiles, colored->tiles.n, sizeof *tiles);
  out->seldom_waits = colored->tiles.n >= (int64_t)PLENTY_PER_COLOR * colored->n_colors;
  if (!order || !unsorted)
    return false;
  for (int32_t t = 0; t < colored->tiles.n; t++)
    tiles[t] = unsorted[order[t]];
  pool_free(work);
  return seat_entries((seating_task){&from->plan->sets, tiles, from->with_nodes}, store, work,
                      &out->seating, NULL);
}

bool build_tile_colors(const table_input *from, const tiling *with, const int32_t *element_color,
                       table_store *store, colorsched_detail_tile_colors *out) {
  pool work = {0};
  colored_tiles colored;
  colorsched_detail_tile *tiles = order_tiles(with, store, &out->seating);
  bool built = tiles && color_seating(with->sets, &out->seating, element_color, &work, &colored);
  if (built && !element_color && from->flavor != NEVER_WAITS && !enough_side_by_side(&colored))
    store_discard(store);
  else if (built)
    built = relay_and_seat(from, &colored, tiles, store, &work, out);
  pool_free(&work);
  return built;
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  const colorsched_plan *plan = from->plan;
  /* No tile is divided, since its parts would share a color. */
  tiling whole = {&plan->sets, plan->labels.tile, (int32_t)plan->info.tiles,
                  COLORSCHED_MAX_TILE_ENTRIES};
  return BUILT(build_tile_colors(from, &whole, plan->labels.color, store, tables), error);
}

/* Every call gets the tiles that fused code would on the smallest GPU. So the colors family runs
 * any plan on any GPU, and gives the same bits for values in memory and for fused code. */
static engine_request on_smallest_gpu(const engine_request *request) {
  return (engine_request){.kind = COLORSCHED_DETAIL_ACCUMULATE,
                          .plan = request->plan,
                          .row_bytes = request->row_bytes,
                          .shared_bytes = SMALLEST_SHARED_BYTES};
}

static const char *why_not(const engine_request *request) {
  engine_request portable = on_smallest_gpu(request);
  if (is_exclusive(request) || request->row_bytes > WIDEST_TILED_ROW_BYTES || !request->plan->tiled)
    return "it combines narrow rows in colored tiles";
  return why_not_seating(&portable);
}

static table_variant variant(const engine_request *request) {
  engine_request portable = on_smallest_gpu(request);
  return (table_variant){.tile_entries = smaller_tile_entries(&portable, 1),
                         .with_nodes = seating_variant(request).with_nodes};
}

static void run_tile(cpu_run *run, const void *tables, int32_t tile) {
  cpu_operands with = own_operands(run);
  with.replace = false;
  run_seated_tile(run, &((const colorsched_detail_tile_colors *)tables)->seating, &with, tile);
}

void run_tile_colors(cpu_run *run, const void *tables) {
  run_relay(run, &((const colorsched_detail_tile_colors *)tables)->relay, run_tile, tables);
}

const engine tile_colors_engine = {
    .name = "tile-colors",
    .family = COLORSCHED_ENGINE_COLORS,
    .why_not = why_not,
    .tables = {NEEDS_COLORS, sizeof(colorsched_detail_tile_colors), build},
    .variant = variant,
    .piecemeal = true,
    .run_on_cpu = run_tile_colors};
