/* Kernels that build one level of a gather. */
#ifndef COLORSCHED_ENGINES_GATHER_KERNELS_H
#define COLORSCHED_ENGINES_GATHER_KERNELS_H

#include "tiling/kernels.h"

enum { MAX_DEGREE = COLORSCHED_DETAIL_MAX_DEGREE, SLICE = COLORSCHED_DETAIL_SLICE };

/* Pieces are sorted by length within a window: enough to make slices even, while the rows that
 * run together stay neighbors. */
enum { WINDOW = 256 };

/* Up to MAX_DEGREE of one row's sources. */
typedef struct row_piece {
  uint32_t first;
  uint32_t length;
} row_piece;

typedef struct level_task {
  lists sets;
  const uint32_t *whole_start; /* of the first level */
  device_groups sources;       /* by row; past the first level, each place is its own member */
  int32_t first_source;
  uint32_t *first_piece; /* per row, and one more */
  uint32_t *next_start;  /* likewise: its first partial, if it has several pieces */
  int32_t first_partial;
  uint32_t n_pieces; /* may be a bound */
  row_piece *pieces;
  int32_t *targets;
  int32_t *degrees;
  uint32_t *slice_start;
  int32_t *sliced;
} level_task;

PORTABLE void count_pieces(const level_task *task) {
  GLOBAL_EACH(row, task->sets.n_rows) {
    uint32_t length = task->sources.start[row + 1] - task->sources.start[row];
    uint32_t n = task->first_piece[row] = (length + MAX_DEGREE - 1) / MAX_DEGREE;
    task->next_start[row] = n > 1 ? n : 0;
  }
}
KERNEL(count_pieces, level_task, ALONE)

typedef struct window_workspace {
  uint32_t row[WINDOW];
  uint16_t lack[WINDOW]; /* of a full piece */
  uint16_t rank[WINDOW];
  uint16_t count[MAX_DEGREE + 1];
} window_workspace;

PORTABLE row_piece piece_of(const level_task *task, uint32_t row, uint32_t number) {
  row_piece found = {0, 0};
  if (row < (uint32_t)task->sets.n_rows) {
    found.first = task->sources.start[row] + (number - task->first_piece[row]) * MAX_DEGREE;
    found.length = lesser(MAX_DEGREE, task->sources.start[row + 1] - found.first);
  }
  return found;
}

PORTABLE void sort_window(const level_task *task, uint32_t window, char *workspace) {
  window_workspace *own = (window_workspace *)workspace;
  uint32_t first = window * WINDOW;
  int32_t n = (int32_t)lesser(WINDOW, task->n_pieces - first);
  TEAM_EACH(i, n) {
    own->row[i] = group_at(task->first_piece, (uint32_t)task->sets.n_rows, first + i);
    own->lack[i] = (uint16_t)(MAX_DEGREE - piece_of(task, own->row[i], first + i).length);
  }
  TEAM_EACH(lack, MAX_DEGREE + 1)
    own->count[lack] = 0;
  team_sync();
  team_rank_keys(own->lack, n, own->count, own->rank);
  team_sync();
  if (team_rank() == 0)
    counts_into_starts(own->count, MAX_DEGREE + 1, 0);
  team_sync();
  TEAM_EACH(i, n) {
    uint32_t row = own->row[i];
    uint32_t place = first + own->count[own->lack[i]] + own->rank[i];
    row_piece mine = task->pieces[place] = piece_of(task, row, first + i);
    if (place % SLICE == 0)
      task->slice_start[place / SLICE] = mine.length;
    task->targets[place] = !mine.length ? 0
                           : task->next_start[row + 1] == task->next_start[row]
                               ? lists_caller_row(&task->sets, (int32_t)row)
                               : ~(int32_t)(task->first_partial + task->next_start[row] + first +
                                            i - task->first_piece[row]);
    if (task->degrees && mine.length)
      task->degrees[place] = (int32_t)(task->whole_start[row + 1] - task->whole_start[row]);
  }
}
TEAM_KERNEL(sort_window, level_task)

PORTABLE void fill_slices(const level_task *task) {
  GLOBAL_EACH(place, (task->n_pieces + SLICE - 1) / SLICE * SLICE) {
    const row_piece none = {0, 0};
    row_piece mine = place < task->n_pieces ? task->pieces[place] : none;
    const uint32_t *start = task->slice_start + place / SLICE;
    int32_t *sources = task->sliced + (int64_t)start[0] * SLICE + place % SLICE;
    const int32_t *members = task->sources.members;
    for (uint32_t j = 0, n = start[1] - start[0], at = mine.first; j < n; j++, at++)
      sources[j * SLICE] =
          j < mine.length ? task->first_source + (members ? members[at] : (int32_t)at) : -1;
  }
}
KERNEL(fill_slices, level_task, ALONE)

/* Groups items by their rows in time that follows their true count, which a sort cannot where the
 * host knows only a bound. No row should have very many. */
typedef struct placing_task {
  const int32_t *row_of;
  const uint32_t *n_items;
  uint32_t n_rows;
  device_groups out;
  uint32_t *n_placed;  /* per row; starts as zeros */
  uint32_t *long_rows; /* after their count, which starts as 0 */
  uint32_t n_teams;
  int32_t *spare;
} placing_task;

PORTABLE void count_items(const placing_task *task) {
  GLOBAL_EACH(i, *task->n_items)
    if (task->row_of[i] >= 0)
      global_add(task->out.start + task->row_of[i], 1);
}
KERNEL(count_items, placing_task, ALONE)

PORTABLE void place_items(const placing_task *task) {
  GLOBAL_EACH(i, *task->n_items)
    if (task->row_of[i] >= 0)
      task->out.members[task->out.start[task->row_of[i]] +
                        global_add(task->n_placed + task->row_of[i], 1)] = (int32_t)i;
}
KERNEL(place_items, placing_task, ALONE)

/* They arrive nearly in order, which suits an insertion sort. */
PORTABLE void sort_short_rows(const placing_task *task) {
  GLOBAL_EACH(row, task->n_rows) {
    int32_t *items = task->out.members + task->out.start[row];
    uint32_t n = task->out.start[row + 1] - task->out.start[row];
    if (n > MAX_DEGREE)
      task->long_rows[1 + global_add(task->long_rows, 1)] = row;
    for (uint32_t i = 1; n <= MAX_DEGREE && i < n; i++) {
      int32_t moved = items[i];
      uint32_t to = i;
      for (; to && items[to - 1] > moved; to--)
        items[to] = items[to - 1];
      if (to != i)
        items[to] = moved;
    }
  }
}
KERNEL(sort_short_rows, placing_task, ALONE)

PORTABLE void sort_long_rows(const placing_task *task, uint32_t team, char *workspace) {
  (void)workspace;
  for (uint32_t i = team; i < task->long_rows[0]; i += task->n_teams) {
    const uint32_t *start = task->out.start + task->long_rows[1 + i];
    team_sort(task->out.members + start[0], start[1] - start[0], task->spare + start[0]);
  }
}
TEAM_KERNEL(sort_long_rows, placing_task)

#endif
