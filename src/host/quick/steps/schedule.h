/* Steps that give the elements of a tile their steps, and that turn labels into a schedule. */
#ifndef COLORSCHED_QUICK_STEPS_SCHEDULE_H
#define COLORSCHED_QUICK_STEPS_SCHEDULE_H

#include "quick/steps/tile_room.h"

enum { STEP_BITS = 13 }; /* for 64 steps, and one more per element */

typedef struct step_task {
  quick_sets sets;
  quick_tiling tiling;
  const int32_t *distinct; /* the ids without repeats, for a lone element that fits no room */
  uint32_t *step;
  /* Each tile's distinct ids, as lists to color. */
  int32_t *ids;
  int32_t *start;
  int32_t *length;
} step_task;

/* Each element takes the first of 64 steps that is free, or else one after all on its rows. */
PORTABLE void fit_steps(const step_task *task, const colorsched_detail_tile *tile,
                        tile_room *room) {
  uint64_t *taken = room->stage.steps.taken;
  uint16_t *next = room->stage.steps.next;
  int32_t end = 0;
  for (int32_t place = tile->first_element; place < tile->first_element + tile->n_elements;
       place++) {
    int32_t first = end;
    end = entry_at_place(&task->sets, &task->tiling, place + 1) - tile->first_entry;
    uint64_t busy = 0;
    uint32_t step = 64;
    for (int32_t i = first; i < end; i++)
      if (room->leader[i] != NO_LEADER) {
        busy |= taken[room->leader[i]];
        step = greater(step, next[room->leader[i]]);
      }
    uint64_t bit = ~busy & (busy + 1);
    step = bit ? (uint32_t)count_bits(bit - 1) : step;
    for (int32_t i = first; i < end; i++)
      if (room->leader[i] != NO_LEADER && bit)
        taken[room->leader[i]] |= bit;
      else if (room->leader[i] != NO_LEADER)
        next[room->leader[i]] = (uint16_t)(step + 1);
    task->step[element_at_place(&task->tiling, place)] = step;
  }
}

PORTABLE void step_tile(const step_task *task, uint32_t number, tile_room *room) {
  colorsched_detail_tile tile = outline_tile(&task->sets, &task->tiling, number);
  int32_t *ids = task->ids + tile.first_entry;
  int32_t length = tile.n_entries;
  if (tile.n_entries > ROOM_ENTRIES) {
    uint32_t element = element_at_place(&task->tiling, tile.first_element);
    TEAM_EACH(i, tile.n_entries)
      ids[i] = task->distinct[first_entry_of(&task->sets, element) + i];
    task->step[element] = 0;
  } else {
    enter_tile(&task->sets, &task->tiling, &tile, NULL, room);
    TEAM_EACH(i, tile.n_entries)
      if (room->leader[i] == i)
        ids[team_add(room->n_pieces, 1)] = room->stage.seats.ids[i];
    team_sync();
    length = (int32_t)room->n_pieces[0];
    TEAM_EACH(i, tile.n_entries) {
      room->stage.steps.taken[i] = 0;
      room->stage.steps.next[i] = 0;
    }
    team_sync();
    if (team_rank() == 0)
      fit_steps(task, &tile, room);
  }
  if (team_rank() == 0) {
    task->start[number] = tile.first_entry;
    task->length[number] = length;
  }
}

/* Items that are sorted by a key, and maybe within that by a second. A group has equal keys. */
typedef struct group_task {
  uint32_t n;
  const uint32_t *items;
  const uint32_t *sorted_keys;
  const uint32_t *second_keys; /* per item, or NULL */
  uint32_t *heads;             /* per place, and one more: 1 where a group begins, then summed */
  int32_t *n_groups;
  int32_t *group_start;
  uint32_t *group_of;   /* per item, or NULL */
  uint32_t *place_of;   /* likewise */
  int32_t *first_group; /* per key, and one more, or NULL; the keys then have no gaps */
} group_task;

PORTABLE bool key_changes(const group_task *task, uint32_t place) {
  return !place || place == task->n || task->sorted_keys[place] != task->sorted_keys[place - 1];
}

PORTABLE void mark_groups(const group_task *task) {
  CREW_EACH(place, task->n + 1)
    task->heads[place] = key_changes(task, place) ||
                         (task->second_keys && task->second_keys[task->items[place]] !=
                                                   task->second_keys[task->items[place - 1]]);
}

PORTABLE void list_groups(const group_task *task) {
  CREW_EACH(place, task->n + 1) {
    uint32_t before = task->heads[place];
    if (place == task->n || task->heads[place + 1] > before)
      task->group_start[before] = (int32_t)place;
    if (task->first_group && key_changes(task, place))
      task->first_group[place ? task->sorted_keys[place - 1] + 1 : 0] = (int32_t)before;
    if (place == task->n)
      *task->n_groups = (int32_t)before;
    if (place < task->n && task->group_of)
      task->group_of[task->items[place]] = task->heads[place + 1] - 1;
    if (place < task->n && task->place_of)
      task->place_of[task->items[place]] = place;
  }
}

/* out[i] is table[through[items[i]]]. */
typedef struct look_up_task {
  uint32_t n;
  const uint32_t *items;
  const uint32_t *through;
  const uint32_t *table;
  uint32_t *out;
} look_up_task;

PORTABLE void look_up(const look_up_task *task) {
  CREW_EACH(i, task->n)
    task->out[i] = task->table[task->through[task->items[i]]];
}

#endif
