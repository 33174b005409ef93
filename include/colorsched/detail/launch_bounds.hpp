// Internal: element code that states its launch bounds.
#ifndef COLORSCHED_DETAIL_LAUNCH_BOUNDS_HPP
#define COLORSCHED_DETAIL_LAUNCH_BOUNDS_HPP

#include "bounded.hpp"
#include "nodes.hpp"

namespace colorsched::detail {

template <class Code, int Resident> struct with_launch_bounds {
  Code code;

  COLORSCHED_DETAIL_CALLS_EITHER
  template <class... Rest>
  COLORSCHED_DETAIL_BOTH void operator()(int element, Rest &&...rest) const {
    code(element, rest...);
  }
};

template <class Code, int Resident>
struct signature_of<with_launch_bounds<Code, Resident>, void> : signature_of<Code> {};

template <class Code, int Resident> struct own_code<with_launch_bounds<Code, Resident>> {
  using type = Code;
  static const colorsched_bound *bound(const with_launch_bounds<Code, Resident> & /*code*/) {
    return nullptr;
  }
};

// How many threads the code wants on a multiprocessor, or 0 if it does not say.
template <class Code> constexpr int resident_threads = 0;
template <class Code, int Resident>
constexpr int resident_threads<with_launch_bounds<Code, Resident>> = Resident;
template <class Code> constexpr int resident_threads<with_bound<Code>> = resident_threads<Code>;
template <class Load, class Code>
constexpr int resident_threads<with_nodes<Load, Code>> = resident_threads<Code>;

// The second launch bound, for blocks of this size; 0 leaves it open. Every GPU has room for 16
// blocks and 1,024 threads.
template <class Code> COLORSCHED_DETAIL_BOTH constexpr int resident_blocks(int threads) {
  int wanted = resident_threads<Code> < 1024 ? resident_threads<Code> : 1024;
  int blocks = wanted / threads < 16 ? wanted / threads : 16;
  return blocks || !wanted ? blocks : 1;
}

// Smaller blocks come closer to the stated bounds.
template <class Code> constexpr int threads_for_code = resident_threads<Code> ? 128 : 256;

} // namespace colorsched::detail

#endif
