/* Making plans in one line, and judging them against a sample's plain listing. */
#ifndef TESTS_PLANS_H
#define TESTS_PLANS_H

#include "support/random_sets.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A build without METIS gets GROW in its place, so that sweeps over the methods keep their cases.
 */
colorsched_plan_options options_for(colorsched_method method);

/* The same with a cap, as far as the sets and the method take either. */
colorsched_plan_options options_within(const colorsched_sets *sets, colorsched_method method,
                                       int64_t tile_entries);

/* These fail the test on an error. The labels are those with tiles. */
colorsched_plan *plan_with(const colorsched_sets *sets, colorsched_plan_options options);
colorsched_plan_info info_of(const colorsched_plan *plan);
colorsched_coloring labels_of(const colorsched_plan *plan);

/* Plans, runs the checker and returns the figures. */
colorsched_plan_info checked_info(const colorsched_sets *sets, colorsched_plan_options options);

/* Tests the rule on every pair of writers of each granule, with no library code. */
bool obeys_rule(const sample *made, const colorsched_coloring *labels);

bool same_labels(const colorsched_plan *a, const colorsched_plan *b);

/* The cells of a grid with `side` cells along each of 2 or 3 axes, in row order or shuffled. The
 * rows are the corners. */
sample sample_grid(int dims, int32_t side, bool shuffled);

/* The slots of the matrix on `nodes`, which it frees. */
sample sample_slots(sample nodes);

/* Rows drawn evenly at random, so that the sets have no locality. */
sample sample_scattered(int32_t n_elements, int32_t arity, int32_t n_rows);

#ifdef __cplusplus
}
#endif

#endif
