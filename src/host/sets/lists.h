/* Write sets in the one form that the rest of the library reads: validated, 32-bit and from 0.
 * The arrays lie on the host, except where a queue reads them. */
#ifndef COLORSCHED_SETS_LISTS_H
#define COLORSCHED_SETS_LISTS_H

#include "colorsched.h"
#include "colorsched/detail/boxes.h"
#include "sets/sort.h"

typedef struct lists {
  int32_t n_elements;
  int64_t n_entries; /* listed; past 2^31 for boxes only */
  int32_t max_arity;
  const int32_t *start; /* n_elements + 1; NULL if every element lists max_arity entries */
  const int32_t *rows;  /* per listed entry, -1 if skipped; NULL for boxes */
  /* Bounds `rows`. Where the caller's rows far outnumber the entries, the touched ones are numbered
   * anew in ascending order, so that an array per row is never much larger than the entries. */
  int32_t n_rows;
  const int32_t *caller_row; /* per row, from 0; NULL if the rows are the caller's */
  int32_t n_caller_rows;
  int32_t base;
  colorsched_detail_boxes boxes;
  int32_t cell_granule; /* above 1 only in a conflict view of boxes: divides each cell's row */
} lists;

/* Checks all of the caller's sets but their arrays' content, finds their device, and replaces
 * strides of 0 by what they mean. */
colorsched_status read_sets_fields(const colorsched_sets *given, colorsched_sets *sets,
                                   colorsched_error *error);

/* Refuses what is negative, or past COLORSCHED_MAX_COUNT. */
colorsched_status check_count(int64_t count, const char *name, colorsched_error *error);

/* If such sets lie on a GPU, points them to copies on the host. */
colorsched_status download_sets(colorsched_sets *sets, pool *owner, colorsched_error *error);

/* Validates and copies the caller's sets, into arrays that `owner` holds. */
colorsched_status lists_from_sets(const colorsched_sets *given, pool *owner, lists *out,
                                  colorsched_error *error);

/* The same on up to `threads` threads; 0 means OpenMP's default. */
colorsched_status lists_in_parallel(const colorsched_sets *given, int threads, pool *owner,
                                    lists *out, colorsched_error *error);

/* Rows are sparse if an array per row would be much larger than the entries. */
enum { DENSE_ROWS_PER_ENTRY = 4, ALWAYS_DENSE_ROWS = 1024 };

static inline int64_t most_dense_rows(int64_t n_entries) {
  return DENSE_ROWS_PER_ENTRY * n_entries + ALWAYS_DENSE_ROWS;
}

static inline int32_t most_sparse_entries(int32_t n_rows) {
  return n_rows > ALWAYS_DENSE_ROWS ? (n_rows - ALWAYS_DENSE_ROWS - 1) / DENSE_ROWS_PER_ENTRY : 0;
}

static inline bool rows_are_sparse(int64_t n_rows, int64_t n_entries) {
  return n_rows > most_dense_rows(n_entries);
}

/* A list per group, whose members must by now be rows. */
lists lists_of_groups(grouping groups, int32_t n_rows);

/* Makes `rows` the rows of `sets`, numbering them anew if n_caller_rows is far too many. */
colorsched_status lists_adopt_rows(lists *sets, int32_t *rows, pool *owner,
                                   colorsched_error *error);

COLORSCHED_SHARED int64_t lists_first(const lists *sets, int64_t element) {
  return sets->start ? sets->start[element] : element * sets->max_arity;
}

COLORSCHED_SHARED int32_t lists_arity(const lists *sets, int64_t element) {
  return sets->start ? sets->start[element + 1] - sets->start[element] : sets->max_arity;
}

COLORSCHED_SHARED int32_t lists_caller_row(const lists *sets, int32_t row) {
  return sets->caller_row && row >= 0 ? sets->caller_row[row] : row;
}

#endif
