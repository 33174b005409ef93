/* Scalars of any type and operation, for loops that are written once.
 *
 * A loop is a GENERIC function whose first parameter is an `arithmetic`. SPECIALIZE calls it with a
 * constant there, so the compiler folds each switch below and emits the loop once per type and
 * operation, as it would a C++ template. */
#ifndef COLORSCHED_SUPPORT_ARITHMETIC_H
#define COLORSCHED_SUPPORT_ARITHMETIC_H

#include "colorsched/detail/scalars.h"

#include <stdbool.h>

typedef struct arithmetic {
  colorsched_type type;
  colorsched_op op;
} arithmetic;

#define GENERIC static inline __attribute__((always_inline))

/* Runs STATEMENT(TYPE, OP, type, op, ...) for the one pair that `how` holds. */
#define SWITCH_ARITHMETIC(how, STATEMENT, ...)                                                     \
  switch ((how).type) {                                                                            \
    COLORSCHED_DETAIL_TYPES(TYPE_CASE, how, STATEMENT, __VA_ARGS__) default : break;               \
  }
#define TYPE_CASE(TYPE, type, T, KIND, low, high, how, ...)                                        \
  case TYPE:                                                                                       \
    switch ((how).op) { COLORSCHED_DETAIL_OPS(OP_CASE, TYPE, type, __VA_ARGS__) default : break; } \
    break;
#define OP_CASE(OP, op, identity, on_reals, on_integers, TYPE, type, STATEMENT, ...)               \
  case OP: {                                                                                       \
    typedef colorsched_detail_##type T __attribute__((unused));                                    \
    STATEMENT(TYPE, OP, type, op, __VA_ARGS__);                                                    \
    break;                                                                                         \
  }

#define CALL_WITH_CONSTANTS(TYPE, OP, type, op, loop, ...) loop((arithmetic){TYPE, OP}, __VA_ARGS__)
#define SPECIALIZE(how, loop, ...) SWITCH_ARITHMETIC(how, CALL_WITH_CONSTANTS, loop, __VA_ARGS__)

/* Room for one scalar of any type. */
#define AS_MEMBER(TYPE, type, ...) colorsched_detail_##type type;
typedef union any_scalar {
  COLORSCHED_DETAIL_TYPES(AS_MEMBER, )
} any_scalar;

#define SIZE_CASE(TYPE, type, ...)                                                                 \
  case TYPE:                                                                                       \
    return sizeof(colorsched_detail_##type);
GENERIC int64_t scalar_size(colorsched_type type) {
  switch (type) {
    COLORSCHED_DETAIL_TYPES(SIZE_CASE, )
  default:
    break;
  }
  return 0;
}

/* &array[i] */
GENERIC void *scalar_at(arithmetic how, const void *array, int64_t i) {
  return (char *)array + i * scalar_size(how.type);
}

#define COPY(TYPE, OP, type, op, ...) *(T *)to = *(const T *)from
GENERIC void copy_scalar(arithmetic how, void *to, const void *from){SWITCH_ARITHMETIC(how, COPY, )}

#define RESET(TYPE, OP, type, op, ...) *(T *)to = colorsched_detail_identity_##op##_##type()
GENERIC void set_identity(arithmetic how, void *to){SWITCH_ARITHMETIC(how, RESET, )}

#define COMBINE(TYPE, OP, type, op, ...)                                                           \
  *(T *)held = colorsched_detail_##op##_##type(*(T *)held, *(const T *)value)
GENERIC void combine_into(arithmetic how, void *held,
                          const void *value){SWITCH_ARITHMETIC(how, COMBINE, )}

#define COMBINE_ATOMICALLY(TYPE, OP, type, op, ...)                                                \
  T seen;                                                                                          \
  T wanted;                                                                                        \
  __atomic_load((T *)held, &seen, __ATOMIC_RELAXED);                                               \
  do                                                                                               \
    wanted = colorsched_detail_##op##_##type(seen, *(const T *)value);                             \
  while (!__atomic_compare_exchange((T *)held, &seen, &wanted, true, __ATOMIC_RELAXED,             \
                                    __ATOMIC_RELAXED))
GENERIC void combine_atomically(arithmetic how, void *held,
                                const void *value){SWITCH_ARITHMETIC(how, COMBINE_ATOMICALLY, )}

/* The type of a complex scalar's parts; any other type itself. */
colorsched_type part_of(colorsched_type type);

/* Refuses a type or an operation that is unknown, and a pair that has no meaning. */
colorsched_status check_arithmetic(colorsched_type type, colorsched_op op, colorsched_error *error);

#endif
