/* Kernels that list the sums of rows that fit no tile, by sorting all of their terms. */
#ifndef COLORSCHED_MATRIX_LONG_KERNELS_H
#define COLORSCHED_MATRIX_LONG_KERNELS_H

#include "matrix/tile_kernels.h"

/* A term's key is its column. After all of those come the element vector, and skipped columns. */
typedef struct long_row_task {
  row_tile_task rows;
  uint32_t n_columns;
  uint32_t *strip_terms; /* per strip: how many it has, and then their starts */
  colorsched_detail_term *listed;
  uint32_t *row_keys, *column_keys; /* per listed term */
  const uint32_t *order;            /* the listed terms by row and column */
  const uint32_t *heads;            /* per place in that order: the sums that begin before it */
  uint32_t *n_long_sums;
} long_row_task;

PORTABLE void count_long_terms(const long_row_task *task) {
  const colorsched_detail_matrix *matrix = &task->rows.matrix;
  uint32_t n_strips = (uint32_t)task->rows.strip_start[task->rows.n_rows];
  GLOBAL_EACH(strip, matrix->n_entries) {
    bool is_long =
        strip < n_strips &&
        is_long_row(&task->rows, (uint32_t)matrix->rows.indices[matrix->tiles.entries[strip]]);
    task->strip_terms[strip] = is_long ? (uint32_t)columns_of_strip(matrix, (int32_t)strip) + 1 : 0;
  }
}
KERNEL(count_long_terms, long_row_task, ALONE)

PORTABLE void list_long_terms(const long_row_task *task) {
  const colorsched_detail_matrix *matrix = &task->rows.matrix;
  uint32_t strip = 0;
  GLOBAL_EACH(i, matrix->long_rows.n_terms) {
    strip = group_after(task->strip_terms, (uint32_t)matrix->n_entries, strip, i);
    colorsched_detail_term term = {matrix->tiles.entries[strip],
                                   (int32_t)(i - task->strip_terms[strip]) - 1};
    int32_t first = colorsched_detail_first_of(&matrix->columns,
                                               colorsched_detail_element_of(matrix, term.entry));
    task->listed[i] = term;
    task->row_keys[i] = (uint32_t)matrix->rows.indices[term.entry];
    task->column_keys[i] =
        term.corner < 0
            ? task->n_columns
            : lesser((uint32_t)matrix->columns.indices[first + term.corner], task->n_columns + 1);
  }
}
KERNEL(list_long_terms, long_row_task, ALONE)

/* Among the sums of its row. */
PORTABLE uint32_t rank_of_sum(const long_row_task *task, uint32_t sum, uint32_t row) {
  return sum - task->heads[task->strip_terms[task->rows.strip_start[row]]];
}

PORTABLE void count_long_blocks(const long_row_task *task) {
  const colorsched_detail_matrix *matrix = &task->rows.matrix;
  GLOBAL_EACH(sum, matrix->long_rows.n_sums) {
    uint32_t term = task->order[matrix->long_rows.start[sum]];
    uint32_t row = task->row_keys[term];
    if (task->column_keys[term] == task->n_columns)
      ((uint32_t *)matrix->block_start)[row] = rank_of_sum(task, sum, row);
  }
}
KERNEL(count_long_blocks, long_row_task, ALONE)

PORTABLE void list_long_blocks(const long_row_task *task) {
  const colorsched_detail_matrix *matrix = &task->rows.matrix;
  const colorsched_detail_long_rows *out = &matrix->long_rows;
  GLOBAL_EACH(sum, out->n_sums) {
    uint32_t term = task->order[out->start[sum]];
    uint32_t row = task->row_keys[term];
    uint32_t key = task->column_keys[term];
    int32_t target = key == task->n_columns ? ~(int32_t)row : (int32_t)COLORSCHED_DETAIL_DROPPED;
    if (key < task->n_columns) {
      target = matrix->block_start[row] + (int32_t)rank_of_sum(task, sum, row);
      ((int32_t *)matrix->block_columns)[target] = (int32_t)key;
    }
    ((int32_t *)out->targets)[sum] = target;
    if (out->start[sum + 1] - out->start[sum] > COLORSCHED_DETAIL_SHORT_SUM)
      ((int32_t *)out->long_sums)[global_add(task->n_long_sums, 1)] = (int32_t)sum;
  }
  GLOBAL_EACH(place, out->n_terms)
    ((colorsched_detail_term *)out->terms)[place] = task->listed[task->order[place]];
}
KERNEL(list_long_blocks, long_row_task, ALONE)

#endif
