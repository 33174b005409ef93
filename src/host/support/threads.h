/* How many threads an OpenMP region may ask for. */
#ifndef COLORSCHED_SUPPORT_THREADS_H
#define COLORSCHED_SUPPORT_THREADS_H

#include "colorsched.h"

/* For the `threads` of the caller's options, where 0 leaves the choice to OpenMP. */
colorsched_status check_threads(int32_t threads, colorsched_error *error);
int threads_or_default(int32_t threads);

/* `wanted`, or 1 in a process that was forked from one with threads. OpenMP would wait there
 * forever for the parent's, which a fork does not copy. */
int usable_threads(int wanted);

/* Has each of the threads call `work`, in the default floating-point mode. It stands for a loop of
 * the caller's, so it has the same traps and raises the same flags. */
void run_as_callers_loop(int threads, void (*work)(void *context), void *context);

#endif
