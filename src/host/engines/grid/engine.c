#include "engines/grid/grid.h"

typedef union grid_tables {
  colorsched_detail_bricks bricks;
  colorsched_detail_panels panels;
} grid_tables;

static const char *why_not(const engine_request *request) {
  const plan_outline *plan = request->plan;
  bool serves =
      request->family == COLORSCHED_ENGINE_GATHER
          ? plan->boxes && !is_fused(request)
          : is_fused(request) && (plan->tiled || plan->quick) && !request->has_capacity &&
                request->row_bytes <= COLORSCHED_DETAIL_BRICK_ROW_BYTES &&
                colorsched_detail_brick_bytes(request->row_bytes) <= request->shared_bytes;
  return serves ? NULL : "it scatters boxes, and serves fused GPU code with narrow rows";
}

static void build(const table_input *from, built_tables *built) {
  (from->sets->boxes.dims ? build_panels : build_bricks)(from, built);
}

const engine grid_engine = {.name = "grid",
                            .why_not = why_not,
                            .tables = {sizeof(grid_tables), build, false},
                            .run_on_cpu = run_panels};
