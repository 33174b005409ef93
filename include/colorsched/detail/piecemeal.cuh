// Internal: for the engines that combine into a row of the output several times in one run.
#ifndef COLORSCHED_DETAIL_PIECEMEAL_CUH
#define COLORSCHED_DETAIL_PIECEMEAL_CUH

#include "signature.cuh"

namespace colorsched::detail {

template <class Op>
__global__ void reset_rows(const int32_t *rows, int n_rows, const __grid_constant__ output out,
                           stripe my) {
  await_previous_kernel();
  unsigned i = blockIdx.x * my.items() + my.item();
  if (my.active() && i < static_cast<unsigned>(n_rows) && rows[i] >= 0)
    sink<Op>(out, my.component()).write(rows[i], Op::identity());
}

template <class Op> void reset_if_replacing(launcher &launch, const output &out) {
  const colorsched_detail_call &call = launch.call();
  if (call.replace)
    for_components(call.width, warp_threads, [&](stripe my, unsigned blocks_y) {
      launch(reset_rows<Op>, {{blocks_for(call.n_touched, block_threads / my.count), blocks_y}},
             call.touched, call.n_touched, out, my);
    });
}

template <bool Atomically, class Code>
__device__ void accumulate_element(const colorsched_detail_sets &sets, const output &out,
                                   const Code &code, slip_target slips) {
  using Adder = view_of<Code>;
  using Op = operation_in<Code>;
  using T = typename Op::scalar;
  int element = slips.element;
  int arity = colorsched_detail_arity(&sets, element);
  T values[Adder::arity * Adder::width];
  run_adder<Adder>(values, nullptr, slips, [&](Adder &add) { code(element, add); });
  if (slips.record)
    note_lacking_corners<Adder>(slips, arity, values);
#pragma unroll
  for (int corner = 0; corner < Adder::arity; corner++) {
    int row = corner < arity ? colorsched_detail_row(&sets, element, corner) : -1;
#pragma unroll
    for (int w = 0; row >= 0 && w < Adder::width; w++) {
      T *cell = component<T>(out.rows, w) + row * out.rows.stride;
      if constexpr (Atomically)
        combine_atomically<Op, T>(cell, values[corner * Adder::width + w]);
      else
        *cell = Op::combine(*cell, values[corner * Adder::width + w]);
    }
  }
}

} // namespace colorsched::detail

#endif
