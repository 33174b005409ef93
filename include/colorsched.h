/* colorsched: scatter updates with no locks, and the same bits every run.
 *
 * Describe the write sets (sets.h), plan once (plan.h), then run any number of times (runner.h).
 * Sums over indices that change on every call need no plan (order_free.h, bounded.h), nor does the
 * reverse of a scatter (fetch.h).
 * Include this file, not its parts. CUDA code that fuses its own element code into the kernels
 * includes colorsched.cuh instead. */
#ifndef COLORSCHED_H
#define COLORSCHED_H

#include "colorsched/bounded.h"
#include "colorsched/common.h"
#include "colorsched/device.h"
#include "colorsched/fetch.h"
#include "colorsched/files.h"
#include "colorsched/matrix.h"
#include "colorsched/order_free.h"
#include "colorsched/plan.h"
#include "colorsched/runner.h"
#include "colorsched/sets.h"
#include "colorsched/verify.h"

#endif
