#ifndef COLORSCHED_DEVICE_SCATTER_H
#define COLORSCHED_DEVICE_SCATTER_H

#include "backend/backend.h"

colorsched_status cuda_begin_run(const colorsched_detail_run *run, colorsched_error *error);
colorsched_status cuda_end_run(const colorsched_detail_run *run, colorsched_error *error);

colorsched_status cuda_scatter(const prepared_call *prepared, const colorsched_array *values,
                               const colorsched_array *out, void *stream, colorsched_error *error);

/* The same on the gather engine, for sums of reals and for any call that is_finished_once. */
colorsched_status cuda_gather_packs(const colorsched_detail_call *call,
                                    const colorsched_array *values, const colorsched_array *out,
                                    void *stream, colorsched_error *error);

#endif
