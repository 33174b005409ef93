// Internal: element code that uses a corner or a component that its element lacks.
#ifndef COLORSCHED_DETAIL_SLIPS_HPP
#define COLORSCHED_DETAIL_SLIPS_HPP

#include "signature.hpp"

#ifdef __CUDACC__
#include "assertion.cuh"
#endif

namespace colorsched::detail {

// Constants, and the counters of loops with constant ends, leave nothing of this test.
template <int Arity, int Width>
COLORSCHED_DETAIL_BOTH constexpr bool is_within(int corner, int component) {
  return static_cast<unsigned>(corner) < Arity && static_cast<unsigned>(component) < Width;
}

// Where one element's slips go. The CPU always has a record, and a GPU only while it verifies.
struct slip_target {
  int element;
  colorsched_detail_slip *record = nullptr;

  COLORSCHED_DETAIL_BOTH void note(int corner, int component) const {
#ifdef __CUDA_ARCH__
    if (!record)
      return fail_assertion("colorsched: " COLORSCHED_DETAIL_SLIP_WORDS "\n", element, corner,
                            component);
#endif
    uint64_t key = uint64_t{~static_cast<uint32_t>(element)} << 32;
    colorsched_detail_keep_max(&record->corner, key | static_cast<uint32_t>(corner));
    colorsched_detail_keep_max(&record->component, key | static_cast<uint32_t>(component));
  }
};

// An adder keeps its slip until the code is done, so that no call lies in the code's loops.
struct held_slip {
  int corner = 0;
  int component = 0;
};

// A run drops what an adder got past the element's last corner. Verification reports it.
template <class Adder, class T>
COLORSCHED_DETAIL_BOTH void note_lacking_corners(slip_target slips, int arity, const T *values) {
  int last = -1;
  COLORSCHED_DETAIL_UNROLL
  for (int i = 0; i < Adder::arity * Adder::width; i++)
    if (i >= arity * Adder::width && values[i] != operation_on<T, Adder::op>::identity())
      last = i;
  if (last >= 0)
    slips.note(last / Adder::width, last % Adder::width);
}

} // namespace colorsched::detail

#endif
