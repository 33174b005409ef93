/* From the caller's options and arrays to the real scalars and strides that a back end works on. */
#ifndef COLORSCHED_BACKEND_ARRAYS_H
#define COLORSCHED_BACKEND_ARRAYS_H

#include "backend/backend.h"

colorsched_status check_scalars(colorsched_type type, colorsched_op op, int64_t width,
                                colorsched_error *error);

/* The scalars of a call with these options, which have been checked. */
colorsched_detail_call call_for(colorsched_type type, colorsched_op op, int64_t width,
                                bool replace);

/* Both check the caller's array, and count its strides in the call's scalars. */
colorsched_status resolve_values(const colorsched_detail_call *call, const colorsched_array *given,
                                 colorsched_array *values, colorsched_error *error);
colorsched_status resolve_rows(const colorsched_detail_call *call, const colorsched_array *given,
                               colorsched_array *rows, colorsched_error *error);

/* Refuses values that lie in the rows, as far as that is certain. Both are resolved. */
colorsched_status check_apart(const colorsched_detail_call *call, const colorsched_array *values,
                              int64_t n_values, const colorsched_array *rows, int64_t n_rows,
                              colorsched_error *error);

#endif
