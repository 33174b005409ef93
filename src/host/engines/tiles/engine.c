/* Builds the tables of the tiles engine, and decides how the seams are joined.
 *
 * For example, three triangles form a tile. A fourth, in another tile, also writes rows 8 and 9.
 *
 *     element   rows     values
 *     A         5 7 2    a5 a7 a2
 *     B         2 7 8    b2 b7 b8
 *     C         2 8 9    c2 c8 c9
 *
 * The tile's rows are sorted by falling degree, with seams last among equals. One of each row's
 * values goes in the first diagonal, another in the next, and so on.
 *
 *     local row           0    1    2    3    4
 *     row                 2    7    8    5    9
 *     degree              3    2    2    1    1
 *     positions 0 to 4    b2   a7   c8   a5   c9     diagonal[0] = 0
 *     positions 5 to 7    c2   b7   b8               diagonal[1] = 5
 *     position 8          a2                         diagonal[2] = 8
 *     target              2    7    ~2   5    ~4
 *
 *   1. A thread per element writes its values to their positions, which a table gives: 3, 1 and 8
 *      for A; 0, 6 and 7 for B; 5, 2 and 4 for C.
 *   2. After a barrier, a thread per local row combines its column from the top.
 *   3. Rows 2, 7 and 5 go to the output. The seams 8 and 9 go to the partials of their own numbers,
 *      and a gather then combines those with the other tile's.
 *
 * The builder chooses which of a row's positions each value gets, to avoid bank conflicts. The
 * table fixes that choice, so the bits repeat.
 *
 * Large jobs, and tiles that were made smaller to fit, write in a relay if enough can run side
 * by side. That needs no partials. */
#include "engines/tiles/kernels.h"
#include "engines/tiles/tiles.h"
#include "support/numbers.h"

/* Tuning, on an H100. Meshes have about 2 tiles per row. At 16, a second scatter is twice as fast
 * as a gather alone. */
enum { MOST_TILES_TO_GATHER = 4 };

/* Tuning, on an H100. The best distance in a relay is two fifths of the tiles that run at once:
 * with a shorter one tiles wait, and with a longer one rows leave the cache. */
enum { DISTANCE_PER_RESIDENT_TILE = 55, MOST_RESIDENT_TILES = 8, PLENTY_PER_COLOR = 256 };

static int32_t distance_for(const table_input *from, const tiling *tiles) {
  const table_variant *card = &from->variant;
  int64_t bytes = colorsched_detail_tile_bytes(tiles->max_entries, card->row_bytes);
  int64_t resident = colorsched_detail_blocks_that_fit(card->shared_bytes, bytes);
  return card->shared_bytes
             ? DISTANCE_PER_RESIDENT_TILE * (int32_t)min64(max64(resident, 2), MOST_RESIDENT_TILES)
             : cpu_distance(from->to);
}

typedef enum tile_output { TO_ROWS, TO_ROWS_AND_PARTIALS, TO_PARTIALS } tile_output;

/* Fills the rest of the task and runs it. Returns the partials, if there are any. */
static source_rows lay_out(queue *to, layout_task task, tile_output output, bool with_nodes,
                           built_tables *built, colorsched_detail_jagged *out) {
  const tiling *tiles = &task.from.of;
  int64_t n_entries = tiles->sets.n_entries;
  int64_t n_rows =
      queue_count(to, task.from.start + tiles->n_tiles, n_entries) + n_entries / MAX_DEGREE;
  task.first_partial = take_partials(to, output == TO_ROWS ? &(built_tables){0} : built, n_rows);
  KEEP(to, task.tiles, tiles->n_tiles);
  KEEP(to, task.diagonals, (int64_t)tiles->n_tiles * MAX_DEGREE);
  KEEP(to, task.degrees, n_rows);
  if (output != TO_PARTIALS)
    KEEP(to, task.targets, n_rows);
  if (output == TO_ROWS)
    TAKE(to, task.next_piece, n_rows);
  if (with_nodes) {
    KEEP(to, task.node_rows, n_rows);
    KEEP(to, task.nodes, n_entries);
  }
  TAKE(to, task.row_of, n_rows);
  TAKE_ZEROS(to, task.facts, 1);
  enqueue_lay_out_tile(to, &task, tiles->n_tiles, layout_bytes(tiles->max_entries));
  layout_facts facts = {(uint32_t)n_rows, (uint32_t)tiles->max_entries, false};
  if (!to->uses_bounds)
    queue_copy(to, &facts, task.facts, sizeof facts);
  *out = (colorsched_detail_jagged){
      .n_tiles = tiles->n_tiles,
      .n_units = to->uses_bounds && tiles->sets.start ? 0 : (int32_t)(n_entries / tiles->unit_size),
      .max_entries = tiles->max_entries,
      .max_rows = (int32_t)facts.most_rows,
      .unit_size = tiles->unit_size,
      .unit_inverse = (uint32_t)divide_up(1LL << 31, tiles->unit_size),
      .tiles = task.tiles,
      .units = tiles->units,
      .elements = tiles->elements,
      .entry_start = tiles->entry_start,
      .positions = task.from.local,
      .diagonals = task.diagonals,
      .degrees = task.degrees,
      .targets = task.targets,
      .node_rows = task.node_rows,
      .nodes = task.nodes};
  if (facts.has_pieces && task.next_piece)
    out->next_piece = queue_keep_copy(to, task.next_piece, n_rows, sizeof *task.next_piece);
  if (to->device->is_host)
    built->most_entries = max32(built->most_entries, tiles->max_entries);
  return (source_rows){task.row_of, task.first_partial, facts.end_row,
                       to->uses_bounds ? &task.facts->end_row : NULL,
                       tiles->n_tiles + n_entries / MAX_DEGREE};
}

/* Without locality a row's partials lie far apart, and a gather would fetch a memory sector for
 * each. But every tile leaves its partials in row order, so a second tile that holds a range of
 * rows finds them side by side. */
static source_rows scatter_partials(queue *to, const lists *sets, source_rows partials,
                                    built_tables *built, colorsched_detail_jagged *out) {
  range_task ranges = {(uint32_t)partials.count, partials.row_of,
                       .span = PORTABLE_TILE_ENTRIES - (MAX_DEGREE - 1)};
  TAKE(to, ranges.range, partials.count);
  arena_mark mark = to->work.top;
  ranges.by_row = group_sources(to, sets, partials);
  ranges.n_grouped = (uint32_t)queue_read(to, ranges.by_row.start + sets->n_rows, 0);
  enqueue_label_ranges(to, &ranges, partials.count);
  arena_release(&to->work, mark);
  lists singles = *sets;
  singles.n_entries = singles.n_elements = (int32_t)partials.count;
  singles.max_arity = 1;
  singles.start = NULL;
  singles.rows = partials.row_of;
  tile_labels labels = {ranges.range, (int32_t)divide_up(ranges.n_grouped, ranges.span),
                        .cap = PORTABLE_TILE_ENTRIES};
  tile_order order = order_tiles(to, &singles, labels, to->tables);
  singles.n_entries = ranges.n_grouped;
  tiling tiles = list_tiles(to, &singles, order, labels.cap, true);
  return lay_out(to, (layout_task){.from = list_tile_rows(to, &tiles, to->tables)},
                 TO_ROWS_AND_PARTIALS, false, built, out);
}

/* Returns whether the tiles are to write in a relay. */
static bool try_relay(const table_input *from, layout_task *task, colorsched_detail_tiles *out) {
  queue *to = from->to;
  int32_t n_tiles = task->from.of.n_tiles;
  if (from->variant.flavor == IN_NO_ORDER) {
    out->relay.n_tiles = n_tiles;
    out->seldom_waits = true;
    return true;
  }
  colored_tiles colored;
  if (!color_for_relay(to, &task->from, &colored) ||
      (from->variant.flavor == BY_RELAY_IF_QUICK && !enough_side_by_side(&colored)))
    return false;
  out->seldom_waits = n_tiles >= (int64_t)PLENTY_PER_COLOR * colored.n_colors;
  const int32_t *order =
      build_relay(to, &colored, distance_for(from, &task->from.of), &out->relay, &task->first);
  task->order = queue_borrow(to, order, n_tiles, sizeof *order);
  return true;
}

static void build(const table_input *from, built_tables *built) {
  queue *to = from->to;
  const lists *sets = from->sets;
  const plan_outline *plan = &from->source->plan;
  int flavor = from->variant.flavor;
  colorsched_detail_tiles *out = built->tables;
  tile_labels labels = source_tiles(from->source, from->variant.tile_entries);
  tiling tiles = list_tiles(to, sets, order_tiles(to, sets, labels, to->tables),
                            tile_capacity(labels.cap), true);
  /* The search takes a GPU several times as long as a whole quick plan. */
  layout_task task = {list_tile_rows(to, &tiles, to->tables), .avoids_banks = !plan->quick};
  bool is_loose = !to->uses_bounds &&
                  queue_read(to, task.from.start + tiles.n_tiles, 0) >
                      (int64_t)MOST_TILES_TO_GATHER * facts_of_tiles(to, &task.from).n_touched;
  built->declines = is_loose && flavor == BY_RELAY;
  if (built->declines)
    return;
  if (flavor != BY_PARTIALS && (!is_loose || flavor == IN_NO_ORDER) &&
      try_relay(from, &task, out)) {
    lay_out(to, task, TO_ROWS, from->variant.with_nodes, built, &out->jagged);
    built->n_flags = tiles.n_tiles;
    return;
  }
  /* Each entry may need a partial in both scatters. */
  bool twice = is_loose && sets->n_entries < COLORSCHED_MAX_COUNT / 3;
  source_rows partials = lay_out(to, task, twice ? TO_PARTIALS : TO_ROWS_AND_PARTIALS,
                                 from->variant.with_nodes, built, &out->jagged);
  if (twice)
    partials = scatter_partials(to, sets, partials, built, &out->seams.second);
  build_gather(to, sets, partials, built, &out->seams.gather);
  built->seams = &out->seams;
}

const engine tiles_engine = {.name = "tiles",
                             .why_not = why_not_tiles,
                             .tables = {sizeof(colorsched_detail_tiles), build, false},
                             .variant = tiles_variant,
                             .run_on_cpu = run_tiles};
