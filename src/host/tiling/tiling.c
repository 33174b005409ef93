#include "tiling/tiling.h"

#include "support/numbers.h"

tile_order order_tiles(queue *to, const lists *sets, tile_labels labels, arena *members) {
  tile_order out = {.n_tiles = labels.n_tiles, .cap = labels.cap};
  if (labels.count)
    out.n_tiles = (int32_t)queue_count(to, labels.count, labels.n_tiles);
  TAKE(to, out.tiles.start, out.n_tiles + 1LL);
  if (!labels.ascend)
    out.tiles.members = queue_take(to, members, sets->n_elements, sizeof(int32_t));
  enqueue_group(to, labels.tile, sets->n_elements, out.n_tiles, out.tiles);
  return out;
}

tiling list_tiles(queue *to, const lists *sets, tile_order order, int32_t capacity, bool for_sums) {
  arena *into = for_sums ? to->tables : &to->work;
  int32_t arity = max32(sets->max_arity, 1);
  int32_t fullest = max32(sets->start ? order.cap : order.cap / arity * arity, arity);
  bool divides = for_sums && arity > capacity;
  bool by_entry = sets->start || divides;
  outline_task task = {
      .out = {.sets = *sets,
              .n_tiles = order.n_tiles,
              .max_entries = (int32_t)min64(min32(fullest, capacity), sets->n_entries),
              .unit_size = by_entry ? 1 : arity,
              .elements = order.tiles.members,
              .units = order.tiles.members},
      .n_groups = (uint32_t)order.n_tiles,
      .first_place = order.tiles.start};
  tiling *out = &task.out;
  if (sets->start) {
    out->entry_start = queue_take(to, into, sets->n_elements + 1LL, sizeof(int32_t));
    enqueue_list_arities(to, &task, sets->n_elements);
    enqueue_starts(to, (uint32_t *)out->entry_start, sets->n_elements);
  }
  if (divides && out->max_entries > 1) {
    TAKE(to, task.first_tile, order.n_tiles + 1LL);
    enqueue_count_parts(to, &task, order.n_tiles);
    enqueue_starts(to, task.first_tile, order.n_tiles);
    out->n_tiles = (int32_t)queue_count(to, task.first_tile + order.n_tiles,
                                        order.n_tiles + sets->n_entries / out->max_entries);
  }
  TAKE(to, out->tiles, out->n_tiles);
  enqueue_outline_tiles(to, &task, out->n_tiles);
  if (by_entry && out->elements) {
    out->units = queue_take(to, into, sets->n_entries, sizeof(int32_t));
    enqueue_list_units(to, out, out->n_tiles, 0);
  }
  return *out;
}

listed_tiles list_tile_rows(queue *to, const tiling *tiles, arena *local) {
  listed_tiles out = {*tiles,
                      .local = queue_take(to, local, tiles->sets.n_entries, sizeof(uint16_t))};
  TAKE(to, out.start, tiles->n_tiles + 1LL);
  TAKE(to, out.rows, tiles->sets.n_entries);
  TAKE_ZEROS(to, out.n_tiles, tiles->sets.n_rows);
  TAKE_ZEROS(to, out.facts, 1);
  enqueue_number_rows(to, &out, tiles->n_tiles, numbering_bytes(tiles->max_entries));
  enqueue_starts(to, out.start, tiles->n_tiles);
  return out;
}

tile_facts facts_of_tiles(queue *to, const listed_tiles *rows) {
  tile_facts facts = {0};
  queue_copy(to, &facts, rows->facts, sizeof facts);
  return facts;
}
