// Internal: how kernels combine a value into global memory.
#ifndef COLORSCHED_DETAIL_SCALARS_CUH
#define COLORSCHED_DETAIL_SCALARS_CUH

#include "scalars.hpp"

#include <cuda_runtime.h>

namespace colorsched::detail {

template <class Op, class T> __device__ void combine_by_swaps(T *cell, T value) {
  using bits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  bits seen = *reinterpret_cast<volatile bits *>(cell);
  for (;;) {
    T result;
    bits wanted;
    memcpy(&result, &seen, sizeof seen);
    result = Op::combine(result, value);
    memcpy(&wanted, &result, sizeof wanted);
    bits found = wanted == seen ? seen : atomicCAS(reinterpret_cast<bits *>(cell), seen, wanted);
    if (found == seen)
      return;
    seen = found;
  }
}

template <class Op, class T> __device__ void combine_atomically(T *cell, T value) {
  using bits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  using integer = std::conditional_t<sizeof(T) == 8, long long, int>;
  if constexpr (Op::kind == COLORSCHED_ADD && std::is_floating_point_v<T>) {
    atomicAdd(cell, value);
  } else if constexpr (Op::kind == COLORSCHED_ADD) {
    atomicAdd(reinterpret_cast<bits *>(cell), static_cast<bits>(value));
  } else if constexpr (std::is_integral_v<T> && Op::kind == COLORSCHED_MIN) {
    atomicMin(reinterpret_cast<integer *>(cell), static_cast<integer>(value));
  } else if constexpr (std::is_integral_v<T> && Op::kind == COLORSCHED_MAX) {
    atomicMax(reinterpret_cast<integer *>(cell), static_cast<integer>(value));
  } else {
    combine_by_swaps<Op>(cell, value);
  }
}

// An atomic with the bits of a plain addition. That of f32 in global memory flushes subnormals,
// which can change a sum with a value below 2^-100.
template <class T> __device__ void add_exactly(T *cell, T value) {
  if constexpr (std::is_same_v<T, float>) {
    if (fabsf(value) >= 0x1p-100F)
      atomicAdd(cell, value);
    else if (value != 0)
      combine_by_swaps<operation_on<T, COLORSCHED_ADD>>(cell, value);
    else if (!signbit(value)) // +0 changes only -0
      atomicCAS(reinterpret_cast<unsigned *>(cell), __float_as_uint(-0.0F), 0U);
  } else {
    atomicAdd(cell, value);
  }
}

// For a thread that has the cell to itself. An atomic is then a store that needs no load.
template <class Op, class T> __device__ void combine_alone(T *cell, T value) {
  if constexpr (std::is_same_v<T, float> && Op::kind == COLORSCHED_ADD) {
    add_exactly(cell, value);
  } else if constexpr (std::is_integral_v<T> || Op::kind == COLORSCHED_ADD) {
    combine_atomically<Op>(cell, value);
  } else {
    *cell = Op::combine(*cell, value);
  }
}

} // namespace colorsched::detail

#endif
