/* A team's copy of one tile, in which it tells the tile's rows apart. */
#ifndef COLORSCHED_QUICK_STEPS_TILE_ROOM_H
#define COLORSCHED_QUICK_STEPS_TILE_ROOM_H

#include "colorsched/detail/seating.h"
#include "quick/steps/cut.h"

enum {
  ROOM_ENTRIES = COLORSCHED_MAX_QUICK_TILE_ENTRIES,
  PIECE_VALUES = COLORSCHED_DETAIL_MAX_DEGREE,
  NO_LEADER = COLORSCHED_DETAIL_SKIP
};

/* It fits the 64 KiB of shared memory that every GPU has. Later stages overlay earlier ones. */
typedef struct tile_room {
  union {
    struct {
      int32_t ids[ROOM_ENTRIES];
      union {
        uint32_t cells[ROOM_ENTRIES + ROOM_ENTRIES / 2 + 1];
        struct {
          uint16_t degree[ROOM_ENTRIES]; /* per leader */
          uint16_t node[ROOM_ENTRIES];   /* likewise */
          uint16_t rank[ROOM_ENTRIES];
        } rows;
      } then;
    } seats;
    struct {
      uint64_t taken[ROOM_ENTRIES]; /* per leader, as is `next` */
      uint16_t next[ROOM_ENTRIES];
    } steps;
  } stage;
  uint16_t leader[ROOM_ENTRIES];
  uint32_t n_pieces[PIECE_VALUES + 1]; /* by degree; at 0, a counter for anything else */
  uint32_t n_longer[PIECE_VALUES + 1];
  uint32_t diagonal[PIECE_VALUES];
} tile_room;

PORTABLE int32_t entry_at_place(const quick_sets *sets, const quick_tiling *tiling, int32_t place) {
  return tiling->entry_start ? tiling->entry_start[place] : place * sets->max_arity;
}

PORTABLE uint32_t element_at_place(const quick_tiling *tiling, int32_t place) {
  return (uint32_t)(tiling->order ? tiling->order[place] : place);
}

/* With its elements and entries alone. */
PORTABLE colorsched_detail_tile outline_tile(const quick_sets *sets, const quick_tiling *tiling,
                                             uint32_t number) {
  colorsched_detail_tile tile = {0, 0, 0, 0, 0, 0, 0, 0, 0};
  if (tiling->first_place) {
    int32_t end = (int32_t)tiling->first_place[lesser(number + 1, (uint32_t)tiling->n_tiles)];
    tile.first_element = (int32_t)tiling->first_place[lesser(number, (uint32_t)tiling->n_tiles)];
    tile.n_elements = end - tile.first_element;
    tile.first_entry = entry_at_place(sets, tiling, tile.first_element);
    tile.n_entries = entry_at_place(sets, tiling, end) - tile.first_entry;
  } else {
    uint32_t all = (uint32_t)count_entries(sets);
    tile.first_entry = (int32_t)lesser(number * ROOM_ENTRIES, all);
    tile.n_entries = (int32_t)lesser(ROOM_ENTRIES, all - (uint32_t)tile.first_entry);
  }
  return tile;
}

/* Copies a tile's ids. For mixed sets `entries`, unless NULL, learns where each came from. */
PORTABLE void copy_ids(const quick_sets *sets, const quick_tiling *tiling,
                       const colorsched_detail_tile *tile, int32_t *ids, int32_t *entries) {
  if (!tiling->order) {
    TEAM_EACH(i, tile->n_entries) {
      ids[i] = sets->ids[tile->first_entry + i];
      if (entries && sets->start)
        entries[tile->first_entry + i] = tile->first_entry + i;
    }
  } else if (!tiling->entry_start) {
    uint32_t arity = greater(1, (uint32_t)sets->max_arity);
    uint32_t inverse = ((1U << 31) + arity - 1) / arity;
    TEAM_EACH(i, tile->n_entries) {
      uint32_t place = scale_below(2 * (uint32_t)i, inverse);
      ids[i] = sets->ids[((uint32_t)tiling->order[tile->first_element + place] - place) * arity +
                         (uint32_t)i];
    }
  } else {
    TEAM_EACH(i, tile->n_elements) {
      uint32_t element = element_at_place(tiling, tile->first_element + i);
      int32_t to = tiling->entry_start[tile->first_element + i];
      for (int32_t from = sets->start[element]; from < sets->start[element + 1]; from++, to++) {
        ids[to - tile->first_entry] = sets->ids[from];
        if (entries)
          entries[to] = from;
      }
    }
  }
}

/* Fills the room's ids and leaders. The tile must fit it. */
PORTABLE void enter_tile(const quick_sets *sets, const quick_tiling *tiling,
                         const colorsched_detail_tile *tile, int32_t *entries, tile_room *room) {
  int32_t *ids = room->stage.seats.ids;
  leader_table table = {room->stage.seats.then.cells, leader_cells((uint32_t)tile->n_entries), ids,
                        NULL, true};
  copy_ids(sets, tiling, tile, ids, entries);
  TEAM_EACH(cell, (int32_t)table.size)
    table.cells[cell] = 0;
  TEAM_EACH(degree, PIECE_VALUES + 1)
    room->n_pieces[degree] = 0;
  team_sync();
  TEAM_EACH(i, tile->n_entries)
    room->leader[i] = ids[i] < 0 ? (uint16_t)NO_LEADER : (uint16_t)find_leader(table, i);
  team_sync();
}

#endif
