/* The relay-tiles engine, for large or bounded jobs, and for tiles that were planned anew to fit. A
 * relay needs no partials, which for 3x3 blocks take more memory than the matrix. */
#include "engines/tile_colors/tile_colors.h"

static const char *why_not(const engine_request *request) {
  const char *reason = why_not_seating(request);
  if (reason || request->needs_no_order || repays_a_relay(request->plan) ||
      seating_variant(request).tile_entries)
    return reason;
  return "the job is too small";
}

static table_variant variant(const engine_request *request) {
  table_variant made = seating_variant(request);
  made.flavor = request->needs_no_order ? NEVER_WAITS : 0;
  return made;
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  tiling tiles = tiling_for_sums(from);
  return BUILT(build_tile_colors(from, &tiles, NULL, store, tables), error);
}

static bool accepts(const void *tables, const engine_request *request) {
  (void)request;
  return ((const colorsched_detail_tile_colors *)tables)->relay.n_tiles > 0;
}

const engine relay_tiles_engine = {
    .name = "relay-tiles",
    .family = COLORSCHED_ENGINE_TILES,
    .why_not = why_not,
    .tables = {NEEDS_TILES, sizeof(colorsched_detail_tile_colors), build},
    .variant = variant,
    .accepts = accepts,
    .piecemeal = true,
    .run_on_cpu = run_tile_colors};
