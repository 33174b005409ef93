/* Verifying the caller's element code, a scatter, or a plan.
 *
 * The last two are held against a serial loop over the caller's own sets, with no planner or runner
 * code. The first trial scatters hashed non-zero integers onto a non-zero `out`. Their sums are
 * exact in any order, so one lost, doubled or misrouted update shows. MIN and MAX take up to 64
 * such trials, in which a row's entries win in turn. The second trial scatters real values, and
 * allows a sum of n terms an error of n * epsilon * (the sum of their magnitudes). It is then
 * repeated.
 *
 * A failure is COLORSCHED_ERROR_MISMATCH, which names the row and, where one update explains it,
 * the element. Host memory holds the values and four copies of `out`, untouched rows included. */
#ifndef COLORSCHED_VERIFY_H
#define COLORSCHED_VERIFY_H

#include "matrix.h"
#include "runner.h"

/* Who may write an item of an array. */
typedef enum colorsched_owner {
  COLORSCHED_OWNER_ROW = 0,     /* item r is for the elements that list row r, counting from 0 */
  COLORSCHED_OWNER_ELEMENT = 1, /* item e is for element e alone */
  COLORSCHED_OWNER_GRANULE = 2  /* item g is for those that list a row of the plan's granule g */
} colorsched_owner;

/* An array that element code writes, on the runner's device. It has `width` scalars in each item,
 * laid out as in a colorsched_array. Describe other plain data as words of COLORSCHED_I32. */
typedef struct colorsched_written {
  void *data;
  colorsched_type type;
  colorsched_owner owner;
  int64_t n_items; /* 0 means as many as the sets have owners */
  int64_t width;
  int64_t stride;
  int64_t component_stride;
  /* If it has offsets, the items are its slots, and each row of the sets owns `row_block` rows of
   * it. Its columns are not read. */
  colorsched_csr pattern;
  int64_t row_block;
  /* How far two real results may differ. 0 means 2^-36 (in f32, 2^-14) of the largest magnitude
   * that the array reaches, or one rounding of it for each writer of the busiest row if that is
   * more. */
  double tolerance;
} colorsched_written;

static inline colorsched_written colorsched_written_rows(void *data, colorsched_type type,
                                                         int64_t width) {
  colorsched_written array;
  memset(&array, 0, sizeof array);
  array.data = data;
  array.type = type;
  array.width = width;
  array.row_block = 1;
  return array;
}

static inline colorsched_written colorsched_written_elements(void *data, colorsched_type type,
                                                             int64_t width) {
  colorsched_written array = colorsched_written_rows(data, type, width);
  array.owner = COLORSCHED_OWNER_ELEMENT;
  return array;
}

static inline colorsched_written colorsched_written_matrix(void *values, colorsched_type type,
                                                           const colorsched_csr *pattern) {
  colorsched_written array = colorsched_written_rows(values, type, 1);
  array.pattern = *pattern;
  return array;
}

/* Hands the element code to the runner, in one call of `accumulate`, `apply`, `update`, `for_each`
 * or `assemble`, and returns that call's status. It does nothing else. */
typedef colorsched_status colorsched_call_fn(void *context, colorsched_error *error);

/* Verifies the element code that `call` runs on `runner`, on the data that it finds now. `sets` are
 * the write sets as they are now. `arrays` are all that the code writes, apart from the rows that
 * the call itself is given. All are left as they were, also after a failure. In this order:
 *
 * STALE     the runner was made for other sets
 * INVALID   the code uses a corner or a component that its view lacks, or adds to a corner
 *           that its element lacks
 * CONFLICT  an element changes an item that is not its own. Elements run in such groups that each
 *           runs at least once without each row that it does not list, so no race is needed.
 * MISMATCH  the runner's result differs from that of atomics (for sums on a GPU) or of the serial
 *           loop, or from its own on a second run
 *
 * The error names the element and the row. The groups also run with signaling NaNs in the real rows
 * that are not theirs, so even adding 0 shows. Unseen are a write to integers that changes no bit,
 * and a read that does not change the result.
 *
 * The call waits for `stream` first. It runs each element about 2 log2(n_elements) times, and reads
 * the arrays twice that often for each color. Past 2^40 scalars read it is COLORSCHED_ERROR_LIMIT:
 * verify on a coarser mesh. */
COLORSCHED_API colorsched_status colorsched_verify_code(colorsched_runner *runner,
                                                        const colorsched_sets *sets,
                                                        const colorsched_written *arrays,
                                                        int64_t n_arrays, colorsched_call_fn *call,
                                                        void *context, void *stream,
                                                        colorsched_error *error);

/* The same for the element code that `call` hands to `matrix`, whose sets are `rows` and `columns`
 * as they are now, or NULL. The call must run on the matrix's own device: see colorsched_matrix_on.
 * The matrix's values and right-hand side need not be among `arrays`. Such code has no row to
 * itself, so any write but to its own element's items is a CONFLICT. With may_rerun, even that is
 * INVALID. */
COLORSCHED_API colorsched_status colorsched_verify_matrix_code(
    colorsched_matrix *matrix, const colorsched_sets *rows, const colorsched_sets *columns,
    const colorsched_written *arrays, int64_t n_arrays, colorsched_call_fn *call, void *context,
    void *stream, colorsched_error *error);

typedef struct colorsched_verify_options {
  int32_t repeats;  /* runs that must give the same bits; 1 for a scatter that does not repeat */
  int32_t in_order; /* non-zero demands the serial loop's very bits for real values too */
  uint64_t seed;    /* chooses the values */
} colorsched_verify_options;

static inline colorsched_verify_options colorsched_verify_defaults(void) {
  colorsched_verify_options options;
  memset(&options, 0, sizeof options);
  options.repeats = 3;
  return options;
}

/* Does what colorsched_scatter does, on host arrays. Returns 0 unless it could not run. */
typedef int colorsched_scatter_fn(void *context, const void *values, void *out);

/* Verifies any scatter, such as the caller's own kernel. `how` says what that does, by its type,
 * width, op and replace; how and where it runs is up to `scatter`. NULL for `how` or `options`
 * means the defaults. */
COLORSCHED_API colorsched_status colorsched_verify_scatter(const colorsched_sets *sets,
                                                           const colorsched_runner_options *how,
                                                           const colorsched_verify_options *options,
                                                           colorsched_scatter_fn *scatter,
                                                           void *context, colorsched_error *error);

/* Does colorsched_plan_check, then makes a runner as `how` says and verifies each of its uses:
 *
 * SCATTER     the trials above, for the runner and for the atomic engine on the same device. Except
 *             on the atomic engine, the bits must repeat, a GPU's must equal the CPU's, and an
 *             ordered plan's must equal the serial loop's.
 * ACCUMULATE  on the CPU, the same trials through colorsched_accumulate.
 * EXCLUSIVE   on the CPU, updates that do not commute, against a serial replay in plan order (in
 *             input order for an ordered plan, or with `in_order`).
 * ASSEMBLE    on the CPU, sums of integers through colorsched_assemble.
 *
 * Of the first three, those that the runner refuses are left out. An engine that does not fit the
 * plan gives COLORSCHED_ERROR_UNSUPPORTED and the reason, as does a runner with no use left to
 * verify. On a GPU that is all but SCATTER: give element code to colorsched_verify_code. */
COLORSCHED_API colorsched_status colorsched_verify_plan(const colorsched_plan *plan,
                                                        const colorsched_sets *sets,
                                                        const colorsched_runner_options *how,
                                                        const colorsched_verify_options *options,
                                                        colorsched_error *error);

#endif
