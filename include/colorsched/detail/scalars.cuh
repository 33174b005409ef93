// Internal: how kernels combine a value into global memory.
#ifndef COLORSCHED_DETAIL_SCALARS_CUH
#define COLORSCHED_DETAIL_SCALARS_CUH

#include "scalars.hpp"

#include <cuda_runtime.h>

namespace colorsched::detail {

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
}

// For a thread that has the cell to itself. An atomic is then a store that needs no load, with the
// bits of the plain operation. But that for f32 flushes subnormals, which can change a sum with a
// value below 2^-100.
template <class Op, class T> __device__ void combine_alone(T *cell, T value) {
  if constexpr (std::is_same_v<T, float> && Op::kind == COLORSCHED_ADD) {
    if (fabsf(value) >= 0x1p-100F)
      atomicAdd(cell, value);
    else if (value != 0)
      *cell += value;
    else if (!signbit(value)) // +0 changes only -0
      atomicCAS(reinterpret_cast<unsigned *>(cell), __float_as_uint(-0.0F), 0U);
  } else if constexpr (std::is_integral_v<T> || Op::kind == COLORSCHED_ADD) {
    combine_atomically<Op>(cell, value);
  } else {
    *cell = Op::combine(*cell, value);
  }
}

} // namespace colorsched::detail

#endif
