// Neighboring scalars that a thread loads or stores at once.
#ifndef COLORSCHED_DEVICE_PACKS_CUH
#define COLORSCHED_DEVICE_PACKS_CUH

#include "support/stored.h"

#include <type_traits>

namespace colorsched::detail {

template <colorsched_type Stored>
using combined_as = std::conditional_t<Stored == COLORSCHED_F64, double, float>;

template <colorsched_type Stored>
using stored_as = std::conditional_t<Stored == COLORSCHED_F16 || Stored == COLORSCHED_BF16,
                                     uint16_t, combined_as<Stored>>;

template <colorsched_type Stored, int N> struct alignas(N * sizeof(stored_as<Stored>)) pack {
  stored_as<Stored> at[N];

  __device__ static pack &in(const colorsched_array &array, int64_t offset, int64_t w) {
    return *static_cast<pack *>(scalar_in(&array, sizeof(stored_as<Stored>), offset, w));
  }

  __device__ combined_as<Stored> get(int c) const {
    if constexpr (sizeof *at == sizeof(uint16_t))
      return widen_half(Stored, at[c]);
    else
      return at[c];
  }

  __device__ void set(int c, double value) { store_real(Stored, at + c, value); }

  // Whether all of the array's rows or values consist of such packs.
  static bool fill(const colorsched_array &array, int64_t width) {
    return array.data && array.component_stride == 1 &&
           (width | array.stride | colorsched_detail_element_step(&array)) % N == 0 &&
           reinterpret_cast<uintptr_t>(array.data) % sizeof(pack) == 0;
  }
};

// Calls `run` with the real type as a constant.
template <class Run> void with_real_type(colorsched_type stored, Run run) {
  if (stored == COLORSCHED_F64)
    run(std::integral_constant<colorsched_type, COLORSCHED_F64>{});
  else if (stored == COLORSCHED_F32)
    run(std::integral_constant<colorsched_type, COLORSCHED_F32>{});
  else if (stored == COLORSCHED_F16)
    run(std::integral_constant<colorsched_type, COLORSCHED_F16>{});
  else
    run(std::integral_constant<colorsched_type, COLORSCHED_BF16>{});
}

} // namespace colorsched::detail

#endif
