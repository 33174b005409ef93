/* Kernels that find each block its slots, in a pattern that they build or in the caller's. */
#ifndef COLORSCHED_MATRIX_PATTERN_KERNELS_H
#define COLORSCHED_MATRIX_PATTERN_KERNELS_H

#include "matrix/search.h"
#include "parallel/threads.h"
#include "sets/indices.h"

/* Starts as zeros. The first of a fault is kept as the maximum of its complement. */
typedef struct pattern_facts {
  uint32_t n_unwritten;
  uint32_t is_moved; /* some block is not the slot of its own number */
  uint32_t not_falling_row;
  uint32_t not_bad_slot;
  uint32_t not_bare_row; /* that lacks its diagonal */
  uint32_t not_missing;  /* a place among `slots` */
  uint32_t not_needy_element;
} pattern_facts;

typedef struct pattern_task {
  colorsched_detail_matrix matrix;
  uint32_t n_row_indices, n_blocks;
  uint32_t down, across;
  uint32_t n_diagonal; /* the rows below this need theirs */
  colorsched_csr pattern;
  uint32_t *offsets; /* the pattern's, from 0 */
  uint32_t n_slots;
  uint32_t *slots;
  uint32_t *has_diagonal; /* per row */
  int32_t *unwritten;
  int32_t row, column; /* indices, whose element is sought */
  pattern_facts *facts;
} pattern_task;

PORTABLE bool lacks_diagonal(const pattern_task *task, uint32_t row) {
  return row < task->n_diagonal &&
         find_block(&task->matrix, (int32_t)(row / task->down), (int32_t)(row / task->across)) < 0;
}

PORTABLE void size_rows(const pattern_task *task) {
  const int32_t *start = task->matrix.block_start;
  uint32_t n_added = 0;
  GLOBAL_EACH(row, task->pattern.n_rows) {
    bool adds = lacks_diagonal(task, row);
    task->offsets[row] =
        (uint32_t)(start[row / task->down + 1] - start[row / task->down]) * task->across + adds;
    n_added += adds;
  }
  global_add_all(&task->facts->n_unwritten, n_added);
}
KERNEL(size_rows, pattern_task, ALONE)

/* Notes the first slot of each row of each block. */
PORTABLE void list_columns(const pattern_task *task) {
  const uint32_t *start = (const uint32_t *)task->matrix.block_start;
  const uint32_t *block_columns = (const uint32_t *)task->matrix.block_columns;
  uint32_t *columns = (uint32_t *)task->pattern.columns;
  uint32_t index = 0;
  GLOBAL_EACH(block, task->n_blocks) {
    index = group_after(start, task->n_row_indices, index, block);
    uint32_t column = block_columns[block] * task->across;
    for (uint32_t a = 0, row = index * task->down; a < task->down; a++, row++) {
      /* An added diagonal lies between the blocks that count from either end. */
      uint32_t slot = column <= row
                          ? task->offsets[row] + (block - start[index]) * task->across
                          : task->offsets[row + 1] - (start[index + 1] - block) * task->across;
      if (task->slots)
        task->slots[block * task->down + a] = slot;
      for (uint32_t b = 0; b < task->across; b++)
        columns[slot + b] = column + b;
    }
  }
  GLOBAL_EACH(row, task->n_diagonal)
    if (lacks_diagonal(task, row)) {
      const uint32_t *own = start + row / task->down;
      uint32_t slot =
          task->offsets[row] +
          count_below(block_columns + own[0], own[1] - own[0], row / task->across) * task->across;
      columns[slot] = row;
      task->unwritten[global_add(&task->facts->n_unwritten, 1)] = (int32_t)slot;
    }
}
KERNEL(list_columns, pattern_task, ALONE)

PORTABLE void read_pattern_offsets(const pattern_task *task) {
  const colorsched_csr *given = &task->pattern;
  GLOBAL_EACH(row, given->n_rows + 1) {
    int64_t offset = index_at(given->offsets, given->offset_type, row);
    task->offsets[row] = (uint32_t)offset - (uint32_t)given->base;
    if (row && offset < index_at(given->offsets, given->offset_type, row - 1))
      global_max(&task->facts->not_falling_row, ~(row - 1));
  }
}
KERNEL(read_pattern_offsets, pattern_task, ALONE)

/* Where `slots` has a scalar of the caller's pattern, or -1 if no element adds to it. */
PORTABLE int64_t place_in_slots(const pattern_task *task, uint32_t row, uint32_t column) {
  int32_t block =
      row / task->down < task->n_row_indices
          ? find_block(&task->matrix, (int32_t)(row / task->down), (int32_t)(column / task->across))
          : -1;
  return block < 0 ? -1
                   : ((int64_t)block * task->down + row % task->down) * task->across +
                         column % task->across;
}

/* First it leaves the complement of each scalar's lowest slot, and with `unwritten` it lists the
 * slots that are left over. */
PORTABLE void match_slots(const pattern_task *task) {
  const colorsched_csr *given = &task->pattern;
  uint32_t row = 0;
  GLOBAL_EACH(slot, task->n_slots) {
    row = group_after(task->offsets, (uint32_t)given->n_rows, row, slot);
    uint64_t column =
        (uint64_t)index_at(given->columns, given->column_type, slot) - (uint64_t)given->base;
    if (column >= (uint64_t)given->n_columns) {
      global_max(&task->facts->not_bad_slot, ~slot);
      continue;
    }
    int64_t place = place_in_slots(task, row, (uint32_t)column);
    if (task->unwritten && (place < 0 || task->slots[place] != slot))
      task->unwritten[global_add(&task->facts->n_unwritten, 1)] = (int32_t)slot;
    if (!task->unwritten && place >= 0)
      global_max(task->slots + place, ~slot);
    if (column == row && row < task->n_diagonal)
      global_store(task->has_diagonal + row, 1);
  }
}
KERNEL(match_slots, pattern_task, ALONE)

PORTABLE void check_matches(const pattern_task *task) {
  uint32_t is_moved = 0;
  uint32_t not_missing = 0;
  GLOBAL_EACH(place, task->n_blocks * task->down * task->across) {
    not_missing = greater(not_missing, task->slots[place] ? 0 : ~place);
    task->slots[place] = ~task->slots[place];
    is_moved |= task->slots[place] != place;
  }
  global_max_all(&task->facts->is_moved, is_moved);
  global_max_all(&task->facts->not_missing, not_missing);
  GLOBAL_EACH(row, task->n_diagonal)
    if (!task->has_diagonal[row])
      global_max(&task->facts->not_bare_row, ~row);
}
KERNEL(check_matches, pattern_task, ALONE)

PORTABLE void find_needy_element(const pattern_task *task) {
  const colorsched_detail_matrix *matrix = &task->matrix;
  GLOBAL_EACH(entry, matrix->n_entries) {
    if (matrix->rows.indices[entry] != task->row)
      continue;
    int32_t element = colorsched_detail_element_of(matrix, (int32_t)entry);
    const int32_t *columns =
        matrix->columns.indices + colorsched_detail_first_of(&matrix->columns, element);
    for (int32_t corner = 0; corner < colorsched_detail_arity_of(&matrix->columns, element);
         corner++)
      if (columns[corner] == task->column)
        global_max(&task->facts->not_needy_element, ~(uint32_t)element);
  }
}
KERNEL(find_needy_element, pattern_task, ALONE)

#endif
