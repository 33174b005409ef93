/* Sparse matrices: made once from the elements' dofs, and then assembled in one call.
 *
 * An assembly has the bits of this loop, on any device, with any threads and in every release (a
 * NaN's payload aside). Without `add`, the values and the right-hand side first become 0.
 *
 *   for each element e, for each of its rows i:
 *     for each of its columns j:  A(row i of e, column j of e) += element_matrices[e][i][j]
 *     rhs[row i of e] += element_vectors[e][i] */
#ifndef COLORSCHED_MATRIX_H
#define COLORSCHED_MATRIX_H

#include "runner.h"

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
  colorsched_device device;    /* where the arrays lie */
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

typedef enum colorsched_storage {
  COLORSCHED_STORAGE_CSR = 0, /* a slot is one scalar */
  COLORSCHED_STORAGE_BSR = 1, /* a slot is a block, row by row; the pattern counts in blocks */
  COLORSCHED_STORAGE_BSR_BY_COLUMNS = 2 /* the same, with each block column by column */
} colorsched_storage;

typedef struct colorsched_matrix_options {
  /* Dofs per index: the index i, counting from 0, stands for the rows i * row_block to
   * (i + 1) * row_block - 1. An element's own rows and columns are numbered likewise. */
  int64_t row_block;
  int64_t column_block;
  colorsched_storage storage;
  /* The caller's own pattern on either device, or NULL to build one. Its rows may be unsorted, and
   * it may hold more than the elements need; of a column listed twice in a row, the first is used.
   */
  const colorsched_csr *pattern;
  /* Non-zero gives a pattern that is built its whole diagonal, also in rows that every element
   * skips, so that a Dirichlet row can hold its 1. The caller's own must have it already. */
  int32_t full_diagonal;
  /* Non-zero builds the pattern alone, for a matrix that the caller's own code fills with the help
   * of colorsched_csr_find. `pattern` must be NULL. */
  int32_t pattern_only;
  int32_t on_gpu;  /* non-zero makes the matrix on the GPU even if the sets lie on the host */
  int32_t threads; /* on the CPU; 0 means OpenMP's default */
  /* The most that an assembly from element code may store at a time; 0 means 1 GiB. It takes the
   * elements in as many batches as that needs, which never changes the bits. Each takes a pass over
   * the rows near those that it touches. */
  int64_t max_stored_bytes;
} colorsched_matrix_options;

static inline colorsched_matrix_options colorsched_matrix_options_defaults(void) {
  colorsched_matrix_options options;
  memset(&options, 0, sizeof options);
  options.row_block = 1;
  options.column_block = 1;
  return options;
}

/* A pattern, and the tables that assemble into it. The values stay the caller's. */
typedef struct colorsched_matrix colorsched_matrix;

/* Element e couples each of its `rows` with each of its `columns`, which are NULL if they are the
 * same sets. A skipped index drops its row or column of the element matrix. NULL options mean the
 * defaults. The matrix lies on the device of the sets. The call waits for
 * that device, and all the arrays may be freed afterwards.
 *
 * If the caller's pattern lacks an entry, COLORSCHED_ERROR_INVALID names an element that needs it,
 * and its row and column as the pattern counts them. Rows, columns and slots must each number
 * less than COLORSCHED_MAX_COUNT. Without `pattern_only`, so must the blocks of all element
 * matrices together.
 *
 * The tables take about 2 bytes per block of an element matrix, 6 per block of the pattern, and 8
 * per listed index; the caller's pattern adds 4 per slot. In a row that gets over 512 blocks, or
 * about 4,000 scalars, a block takes 8. */
COLORSCHED_API colorsched_status colorsched_matrix_create(const colorsched_sets *rows,
                                                          const colorsched_sets *columns,
                                                          const colorsched_matrix_options *options,
                                                          colorsched_matrix **matrix,
                                                          colorsched_error *error);

/* Takes NULL too. */
COLORSCHED_API void colorsched_matrix_destroy(colorsched_matrix *matrix);

/* Lends the same matrix on another device, which the first such call builds, as does the first
 * assembly there. It lasts as long as `matrix`, and must not be destroyed. A matrix on the caller's
 * pattern keeps no copy of that, and so has only its own device. */
COLORSCHED_API colorsched_status colorsched_matrix_on(colorsched_matrix *matrix,
                                                      colorsched_device device,
                                                      colorsched_matrix **same,
                                                      colorsched_error *error);

typedef struct colorsched_matrix_info {
  int64_t n_elements;
  int64_t n_rows; /* in scalars, and so the length of a right-hand side */
  int64_t n_columns;
  int64_t n_values;
  int64_t element_matrix_values; /* of all elements together */
  int64_t element_vector_values;
  int64_t table_bytes;  /* the pattern included */
  int64_t stored_bytes; /* that assemblies from element code have taken so far */
  int32_t recomputed;   /* non-zero if the last of those ran elements again, and stored nothing */
  colorsched_device device;
} colorsched_matrix_info;

COLORSCHED_API colorsched_status colorsched_matrix_describe(const colorsched_matrix *matrix,
                                                            colorsched_matrix_info *info,
                                                            colorsched_error *error);

/* Lends the pattern that was built, on the matrix's device: 32-bit, from 0, with ascending columns.
 * Refuses if the caller brought the pattern. */
COLORSCHED_API colorsched_status colorsched_matrix_pattern(const colorsched_matrix *matrix,
                                                           colorsched_csr *pattern,
                                                           colorsched_error *error);

/* What an assembly writes, and how. It runs where the arrays lie, as the calls of calls.h do. */
typedef struct colorsched_assembly {
  colorsched_type type; /* f64, f32, or complex of either */
  void *values;
  void *rhs; /* or NULL */
  /* Non-zero adds to both. Otherwise they are replaced, with 0 wherever no element adds. */
  int32_t add;
  int32_t column_major;     /* non-zero if each element matrix in memory lies column by column */
  colorsched_engine engine; /* AUTO, or to compare with, ATOMIC, whose bits vary */
  int32_t threads;          /* on the CPU; 0 means those of the matrix */
} colorsched_assembly;

static inline colorsched_assembly colorsched_assembly_into(colorsched_type type, void *values,
                                                           void *rhs) {
  colorsched_assembly into;
  memset(&into, 0, sizeof into);
  into.type = type;
  into.values = values;
  into.rhs = rhs;
  return into;
}

/* Assembles the element matrices, which lie one after another, each row by row, and for a
 * right-hand side the element vectors too. Skipped rows and columns have their places in both.
 * On a GPU the call goes to `stream`. Once the matrix is there, it neither allocates nor waits, and
 * can be captured in a CUDA graph. In C++ it also takes element code in place of the two arrays. */
COLORSCHED_API colorsched_status colorsched_matrix_assemble(colorsched_matrix *matrix,
                                                            const colorsched_assembly *into,
                                                            const void *element_matrices,
                                                            const void *element_vectors,
                                                            void *stream, colorsched_error *error);

/* Lends write sets whose rows are the slots, for a plan or the caller's own kernel; `n_rows` counts
 * the slots. Each element lists its matrix row by row, in BSR by blocks: 32-bit, packed, from 0,
 * with -1 for a dropped entry. They are fixed if the matrix's sets have one arity each, and else
 * mixed. The first call builds them on the matrix's device, and waits. It refuses 2^31 - 1 entries
 * or more, and a matrix with `pattern_only`. */
COLORSCHED_API colorsched_status colorsched_matrix_slots(const colorsched_matrix *matrix,
                                                         colorsched_sets *slots,
                                                         colorsched_error *error);

#endif
