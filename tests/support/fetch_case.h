/* colorsched_fetch_rows on a device, judged against a loop over bytes. */
#ifndef TESTS_FETCH_CASE_H
#define TESTS_FETCH_CASE_H

#include "support/quick_case.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Random sets, with a bad index for some seeds, and rows of any size, stride and alignment. */
void assert_fetch_is_serial(colorsched_device device, uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
