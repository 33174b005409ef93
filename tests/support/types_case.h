/* Every stored type, means and broadcasts, with a plan and without. */
#ifndef TESTS_TYPES_CASE_H
#define TESTS_TYPES_CASE_H

#include "support/quick_case.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A scalar of 16 bits, by the definition of its format. */
double decode_half(colorsched_type type, uint16_t bits);

/* On values whose sums are exact in f32, each result is the nearest that its type has. */
void assert_types_round_once(colorsched_device device, uint64_t seed);

/* On any bit patterns, the device has the CPU's results. */
void assert_types_match_the_cpu(colorsched_device device, uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
