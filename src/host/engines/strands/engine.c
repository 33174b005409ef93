/* The strands engine's record, and its tables for code that writes in place. */
#include "engines/strands/strands.h"
#include "support/numbers.h"

/* Tuning. A CPU streams best through long runs, but its threads need many. On an H100 a shorter
 * distance makes tiles wait, and with a longer one their rows leave the cache. */
enum { CPU_TILES = 1024, LONGEST_CPU_TILE = 4096, WARP_DISTANCE = 400, TEAM_DISTANCE = 2200 };

typedef union strand_tables {
  colorsched_detail_strands in_place;
  colorsched_detail_warp_sums sums;
} strand_tables;

static strand_limits limits_for(int taker, const lists *sets) {
  if (taker != BY_CPU_THREAD) {
    int32_t length = taker == BY_TEAM ? 1 : ROUND_ELEMENTS;
    return (strand_limits){length, length, INT32_MAX};
  }
  int64_t fitting = COLORSCHED_MAX_TILE_ENTRIES * (sets->n_elements + 1LL) / (sets->n_entries + 1);
  int32_t longest = (int32_t)max64(min64(fitting, LONGEST_CPU_TILE), ROUND_ELEMENTS);
  return (strand_limits){max32(ROUND_ELEMENTS, min32(sets->n_elements / CPU_TILES, longest)),
                         longest, INT32_MAX};
}

static void build_in_place(const table_input *from, built_tables *built) {
  queue *to = from->to;
  const lists *sets = &from->source->conflicts;
  colorsched_detail_strands *out = built->tables;
  int taker = from->variant.flavor & ~IF_QUICK;
  strands cut;
  if (!cut_strands(from, sets, limits_for(taker, sets), &cut))
    return;
  int32_t n = built->n_flags = cut.rows.of.n_tiles;
  built->declines = from->variant.flavor & IF_QUICK && n < 8LL * cut.colored.n_colors;
  if (built->declines)
    return;
  int32_t distance = taker == BY_CPU_THREAD ? cpu_distance(to)
                     : taker == BY_WARP     ? WARP_DISTANCE
                                            : TEAM_DISTANCE;
  const int32_t *order = build_relay(to, &cut.colored, distance, &out->relay, &(first_writers){0});
  colorsched_detail_strand *all = pool_array(&to->scratch, n, sizeof *all);
  for (int32_t place = 0; order && queue_check_memory(to, all) && place < n; place++) {
    const int32_t *start = cut.first_place + order[place];
    all[place] = (colorsched_detail_strand){start[0], start[1] - start[0]};
  }
  out->strands = queue_upload(to, to->tables, all, n, sizeof *all);
  out->elements = cut.rows.of.elements;
  turn_task task = {cut.rows.of, .side_by_side = taker == BY_WARP};
  TAKE(to, task.turns, sets->n_entries);
  TAKE_ZEROS(to, task.highest, 1);
  enqueue_list_turns(to, &task, n, 0);
  if (queue_read(to, task.highest, 0))
    out->turns = queue_keep_copy(to, task.turns, sets->n_entries, sizeof *task.turns);
}

static void build(const table_input *from, built_tables *built) {
  built->n_flags = from->sets->n_elements; /* the bound, for a queue that only counts */
  (from->variant.flavor >= WARP_SUMS ? build_warp_sums : build_in_place)(from, built);
}

static bool sums_by_warps(const engine_request *request) {
  return request->shared_bytes && is_fused(request);
}

static const char *why_not(const engine_request *request) {
  if (request->plan->boxes)
    return "the strands engine needs listed rows, not boxes";
  if (request->plan->ordered)
    return "the strands engine, and so `assemble`, cannot keep the order of an ordered plan: use "
           "`for_each` or the colors engine";
  if (request->kind == COLORSCHED_DETAIL_SCATTER)
    return "the strands engine runs element code, and takes no values in memory";
  return sums_by_warps(request) ? why_not_warp_sums(request) : NULL;
}

static table_variant variant(const engine_request *request) {
  int taker = !request->shared_bytes                        ? BY_CPU_THREAD
              : is_fused(request)                           ? WARP_SUMS
              : request->kind == COLORSCHED_DETAIL_ASSEMBLE ? BY_WARP
                                                            : BY_TEAM;
  return (table_variant){.flavor = taker | (request->is_offer ? IF_QUICK : 0)};
}

static bool accepts(const void *tables, const engine_request *request) {
  return !sums_by_warps(request) || accepts_warp_sums(tables, request);
}

static bool writes_in_place(const void *tables, const engine_request *request) {
  (void)tables;
  return !sums_by_warps(request);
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
                               .why_not = why_not,
                               .tables = {sizeof(strand_tables), build, false},
                               .variant = variant,
                               .accepts = accepts,
                               .writes_in_place = writes_in_place,
                               .run_on_cpu = run_on_cpu};
