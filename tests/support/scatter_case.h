/* One scatter, set up from a seed, and a serial loop to compare it with. */
#ifndef TESTS_SCATTER_CASE_H
#define TESTS_SCATTER_CASE_H

#include "support/random_sets.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Packed arrays of the options' type, on the host. */
typedef struct scatter_case {
  const sample *sets;
  colorsched_runner_options options;
  void *values;
  void *before;
  void *serial; /* `out` after the serial loop */
  size_t value_bytes;
  size_t out_bytes;
} scatter_case;

/* A random type, operation, width and choice of replacing. */
colorsched_runner_options random_runner_options(uint64_t seed);

/* The same scatter as an order-free one. */
static inline colorsched_order_free_options with_no_plan(colorsched_runner_options how) {
  colorsched_order_free_options options = {how.device, how.type,    how.op, how.replace,
                                           how.width,  how.threads, NULL,   0};
  return options;
}

/* With `exact`, the values are small non-zero integers, so every order gives the same sums. */
scatter_case scatter_case_make(const sample *sets, colorsched_runner_options options, bool exact,
                               uint64_t seed);
void scatter_case_free(scatter_case *made);

/* Runs the case in the layouts that `layout_seed` picks, and returns a packed `out` to free. */
void *scatter_case_run(const scatter_case *made, colorsched_runner *runner, uint64_t layout_seed);

/* Runs the case through colorsched_accumulate, and returns a packed `out` to free. */
void *scatter_case_accumulate(const scatter_case *made, colorsched_runner *runner);

/* The families below this one take values in memory. */
enum { N_SCATTER_FAMILIES = COLORSCHED_ENGINE_STRANDS, N_FAMILIES };

/* A hash of the case's result on a runner made from its options, or 0 if the engine refuses. */
uint64_t scatter_case_hash(const scatter_case *made, const colorsched_plan *plan);

/* Small tiles and a random method, so that little samples still have seams. */
colorsched_plan *random_plan(const sample *sets, uint64_t seed);

/* A seed for that, with any method but `ordered`. */
static inline uint64_t unordered(uint64_t seed) { return seed % 4 == 3 ? seed + 1 : seed; }

/* Returns NULL if the engine may refuse this plan and did; any other failure fails the test. */
colorsched_runner *runner_if_supported(const colorsched_plan *plan,
                                       const colorsched_runner_options *options);

/* Every engine on `device` gives the serial loop's sums, and on real values the CPU's bits. */
void assert_engines_agree(const sample *sets, const colorsched_plan *plan, colorsched_device device,
                          uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
