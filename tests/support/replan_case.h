/* Replans that must be right or fail, on either device. */
#ifndef TESTS_REPLAN_CASE_H
#define TESTS_REPLAN_CASE_H

#include "support/quick_case.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bad indices and offsets are reported by element. By default no run follows them; if the report is
 * deferred, the runs skip them. */
void assert_faults_are_reported(colorsched_device device, uint32_t uses,
                                colorsched_on_bad_index reaction);

/* A live schedule follows the replans, and a copy ends them. */
void assert_no_schedule_goes_stale(colorsched_device device, colorsched_method method);

#ifdef __cplusplus
}
#endif

#endif
