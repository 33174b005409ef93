/* Kernels that count the terms of element matrices, and list the slots of their entries. */
#ifndef COLORSCHED_MATRIX_SLOT_KERNELS_H
#define COLORSCHED_MATRIX_SLOT_KERNELS_H

#include "matrix/search.h"
#include "parallel/threads.h"

/* For mixed sets. It writes the arrays of `matrix` that are not NULL. */
PORTABLE void measure_elements(const colorsched_detail_matrix *matrix) {
  GLOBAL_EACH(element, matrix->n_elements) {
    int32_t first = colorsched_detail_first_of(&matrix->rows, (int32_t)element);
    int32_t arity = colorsched_detail_arity_of(&matrix->rows, (int32_t)element);
    int64_t n_terms =
        (int64_t)arity * colorsched_detail_arity_of(&matrix->columns, (int32_t)element);
    if (matrix->term_start)
      ((int32_t *)matrix->term_start)[element] = n_terms < INT32_MAX ? (int32_t)n_terms : INT32_MAX;
    for (int32_t corner = 0; matrix->element_of && corner < arity; corner++)
      ((int32_t *)matrix->element_of)[first + corner] = (int32_t)element;
  }
}
KERNEL(measure_elements, colorsched_detail_matrix, ALONE)

typedef struct slot_task {
  colorsched_detail_matrix matrix;
  int32_t down, across;
  int32_t *slots;
  int32_t *start; /* per element, and one more; NULL unless mixed */
} slot_task;

PORTABLE void list_slots(const slot_task *task) {
  const colorsched_detail_matrix *matrix = &task->matrix;
  int64_t each = (int64_t)task->down * task->across;
  GLOBAL_EACH(entry, matrix->n_entries) {
    colorsched_detail_term term = {(int32_t)entry, 0};
    int32_t element = colorsched_detail_element_of(matrix, term.entry);
    int64_t n_columns = colorsched_detail_arity_of(&matrix->columns, element);
    int64_t corner = term.entry - colorsched_detail_first_of(&matrix->rows, element);
    int32_t *strip =
        task->slots + (colorsched_detail_first_term(matrix, element) + corner * n_columns) * each;
    for (; term.corner < n_columns; term.corner++) {
      int32_t block = target_of_term(matrix, element, term);
      for (int32_t a = 0; a < task->down; a++)
        for (int32_t b = 0; b < task->across; b++) {
          /* Our own pattern notes only the first slot of a block's row. */
          int32_t beyond = b * matrix->placement.values_by[2];
          strip[(a * n_columns + term.corner) * task->across + b] =
              block < 0 ? -1 : colorsched_detail_slot_at(&matrix->placement, block, a, b) + beyond;
        }
    }
  }
  GLOBAL_EACH(element, task->start ? matrix->n_elements + 1U : 0)
    task->start[element] = (int32_t)(matrix->term_start[element] * each);
}
KERNEL(list_slots, slot_task, ALONE)

#endif
