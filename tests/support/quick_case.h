/* Quick plans and their runners on a device, judged against the host and the serial loop. */
#ifndef TESTS_QUICK_CASE_H
#define TESTS_QUICK_CASE_H

#include "support/scatter_case.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NULL for NULL. */
void *placed_copy(const void *from, size_t bytes, colorsched_device device);

/* Compares words of 32 bits on the device with those on the host. */
void assert_holds(colorsched_device device, const void *there, const void *expected,
                  int64_t n_words);

/* placed_copy, for memory whose content must not matter. */
void *dirty_workspace(size_t bytes, colorsched_device device);

/* A copy of the arrays on `device`, no longer than they must be. */
colorsched_sets place_sets(const colorsched_sets *sets, colorsched_device device);
void free_placed_sets(colorsched_sets *placed);

/* Sets that are slow or wrong for a careless planner, with about this many entries. */
typedef enum awkward_shape {
  AWKWARD_ZIPF,
  AWKWARD_POWER_LAW,
  AWKWARD_LATTICE_PAIRS,
  AWKWARD_DENSE,
  AWKWARD_BINARY,
  AWKWARD_RANDOM,
  AWKWARD_LARGE_RANDOM,
  AWKWARD_ONE_ROW,
  AWKWARD_CHAIN,
  AWKWARD_DUST,
  AWKWARD_SPARSE,
  N_AWKWARD_SHAPES
} awkward_shape;

sample sample_awkward(awkward_shape shape, int64_t n_entries);

/* A quick method with random options. */
colorsched_plan_options random_quick_options(uint64_t seed);

/* The plan passes the checker, and `device` makes the same one. A runner from sets there has its
 * schedule, the serial loop's sums and the bits of a runner on the CPU. The seed may add points. */
void assert_quick_agrees(const sample *sets, colorsched_plan_options planning,
                         colorsched_device device, uint64_t seed);

/* One runner does the same for one random sample after another. */
void assert_replans_agree(colorsched_device device, uint64_t seed);

/* Sets far below a capacity can need more memory, or larger tiles, than the fullest. */
enum { N_ROOMY_CAPACITIES = 4 };
void assert_small_sets_fit(colorsched_device device, int number);

/* A runner with a capacity clears the output under `replace`, and nothing after it. */
void assert_halves_are_cleared(colorsched_device device);

/* The pattern and slots that a device builds are those of the host. */
void assert_matrices_agree(colorsched_device device, uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
