/* colorsched: scatter updates with no locks, and the same bits every run.
 *
 * Describe the write sets (sets.h), plan once (plan.h), then call the plan any number of times
 * (calls.h); runner.h is the layer below those calls. A sparse matrix needs no plan (matrix.h). Nor
 * do sums over indices that change on every call (order_free.h, bounded.h), or the reverse of a
 * scatter (fetch.h).
 * Include this file, not its parts. C++ and CUDA code includes colorsched.hpp instead. */
#ifndef COLORSCHED_H
#define COLORSCHED_H

#include "colorsched/bounded.h"
#include "colorsched/calls.h"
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
