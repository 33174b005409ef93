/* Kernels that build a matrix's pattern and slots, by sorting the entries of all element matrices.
 */
#ifndef COLORSCHED_MATRIX_KERNELS_H
#define COLORSCHED_MATRIX_KERNELS_H

#include "sets/read_kernels.h"

/* A pair is an entry of an element matrix. After those come any for the diagonal. */
typedef struct pattern_task {
  lists rows;
  lists columns;
  uint32_t row_block;
  uint32_t column_block;
  uint32_t n_rows;        /* in dofs; also the row of a pair that is dropped */
  uint32_t *matrix_start; /* per element, and one more; NULL at fixed arities */
  uint32_t *not_first_too_many;
  uint32_t n_listed_pairs;
  uint32_t n_pairs;
  uint32_t *row_keys;    /* per place */
  uint32_t *column_keys; /* per pair */
  const uint32_t *pairs; /* per place */
  const uint32_t *heads; /* per place, and one more: the slots that begin before it */
  int32_t *offsets;
  int32_t *slot_columns;
  int32_t *slots; /* NULL unless wanted */
} pattern_task;

PORTABLE uint64_t matrix_entries(const pattern_task *task, uint32_t element) {
  return (uint64_t)lists_arity(&task->rows, element) * task->row_block *
         (uint64_t)lists_arity(&task->columns, element) * task->column_block;
}

PORTABLE void size_matrices(const pattern_task *task) {
  uint32_t n = (uint32_t)task->rows.n_elements;
  GLOBAL_EACH(element, n + 1) {
    uint64_t size = element < n ? matrix_entries(task, element) : 0;
    task->matrix_start[element] = size < INT32_MAX ? (uint32_t)size : INT32_MAX;
  }
}
KERNEL(size_matrices, pattern_task, ALONE)

/* The sum cannot wrap before it has passed the limit once. */
PORTABLE void check_matrices(const pattern_task *task) {
  GLOBAL_EACH(element, task->rows.n_elements)
    if (task->matrix_start[element + 1] >= INT32_MAX)
      global_max(task->not_first_too_many, ~element);
}
KERNEL(check_matrices, pattern_task, ALONE)

typedef struct matrix_place {
  uint32_t row;
  uint32_t column;
} matrix_place;

PORTABLE matrix_place place_of_pair(const pattern_task *task, uint32_t pair) {
  matrix_place place = {pair - task->n_listed_pairs, pair - task->n_listed_pairs};
  if (pair >= task->n_listed_pairs)
    return place;
  const uint32_t *start = task->matrix_start;
  uint32_t size = start ? 0 : (uint32_t)matrix_entries(task, 0);
  uint32_t element = start ? group_at(start, (uint32_t)task->rows.n_elements, pair) : pair / size;
  uint32_t within = pair - (start ? start[element] : element * size);
  uint32_t width = (uint32_t)lists_arity(&task->columns, element) * task->column_block;
  uint32_t i = within / width;
  uint32_t j = within % width;
  int32_t row = task->rows.rows[lists_first(&task->rows, element) + i / task->row_block];
  int32_t column =
      task->columns.rows[lists_first(&task->columns, element) + j / task->column_block];
  bool is_dropped = row < 0 || column < 0;
  place.row = is_dropped ? task->n_rows : row * task->row_block + i % task->row_block;
  place.column = is_dropped ? 0 : column * task->column_block + j % task->column_block;
  return place;
}

PORTABLE void key_by_column(const pattern_task *task) {
  GLOBAL_EACH(pair, task->n_pairs)
    task->column_keys[pair] = place_of_pair(task, pair).column;
}
KERNEL(key_by_column, pattern_task, ALONE)

PORTABLE void key_by_row(const pattern_task *task) {
  GLOBAL_EACH(place, task->n_pairs)
    task->row_keys[place] = place_of_pair(task, task->pairs[place]).row;
}
KERNEL(key_by_row, pattern_task, ALONE)

PORTABLE void list_offsets(const pattern_task *task) {
  GLOBAL_EACH(row, task->n_rows + 1)
    task->offsets[row] = (int32_t)task->heads[count_below(task->row_keys, task->n_pairs, row)];
}
KERNEL(list_offsets, pattern_task, ALONE)

PORTABLE void list_slots(const pattern_task *task) {
  GLOBAL_EACH(place, task->n_pairs) {
    uint32_t pair = task->pairs[place];
    int32_t slot = task->row_keys[place] < task->n_rows ? (int32_t)task->heads[place + 1] - 1 : -1;
    if (slot == (int32_t)task->heads[place])
      task->slot_columns[slot] = (int32_t)task->column_keys[pair];
    if (task->slots && pair < task->n_listed_pairs)
      task->slots[pair] = slot;
  }
}
KERNEL(list_slots, pattern_task, ALONE)

#endif
