// Internal: the scalar types and operations of scalars.h, as templates take them.
#ifndef COLORSCHED_DETAIL_SCALARS_HPP
#define COLORSCHED_DETAIL_SCALARS_HPP

#include "scalars.h"

#include <type_traits>

#ifdef __CUDACC__
#define COLORSCHED_DETAIL_BOTH __host__ __device__
#else
#define COLORSCHED_DETAIL_BOTH
#endif

// For arrays that must stay in registers. Host compilers do not know the pragma.
#ifdef __CUDA_ARCH__
#define COLORSCHED_DETAIL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define COLORSCHED_DETAIL_UNROLL
#else
#define COLORSCHED_DETAIL_UNROLL _Pragma("GCC unroll 32")
#endif

// Before a template for both devices that calls the user's code, which may be for one alone.
#ifdef __NVCC__
#define COLORSCHED_DETAIL_CALLS_EITHER _Pragma("nv_exec_check_disable")
#else
#define COLORSCHED_DETAIL_CALLS_EITHER
#endif

namespace colorsched::detail {

// long and long long are both i64, so types are matched by what they hold.
template <class T>
constexpr int kind_of_scalar =
    4 * sizeof(T) + 2 * std::is_floating_point_v<T> + std::is_signed_v<T>;

#define COLORSCHED_DETAIL_IF_SAME(TYPE, type, ...)                                                 \
  kind_of_scalar<T> == kind_of_scalar<colorsched_detail_##type> ? TYPE:
template <class T> COLORSCHED_DETAIL_BOTH constexpr colorsched_type type_of() {
  constexpr int found = COLORSCHED_DETAIL_TYPES(COLORSCHED_DETAIL_IF_SAME, ) - 1;
  static_assert(found >= 0, "the scalar type must be one that colorsched_type names");
  return static_cast<colorsched_type>(found);
}

template <colorsched_type Type, colorsched_op Op> struct operation;

#define COLORSCHED_DETAIL_OPERATION(OP, op, start, on_reals, on_integers, TYPE, type)              \
  template <> struct operation<TYPE, OP> {                                                         \
    using scalar = colorsched_detail_##type;                                                       \
    static constexpr colorsched_op kind = OP;                                                      \
    COLORSCHED_DETAIL_BOTH static scalar identity() {                                              \
      return colorsched_detail_identity_##op##_##type();                                           \
    }                                                                                              \
    COLORSCHED_DETAIL_BOTH static scalar combine(scalar a, scalar b) {                             \
      return colorsched_detail_##op##_##type(a, b);                                                \
    }                                                                                              \
  };
#define COLORSCHED_DETAIL_OPERATIONS(TYPE, type, ...)                                              \
  COLORSCHED_DETAIL_OPS(COLORSCHED_DETAIL_OPERATION, TYPE, type)
COLORSCHED_DETAIL_TYPES(COLORSCHED_DETAIL_OPERATIONS, )

template <class T, colorsched_op Op> using operation_on = operation<type_of<T>(), Op>;

} // namespace colorsched::detail

#endif
