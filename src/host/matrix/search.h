/* From a term to its values and its place, on either device. The search uses no tile, so the atomic
 * engine checks those. */
#ifndef COLORSCHED_MATRIX_SEARCH_H
#define COLORSCHED_MATRIX_SEARCH_H

#include "colorsched/detail/matrix/layout.h"

/* -1 if the row lacks the column. */
COLORSCHED_SHARED int32_t find_block(const colorsched_detail_matrix *matrix, int32_t row,
                                     int32_t column) {
  int32_t block = matrix->block_start[row];
  int32_t n = matrix->block_start[row + 1] - block;
  for (; n > 1; n -= n / 2)
    block += matrix->block_columns[block + n / 2] <= column ? n / 2 : 0;
  return n && matrix->block_columns[block] == column ? block : -1;
}

/* A block, ~row of the right-hand side, or DROPPED. */
COLORSCHED_SHARED int32_t target_of_term(const colorsched_detail_matrix *matrix, int32_t element,
                                         colorsched_detail_term term) {
  int32_t row = matrix->rows.indices[term.entry];
  if (row < 0 || term.corner < 0)
    return row < 0 ? COLORSCHED_DETAIL_DROPPED : ~row;
  int32_t column =
      matrix->columns.indices[colorsched_detail_first_of(&matrix->columns, element) + term.corner];
  return column < 0 ? COLORSCHED_DETAIL_DROPPED : find_block(matrix, row, column);
}

/* One part, of `size` bytes, of the term's scalar (a, b). */
COLORSCHED_SHARED const void *scalar_of_term(const colorsched_detail_assembly *job,
                                             colorsched_detail_term term, int32_t a, int32_t b,
                                             int32_t part, int64_t size) {
  colorsched_detail_strip strip = colorsched_detail_find_strip(job, term.entry);
  int64_t column = (int64_t)term.corner * job->matrix.columns.block + b;
  int64_t at = term.corner < 0
                   ? strip.in_vectors + a
                   : strip.in_matrices + (int64_t)a * strip.row_step + column * strip.column_step;
  return (const char *)(term.corner < 0 ? job->batch.vectors : job->batch.matrices) +
         (at * job->parts + part) * size;
}

#endif
