/* The order-free scatter of a job's sets, for host arrays and on either device. */
#ifndef CLI_ORDER_FREE_H
#define CLI_ORDER_FREE_H

#include "job.h"

colorsched_status scatter_order_free(job *j, const colorsched_runner_options *how,
                                     const void *values, void *out);

/* Verifies it as colorsched_verify_plan does a runner, and a GPU's bits against the CPU's. */
colorsched_status verify_order_free(job *j, const colorsched_runner_options *how,
                                    const colorsched_verify_options *options);

#endif
