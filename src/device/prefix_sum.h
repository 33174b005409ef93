#ifndef COLORSCHED_DEVICE_PREFIX_SUM_H
#define COLORSCHED_DEVICE_PREFIX_SUM_H

#include "parallel/queue.h"

/* An exclusive sum in place, in memory that the caller brings. Without any, it only returns how
 * many `bytes` that must be. */
size_t cuda_prefix_sum(queue *to, uint32_t *terms, int64_t count, void *spare, size_t bytes);

#endif
