/* The images engine, for fused GPU code. Code of many registers leaves room for few warps, and a
 * barrier would stop them all, so each warp has a strand to itself. On a structured mesh that suits
 * any code. The tables do not depend on the width, so that runners can share them. */
#include "engines/images/images.h"
#include "support/numbers.h"

/* Tuning, on an H100. Eight images of USUAL_ROWS rows of three doubles share a multiprocessor, and
 * leave it some cache. Edges do little work each, so they need more warps, and smaller images. */
enum { USUAL_ROWS = 780, LONGEST_STRAND = 512, LONGEST_EDGE_STRAND = 128, ENOUGH_STRANDS = 4096 };

/* Tuning. Unasked, the engine takes only jobs that keep a GPU's warps busy, and adders that stay
 * in registers. */
enum { FEWEST_STRANDS = 1024, FEWEST_WARPS = 4, WIDEST_ROW_BYTES = 48, LARGEST_ADDER_BYTES = 768 };

/* Tuning. With a shorter lag strands wait, and with a longer one rows leave the L2 cache. A long
 * run computes for long before it waits, so it needs less. */
static int32_t lag_for(const lists *sets, const grouping *strands) {
  if (sets->max_arity <= 2)
    return 1000;
  int64_t n_rounds = divide_up(sets->n_elements + 1LL, ROUND_ELEMENTS);
  return strands->members ? 600 : (int32_t)(150 + 450LL * strands->n / n_rounds);
}

static int32_t whole_rounds(int32_t n_elements) {
  return max32(1, min32(n_elements, LONGEST_STRAND) / ROUND_ELEMENTS) * ROUND_ELEMENTS;
}

static colorsched_status cut_and_build(const table_input *from, table_store *store, pool *work,
                                       colorsched_detail_images *out, colorsched_error *error) {
  const lists *sets = &from->plan->sets;
  bool only_if_quick = from->flavor;
  bool mostly_padding = (int64_t)sets->n_elements * sets->max_arity > 4 * sets->n_entries;
  if (only_if_quick && (sets->n_elements < FEWEST_STRANDS * ROUND_ELEMENTS || mostly_padding))
    return COLORSCHED_OK;
  int32_t longest =
      sets->max_arity <= 2 ? LONGEST_EDGE_STRAND : COLORSCHED_MAX_TILE_ENTRIES / sets->max_arity;
  tile_limits grown = {whole_rounds(longest), USUAL_ROWS};
  tile_limits runs = {whole_rounds(min32(longest, sets->n_elements / ENOUGH_STRANDS)), USUAL_ROWS};
  colored_tiles cut;
  TRY(cut_strands(from, sets, runs, grown, work, &cut, error));
  bool fits = cut.rows.max_arity <= MOST_IMAGE_ROWS &&
              cut.rows.n_entries + 3LL * cut.tiles.n <= COLORSCHED_MAX_COUNT;
  if (!fits || (only_if_quick && (cut.tiles.n < FEWEST_STRANDS || !enough_side_by_side(&cut))))
    return COLORSCHED_OK;
  return BUILT(build_images(sets, &cut, lag_for(sets, &cut.tiles), store, work, out), error);
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  pool work = {0};
  colorsched_status status = cut_and_build(from, store, &work, tables, error);
  pool_free(&work);
  return status;
}

static bool may_be_quick(const engine_request *request) {
  return request->row_bytes <= WIDEST_ROW_BYTES &&
         request->row_bytes * request->plan->max_arity <= LARGEST_ADDER_BYTES &&
         (request->is_heavy ||
          (request->kind == COLORSCHED_DETAIL_ACCUMULATE && repays_a_relay(request->plan)));
}

static const char *why_not(const engine_request *request) {
  const plan_outline *plan = request->plan;
  bool fits = plan->max_arity <= COLORSCHED_MAX_TILE_ENTRIES / ROUND_ELEMENTS &&
              (!request->only_if_quick || may_be_quick(request));
  return fits && is_fused(request) && request->shared_bytes && !plan->boxes
             ? NULL
             : "it serves fused GPU code";
}

static table_variant variant(const engine_request *request) {
  return (table_variant){.flavor = request->only_if_quick};
}

static bool accepts(const void *tables, const engine_request *request) {
  const colorsched_detail_images *images = tables;
  int64_t bytes =
      colorsched_detail_image_bytes(images, request->plan->max_arity, request->row_bytes);
  int64_t warps =
      images->images ? colorsched_detail_blocks_that_fit(request->shared_bytes, bytes) : 0;
  if (!request->only_if_quick)
    return warps > 0;
  return warps >= FEWEST_WARPS && (request->is_heavy || images->suits_light_code);
}

const engine images_engine = {.name = "images",
                              .family = COLORSCHED_ENGINE_STRANDS,
                              .why_not = why_not,
                              .tables = {NEEDS_SETS, sizeof(colorsched_detail_images), build},
                              .variant = variant,
                              .accepts = accepts,
                              .piecemeal = true};
