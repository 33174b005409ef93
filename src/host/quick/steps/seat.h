/* Steps that build the tables of the quick-tiles engine. Within a tile a row's values keep their
 * input order, and its partials keep the order of the tiles. */
#ifndef COLORSCHED_QUICK_STEPS_SEAT_H
#define COLORSCHED_QUICK_STEPS_SEAT_H

#include "colorsched/detail/engines/quick_tiles.h"
#include "quick/steps/tile_room.h"

/* The writable arrays behind a colorsched_detail_quick_tiles. */
typedef struct seat_arrays {
  colorsched_detail_tile *tiles;
  int32_t *entries;
  uint16_t *seats;
  uint16_t *diagonals;
  uint8_t *degrees;
  int32_t *targets;
  int32_t *node_rows; /* NULL unless `apply` is to run, as is `nodes` */
  uint16_t *nodes;
  uint32_t *id_start;
  int32_t *partials;
  uint32_t *long_ids;
} seat_arrays;

typedef struct seat_task {
  quick_sets sets;
  quick_tiling tiling;
  const read_facts *facts;
  seat_arrays out;
  /* Each tile's local rows, from its first entry on. */
  int32_t *listed_ids;
  uint8_t *listed_degrees;
  uint16_t *listed_nodes;
  uint32_t *first_row;  /* per tile, and one more; at first how many it has */
  uint32_t *n_listings; /* per id, and one more; starts as zeros */
  uint32_t n_long_teams;
} seat_task;

/* If an element fits no room, the tiles are runs of entries. For mixed sets only the device knows.
 */
PORTABLE quick_tiling tiling_to_seat(const seat_task *task) {
  quick_tiling runs = {0, 0, NULL, NULL, NULL};
  return task->sets.start && task->facts->most_arity > ROOM_ENTRIES ? runs : task->tiling;
}

PORTABLE void count_pieces(const colorsched_detail_tile *tile, tile_room *room) {
  uint16_t *degree = room->stage.seats.then.rows.degree;
  TEAM_EACH(i, tile->n_entries)
    degree[i] = 0;
  team_sync();
  team_rank_keys(room->leader, tile->n_entries, degree, room->stage.seats.then.rows.rank);
  team_sync();
  TEAM_EACH(i, tile->n_entries) {
    if (degree[i] >= PIECE_VALUES)
      team_add(room->n_pieces + PIECE_VALUES, degree[i] / PIECE_VALUES);
    if (degree[i] % PIECE_VALUES)
      team_add(room->n_pieces + degree[i] % PIECE_VALUES, 1);
  }
  team_sync();
  TEAM_EACH(rank, PIECE_VALUES + 1) {
    uint32_t longer = 0;
    uint32_t seats_before = 0;
    for (int32_t d = 1; d <= PIECE_VALUES; d++) {
      longer += d > rank ? room->n_pieces[d] : 0;
      seats_before += room->n_pieces[d] * lesser((uint32_t)d, (uint32_t)rank);
    }
    room->n_longer[rank] = longer;
    if (rank < PIECE_VALUES)
      room->diagonal[rank] = seats_before;
  }
  team_sync();
}

/* Gives `count` pieces of one degree consecutive local rows and nodes, and returns the first row.
 */
PORTABLE uint32_t list_pieces(const seat_task *task, int32_t first_entry, int32_t id, uint32_t node,
                              uint32_t degree, uint32_t count, tile_room *room) {
  if (!count || !degree)
    return 0;
  uint32_t first = room->n_longer[degree - 1] - team_add(room->n_pieces + degree, 0 - count);
  for (uint32_t i = 0; i < count; i++) {
    task->listed_ids[first_entry + first + i] = id;
    task->listed_degrees[first_entry + first + i] = (uint8_t)degree;
    if (task->out.nodes)
      task->listed_nodes[first_entry + first + i] = (uint16_t)(node + i);
  }
  return first;
}

/* In place of its id, the leader then keeps the local rows of its first full piece and of the rest.
 * Nodes are numbered as they appear, so that neighboring elements read different banks. */
PORTABLE void list_row(const seat_task *task, int32_t first_entry, int32_t leader,
                       tile_room *room) {
  uint32_t degree = room->stage.seats.then.rows.degree[leader];
  int32_t id = room->stage.seats.ids[leader];
  uint32_t n_full = degree / PIECE_VALUES;
  uint32_t n_pieces = (degree + PIECE_VALUES - 1) / PIECE_VALUES;
  uint32_t node = task->out.nodes ? team_add(room->n_pieces, n_pieces) : 0;
  uint32_t full = list_pieces(task, first_entry, id, node, PIECE_VALUES, n_full, room);
  uint32_t rest = list_pieces(task, first_entry, id, node + n_full, degree % PIECE_VALUES, 1, room);
  crew_add(task->n_listings + id, n_pieces);
  room->stage.seats.then.rows.node[leader] = (uint16_t)node;
  room->stage.seats.ids[leader] = (int32_t)(full | rest << 16);
}

PORTABLE void seat_tile(const seat_task *task, uint32_t number, tile_room *room) {
  quick_tiling tiling = tiling_to_seat(task);
  colorsched_detail_tile tile = outline_tile(&task->sets, &tiling, number);
  enter_tile(&task->sets, &tiling, &tile, task->out.entries, room);
  count_pieces(&tile, room);
  const uint16_t *degree = room->stage.seats.then.rows.degree;
  const int32_t *ids = room->stage.seats.ids;
  TEAM_EACH(i, tile.n_entries)
    if (degree[i])
      list_row(task, tile.first_entry, i, room);
  team_sync();
  TEAM_EACH(i, tile.n_entries) {
    uint32_t leader = room->leader[i];
    uint32_t node = NO_LEADER;
    uint32_t seat = NO_LEADER;
    if (leader != NO_LEADER) {
      uint32_t rank = room->stage.seats.then.rows.rank[i];
      uint32_t piece = rank / PIECE_VALUES;
      uint32_t rows = (uint32_t)ids[leader];
      node = room->stage.seats.then.rows.node[leader];
      uint32_t row =
          piece < degree[leader] / (uint32_t)PIECE_VALUES ? (rows & 0xffff) + piece : rows >> 16;
      seat = room->diagonal[rank % PIECE_VALUES] + row;
    }
    task->out.seats[tile.first_entry + i] = (uint16_t)seat;
    if (task->out.nodes)
      task->out.nodes[tile.first_entry + i] = (uint16_t)node;
  }
  TEAM_EACH(rank, PIECE_VALUES)
    task->out.diagonals[(int64_t)number * PIECE_VALUES + rank] = (uint16_t)room->diagonal[rank];
  if (team_rank() == 0)
    task->first_row[number] = room->n_longer[0];
}

/* Once all tiles are seated, it is known which rows are seams. A local row's partial has its
 * number.
 */
PORTABLE void link_tile(const seat_task *task, uint32_t number) {
  const seat_arrays *out = &task->out;
  quick_tiling tiling = tiling_to_seat(task);
  colorsched_detail_tile tile = outline_tile(&task->sets, &tiling, number);
  tile.first_row = tile.first_target = (int32_t)task->first_row[number];
  tile.n_rows = tile.n_targets = (uint16_t)(task->first_row[number + 1] - task->first_row[number]);
  if (team_rank() == 0)
    out->tiles[number] = tile;
  if (team_rank() == 0 && number == 0)
    out->long_ids[0] = 0;
  TEAM_EACH(i, tile.n_rows) {
    int32_t id = task->listed_ids[tile.first_entry + i];
    int32_t row = task->sets.row_of_id ? task->sets.row_of_id[id] : id;
    int32_t partial = tile.first_row + i;
    uint32_t end = out->id_start[id + 1];
    bool is_seam = end - out->id_start[id] > 1;
    out->degrees[partial] = task->listed_degrees[tile.first_entry + i];
    out->targets[partial] = is_seam ? ~partial : row;
    if (out->node_rows)
      out->node_rows[tile.first_row + task->listed_nodes[tile.first_entry + i]] = row;
    if (is_seam)
      out->partials[end - crew_add(task->n_listings + id, ~0U)] = partial;
  }
}

/* Partials arrive nearly in order, which suits an insertion sort. */
PORTABLE void sort_short_seams(const seat_task *task) {
  const seat_arrays *out = &task->out;
  CREW_EACH(id, task->sets.n_ids) {
    int32_t *partials = out->partials + out->id_start[id];
    uint32_t n = out->id_start[id + 1] - out->id_start[id];
    if (n > COLORSCHED_DETAIL_SHORT_SEAM) {
      out->long_ids[1 + crew_add(out->long_ids, 1)] = id;
      continue;
    }
    for (uint32_t i = 1; i < n; i++) {
      int32_t moved = partials[i];
      uint32_t to = i;
      for (; to && partials[to - 1] > moved; to--)
        partials[to] = partials[to - 1];
      if (to != i)
        partials[to] = moved;
    }
  }
}

/* A bitonic sort in which every exchange puts the lower first, so it needs no padding. */
PORTABLE void sort_as_team(int32_t *items, int64_t n) {
  for (int64_t block = 2; block < 2 * n; block *= 2)
    for (int64_t half = block / 2; half; half /= 2) {
      for (int64_t pair = team_rank(); pair < (n + half) / 2; pair += team_size()) {
        int64_t low = 2 * pair - (pair & (half - 1));
        int64_t high = half == block / 2 ? low ^ (block - 1) : low + half;
        if (high < n && items[high] < items[low]) {
          int32_t moved = items[low];
          items[low] = items[high];
          items[high] = moved;
        }
      }
      team_sync();
    }
}

PORTABLE void sort_long_seams(const seat_task *task, uint32_t team) {
  const seat_arrays *out = &task->out;
  for (uint32_t i = team; i < out->long_ids[0]; i += task->n_long_teams) {
    const uint32_t *start = out->id_start + out->long_ids[1 + i];
    sort_as_team(out->partials + start[0], start[1] - start[0]);
  }
}

#endif
