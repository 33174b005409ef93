/* The strands engine: element code that writes in place, in the caller's order where that is
 * local. It reads nothing of the plan but its sets, and its tiles where the order is not. */
#include "colorsched/detail/engines/strands.h"
#include "relay/relay.h"
#include "sets/view.h"
#include "support/numbers.h"

/* Who takes a strand. */
enum { BY_CPU_THREAD, BY_CPU_THREAD_IF_QUICK, BY_WARP, BY_TEAM };

/* Tuning. A CPU streams best through long runs, but its threads need many. On an H100 a shorter lag
 * makes strands wait, and with a longer one their rows leave the cache. */
enum { CPU_STRANDS = 1024, LONGEST_CPU_STRAND = 4096, WARP_LAG = 400, TEAM_LAG = 2200 };

static void take_turns(const lists *sets, const grouping *strands, int32_t s, uint8_t *n_taken,
                       uint8_t *turns) {
  for (int32_t corner = 0; corner < sets->max_arity; corner++) {
    int32_t rows[ROUND_ELEMENTS];
    int32_t n = 0;
    bool exists = false;
    for (int32_t place = strands->start[s]; place < strands->start[s + 1]; place++) {
      int32_t element = member_at(strands, place);
      int64_t entry = lists_first(sets, element) + corner;
      bool listed = corner < lists_arity(sets, element);
      exists |= listed;
      if (listed && sets->rows[entry] >= 0)
        turns[entry] = n_taken[rows[n++] = sets->rows[entry]]++;
    }
    while (n)
      n_taken[rows[--n]] = 0;
    if (!exists)
      return;
  }
}

static bool list_turns(const lists *sets, const grouping *strands, bool side_by_side,
                       table_store *store, pool *work, colorsched_detail_strands *out) {
  uint8_t *turns = pool_array(work, sets->n_entries, 1);
  uint8_t *n_taken = pool_zeros(work, sets->n_rows, 1);
  if (!turns || !n_taken)
    return false;
  for (int64_t entry = 0; entry < sets->n_entries; entry++)
    turns[entry] = sets->rows[entry] < 0 ? COLORSCHED_DETAIL_NO_TURN : 0;
  for (int32_t s = 0; side_by_side && s < strands->n; s++)
    take_turns(sets, strands, s, n_taken, turns);
  int64_t zeros = 0;
  while (zeros < sets->n_entries && !turns[zeros])
    zeros++;
  return zeros == sets->n_entries || STORE_COPY(store, out->turns, turns, sets->n_entries);
}

static colorsched_status build_strands(const table_input *from, table_store *store, pool *work,
                                       colorsched_detail_strands *out, colorsched_error *error) {
  lists sets;
  TRY(conflict_view(&from->plan->sets, from->plan->info.granule, work, &sets, error));
  bool on_cpu = from->flavor < BY_WARP;
  int32_t length = from->flavor == BY_TEAM ? 1 : ROUND_ELEMENTS;
  int32_t run_length = length;
  if (on_cpu) {
    length = LONGEST_CPU_STRAND;
    run_length = max32(ROUND_ELEMENTS, min32(sets.n_elements / CPU_STRANDS, length));
  }
  colored_tiles cut;
  TRY(cut_strands(from, &sets, (tile_limits){run_length, INT32_MAX},
                  (tile_limits){length, INT32_MAX}, work, &cut, error));
  if (from->flavor == BY_CPU_THREAD_IF_QUICK && cut.tiles.n < 8LL * cut.n_colors)
    return COLORSCHED_OK;
  int32_t lag = on_cpu ? cpu_lag(from) : length > 1 ? WARP_LAG : TEAM_LAG;
  const int32_t *order = build_relay(&cut, lag, store, work, &out->relay);
  colorsched_detail_strand *strands = STORE_TABLE(store, out->strands, cut.tiles.n);
  TRY(BUILT(order && strands, error));
  for (int32_t s = 0; s < cut.tiles.n; s++) {
    const int32_t *start = cut.tiles.start + order[s];
    strands[s] = (colorsched_detail_strand){start[0], start[1] - start[0]};
  }
  return BUILT((!cut.tiles.members ||
                STORE_COPY(store, out->elements, cut.tiles.members, sets.n_elements)) &&
                   list_turns(&sets, &cut.tiles, from->flavor == BY_WARP, store, work, out),
               error);
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  pool work = {0};
  colorsched_status status = build_strands(from, store, &work, tables, error);
  pool_free(&work);
  return status;
}

static const char *why_not(const engine_request *request) {
  if (request->plan->boxes)
    return "the strands engine needs listed rows, not boxes";
  if (request->plan->ordered)
    return "the strands engine, and so `assemble`, cannot keep the order of an ordered plan: use "
           "`for_each` or the colors engine";
  if (request->kind == COLORSCHED_DETAIL_SCATTER)
    return "the strands engine runs element code, and takes no values in memory";
  if (request->shared_bytes && is_fused(request))
    return "these rows or elements are too large for the strands engine on a GPU";
  return NULL;
}

static table_variant variant(const engine_request *request) {
  if (!request->shared_bytes)
    return (table_variant){.flavor =
                               request->only_if_quick ? BY_CPU_THREAD_IF_QUICK : BY_CPU_THREAD};
  return (table_variant){.flavor = request->kind == COLORSCHED_DETAIL_ASSEMBLE ? BY_WARP : BY_TEAM};
}

static bool accepts(const void *tables, const engine_request *request) {
  (void)request;
  return ((const colorsched_detail_strands *)tables)->strands;
}

static void run_strand(cpu_run *run, const void *tables, int32_t number) {
  const colorsched_detail_strands *all = tables;
  colorsched_detail_strand strand = all->strands[number];
  int32_t batch = run->workers->batch_elements;
  for (int64_t done = 0; done < strand.n_elements; done += batch) {
    int32_t numbers[MAX_BATCH_ELEMENTS];
    int32_t n = (int32_t)min64(batch, strand.n_elements - done);
    int64_t first = strand.first + done;
    run_batch(run, all->elements ? all->elements + first : count_from(first, n, numbers), n, false);
  }
}

static void run_on_cpu(cpu_run *run, const void *tables) {
  run_relay(run, &((const colorsched_detail_strands *)tables)->relay, run_strand, tables);
}

const engine strands_engine = {.name = "strands",
                               .family = COLORSCHED_ENGINE_STRANDS,
                               .why_not = why_not,
                               .tables = {NEEDS_SETS, sizeof(colorsched_detail_strands), build},
                               .variant = variant,
                               .accepts = accepts,
                               .reads_rows = true,
                               .piecemeal = true,
                               .run_on_cpu = run_on_cpu};
