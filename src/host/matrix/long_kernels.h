/* Kernels that list the blocks and sums of rows that fit no tile. */
#ifndef COLORSCHED_MATRIX_LONG_KERNELS_H
#define COLORSCHED_MATRIX_LONG_KERNELS_H

#include "matrix/search.h"
#include "matrix/tile_kernels.h"

/* A row's hash table grows until its columns fit, so it follows those and not the terms. */
enum { FIRST_CELLS = 256, CELL_GROWTH = 4 };

/* A row has a sum for each block, and then one for the right-hand side. */
typedef struct long_row_task {
  row_tile_task rows;
  uint32_t n_columns;
  uint32_t *sizes;      /* per row: its cells; 0 unless it is long */
  uint32_t *cell_start; /* likewise, and then their starts */
  uint32_t *cells;      /* columns plus 1 */
  uint32_t n_cells;
  uint32_t *lengths;     /* per row: the columns that were found */
  uint32_t *sum_start;   /* per row */
  uint32_t *count;       /* of rows that outgrew their cells, or of long sums */
  keyed_items sums;      /* their columns as keys, and their rows */
  uint32_t *strip_terms; /* per strip: how many it has, and then their starts */
  int32_t *term_sums;    /* per term, by strips: its sum, or -1 */
} long_row_task;

PORTABLE bool has_outgrown(const long_row_task *task, uint32_t row) {
  return peek(task->lengths + row) > task->sizes[row] / 4 * 3;
}

PORTABLE void size_long_rows(const long_row_task *task) {
  uint32_t n_grown = 0;
  GLOBAL_EACH(row, task->rows.n_rows) {
    if (is_long_row(&task->rows, row) && (!task->sizes[row] || has_outgrown(task, row))) {
      task->sizes[row] =
          lesser(greater(lesser(task->sizes[row], 1U << 29) * CELL_GROWTH, FIRST_CELLS), INT32_MAX);
      n_grown++;
    }
    task->cell_start[row] = task->sizes[row];
    task->sum_start[row] = task->sizes[row] ? task->lengths[row] + 1 : 0;
  }
  global_add_all(task->count, n_grown);
}
KERNEL(size_long_rows, long_row_task, ALONE)

typedef struct long_strip {
  int32_t row; /* -1 unless that is long */
  int32_t entry;
  int32_t n_columns;
  const int32_t *columns;
} long_strip;

PORTABLE long_strip find_long_strip(const long_row_task *task, uint32_t strip) {
  const colorsched_detail_matrix *matrix = &task->rows.matrix;
  long_strip found = {-1, 0, 0, NULL};
  if (strip >= (uint32_t)task->rows.strip_start[task->rows.n_rows])
    return found;
  found.entry = matrix->tiles.entries[strip];
  if (!task->sizes[matrix->rows.indices[found.entry]])
    return found;
  int32_t element = colorsched_detail_element_of(matrix, found.entry);
  found.row = matrix->rows.indices[found.entry];
  found.n_columns = colorsched_detail_arity_of(&matrix->columns, element);
  found.columns = matrix->columns.indices + colorsched_detail_first_of(&matrix->columns, element);
  return found;
}

PORTABLE void hash_long_columns(const long_row_task *task) {
  lanes warp = lanes_of(WARP_THREADS);
  EACH_OF(strip, global_share((uint32_t)task->rows.matrix.n_entries, warp.size)) {
    long_strip own = find_long_strip(task, strip);
    uint32_t row = (uint32_t)own.row;
    for (uint32_t corner = (uint32_t)warp.lane;
         corner < (uint32_t)own.n_columns && !has_outgrown(task, row); corner += warp.size) {
      uint32_t key = (uint32_t)own.columns[corner] + 1;
      uint32_t size = task->sizes[row];
      uint32_t cell = scale_below(key * 0x9E3779B1U, size);
      for (uint32_t left = key ? size : 0; left; left--, cell = cell + 1 < size ? cell + 1 : 0) {
        uint32_t held = global_claim(task->cells + task->cell_start[row] + cell, key);
        if (!held)
          global_add(task->lengths + row, 1);
        if (!held || held == key)
          break;
      }
    }
  }
}
KERNEL(hash_long_columns, long_row_task, ALONE)

PORTABLE void note_long_lengths(const long_row_task *task) {
  GLOBAL_EACH(row, task->rows.n_rows)
    if (task->sizes[row]) {
      ((uint32_t *)task->rows.matrix.block_start)[row] = task->lengths[row];
      task->sums.keys[task->sum_start[row + 1] - 1] = task->n_columns;
      task->sums.items[task->sum_start[row + 1] - 1] = row;
      task->lengths[row] = 0;
    }
}
KERNEL(note_long_lengths, long_row_task, ALONE)

PORTABLE void gather_long_columns(const long_row_task *task) {
  uint32_t row = 0;
  GLOBAL_EACH(cell, task->n_cells)
    if (task->cells[cell]) {
      row = group_after(task->cell_start, task->rows.n_rows, row, cell);
      uint32_t sum = task->sum_start[row] + global_add(task->lengths + row, 1);
      task->sums.keys[sum] = task->cells[cell] - 1;
      task->sums.items[sum] = row;
    }
}
KERNEL(gather_long_columns, long_row_task, ALONE)

/* After the sums are sorted. */
PORTABLE void list_long_blocks(const long_row_task *task) {
  const colorsched_detail_matrix *matrix = &task->rows.matrix;
  GLOBAL_EACH(sum, matrix->long_rows.n_sums) {
    uint32_t row = task->sums.items[sum];
    int32_t target = ~(int32_t)row;
    if (task->sums.keys[sum] < task->n_columns) {
      target = matrix->block_start[row] + (int32_t)(sum - task->sum_start[row]);
      ((uint32_t *)matrix->block_columns)[target] = task->sums.keys[sum];
    }
    ((int32_t *)matrix->long_rows.targets)[sum] = target;
  }
}
KERNEL(list_long_blocks, long_row_task, ALONE)

PORTABLE void count_long_terms(const long_row_task *task) {
  GLOBAL_EACH(strip, task->rows.matrix.n_entries) {
    long_strip own = find_long_strip(task, strip);
    task->strip_terms[strip] = own.row < 0 ? 0 : (uint32_t)own.n_columns + 1;
  }
}
KERNEL(count_long_terms, long_row_task, ALONE)

/* A strip's first term is its part of the element vector. */
PORTABLE void key_long_terms(const long_row_task *task) {
  const colorsched_detail_matrix *matrix = &task->rows.matrix;
  lanes warp = lanes_of(WARP_THREADS);
  EACH_OF(strip, global_share((uint32_t)matrix->n_entries, warp.size)) {
    long_strip own = find_long_strip(task, strip);
    for (uint32_t i = (uint32_t)warp.lane; own.row >= 0 && i <= (uint32_t)own.n_columns;
         i += warp.size) {
      int32_t sum = i ? -1 : (int32_t)task->sum_start[own.row + 1] - 1;
      if (i && own.columns[i - 1] >= 0)
        sum = (int32_t)task->sum_start[own.row] +
              (find_block(matrix, own.row, own.columns[i - 1]) - matrix->block_start[own.row]);
      task->term_sums[task->strip_terms[strip] + i] = sum;
    }
  }
}
KERNEL(key_long_terms, long_row_task, ALONE)

/* `term_sums` has by now the terms' numbers, grouped by their sums. */
PORTABLE void list_long_terms(const long_row_task *task) {
  const colorsched_detail_matrix *matrix = &task->rows.matrix;
  const colorsched_detail_long_rows *out = &matrix->long_rows;
  const int32_t *strip_start = task->rows.strip_start;
  uint32_t sum = 0;
  GLOBAL_EACH(place, out->start[out->n_sums]) {
    sum = group_after((const uint32_t *)out->start, (uint32_t)out->n_sums, sum, place);
    uint32_t row = task->sums.items[sum];
    uint32_t number = (uint32_t)task->term_sums[place];
    const uint32_t *of_row = task->strip_terms + strip_start[row];
    uint32_t strip =
        matrix->columns.start
            ? group_at(of_row, (uint32_t)(strip_start[row + 1] - strip_start[row]), number)
            : (number - *of_row) / ((uint32_t)matrix->columns.arity + 1);
    colorsched_detail_term term = {matrix->tiles.entries[strip_start[row] + strip],
                                   (int32_t)(number - of_row[strip]) - 1};
    ((colorsched_detail_term *)out->terms)[place] = term;
    if (place - (uint32_t)out->start[sum] == COLORSCHED_DETAIL_SHORT_SUM)
      ((int32_t *)out->long_sums)[global_add(task->count, 1)] = (int32_t)sum;
  }
}
KERNEL(list_long_terms, long_row_task, ALONE)

#endif
