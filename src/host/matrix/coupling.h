/* The elements' rows and columns, arranged to be walked one matrix row at a time. That takes a
 * constant time per entry of an element matrix, however long the row. */
#ifndef COLORSCHED_MATRIX_COUPLING_H
#define COLORSCHED_MATRIX_COUPLING_H

#include "sets/sort.h"
#include "sets/view.h"

/* A table per column is indexed by key: the column's number in the lists' own numbering, which is
 * dense even where the caller's is not. */
typedef struct coupling {
  lists rows, columns;
  int32_t row_block, column_block;
  int32_t n_rows, n_columns, n_keys; /* in dofs */
  grouping writers;                  /* per index of the caller's, the entries of `rows` with it */
  const int32_t *element_of;         /* per entry of `rows`; NULL if their arity is fixed */
  int32_t n_entries;                 /* of all element matrices; 0 with `pattern_only` */
  int32_t *matrix_start;             /* per element, and one more; NULL if they have one size */
} coupling;

colorsched_status check_same_elements(int64_t of_rows, int64_t of_columns, colorsched_error *error);

/* `name` is "row" or "column". */
colorsched_status check_block(int64_t n_indices, int32_t max_arity, int64_t block, const char *name,
                              colorsched_error *error);

/* `matrix_start` goes to `owner`, and all else to `scratch`. */
colorsched_status coupling_create(const colorsched_sets *rows, const colorsched_sets *columns,
                                  const colorsched_matrix_options *options, pool *owner,
                                  pool *scratch, coupling *out, colorsched_error *error);

/* -1 for a column that has none, since no element lists it. */
int32_t key_of_column(const coupling *pairs, int32_t column);

static inline int32_t column_of_key(const coupling *pairs, int32_t key) {
  int32_t block = pairs->column_block;
  return pairs->columns.caller_row ? pairs->columns.caller_row[key / block] * block + key % block
                                   : key;
}

static inline int32_t element_of_writer(const coupling *pairs, int32_t writer) {
  int32_t entry = pairs->writers.members[writer];
  return pairs->element_of ? pairs->element_of[entry] : entry / pairs->rows.max_arity;
}

/* Where an element's matrix starts among the entries of all of them. */
static inline int64_t matrix_first(const coupling *pairs, int32_t element) {
  return pairs->matrix_start ? pairs->matrix_start[element]
                             : (int64_t)element * (pairs->n_entries / pairs->rows.n_elements);
}

colorsched_status build_pattern(const coupling *pairs, const colorsched_matrix_options *options,
                                pool *owner, pool *scratch, colorsched_csr *out,
                                colorsched_error *error);

/* Validates a caller's pattern, and counts its slots. */
colorsched_status check_pattern(const colorsched_csr *pattern, const coupling *pairs,
                                int64_t *n_slots, colorsched_error *error);

/* For a pattern that has passed that. */
colorsched_status check_diagonal(const colorsched_csr *pattern, colorsched_error *error);

/* Fills `slots`, which arrives as -1 for each entry of each element matrix. */
colorsched_status find_slots(const coupling *pairs, const colorsched_csr *pattern, int32_t *slots,
                             pool *scratch, colorsched_error *error);

#endif
