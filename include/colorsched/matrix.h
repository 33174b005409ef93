/* Sparse matrix assembly: from the elements' dofs to a CSR pattern, and to the place in its array
 * of values, the slot, that each entry of each element matrix is added to. */
#ifndef COLORSCHED_MATRIX_H
#define COLORSCHED_MATRIX_H

#include "sets.h"

/* A view of a pattern in compressed rows. Row r, counting from 0, has the slots
 * offsets[r] - base to offsets[r + 1] - base - 1, and slot s lies in column columns[s] - base. */
typedef struct colorsched_csr {
  int64_t n_rows;
  int64_t n_columns;
  const void *offsets;
  const void *columns;
  colorsched_type offset_type; /* COLORSCHED_I32 or COLORSCHED_I64 */
  colorsched_type column_type; /* likewise */
  int64_t base;                /* 0 or 1 */
  colorsched_device device;    /* where the arrays lie; the CPU, for a caller's own */
} colorsched_csr;

static inline colorsched_csr colorsched_csr_defaults(void) {
  colorsched_csr csr;
  memset(&csr, 0, sizeof csr);
  csr.offset_type = COLORSCHED_I32;
  csr.column_type = COLORSCHED_I32;
  return csr;
}

/* The slot of an entry, or -1 if the pattern lacks it. The pattern is 32-bit and from 0. Rows
 * whose columns ascend are the quickest to search. A negative row or column gives -1, which is no
 * slot to write to; a row past the last is not caught. Device code may call this too. */
COLORSCHED_SHARED int32_t colorsched_csr_find(const int32_t *row_start, const int32_t *columns,
                                              int32_t row, int32_t column) {
  int32_t slot;
  int32_t n;
  int32_t found;
  if (row < 0 || column < 0)
    return -1;
  slot = row_start[row];
  n = row_start[row + 1] - slot;
  found = n > 0 ? columns[slot] : -1;
  /* The steps depend on the row's length alone, so a warp's threads stay together. */
  for (; n > 1; n -= n / 2) {
    int32_t middle = columns[slot + n / 2];
    slot += middle <= column ? n / 2 : 0;
    found = middle <= column ? middle : found;
  }
  if (__builtin_expect(found == column, 1))
    return slot;
  /* The row may be unsorted. */
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
  for (slot = row_start[row]; slot < row_start[row + 1]; slot++)
    if (columns[slot] == column)
      return slot;
  return -1;
}

typedef struct colorsched_matrix_options {
  /* Dofs per index: the index i, counting from 0, stands for the rows i * row_block to
   * (i + 1) * row_block - 1. For block storage (BSR) leave both at 1, and give the runner a width
   * of one block's scalars. */
  int64_t row_block;
  int64_t column_block;
  /* The caller's own pattern, or NULL to build one. Its rows may be unsorted, and it may hold more
   * than the elements need; of a column listed twice in a row, the first is used. */
  const colorsched_csr *pattern;
  /* Non-zero gives a pattern that is built its whole diagonal, also in rows that every element
   * skips, so that a Dirichlet row can hold its 1. The caller's own must have it already. */
  int32_t full_diagonal;
  /* Non-zero builds the pattern and no slots, which take 4 bytes per entry of each element matrix.
   * Look entries up with colorsched_csr_find instead. `pattern` must be NULL. */
  int32_t pattern_only;
  int32_t threads; /* that build a pattern; 0 means OpenMP's default. The pattern is the same. */
} colorsched_matrix_options;

static inline colorsched_matrix_options colorsched_matrix_options_defaults(void) {
  colorsched_matrix_options options;
  memset(&options, 0, sizeof options);
  options.row_block = 1;
  options.column_block = 1;
  return options;
}

/* A pattern and its slots; the values stay the caller's. Immutable. */
typedef struct colorsched_matrix colorsched_matrix;

/* Element e couples each of its `rows` with each of its `columns`, which are NULL if they are the
 * same sets. A skipped index drops its row or column of the element matrix. NULL options mean the
 * defaults. All the arrays may be freed afterwards.
 *
 * If the caller's pattern lacks an entry, COLORSCHED_ERROR_INVALID names an element that needs it,
 * and its row and column as the pattern counts them. Rows, columns and slots must each number
 * less than COLORSCHED_MAX_COUNT. Without `pattern_only`, so must the entries of all element
 * matrices together.
 *
 * For sets on a GPU, the pattern and the slots are built and stay there, and the call waits for
 * them. It then takes no `pattern`, that last limit always holds, and meanwhile it needs 28 bytes
 * for each of those entries. */
COLORSCHED_API colorsched_status colorsched_matrix_create(const colorsched_sets *rows,
                                                          const colorsched_sets *columns,
                                                          const colorsched_matrix_options *options,
                                                          colorsched_matrix **matrix,
                                                          colorsched_error *error);

/* Takes NULL too. */
COLORSCHED_API void colorsched_matrix_destroy(colorsched_matrix *matrix);

/* Lends the pattern that was built: 32-bit, from 0, with ascending columns. Refuses if the caller
 * brought the pattern. */
COLORSCHED_API colorsched_status colorsched_matrix_pattern(const colorsched_matrix *matrix,
                                                           colorsched_csr *pattern,
                                                           colorsched_error *error);

/* Lends write sets whose rows are the slots, so that `n_rows` is the length of the values. Each
 * element lists its matrix row by row: 32-bit, packed, from 0, with -1 for a dropped entry. They
 * are fixed if all element matrices have one size (on a GPU: if the sets are fixed), and else
 * mixed. Refuses if the matrix was made with `pattern_only`.
 *
 * Plan them to scatter or accumulate; or plan the rows' sets, and read them in assemble. */
COLORSCHED_API colorsched_status colorsched_matrix_slots(const colorsched_matrix *matrix,
                                                         colorsched_sets *slots,
                                                         colorsched_error *error);

#endif
