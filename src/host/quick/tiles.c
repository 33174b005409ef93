/* Tiles are equal runs of an order of the elements. So they are full, and the host knows how many
 * there can be without asking the device. */
#include "quick/planner.h"
#include "support/numbers.h"

/* Tuning. A small job needs many tiles to fill a GPU. */
enum { SMALL_JOB_ELEMENTS = 1 << 17, SMALL_JOB_CAP = 2048, LONG_SEAM_TEAMS = 512 };

int32_t quick_cap(int64_t tile_entries, int64_t n_elements) {
  if (tile_entries)
    return (int32_t)min64(tile_entries, ROOM_ENTRIES);
  return n_elements < SMALL_JOB_ELEMENTS ? SMALL_JOB_CAP : ROOM_ENTRIES;
}

int32_t most_tiles(int32_t n_elements, int32_t n_entries, int32_t max_arity, int32_t cap) {
  int64_t least_load = max32(1, cap - min32(max_arity, cap - cap / 2));
  return (int32_t)min64(n_elements, ((int64_t)n_entries + n_elements) / least_load + 1);
}

/* Returns how many bits the keys have. */
static int make_keys(quick_planner *planner, const quick_sets *sets, quick_order order) {
  queue *to = &planner->queue;
  int32_t n = sets->n_elements;
  if (order == BY_POINTS) {
    curve_task task = {planner->points, planner->point_dims, n, planner->work.curve,
                       planner->work.keys};
    enqueue_sample_curve(to, &task, to->device->is_host ? n : 3 * 32 * CURVE_SAMPLES);
    enqueue_key_by_curve(to, &task, n);
    return CURVE_KEY_BITS;
  }
  if (order == BY_INPUT)
    return 0;
  seed_task task = planner->work.seeds;
  task.sets = *sets;
  task.cap = planner->cap;
  task.keys = planner->work.keys;
  enqueue_key_by_seeds(to, &task, n);
  int least_shift =
      seed_shift(SEED_GRAINS - 1, bit_length(task.cap / max32(1, sets->max_arity)), bit_length(n));
  return 2 * CHILD_BITS + bit_length((n - 1) >> least_shift);
}

void quick_cut(quick_planner *planner, const quick_sets *sets, quick_order order, int32_t cap) {
  queue *to = &planner->queue;
  int32_t n = sets->n_elements;
  planner->cap = cap;
  planner->n_cut = sets->start ? most_tiles(n, sets->most_entries, sets->max_arity, cap)
                               : (int32_t)divide_up(n, max32(1, cap / max32(1, sets->max_arity)));
  if (!n)
    return;
  cut_task task = {.sets = *sets,
                   .facts = planner->work.facts,
                   .cap = cap,
                   .key_bits = make_keys(planner, sets, order),
                   .keys = planner->work.keys,
                   .sorted_keys = planner->work.sorted_keys,
                   .loads = planner->work.sums,
                   .tile = planner->work.tile};
  if (sets->start)
    enqueue_put_large_first(to, &task, n);
  if (sets->start || task.key_bits) {
    enqueue_sort(to, (keyed_items){task.keys, planner->work.numbers},
                 (keyed_items){planner->work.sorted_keys, planner->work.items}, n,
                 task.key_bits + !!sets->start);
    task.order = planner->work.items;
  }
  if (sets->start) {
    enqueue_weigh_elements(to, &task, n + 1LL);
    enqueue_sum(to, task.loads, task.loads, n + 1LL);
  }
  enqueue_cut_order(to, &task, n);
}

void quick_adopt_cut(quick_planner *planner, const int32_t *tile, int32_t n_tiles, int32_t cap) {
  planner->cap = cap;
  planner->n_cut = n_tiles;
  queue_copy(&planner->queue, planner->work.tile, tile, planner->listed.n_elements * sizeof *tile);
}

quick_tiling quick_list_tiles(quick_planner *planner, int which, bool is_in_order) {
  queue *to = &planner->queue;
  const quick_sets *sets = &planner->listed;
  int32_t n = sets->n_elements;
  tiling_task task = {*sets, planner->work.tile, planner->kept.tilings[which]};
  quick_tiling *out = &task.out;
  out->n_tiles = planner->n_cut;
  int32_t unused = sets->start ? 0 : planner->cap % max32(1, sets->max_arity);
  out->max_entries = min32(max32(planner->cap - unused, sets->max_arity), sets->most_entries);
  out->first_place = planner->work.first_place;
  if (is_in_order && !sets->start) {
    out->order = NULL;
  } else {
    enqueue_sort(to, (keyed_items){planner->work.tile, planner->work.numbers},
                 (keyed_items){planner->work.sorted_keys, (uint32_t *)out->order}, n,
                 bit_length(max32(out->n_tiles, 1) - 1));
    task.sorted_tile = planner->work.sorted_keys;
  }
  if (!sets->start)
    out->entry_start = NULL;
  else if (n && (planner->needs.most.is_exact || planner->needs.colors))
    out->n_tiles = (int32_t)queue_read(to, task.sorted_tile + n - 1) + 1;
  enqueue_list_tiles(to, &task, (sets->start ? n : out->n_tiles) + 1LL);
  if (sets->start)
    enqueue_sum(to, (uint32_t *)out->entry_start, (uint32_t *)out->entry_start, n + 1LL);
  return *out;
}

static colorsched_detail_quick_tiles describe_tables(const seat_task *task) {
  const quick_tiling *tiling = &task->tiling;
  const seat_arrays *out = &task->out;
  bool by_entry = tiling->entry_start || !tiling->first_place;
  int32_t unit_size = by_entry ? 1 : max32(1, task->sets.max_arity);
  return (colorsched_detail_quick_tiles){
      .seating = {.n_tiles = tiling->n_tiles,
                  .n_units = task->sets.start ? 0 : task->sets.most_entries / unit_size,
                  .max_entries = tiling->max_entries,
                  .max_rows = tiling->max_entries,
                  .unit_size = unit_size,
                  .unit_inverse = (uint32_t)divide_up(1LL << 31, unit_size),
                  .tiles = out->tiles,
                  .units = tiling->entry_start ? out->entries : tiling->order,
                  .elements = tiling->order,
                  .entry_start = tiling->entry_start,
                  .seats = out->seats,
                  .diagonals = out->diagonals,
                  .degrees = out->degrees,
                  .targets = out->targets,
                  .node_rows = out->node_rows,
                  .nodes = out->nodes},
      .seams = {.n_ids = task->sets.n_ids,
                .most_long = task->sets.most_entries / COLORSCHED_DETAIL_SHORT_SEAM,
                .row_of_id = task->sets.row_of_id,
                .start = (const int32_t *)out->id_start,
                .partials = out->partials,
                .long_ids = (const int32_t *)out->long_ids}};
}

colorsched_detail_quick_tiles quick_seat(quick_planner *planner, int which, quick_tiling tiling) {
  queue *to = &planner->queue;
  seat_task task = planner->work.seating;
  task.sets = planner->written;
  task.out = planner->kept.seats[which];
  task.tiling = tiling;
  task.facts = planner->work.facts;
  bool may_outgrow = task.sets.max_arity > ROOM_ENTRIES;
  if (may_outgrow && !task.sets.start)
    task.tiling = (quick_tiling){0};
  colorsched_detail_quick_tiles tables = describe_tables(&task);
  if (may_outgrow) {
    int32_t n_runs = (int32_t)divide_up(task.sets.most_entries, ROOM_ENTRIES);
    tables.seating.n_tiles = max32(task.tiling.n_tiles, n_runs);
    tables.seating.max_entries = tables.seating.max_rows = ROOM_ENTRIES;
  }
  task.n_long_teams = (uint32_t)min32(tables.seams.most_long, LONG_SEAM_TEAMS);
  int64_t n_tiles = tables.seating.n_tiles;
  int64_t n_ids = task.sets.n_ids;
  if (!n_tiles)
    return (colorsched_detail_quick_tiles){0};
  enqueue_clear(to, task.n_listings, (n_ids + 1) * sizeof *task.n_listings);
  enqueue_seat_tile(to, &task, n_tiles);
  enqueue_sum(to, task.first_row, task.first_row, n_tiles + 1);
  enqueue_sum(to, task.n_listings, task.out.id_start, n_ids + 1);
  enqueue_link_tile(to, &task, n_tiles);
  enqueue_sort_short_seams(to, &task, n_ids);
  enqueue_sort_long_seams(to, &task, task.n_long_teams);
  return tables;
}
