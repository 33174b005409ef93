/* Internal, outside the compatibility promise: the types and operations that values are combined
 * in; the other public ones come down to these. All dispatch on either, on both devices, is
 * generated from these two lists, which are in the order of their enums. */
#ifndef COLORSCHED_DETAIL_SCALARS_H
#define COLORSCHED_DETAIL_SCALARS_H

#include "../runner.h"
#include "boxes.h"

#include <math.h>

/* X(value, name, C type, REAL or INTEGER, lowest, highest, ...) */
#define COLORSCHED_DETAIL_TYPES(X, ...)                                                            \
  X(COLORSCHED_F64, f64, double, REAL, -INFINITY, INFINITY, __VA_ARGS__)                           \
  X(COLORSCHED_F32, f32, float, REAL, -INFINITY, INFINITY, __VA_ARGS__)                            \
  X(COLORSCHED_I32, i32, int32_t, INTEGER, INT32_MIN, INT32_MAX, __VA_ARGS__)                      \
  X(COLORSCHED_I64, i64, int64_t, INTEGER, INT64_MIN, INT64_MAX, __VA_ARGS__)

/* X(value, name, identity, a with b on reals, a with b on integers, ...)
 *
 * A sum starts from -0, since +0 + -0 would lose the sign. fmin and fmax would not do: they drop
 * NaNs, and their choice of zero follows the order of the arguments. */
// clang-format off
#define COLORSCHED_DETAIL_OPS(X, ...)                                                                                            \
  X(COLORSCHED_ADD, add, -0.0,    a + b,                                               (uint64_t)a + (uint64_t)b, __VA_ARGS__) \
  X(COLORSCHED_MIN, min, highest, a < b || isnan(a) || (a == b && signbit(a)) ? a : b, a < b ? a : b,             __VA_ARGS__) \
  X(COLORSCHED_MAX, max, lowest,  a > b || isnan(a) || (a == b && signbit(b)) ? a : b, a > b ? a : b,             __VA_ARGS__)
// clang-format on

/* Defines colorsched_detail_f64, colorsched_detail_add_f64(a, b) and
 * colorsched_detail_identity_add_f64(), and so on for each type and operation. */
#define COLORSCHED_DETAIL_ON_REAL(on_reals, on_integers) (on_reals)
#define COLORSCHED_DETAIL_ON_INTEGER(on_reals, on_integers) (on_integers)
#define COLORSCHED_DETAIL_DEFINE_OP(OP, op, identity, on_reals, on_integers, type, KIND, low,      \
                                    high)                                                          \
  COLORSCHED_SHARED colorsched_detail_##type colorsched_detail_##op##_##type(                      \
      colorsched_detail_##type a, colorsched_detail_##type b) {                                    \
    return (colorsched_detail_##type)COLORSCHED_DETAIL_ON_##KIND(on_reals, on_integers);           \
  }                                                                                                \
  COLORSCHED_SHARED colorsched_detail_##type colorsched_detail_identity_##op##_##type(void) {      \
    __attribute__((unused)) const colorsched_detail_##type lowest = (low), highest = (high);       \
    return (colorsched_detail_##type)(identity);                                                   \
  }
#define COLORSCHED_DETAIL_DEFINE_TYPE(TYPE, type, T, KIND, low, high, ...)                         \
  typedef T colorsched_detail_##type;                                                              \
  COLORSCHED_DETAIL_OPS(COLORSCHED_DETAIL_DEFINE_OP, type, KIND, low, high)
COLORSCHED_DETAIL_TYPES(COLORSCHED_DETAIL_DEFINE_TYPE, )

#define COLORSCHED_DETAIL_COUNT(...) +1 // NOLINT(bugprone-macro-parentheses): a term of a sum
enum {
  COLORSCHED_DETAIL_N_TYPES = COLORSCHED_DETAIL_TYPES(COLORSCHED_DETAIL_COUNT, ),
  COLORSCHED_DETAIL_N_OPS = COLORSCHED_DETAIL_OPS(COLORSCHED_DETAIL_COUNT, )
};

#define COLORSCHED_DETAIL_NAME_CASE(VALUE, name, ...)                                              \
  case VALUE:                                                                                      \
    return #name;

/* Both give NULL for a value that is in no list. */
static inline const char *colorsched_detail_type_name(colorsched_type type) {
  switch (type) {
    COLORSCHED_DETAIL_TYPES(COLORSCHED_DETAIL_NAME_CASE, )
  default:
    break;
  }
  return NULL;
}

static inline const char *colorsched_detail_op_name(colorsched_op op) {
  switch (op) {
    COLORSCHED_DETAIL_OPS(COLORSCHED_DETAIL_NAME_CASE, )
  default:
    break;
  }
  return NULL;
}

#endif
