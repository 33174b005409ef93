// Internal: element code whose adder rounds each value to a bound's ticks.
#ifndef COLORSCHED_DETAIL_BOUNDED_HPP
#define COLORSCHED_DETAIL_BOUNDED_HPP

#include "signature.hpp"

namespace colorsched::detail {

// An adder's part. It reports only its largest value, once the code is done.
struct bounding {
  const colorsched_bound *bound = nullptr;
  uint64_t largest = 0;

  COLORSCHED_DETAIL_BOTH double stretched(double value) {
    uint64_t size = colorsched_detail_magnitude(value);
    largest = size > largest ? size : largest;
#ifdef __CUDA_ARCH__
    // The same in two operations. Adding 1.5 * 2^52 rounds to a whole number.
    double whole =
        __fma_rn(__fma_rn(value, bound->per_tick, 0x1.8p52), COLORSCHED_DETAIL_STRETCHED_TICK,
                 -0x1.8p52 * COLORSCHED_DETAIL_STRETCHED_TICK);
#else
    double whole =
        colorsched_detail_stretch(colorsched_detail_round(value, bound->shift), bound->per_tick);
#endif
    return colorsched_detail_is_past(value, bound->largest) ? colorsched_detail_nan() : whole;
  }

  COLORSCHED_DETAIL_BOTH void report() const {
    colorsched_bounded_value(bound, colorsched_detail_double(largest));
  }
};

template <class Code> struct with_bound {
  Code code;
  colorsched_bound bound;

  COLORSCHED_DETAIL_CALLS_EITHER
  template <class Adder> COLORSCHED_DETAIL_BOTH void operator()(int element, Adder &add) const {
    access::state(add).bound = &bound;
    code(element, add);
    access::state(add).report();
  }

  COLORSCHED_DETAIL_CALLS_EITHER
  template <class Node, class Adder>
  COLORSCHED_DETAIL_BOTH void operator()(int element, Node *nodes, Adder &add) const {
    access::state(add).bound = &bound;
    code(element, nodes, add);
    access::state(add).report();
  }
};

template <class Code> struct signature_of<with_bound<Code>, void> : signature_of<Code> {};

// The caller's code within, whose signature is checked. nvcc hides that of a __device__ lambda from
// the host compiler, even inside a wrapper.
template <class Code> struct own_code {
  using type = Code;
  static const colorsched_bound *bound(const Code & /*code*/) { return nullptr; }
};

template <class Code> struct own_code<with_bound<Code>> {
  using type = typename own_code<Code>::type;
  static const colorsched_bound *bound(const with_bound<Code> &code) { return &code.bound; }
};

} // namespace colorsched::detail

#endif
