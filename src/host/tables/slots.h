/* Gives each entry of one tile its slot in shared memory. */
#ifndef COLORSCHED_TABLES_SLOTS_H
#define COLORSCHED_TABLES_SLOTS_H

#include "tables/tables.h"

/* One thread's work space. */
typedef struct slot_picker {
  uint16_t place[COLORSCHED_MAX_TILE_ENTRIES];      /* per local row: its place once sorted */
  uint64_t free_ranks[COLORSCHED_MAX_TILE_ENTRIES]; /* per place */
} slot_picker;

/* `degrees` are in sorted order. `slots` holds each entry's local row, and gets its slot. Threads
 * take `arity` entries each. */
void pick_slots(slot_picker *picker, const colorsched_detail_tile *tile, const uint8_t *degrees,
                int32_t arity, uint16_t *diagonals, uint16_t *slots);

#endif
