// Internal: element code that takes its rows' data from us, as `apply` offers.
#ifndef COLORSCHED_DETAIL_NODES_HPP
#define COLORSCHED_DETAIL_NODES_HPP

#include "signature.hpp"

namespace colorsched::detail {

// Element code for accumulate, made of the two halves that apply takes. It looks up and loads each
// corner's node; tiles and bricks go around that, since they know the rows already.
template <class Load, class Code> struct with_nodes {
  Load load;
  Code code;
  colorsched_detail_sets sets;

  COLORSCHED_DETAIL_CALLS_EITHER
  template <class Adder> COLORSCHED_DETAIL_BOTH void operator()(int element, Adder &add) const {
    result_of<Load> nodes[Adder::arity] = {};
    int arity = colorsched_detail_arity(&sets, element);
    COLORSCHED_DETAIL_UNROLL
    for (int corner = 0; corner < Adder::arity; corner++) {
      int row = corner < arity ? colorsched_detail_row(&sets, element, corner) : -1;
      if (row >= 0)
        nodes[corner] = load(row);
    }
    code(element, nodes, add);
  }
};

template <class Load, class Code>
struct signature_of<with_nodes<Load, Code>, void> : signature_of<Code> {};

} // namespace colorsched::detail

#endif
