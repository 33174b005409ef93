/* A plan's own calls from C, on a device that they must find for themselves. */
#ifndef TESTS_CALLS_CASE_H
#define TESTS_CALLS_CASE_H

#include "colorsched.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One plan serves scatters of many kinds in turn, with the serial loop's sums and the bits of a
 * runner made for each alone. The scatter with no plan has those sums too. */
void assert_own_scatters_agree(colorsched_device device, uint64_t seed);

/* A quick plan whose sets stay on `device` has the bits and the labels of one from the host. */
void assert_resident_plan_agrees(colorsched_device device, uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
