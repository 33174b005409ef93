/* The planner's memory: two blocks, sized for the worst sets within the capacity. */
#include "quick/planner.h"
#include "support/error.h"
#include "support/numbers.h"

enum { ARRAY_ALIGNMENT = 256 }; /* as cudaMalloc's */

void *arena_take(arena *from, int64_t count, size_t size) {
  size_t first = from->used;
  from->used += (count * size / ARRAY_ALIGNMENT + 1) * ARRAY_ALIGNMENT;
  from->most = from->used > from->most ? from->used : from->most;
  return from->memory ? from->memory + first : NULL;
}

/* How many of each thing there can be. */
typedef struct counts {
  int64_t elements;
  int64_t entries;
  int64_t ids;
  int64_t tiles;
  int64_t mixed_elements; /* these are 0 where they cannot occur */
  int64_t mixed_entries;
  int64_t sparse_entries;
} counts;

static counts count_most(const quick_needs *needs) {
  quick_capacity most = needs->most;
  bool mixed = !most.is_exact || most.is_mixed;
  bool sparse = !most.is_exact || rows_are_sparse(most.rows, most.entries);
  int64_t tiles =
      needs->n_tilings ? most_tiles(most.elements, most.entries, INT32_MAX, needs->least_cap) : 0;
  return (counts){most.elements,
                  most.entries,
                  most.is_exact && sparse && needs->granule == 1
                      ? most.entries
                      : min64(most.rows, 4LL * most.entries + 1024),
                  max64(tiles, divide_up(most.entries, ROOM_ENTRIES)),
                  mixed ? most.elements + 1LL : 0,
                  mixed ? most.entries : 0,
                  sparse ? most.entries : 0};
}

static void lay_out_seats(seat_arrays *seats, arena *from, counts n, bool nodes) {
  TAKE(from, seats->tiles, n.tiles);
  TAKE(from, seats->entries, n.mixed_entries);
  TAKE(from, seats->seats, n.entries);
  TAKE(from, seats->diagonals, n.tiles * PIECE_VALUES);
  TAKE(from, seats->degrees, n.entries);
  TAKE(from, seats->targets, n.entries);
  TAKE(from, seats->id_start, n.ids + 1);
  TAKE(from, seats->partials, n.entries);
  TAKE(from, seats->long_ids, 1 + n.entries / COLORSCHED_DETAIL_SHORT_SEAM);
  if (nodes) {
    TAKE(from, seats->node_rows, n.entries);
    TAKE(from, seats->nodes, n.entries);
  }
}

static void lay_out_tables(quick_planner *planner, arena *from) {
  const quick_needs *needs = &planner->needs;
  counts n = count_most(needs);
  TAKE(from, planner->kept.fault, 1);
  TAKE(from, planner->kept.stamp, 1);
  TAKE(from, planner->kept.touched, needs->touched ? n.ids : 0);
  TAKE(from, planner->kept.start, n.mixed_elements);
  TAKE(from, planner->kept.rows, n.entries);
  for (int i = 0; i < needs->n_tilings; i++) {
    TAKE(from, planner->kept.tilings[i].order, n.elements);
    TAKE(from, planner->kept.tilings[i].entry_start, n.mixed_elements);
    if (needs->sums)
      lay_out_seats(&planner->kept.seats[i], from, n, needs->nodes);
  }
  if (needs->colors) {
    TAKE(from, planner->kept.color_start, n.elements + 1);
    TAKE(from, planner->kept.tile_start, n.elements + 1);
    TAKE(from, planner->kept.step_start, n.elements + 1);
    TAKE(from, planner->kept.elements, n.elements);
  }
  if (needs->colors && needs->n_tilings) {
    TAKE(from, planner->kept.flat_color_start, n.elements + 1);
    TAKE(from, planner->kept.flat_elements, n.elements);
    TAKE(from, planner->kept.identity, n.elements + 1);
  }
}

static void lay_out_coloring(quick_planner *planner, arena *from, counts n) {
  epoch_task *task = &planner->work.coloring;
  TAKE(from, task->facts, 1);
  TAKE(from, task->waiting, n.elements);
  TAKE(from, task->claim, n.elements);
  TAKE(from, task->degree, n.ids);
  TAKE(from, task->masks, max64(n.ids, n.entries));
  TAKE(from, task->bands, n.entries);
  TAKE(from, task->band_ids, n.entries);
  TAKE(from, task->cells, leader_cells((uint32_t)n.entries));
  TAKE(from, planner->work.distinct, n.entries);
  if (!planner->needs.n_tilings)
    return;
  TAKE(from, planner->work.stepping.ids, n.entries);
  TAKE(from, planner->work.stepping.start, n.tiles);
  TAKE(from, planner->work.stepping.length, n.tiles);
  TAKE(from, planner->work.tile_color, n.tiles);
  TAKE(from, planner->work.tile_place, n.tiles);
}

static void lay_out_stages(quick_planner *planner, arena *from, counts n) {
  const quick_needs *needs = &planner->needs;
  size_t first = from->used;
  TAKE(from, planner->work.numbering.granules, n.sparse_entries);
  TAKE(from, planner->work.numbering.cells, leader_cells((uint32_t)n.sparse_entries));
  from->used = first;
  if (needs->n_tilings) {
    TAKE(from, planner->work.curve, 1);
    TAKE(from, planner->work.seeds.labels, n.ids);
    TAKE(from, planner->work.seeds.has_spread, n.elements);
    TAKE(from, planner->work.seeds.moved, MOST_HOPS);
    TAKE(from, planner->work.seeds.key_of_seed, (n.elements >> FINEST_SHIFT) + 1);
  }
  from->used = first;
  if (needs->sums) {
    TAKE(from, planner->work.seating.listed_ids, n.entries);
    TAKE(from, planner->work.seating.listed_degrees, n.entries);
    TAKE(from, planner->work.seating.listed_nodes, needs->nodes ? n.entries : 0);
    TAKE(from, planner->work.seating.first_row, n.tiles + 1);
    TAKE(from, planner->work.seating.n_listings, n.ids + 1);
  }
  from->used = first;
  if (needs->colors)
    lay_out_coloring(planner, from, n);
}

static void lay_out_workspace(quick_planner *planner, arena *from) {
  const quick_needs *needs = &planner->needs;
  counts n = count_most(needs);
  int64_t sorted = needs->n_tilings || needs->colors ? n.elements + 1 : 0;
  queue *to = &planner->queue;
  to->spare_bytes =
      to->device->steps->spare_bytes(to, sorted, max64(n.ids, max64(n.tiles, n.elements + 1)) + 1);
  to->spare = arena_take(from, 1, to->spare_bytes);
  TAKE(from, planner->work.facts, 1);
  TAKE(from, planner->work.ids, n.sparse_entries);
  TAKE(from, planner->work.granule_ids, needs->granule > 1 ? n.entries : 0);
  TAKE(from, planner->work.tile, needs->n_tilings ? n.elements : 0);
  TAKE(from, planner->work.first_place, n.tiles + 1);
  TAKE(from, planner->work.color, needs->colors ? n.elements : 0);
  TAKE(from, planner->work.step, needs->colors ? n.elements : 0);
  TAKE(from, planner->work.numbers, sorted);
  TAKE(from, planner->work.keys, sorted);
  TAKE(from, planner->work.sorted_keys, sorted);
  TAKE(from, planner->work.items, sorted);
  TAKE(from, planner->work.sums, sorted);
  lay_out_stages(planner, from, n);
}

static colorsched_status allocate(quick_planner *planner, quick_block *block,
                                  void (*lay_out)(quick_planner *, arena *)) {
  arena counted = {0};
  lay_out(planner, &counted);
  TRY(planner->queue.status);
  block->bytes = counted.most + ARRAY_ALIGNMENT;
  TRY(allocator_take(&planner->memory, block->bytes, &block->memory, planner->queue.error));
  lay_out(planner,
          &(arena){.memory = (char *)block->memory + -(uintptr_t)block->memory % ARRAY_ALIGNMENT});
  return COLORSCHED_OK;
}

colorsched_status quick_open(quick_planner *planner, allocator memory, int threads,
                             quick_needs needs, void *stream, colorsched_error *error) {
  planner->memory = memory;
  planner->needs = needs;
  planner->queue =
      (queue){.device = memory.device, .stream = stream, .threads = threads, .error = error};
  TRY(allocate(planner, &planner->tables, lay_out_tables));
  TRY(allocate(planner, &planner->workspace, lay_out_workspace));
  enqueue_clear(&planner->queue, planner->kept.fault, sizeof *planner->kept.fault);
  if (needs.n_tilings || needs.colors) {
    number_task numbers = {needs.most.elements + 1U, planner->work.numbers};
    enqueue_count_up(&planner->queue, &numbers, numbers.count);
  }
  return planner->queue.status;
}

static void give_back(quick_planner *planner, quick_block *block) {
  allocator_give_back(&planner->memory, block->memory, block->bytes);
  *block = (quick_block){0};
}

void quick_drop_workspace(quick_planner *planner) { give_back(planner, &planner->workspace); }

void quick_close(quick_planner *planner) {
  give_back(planner, &planner->workspace);
  give_back(planner, &planner->tables);
}
