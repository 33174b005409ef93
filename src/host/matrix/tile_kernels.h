/* Kernels that cut a matrix's rows into tiles, and list each tile's blocks and terms. */
#ifndef COLORSCHED_MATRIX_TILE_KERNELS_H
#define COLORSCHED_MATRIX_TILE_KERNELS_H

#include "colorsched/detail/matrix/layout.h"
#include "parallel/threads.h"

/* One thread cuts a stretch of rows, so the last tile of each is short. */
enum { MOST_TILE_ROWS = 256, STRETCH_ROWS = 1024, NO_BLOCK = COLORSCHED_DETAIL_NO_BLOCK };

/* Sorting a tile's row takes the square of its length. */
enum { MOST_ROW_TERMS = 512 };

/* A block of more terms may be its row's heavy one. */
enum { FEW_TERMS = 4 };

typedef struct row_facts {
  uint32_t most_rows, most_strips, most_blocks, most_terms;
  uint32_t has_long_rows;
} row_facts;

/* It writes the arrays of `matrix`. */
typedef struct row_tile_task {
  colorsched_detail_matrix matrix;
  uint32_t n_rows;
  const int32_t *strip_start; /* per row, and one more */
  uint32_t *weights; /* per row: its scalars in a plane, or more than a plane; then their starts */
  uint32_t *row_terms; /* likewise, and 0 for a long row */
  uint32_t *heads;     /* per row: 1 where a tile begins; then summed */
  uint32_t *first_row; /* per tile, and one more */
  row_facts *facts;
} row_tile_task;

PORTABLE int32_t columns_of_strip(const colorsched_detail_matrix *matrix, int32_t strip) {
  return colorsched_detail_arity_of(
      &matrix->columns, matrix->columns.start
                            ? colorsched_detail_element_of(matrix, matrix->tiles.entries[strip])
                            : 0);
}

PORTABLE uint32_t pitch_of(const colorsched_detail_matrix *matrix, int32_t n_columns) {
  return (uint32_t)colorsched_detail_pitch(n_columns * matrix->columns.block);
}

PORTABLE void weigh_rows(const row_tile_task *task) {
  const colorsched_detail_matrix *matrix = &task->matrix;
  const int32_t *start = task->strip_start;
  uint32_t plane = (uint32_t)matrix->tiles.plane;
  GLOBAL_EACH(row, task->n_rows) {
    uint32_t weight = 0;
    uint32_t n_terms = 0;
    for (int32_t strip = start[row]; strip < start[row + 1] && weight <= plane; strip++) {
      int32_t n_columns = columns_of_strip(matrix, strip);
      weight += pitch_of(matrix, n_columns);
      n_terms += (uint32_t)n_columns;
    }
    weight = n_terms > MOST_ROW_TERMS ? plane + 1 : weight;
    task->weights[row] = weight;
    task->row_terms[row] = weight <= plane ? n_terms : 0;
    if (weight > plane)
      global_store(&task->facts->has_long_rows, 1);
  }
}
KERNEL(weigh_rows, row_tile_task, ALONE)

/* A long row becomes a tile of its own, which stays empty. */
PORTABLE void cut_rows(const row_tile_task *task) {
  uint32_t plane = (uint32_t)task->matrix.tiles.plane;
  GLOBAL_EACH(stretch, (task->n_rows + STRETCH_ROWS - 1) / STRETCH_ROWS) {
    uint32_t weight = 0;
    uint32_t n = MOST_TILE_ROWS;
    uint32_t end = lesser((stretch + 1) * STRETCH_ROWS, task->n_rows);
    for (uint32_t row = stretch * STRETCH_ROWS; row < end; row++) {
      uint32_t own = lesser(task->weights[row], plane + 1);
      bool begins = n == MOST_TILE_ROWS || weight + own > plane;
      weight = begins ? own : weight + own;
      n = begins ? 1 : n + 1;
      task->heads[row] = begins;
    }
  }
}
KERNEL(cut_rows, row_tile_task, ALONE)

PORTABLE void find_first_rows(const row_tile_task *task) {
  GLOBAL_EACH(row, task->n_rows + 1)
    if (row == task->n_rows || task->heads[row + 1] > task->heads[row])
      task->first_row[task->heads[row]] = row;
}
KERNEL(find_first_rows, row_tile_task, ALONE)

PORTABLE bool is_long_row(const row_tile_task *task, uint32_t row) {
  return task->weights[row + 1] - task->weights[row] > (uint32_t)task->matrix.tiles.plane;
}

PORTABLE void outline_row_tiles(const row_tile_task *task) {
  const colorsched_detail_row_tiles *all = &task->matrix.tiles;
  row_facts most = {0, 0, 0, 0, 0};
  GLOBAL_EACH(number, all->n_tiles) {
    uint32_t first = task->first_row[number];
    uint32_t end = is_long_row(task, first) ? first : task->first_row[number + 1];
    colorsched_detail_row_tile tile = {(int32_t)first,
                                       (int32_t)(end - first),
                                       task->strip_start[first],
                                       task->strip_start[end] - task->strip_start[first],
                                       0,
                                       0,
                                       (int32_t)task->row_terms[first],
                                       (int32_t)(task->row_terms[end] - task->row_terms[first]),
                                       INT32_MAX,
                                       -1};
    for (uint32_t row = first; row < end; row++)
      if (task->strip_start[row] < task->strip_start[row + 1]) {
        int32_t least = all->entries[task->strip_start[row]];
        int32_t highest = all->entries[task->strip_start[row + 1] - 1];
        tile.least_entry = least < tile.least_entry ? least : tile.least_entry;
        tile.most_entry = highest > tile.most_entry ? highest : tile.most_entry;
      }
    ((colorsched_detail_row_tile *)all->tiles)[number] = tile;
    most.most_rows = greater(most.most_rows, (uint32_t)tile.n_rows);
    most.most_strips = greater(most.most_strips, (uint32_t)tile.n_strips);
    most.most_terms = greater(most.most_terms, (uint32_t)tile.n_terms);
  }
  global_max_all(&task->facts->most_rows, most.most_rows);
  global_max_all(&task->facts->most_strips, most.most_strips);
  global_max_all(&task->facts->most_terms, most.most_terms);
}
KERNEL(outline_row_tiles, row_tile_task, ALONE)

PORTABLE void place_row_tiles(const row_tile_task *task) {
  const int32_t *start = task->matrix.block_start;
  uint32_t most = 0;
  GLOBAL_EACH(number, task->matrix.tiles.n_tiles) {
    colorsched_detail_row_tile *tile =
        (colorsched_detail_row_tile *)task->matrix.tiles.tiles + number;
    tile->first_block = start[tile->first_row];
    tile->n_blocks = start[tile->first_row + tile->n_rows] - tile->first_block;
    most = greater(most, (uint32_t)tile->n_blocks);
  }
  global_max_all(&task->facts->most_blocks, most);
}
KERNEL(place_row_tiles, row_tile_task, ALONE)

/* A team's workspace, in the tile's own numbers. What is per block takes no room until the blocks
 * have been counted. */
typedef struct tile_workspace {
  uint32_t *cells;   /* for each row, a hash table of its columns plus 1; then of their blocks */
  uint32_t *lengths; /* per row */
  int32_t *found;    /* per block: the row's columns, in any order */
  uint16_t *found_cell, *found_row;
  uint16_t *counts; /* per block */
  uint16_t *strip_row, *strip_term;
  uint16_t *keys; /* per term: its cell, and then its block */
  uint16_t *ranks;
} tile_workspace;

COLORSCHED_SHARED int32_t cells_for(int32_t n_terms) { return n_terms + n_terms / 2; }

COLORSCHED_SHARED size_t tile_workspace_bytes(const colorsched_detail_row_tiles *all) {
  size_t halves = 3 * (size_t)all->most_blocks + 2 * (size_t)all->most_strips +
                  (all->most_blocks ? 2 * (size_t)all->most_terms : 0);
  return 4 * ((size_t)cells_for(all->most_terms) + all->most_rows + all->most_blocks + 1) +
         2 * halves;
}

PORTABLE tile_workspace divide_workspace(const colorsched_detail_row_tiles *all, char *workspace) {
  tile_workspace room;
  room.cells = (uint32_t *)workspace;
  room.lengths = room.cells + cells_for(all->most_terms);
  room.found = (int32_t *)room.lengths + all->most_rows;
  room.found_cell = (uint16_t *)(room.found + all->most_blocks);
  room.found_row = room.found_cell + all->most_blocks;
  room.counts = room.found_row + all->most_blocks;
  room.strip_row = room.counts + all->most_blocks;
  room.strip_term = room.strip_row + all->most_strips;
  room.keys = room.strip_term + all->most_strips;
  room.ranks = room.keys + (all->most_blocks ? all->most_terms : 0);
  return room;
}

PORTABLE int32_t first_term_of(const row_tile_task *task, const colorsched_detail_row_tile *tile,
                               int32_t row) {
  return (int32_t)(task->row_terms[tile->first_row + row] - (uint32_t)tile->first_term);
}

PORTABLE int32_t first_block_of(const row_tile_task *task, const colorsched_detail_row_tile *tile,
                                int32_t row) {
  return task->matrix.block_start[tile->first_row + row] - tile->first_block;
}

PORTABLE void number_strips(const row_tile_task *task, const colorsched_detail_row_tile *tile,
                            tile_workspace room) {
  const colorsched_detail_matrix *matrix = &task->matrix;
  const int32_t *start = task->strip_start + tile->first_row;
  TEAM_EACH(cell, cells_for(tile->n_terms))
    room.cells[cell] = 0;
  TEAM_EACH(row, tile->n_rows) {
    int32_t term = first_term_of(task, tile, row);
    uint32_t offset = task->weights[tile->first_row + row] - task->weights[tile->first_row];
    room.lengths[row] = 0;
    for (int32_t strip = start[row], end = start[row + 1]; strip < end; strip++) {
      int32_t n_columns = columns_of_strip(matrix, strip);
      room.strip_row[strip - tile->first_strip] = (uint16_t)row;
      room.strip_term[strip - tile->first_strip] = (uint16_t)term;
      if (matrix->tiles.strip_offsets)
        ((uint16_t *)matrix->tiles.strip_offsets)[strip] = (uint16_t)offset;
      term += n_columns;
      offset += pitch_of(matrix, n_columns);
    }
  }
  team_sync();
}

/* Counts each row's columns, and with `listing` notes them and the cell of each term. */
PORTABLE void hash_columns(const row_tile_task *task, const colorsched_detail_row_tile *tile,
                           tile_workspace room, bool listing) {
  enum { STRIPS_AHEAD = 16 };
  const colorsched_detail_matrix *matrix = &task->matrix;
  const colorsched_detail_side *side = &matrix->columns;
  const int32_t *entries = matrix->tiles.entries + tile->first_strip;
  number_strips(task, tile, room);
  TEAM_EACH(strip, tile->n_strips) {
    if (!side->start && !matrix->element_of && strip + STRIPS_AHEAD < tile->n_strips)
      fetch_ahead(side->indices +
                  colorsched_detail_first_of(
                      side, colorsched_detail_element_of(matrix, entries[strip + STRIPS_AHEAD])));
    int32_t element = colorsched_detail_element_of(matrix, entries[strip]);
    const int32_t *columns = side->indices + colorsched_detail_first_of(side, element);
    int32_t row = room.strip_row[strip];
    uint32_t first = (uint32_t)cells_for(first_term_of(task, tile, row));
    uint32_t end = (uint32_t)cells_for(first_term_of(task, tile, row + 1));
    int32_t first_block = listing ? first_block_of(task, tile, row) : 0;
    for (int32_t corner = 0, n = colorsched_detail_arity_of(side, element); corner < n; corner++) {
      uint32_t key = (uint32_t)columns[corner] + 1;
      uint32_t cell = first + scale_below(key * 0x9E3779B1U, end - first);
      uint32_t held = key;
      while (key && (held = team_claim(room.cells + cell, key)) && held != key)
        cell = cell + 1 < end ? cell + 1 : first;
      int32_t block = key && !held ? first_block + (int32_t)team_add(room.lengths + row, 1) : -1;
      if (listing)
        room.keys[room.strip_term[strip] + corner] = (uint16_t)(key ? cell : (uint32_t)NO_BLOCK);
      if (listing && block >= 0) {
        room.found[block] = (int32_t)key - 1;
        room.found_cell[block] = (uint16_t)cell;
        room.found_row[block] = (uint16_t)row;
      }
    }
  }
  team_sync();
}

PORTABLE void count_blocks(const row_tile_task *task, uint32_t number, char *workspace) {
  const colorsched_detail_row_tile tile = task->matrix.tiles.tiles[number];
  tile_workspace room = divide_workspace(&task->matrix.tiles, workspace);
  hash_columns(task, &tile, room, false);
  TEAM_EACH(row, tile.n_rows)
    ((uint32_t *)task->matrix.block_start)[tile.first_row + row] = room.lengths[row];
}
TEAM_KERNEL(count_blocks, row_tile_task)

/* A row of a tile has few columns, so each just counts those below it. */
PORTABLE void sort_columns(const row_tile_task *task, const colorsched_detail_row_tile *tile,
                           tile_workspace room) {
  TEAM_EACH(i, tile->n_blocks) {
    int32_t first = first_block_of(task, tile, room.found_row[i]);
    int32_t end = first + (int32_t)room.lengths[room.found_row[i]];
    int32_t column = room.found[i];
    int32_t block = first;
    for (int32_t other = first; other < end; other++)
      block += room.found[other] < column;
    ((int32_t *)task->matrix.block_columns)[tile->first_block + block] = column;
    room.cells[room.found_cell[i]] = (uint32_t)block;
    room.counts[i] = 0;
  }
  team_sync();
}

/* Turns the blocks' counts of terms into their starts, and writes all the table but the terms. */
PORTABLE void sum_counts(const row_tile_task *task, const colorsched_detail_row_tile *tile,
                         tile_workspace room, uint16_t *ends) {
  uint16_t *heavy = ends + tile->n_blocks;
  TEAM_EACH(row, tile->n_rows) {
    uint32_t total = 0;
    uint32_t most = FEW_TERMS;
    int32_t heaviest = NO_BLOCK;
    for (int32_t i = first_block_of(task, tile, row), end = first_block_of(task, tile, row + 1);
         i < end; i++) {
      total += room.counts[i];
      room.found[i] = (int32_t)total;
      heaviest = room.counts[i] > most ? i : heaviest;
      most = greater(most, room.counts[i]);
    }
    room.lengths[row] = total;
    if (heaviest != NO_BLOCK)
      room.found[heaviest] |= COLORSCHED_DETAIL_HEAVY;
    heavy[row] = (uint16_t)heaviest;
    heavy[tile->n_rows + row] =
        (uint16_t)(task->strip_start[tile->first_row + row + 1] - tile->first_strip);
  }
  team_sync();
  for (uint32_t row = 0, total = 0; team_rank() == 0 && row < (uint32_t)tile->n_rows; row++) {
    total += room.lengths[row];
    room.lengths[row] = total - room.lengths[row];
  }
  team_sync();
  TEAM_EACH(block, tile->n_blocks) {
    uint32_t end = room.lengths[room.found_row[block]] + (uint32_t)room.found[block];
    ends[block] = (uint16_t)end;
    room.counts[block] = (uint16_t)(end % COLORSCHED_DETAIL_HEAVY - room.counts[block]);
  }
  team_sync();
}

PORTABLE void list_blocks(const row_tile_task *task, uint32_t number, char *workspace) {
  const colorsched_detail_matrix *matrix = &task->matrix;
  const colorsched_detail_row_tile tile = matrix->tiles.tiles[number];
  tile_workspace room = divide_workspace(&matrix->tiles, workspace);
  hash_columns(task, &tile, room, true);
  sort_columns(task, &tile, room);
  if (!matrix->tiles.tables)
    return;
  uint16_t *table = (uint16_t *)matrix->tiles.tables + colorsched_detail_table_start(&tile);
  TEAM_EACH(term, tile.n_terms)
    if (room.keys[term] != NO_BLOCK)
      room.keys[term] = (uint16_t)room.cells[room.keys[term]];
  team_sync();
  team_rank_keys(room.keys, tile.n_terms, room.counts, room.ranks);
  team_sync();
  sum_counts(task, &tile, room, table + tile.n_terms);
  TEAM_EACH(strip, tile.n_strips) {
    int32_t n_columns = columns_of_strip(matrix, tile.first_strip + strip);
    uint32_t offset = matrix->tiles.strip_offsets
                          ? matrix->tiles.strip_offsets[tile.first_strip + strip]
                          : strip * pitch_of(matrix, n_columns);
    for (int32_t corner = 0, term = room.strip_term[strip]; corner < n_columns; corner++, term++)
      if (room.keys[term] != NO_BLOCK)
        room.cells[room.counts[room.keys[term]] + room.ranks[term]] =
            offset + 1 + corner * matrix->columns.block;
  }
  team_sync();
  TEAM_EACH(term, tile.n_terms)
    table[term] = (uint16_t)room.cells[term];
}
TEAM_KERNEL(list_blocks, row_tile_task)

#endif
