/* Which calls can run on tiles, and how large those may be.
 *
 * Every default fits every GPU. Values in memory pass through shared memory a few components at
 * a time, so their bits never depend on its size. If a plan's tiles are too large for element
 * code, the runner takes tiles of half the GPU's shared memory, and if not even FEWEST_ELEMENTS
 * fit, the colors engine. */
#include "engines/tiles/tiles.h"
#include "support/numbers.h"

enum { LEAST_CAPACITY = 4096, SMALLEST_SHARED_BYTES = 64 * 1024 /* sm_75 */ };

/* No element code for the GPU compiles with wider rows, so they are not worth planning anew for. */
enum { WIDEST_ADDER_BYTES = 128 * sizeof(any_scalar) };

/* Tuning. Tiles that are planned anew leave room for this many on a multiprocessor. With fewer
 * elements than FEWEST_ELEMENTS, nearly every row would be a seam. */
enum { TILES_PER_MULTIPROCESSOR = 2, FEWEST_ELEMENTS = 8 };

int32_t tile_capacity(int32_t tile_entries) { return max32(tile_entries, LEAST_CAPACITY); }

static bool fits(const engine_request *request, int64_t n_entries) {
  return colorsched_detail_tile_bytes(n_entries, request->row_bytes) <= request->shared_bytes;
}

static int64_t entries_that_fit(const engine_request *request, int tiles_at_once) {
  int64_t bytes = colorsched_detail_shared_each(request->shared_bytes, tiles_at_once);
  return (bytes - COLORSCHED_DETAIL_DIAGONAL_BYTES) / request->row_bytes;
}

/* Element code runs once, so all its components need positions at once. */
static int32_t smaller_tile_entries(const engine_request *request, int tiles_at_once) {
  const plan_outline *plan = request->plan;
  int32_t arity = max32(plan->max_arity, 1);
  int32_t fullest = plan->mixed ? plan->tile_entries : plan->tile_entries / arity * arity;
  if (!request->shared_bytes || !is_fused(request) || request->row_bytes > WIDEST_ADDER_BYTES ||
      fits(request, min64(max32(fullest, arity), plan->n_entries)))
    return 0;
  return (int32_t)max64(entries_that_fit(request, tiles_at_once), (int64_t)FEWEST_ELEMENTS * arity);
}

/* The colors family takes the tiles that fused code would on the smallest GPU. So it runs any plan
 * on any GPU, and gives the same bits for values in memory and for fused code. */
static engine_request as_sized(const engine_request *request) {
  engine_request sized = *request;
  if (request->family == COLORSCHED_ENGINE_COLORS) {
    sized.kind = COLORSCHED_DETAIL_ACCUMULATE;
    sized.shared_bytes = SMALLEST_SHARED_BYTES;
  }
  return sized;
}

/* A relay needs no partials, which for 3x3 blocks take more memory than the matrix. But the host
 * takes part in building it, for longer than a quick plan may take. */
table_variant tiles_variant(const engine_request *request) {
  engine_request sized = as_sized(request);
  bool by_colors = request->family == COLORSCHED_ENGINE_COLORS;
  int32_t smaller = smaller_tile_entries(&sized, by_colors ? 1 : TILES_PER_MULTIPROCESSOR);
  bool repays = !request->plan->quick && (smaller || repays_a_relay(request->plan));
  return (table_variant){.tile_entries = smaller,
                         .with_nodes =
                             request->kind == COLORSCHED_DETAIL_APPLY && request->shared_bytes,
                         .flavor = request->has_capacity     ? BY_PARTIALS
                                   : request->needs_no_order ? IN_NO_ORDER
                                   : by_colors               ? BY_RELAY
                                   : repays                  ? BY_RELAY_IF_QUICK
                                                             : BY_PARTIALS};
}

const char *why_not_tiles(const engine_request *request) {
  const plan_outline *plan = request->plan;
  const char *too_large = "an element is too large for a tile: accumulate on the auto engine";
  engine_request sized = as_sized(request);
  if (request->family == COLORSCHED_ENGINE_COLORS &&
      (is_exclusive(request) || request->row_bytes > WIDEST_TILED_ROW_BYTES || !plan->tiled ||
       request->has_capacity))
    return "by colors, tiles only combine narrow rows";
  if (plan->boxes)
    return "the tiles engine needs listed rows; boxes run on gather";
  if (!plan->tiled && !plan->quick)
    return "the tiles engine needs a tiled plan, such as the grow method makes";
  if (is_fused(&sized) && plan->max_arity > tile_capacity(plan->tile_entries))
    return too_large;
  int32_t smaller = smaller_tile_entries(&sized, TILES_PER_MULTIPROCESSOR);
  return smaller && !fits(&sized, smaller) ? too_large : NULL;
}
