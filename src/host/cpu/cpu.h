/* Runs a call's engine on OpenMP threads. */
#ifndef COLORSCHED_CPU_CPU_H
#define COLORSCHED_CPU_CPU_H

#include "backend/backend.h"

/* Sizes the threads' buffers, which follow `partial_bytes` of the scratch, and returns where they
 * end. `most_seats` is 0 for an engine with no tiles. */
int64_t prepare_workers(prepared_call *prepared, int threads, int64_t partial_bytes,
                        int32_t most_seats, bool has_callback);

void cpu_scatter(const prepared_call *prepared, const colorsched_array *values,
                 const colorsched_array *out);

/* These return what a failed callback returned, or 0. `in_place`, unless NULL, combines its
 * elements into `out` itself, for the engines that would do just that with the values of `fill`. */
int cpu_accumulate(const prepared_call *prepared, colorsched_fill_fn *fill,
                   colorsched_batch_fn *in_place, void *context, const colorsched_array *out);
int cpu_for_each(const prepared_call *prepared, colorsched_batch_fn *update, void *context);

#endif
