/* Verification against a serial loop over the caller's own sets, with no planner or runner code.
 *
 * The first trial scatters hashed non-zero integers onto a non-zero `out`. Their sums are exact in
 * any order, so one lost, doubled or misrouted update shows. MIN and MAX take up to 64 such trials,
 * in which a row's entries win in turn. The second trial scatters real values, and allows a sum of
 * n terms an error of n * epsilon * (the sum of their magnitudes). It is then repeated.
 *
 * A failure is COLORSCHED_ERROR_MISMATCH, which names the row and, where one update explains it,
 * the element. Host memory holds the values and four copies of `out`, untouched rows included. */
#ifndef COLORSCHED_VERIFY_H
#define COLORSCHED_VERIFY_H

#include "runner.h"

typedef struct colorsched_verify_options {
  size_t struct_size;
  int32_t repeats;  /* runs that must give the same bits; 1 for a scatter that does not repeat */
  int32_t in_order; /* non-zero demands the serial loop's very bits for real values too */
  uint64_t seed;    /* chooses the values */
} colorsched_verify_options;

static inline colorsched_verify_options colorsched_verify_defaults(void) {
  colorsched_verify_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.repeats = 3;
  return options;
}

/* Does what colorsched_scatter does, on host arrays. Returns 0 unless it could not run. */
typedef int colorsched_scatter_fn(void *context, const void *values, void *out);

/* Verifies any scatter, such as the caller's own kernel. Of `how` it reads type, width, op and
 * replace. NULL for `how` or `options` means the defaults. */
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
 *             input order for an ordered plan).
 *
 * An engine that does not fit the plan gives COLORSCHED_ERROR_UNSUPPORTED and the reason, as does a
 * CUDA runner without COLORSCHED_USE_SCATTER. */
COLORSCHED_API colorsched_status colorsched_verify_plan(const colorsched_plan *plan,
                                                        const colorsched_sets *sets,
                                                        const colorsched_runner_options *how,
                                                        const colorsched_verify_options *options,
                                                        colorsched_error *error);

#endif
