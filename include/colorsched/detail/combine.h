/* Internal, outside the compatibility promise: the operations, for host and device alike. */
#ifndef COLORSCHED_DETAIL_COMBINE_H
#define COLORSCHED_DETAIL_COMBINE_H

#include "boxes.h"

#include <math.h>

/* fmin and fmax would not do: they drop NaNs, and their choice of zero follows argument order. */
#define COLORSCHED_DETAIL_REAL_OPS(T, name)                                                        \
  COLORSCHED_SHARED T colorsched_detail_add_##name(T a, T b) { return a + b; }                     \
  COLORSCHED_SHARED T colorsched_detail_min_##name(T a, T b) {                                     \
    return a < b || isnan(a) || (a == b && signbit(a)) ? a : b;                                    \
  }                                                                                                \
  COLORSCHED_SHARED T colorsched_detail_max_##name(T a, T b) {                                     \
    return a > b || isnan(a) || (a == b && signbit(b)) ? a : b;                                    \
  }

#define COLORSCHED_DETAIL_INTEGER_OPS(T, Unsigned, name)                                           \
  COLORSCHED_SHARED T colorsched_detail_add_##name(T a, T b) {                                     \
    return (T)((Unsigned)a + (Unsigned)b);                                                         \
  }                                                                                                \
  COLORSCHED_SHARED T colorsched_detail_min_##name(T a, T b) { return a < b ? a : b; }             \
  COLORSCHED_SHARED T colorsched_detail_max_##name(T a, T b) { return a > b ? a : b; }

COLORSCHED_DETAIL_REAL_OPS(double, f64)
COLORSCHED_DETAIL_REAL_OPS(float, f32)
COLORSCHED_DETAIL_INTEGER_OPS(int32_t, uint32_t, i32)
COLORSCHED_DETAIL_INTEGER_OPS(int64_t, uint64_t, i64)

/* The identities. For real sums it is -0, since +0 + -0 would lose the sign. */
#define COLORSCHED_DETAIL_add_f64 (-0.0)
#define COLORSCHED_DETAIL_min_f64 ((double)INFINITY)
#define COLORSCHED_DETAIL_max_f64 (-(double)INFINITY)
#define COLORSCHED_DETAIL_add_f32 (-0.0F)
#define COLORSCHED_DETAIL_min_f32 INFINITY
#define COLORSCHED_DETAIL_max_f32 (-INFINITY)
#define COLORSCHED_DETAIL_add_i32 0
#define COLORSCHED_DETAIL_min_i32 INT32_MAX
#define COLORSCHED_DETAIL_max_i32 INT32_MIN
#define COLORSCHED_DETAIL_add_i64 0
#define COLORSCHED_DETAIL_min_i64 INT64_MAX
#define COLORSCHED_DETAIL_max_i64 INT64_MIN

#endif
