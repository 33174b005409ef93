/* What `run` computed, and the forms it is written in. */
#ifndef CLI_RESULT_H
#define CLI_RESULT_H

#include "job.h"

typedef struct result {
  const job *job;
  char *out; /* all rows; the untouched ones hold 0 */
  size_t row_bytes;
  uint64_t *touched; /* a bit per row */
  int64_t n_touched;
  struct placed_row *by_place; /* the input's rows in the file's order, for a mesh or --all-rows */
} result;

/* Fills `row_bytes`, `touched` and `n_touched`. Returns false if memory ran out. */
bool result_find_rows(result *r);

/* The first touched row from `row` on, or -1. */
int64_t result_next_row(const result *r, int64_t row);

/* One scalar of `out`, in digits that read back exactly. */
const char *result_digits(const result *r, int64_t cell, char digits[32]);

/* Orders the rows for a mesh or --all-rows, or warns if the array's positions would mislead without
 * it. */
colorsched_status result_prepare_npy(result *r, job *j);

/* Writers, of a result. */
int write_result_csv(void *context, FILE *file);
int write_result_npy(void *context, FILE *file);
int write_result_vtk(void *context, FILE *file);

/* Adds the lists `rows` and `values` to the job's report. */
void result_report(const result *r, job *j);

#endif
