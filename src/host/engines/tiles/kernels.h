/* Kernels that lay tiles out in jagged diagonals. All but the last piece of a long row are full,
 * and come first in their tile. */
#ifndef COLORSCHED_ENGINES_TILES_KERNELS_H
#define COLORSCHED_ENGINES_TILES_KERNELS_H

#include "engines/gather/kernels.h"
#include "engines/relay_kernels.h"
#include "engines/tiles/banks.h"

typedef struct layout_facts {
  uint32_t end_row; /* of all local rows, between which there are gaps */
  uint32_t most_rows;
  uint32_t has_pieces;
} layout_facts;

/* The arrays are those of colorsched_detail_jagged. The positions replace from.local. */
typedef struct layout_task {
  listed_tiles from;
  const int32_t *order; /* of a relay, or NULL */
  first_writers first;
  int32_t first_partial;
  bool avoids_banks; /* otherwise a row's values keep their input order */
  colorsched_detail_tile *tiles;
  uint16_t *diagonals;
  uint8_t *degrees;
  int32_t *targets;
  uint16_t *next_piece; /* NULL unless there are no partials */
  int32_t *node_rows;
  uint16_t *nodes;
  int32_t *row_of; /* per local row: its row if it has a partial, else ~row; -1 in a gap */
  layout_facts *facts;
} layout_task;

/* By falling degree. Among rows of one degree the seams come last, so that they write together. */
enum { N_KEYS = 2 * MAX_DEGREE };

/* Five arrays follow it, of 16 bits per entry. */
typedef struct __attribute__((aligned(8))) layout_head {
  uint32_t n_full; /* leading pieces */
  uint16_t key_start[N_KEYS];
  uint16_t diagonals[MAX_DEGREE];
} layout_head;

typedef struct layout_workspace {
  layout_head *head;
  uint16_t *local;  /* per entry: its listed row, and later its local one */
  uint16_t *rank;   /* per entry, within its row */
  uint16_t *degree; /* per listed row */
  uint16_t *key;    /* likewise; later the local row of its first piece */
  uint16_t *last;   /* likewise: its rank within the key, and later that of its last piece */
} layout_workspace;

static inline size_t layout_bytes(int32_t max_entries) {
  return sizeof(layout_head) + 10 * ((size_t)max_entries + 3);
}

PORTABLE uint32_t leading_pieces(uint32_t degree) { return (degree - 1) / MAX_DEGREE; }

PORTABLE void sum_diagonals(layout_head *head, uint32_t n_rows) {
  counts_into_starts(head->key_start, N_KEYS, head->n_full);
  for (uint32_t rank = 0, start = 0; rank < MAX_DEGREE; rank++) {
    head->diagonals[rank] = (uint16_t)start;
    start += rank ? head->key_start[N_KEYS - 2 * rank] : n_rows;
  }
}

PORTABLE void sort_local_rows(const layout_task *task, int32_t n_entries, const int32_t *rows,
                              int32_t n_listed, layout_workspace own) {
  team_rank_keys(own.local, n_entries, own.degree, own.rank);
  team_sync();
  TEAM_EACH(i, n_listed) {
    uint32_t degree = own.degree[i];
    bool is_seam = !task->next_piece &&
                   (!task->targets || degree > MAX_DEGREE || task->from.n_tiles[rows[i]] > 1);
    own.key[i] = (uint16_t)(N_KEYS - 2 - 2 * ((degree - 1) % MAX_DEGREE) + is_seam);
    if (degree > MAX_DEGREE)
      team_add(&own.head->n_full, leading_pieces(degree));
  }
  team_sync();
  team_rank_keys(own.key, n_listed, own.head->key_start, own.last);
  team_sync();
  if (team_rank() == 0)
    sum_diagonals(own.head, own.head->n_full + n_listed);
  team_sync();
}

PORTABLE void list_pieces(const layout_task *task, uint32_t tile, int32_t first_row, int32_t row,
                          int32_t listed, layout_workspace own) {
  uint32_t degree = own.degree[listed];
  uint32_t n_leading = leading_pieces(degree);
  bool is_seam = own.key[listed] % 2;
  uint32_t last = own.last[listed] += own.head->key_start[own.key[listed]];
  uint32_t first = 0;
  for (int32_t before = 0; n_leading && before < listed; before++)
    first += leading_pieces(own.degree[before]);
  own.key[listed] = (uint16_t)first;
  int32_t target = relay_target(task->first, row, tile, lists_caller_row(&task->from.of.sets, row));
  for (uint32_t i = 0; i <= n_leading; i++) {
    int32_t number = first_row + (int32_t)(i < n_leading ? first + i : last);
    task->degrees[number] = (uint8_t)lesser(MAX_DEGREE, degree - i * MAX_DEGREE);
    task->row_of[number] = is_seam ? row : ~row;
    if (task->targets)
      task->targets[number] = is_seam ? ~(task->first_partial + number)
                              : i     ? (int32_t)COLORSCHED_DETAIL_NO_TARGET
                                      : target;
    if (task->next_piece)
      task->next_piece[number] = (uint16_t)(i == n_leading      ? (uint32_t)SKIP
                                            : i + 1 < n_leading ? first + i + 1
                                                                : last);
  }
}

PORTABLE void list_nodes(const layout_task *task, const colorsched_detail_tile *tile,
                         layout_workspace own) {
  uint16_t *node = own.rank;
  if (task->avoids_banks && team_rank() == 0)
    number_nodes(own.local, tile->n_entries, task->from.of.unit_size,
                 task->degrees + tile->first_row, tile->n_rows, node, own.degree);
  team_sync();
  TEAM_EACH(i, tile->n_entries)
    task->nodes[tile->first_entry + i] =
        task->avoids_banks && own.local[i] != SKIP ? node[own.local[i]] : own.local[i];
  TEAM_EACH(i, tile->n_rows) {
    int32_t row = colorsched_detail_relayed_row(task->row_of[tile->first_row + i]);
    task->node_rows[tile->first_row + (task->avoids_banks ? node[i] : i)] =
        lists_caller_row(&task->from.of.sets, row);
  }
  team_sync();
}

PORTABLE void list_positions(const layout_task *task, const colorsched_detail_tile *tile,
                             layout_workspace own) {
  if (task->avoids_banks) {
    uint64_t *free_ranks = (uint64_t *)own.rank;
    TEAM_EACH(row, tile->n_rows)
      free_ranks[row] = UINT64_MAX >> (64 - task->degrees[tile->first_row + row]);
    team_sync();
    if (team_rank() == 0)
      pick_positions(own.local, tile->n_entries, task->from.of.unit_size, own.head->diagonals,
                     free_ranks);
    team_sync();
  }
  TEAM_EACH(i, tile->n_entries) {
    bool is_final = task->avoids_banks || own.local[i] == SKIP;
    task->from.local[tile->first_entry + i] =
        (uint16_t)(own.local[i] + (is_final ? 0 : own.head->diagonals[own.rank[i] % MAX_DEGREE]));
  }
}

/* A tile's local rows have room for as many leading pieces as its entries could make. */
PORTABLE void lay_out_tile(const layout_task *task, uint32_t place, char *workspace) {
  uint32_t number = task->order ? (uint32_t)task->order[place] : place;
  colorsched_detail_tile tile = task->from.of.tiles[number];
  const uint32_t *start = task->from.start + number;
  const int32_t *rows = task->from.rows + tile.first_entry;
  int32_t n_listed = (int32_t)(start[1] - start[0]);
  int32_t n = (tile.n_entries + 3) / 4 * 4;
  uint16_t *local = (uint16_t *)((layout_head *)workspace + 1);
  layout_workspace own = {
      (layout_head *)workspace, local, local + n, local + 2 * n, local + 3 * n, local + 4 * n};
  TEAM_EACH(i, tile.n_entries) {
    local[i] = task->from.local[tile.first_entry + i];
    own.degree[i] = 0;
  }
  TEAM_EACH(key, N_KEYS)
    own.head->key_start[key] = 0;
  if (team_rank() == 0)
    own.head->n_full = 0;
  team_sync();
  sort_local_rows(task, tile.n_entries, rows, n_listed, own);
  tile.first_row = (int32_t)start[0] + tile.first_entry / MAX_DEGREE;
  tile.n_rows = n_listed + (int32_t)own.head->n_full;
  int32_t end_row = (int32_t)start[1] + (tile.first_entry + tile.n_entries) / MAX_DEGREE;
  TEAM_EACH(i, n_listed)
    list_pieces(task, number, tile.first_row, rows[i], i, own);
  TEAM_EACH(gap, end_row - tile.first_row - tile.n_rows)
    task->row_of[tile.first_row + tile.n_rows + gap] = -1;
  TEAM_EACH(rank, MAX_DEGREE)
    task->diagonals[(int64_t)place * MAX_DEGREE + rank] = own.head->diagonals[rank];
  team_sync();
  TEAM_EACH(i, tile.n_entries) {
    uint32_t listed = local[i];
    if (listed != SKIP)
      local[i] = own.rank[i] / MAX_DEGREE < (int32_t)leading_pieces(own.degree[listed])
                     ? (uint16_t)(own.key[listed] + own.rank[i] / MAX_DEGREE)
                     : own.last[listed];
  }
  team_sync();
  if (task->nodes)
    list_nodes(task, &tile, own);
  list_positions(task, &tile, own);
  if (team_rank() == 0) {
    task->tiles[place] = tile;
    global_max(&task->facts->end_row, (uint32_t)end_row);
    global_max(&task->facts->most_rows, (uint32_t)tile.n_rows);
    global_max(&task->facts->has_pieces, tile.n_rows > n_listed);
  }
}
TEAM_KERNEL(lay_out_tile, layout_task)

typedef struct range_task {
  uint32_t n_partials;
  const int32_t *row_of;
  device_groups by_row;
  uint32_t n_grouped;
  uint32_t span;
  int32_t *range; /* per partial; -1 in a gap */
} range_task;

/* A range begins only where a piece does, so that the pieces are those of a gather. */
PORTABLE void label_ranges(const range_task *task) {
  GLOBAL_EACH(partial, task->n_partials)
    if (task->row_of[partial] < 0)
      task->range[partial] = -1;
  GLOBAL_EACH(place, task->n_grouped) {
    int32_t partial = task->by_row.members[place];
    uint32_t within = (place - task->by_row.start[task->row_of[partial]]) % MAX_DEGREE;
    task->range[partial] = (int32_t)((place - within) / task->span);
  }
}
KERNEL(label_ranges, range_task, ALONE)

#endif
