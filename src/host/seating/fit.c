/* Which calls can run on tiles, and how large those may be. */
#include "seating/seating.h"
#include "support/numbers.h"

enum { LEAST_CAPACITY = 2048 };

/* No element code for the GPU compiles with wider rows, so they are not worth planning anew for. */
enum { WIDEST_ADDER_BYTES = 128 * sizeof(any_scalar) };

/* Tuning. Tiles that are planned anew leave room for this many on a multiprocessor. With fewer
 * elements than FEWEST_ELEMENTS, nearly every row would be a seam. */
enum { TILES_PER_MULTIPROCESSOR = 2, FEWEST_ELEMENTS = 8 };

int32_t tile_capacity(int64_t tile_entries) {
  return (int32_t)min64(max64(tile_entries, LEAST_CAPACITY), COLORSCHED_MAX_TILE_ENTRIES);
}

static bool tiles_hold_whole_elements(const plan_outline *plan) {
  return plan->max_arity <=
         (plan->quick ? COLORSCHED_MAX_QUICK_TILE_ENTRIES : tile_capacity(plan->tile_entries));
}

static bool fits(const engine_request *request, int64_t n_entries) {
  return colorsched_detail_tile_bytes(n_entries, request->row_bytes) <= request->shared_bytes;
}

static int64_t entries_that_fit(const engine_request *request, int tiles_at_once) {
  int64_t bytes = colorsched_detail_shared_each(request->shared_bytes, tiles_at_once);
  return (bytes - COLORSCHED_DETAIL_DIAGONAL_BYTES) / request->row_bytes;
}

int32_t least_smaller_tile_entries(const engine_request *request) {
  return (int32_t)max64(entries_that_fit(request, TILES_PER_MULTIPROCESSOR), FEWEST_ELEMENTS);
}

/* Values in memory can pass through shared memory a few components at a time. Element code runs
 * once, so all its components need seats at once. */
int32_t smaller_tile_entries(const engine_request *request, int tiles_at_once) {
  const plan_outline *plan = request->plan;
  int32_t arity = max32(plan->max_arity, 1);
  int32_t fullest = plan->mixed ? plan->tile_entries : plan->tile_entries / arity * arity;
  if (!request->shared_bytes || !is_fused(request) || request->row_bytes > WIDEST_ADDER_BYTES ||
      fits(request, min64(max32(fullest, arity), plan->n_entries)))
    return 0;
  return (int32_t)max64(entries_that_fit(request, tiles_at_once), (int64_t)FEWEST_ELEMENTS * arity);
}

table_variant seating_variant(const engine_request *request) {
  return (table_variant){.tile_entries = smaller_tile_entries(request, TILES_PER_MULTIPROCESSOR),
                         .with_nodes =
                             request->kind == COLORSCHED_DETAIL_APPLY && request->shared_bytes};
}

const char *why_not_seating(const engine_request *request) {
  const plan_outline *plan = request->plan;
  const char *too_large = "an element is too large for a tile: accumulate on the auto engine";
  if (plan->boxes)
    return "the tiles engine needs listed rows; boxes run on gather";
  if (!plan->tiled && !plan->quick)
    return "the tiles engine needs a tiled plan, such as the grow method makes";
  if (is_fused(request) && !tiles_hold_whole_elements(plan))
    return too_large;
  int32_t smaller = smaller_tile_entries(request, TILES_PER_MULTIPROCESSOR);
  return smaller && !fits(request, smaller) ? too_large : NULL;
}
