/* The checker. It reads sets and sorts, and uses nothing from color/, tile/ or graph/. */
#ifndef COLORSCHED_PLAN_CHECK_H
#define COLORSCHED_PLAN_CHECK_H

#include "sets/lists.h"

/* Reads the caller's struct, and tests that it has labels for `n_elements`. */
colorsched_status coloring_read(const colorsched_coloring *given, int32_t n_elements,
                                colorsched_coloring *labels, colorsched_error *error);

/* Tests the rule of plan.h on any labels, one per element of `sets`. */
colorsched_status check_rule(const lists *sets, const colorsched_coloring *labels,
                             colorsched_error *error);

/* Tests that `sets` are those that a plan with this count and fingerprint was made for. */
colorsched_status check_fresh(int64_t n_elements, uint64_t fingerprint, const lists *sets,
                              colorsched_error *error);

#endif
