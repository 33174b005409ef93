/* Sums by a warp per tile, for fused GPU code. Code of many registers leaves room for few warps,
 * and a barrier would stop them all. On a structured mesh this suits any code. The tables do not
 * depend on the width, so that runners can share them. */
#include "engines/strands/strands.h"
#include "sets/grid.h"
#include "support/numbers.h"

/* Tuning, on an H100. Eight copies of USUAL_ROWS rows of three doubles share a multiprocessor, and
 * leave it some cache. Edges do little work each, so they need more warps, and smaller tiles. */
enum { USUAL_ROWS = 820, LONGEST_TILE = 512, LONGEST_EDGE_TILE = 128, ENOUGH_TILES = 4096 };

/* Tuning. Unasked, it takes only jobs that keep a GPU's warps busy, and adders that stay in
 * registers. Where the input order is not local, the tiles engine is as fast. */
enum { FEWEST_TILES = 1024, FEWEST_WARPS = 4, WIDEST_ROW_BYTES = 48, LARGEST_ADDER_BYTES = 768 };

enum { MOST_ROWS = (1 << LOCAL_ROW_BITS) - 1 };

/* Tuning. With a shorter distance tiles wait, and with a longer one rows leave the L2 cache. A long
 * run computes for long before it waits, so it needs less. */
static int32_t distance_for(const tiling *tiles) {
  if (tiles->sets.max_arity <= 2)
    return 1000;
  int64_t n_rounds = divide_up(tiles->sets.n_elements + 1LL, ROUND_ELEMENTS);
  return tiles->elements ? 600 : (int32_t)(150 + 450LL * tiles->n_tiles / n_rounds);
}

static int32_t whole_rounds(int32_t n_elements) {
  return max32(1, min32(n_elements, LONGEST_TILE) / ROUND_ELEMENTS) * ROUND_ELEMENTS;
}

/* Returns how many entries are late. */
static int64_t build_tables(queue *to, const strands *cut, const uint32_t *row_start,
                            colorsched_detail_warp_sums *out) {
  const tiling *of = &cut->rows.of;
  int32_t n = of->n_tiles;
  sums_task task = {.from = cut->rows};
  const int32_t *order = build_relay(to, &cut->colored, distance_for(of), &out->relay, &task.first);
  colorsched_detail_warp_tile *tiles = pool_array(&to->scratch, n, sizeof *tiles);
  if (!order || !queue_check_memory(to, tiles))
    return 0;
  int32_t n_rounds = 0, n_targets = 0;
  for (int32_t place = 0; place < n; place++) {
    const int32_t *first = cut->first_place + order[place];
    int32_t n_rows = (int32_t)(row_start[order[place] + 1] - row_start[order[place]]);
    tiles[place] =
        (colorsched_detail_warp_tile){*first, n_rounds, n_targets, first[1] - *first, n_rows, 0};
    n_rounds += (int32_t)divide_up(first[1] - *first, ROUND_ELEMENTS);
    n_targets += padded_rows(n_rows);
    out->max_rows = max32(out->max_rows, padded_rows(n_rows));
  }
  task.order = queue_borrow(to, order, n, sizeof *order);
  out->tiles = task.tiles = queue_upload(to, to->tables, tiles, n, sizeof *tiles);
  out->entries = KEEP(to, task.entries, (int64_t)n_rounds * ROUND_ELEMENTS * of->sets.max_arity);
  out->targets = KEEP(to, task.targets, n_targets);
  out->elements = of->elements;
  TAKE_ZEROS(to, task.n_late, 1);
  enqueue_fill_warp_tile(to, &task, n, sizeof(uint16_t) * COLORSCHED_MAX_TILE_ENTRIES);
  return queue_read(to, task.n_late, 0);
}

void build_warp_sums(const table_input *from, built_tables *built) {
  queue *to = from->to;
  const lists *sets = from->sets;
  colorsched_detail_warp_sums *out = built->tables;
  bool if_quick = from->variant.flavor & IF_QUICK;
  bool mostly_padding = (int64_t)sets->n_elements * sets->max_arity > 4 * sets->n_entries;
  int32_t longest =
      sets->max_arity <= 2 ? LONGEST_EDGE_TILE : COLORSCHED_MAX_TILE_ENTRIES / sets->max_arity;
  strand_limits most = {whole_rounds(min32(longest, sets->n_elements / ENOUGH_TILES)),
                        if_quick ? 0 : whole_rounds(longest), USUAL_ROWS};
  strands cut;
  built->declines = !to->only_counts;
  if ((if_quick && (sets->n_elements < FEWEST_TILES * ROUND_ELEMENTS || mostly_padding)) ||
      !cut_strands(from, sets, most, &cut))
    return;
  int32_t n = cut.rows.of.n_tiles;
  const uint32_t *row_start = queue_download(to, cut.rows.start, n + 1LL, sizeof *row_start);
  if (!row_start || facts_of_tiles(to, &cut.rows).most_rows > MOST_ROWS ||
      row_start[n] + 3LL * n > COLORSCHED_MAX_COUNT ||
      (if_quick && (n < FEWEST_TILES || !enough_side_by_side(&cut.colored))))
    return;
  int64_t n_late = build_tables(to, &cut, row_start, out);
  out->suits_light_code = !out->elements && n_late < sets->n_entries / 100 &&
                          !find_grid(to, sets, &(colorsched_detail_grid){0});
  built->declines = false;
  built->n_flags = n;
}

static bool may_be_quick(const engine_request *request) {
  return request->row_bytes <= WIDEST_ROW_BYTES &&
         request->row_bytes * request->plan->max_arity <= LARGEST_ADDER_BYTES &&
         (request->is_heavy ||
          (request->kind == COLORSCHED_DETAIL_ACCUMULATE && repays_a_relay(request->plan)));
}

const char *why_not_warp_sums(const engine_request *request) {
  return request->plan->max_arity <= COLORSCHED_MAX_TILE_ENTRIES / ROUND_ELEMENTS &&
                 (!request->is_offer || may_be_quick(request))
             ? NULL
             : "these elements are too large for the strands engine on a GPU";
}

bool accepts_warp_sums(const colorsched_detail_warp_sums *sums, const engine_request *request) {
  int64_t bytes = colorsched_detail_warp_bytes(sums, request->plan->max_arity, request->row_bytes);
  int64_t warps = colorsched_detail_blocks_that_fit(request->shared_bytes, bytes);
  if (!request->is_offer)
    return warps > 0;
  return warps >= FEWEST_WARPS && (request->is_heavy || sums->suits_light_code);
}
