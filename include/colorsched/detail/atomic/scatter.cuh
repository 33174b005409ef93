// Internal: the atomic engine, which the others are verified against.
#ifndef COLORSCHED_DETAIL_ATOMIC_SCATTER_CUH
#define COLORSCHED_DETAIL_ATOMIC_SCATTER_CUH

#include "../launch.cuh"
#include "../values.cuh"

namespace colorsched::detail {

// A thread per scalar, so that neighboring threads read and write neighboring addresses.
template <class Op>
__global__ void __launch_bounds__(block_threads)
    scatter_atomically(const __grid_constant__ colorsched_detail_sets sets,
                       const __grid_constant__ colorsched_array values,
                       const __grid_constant__ output out, stripe my) {
  using T = typename Op::scalar;
  await_previous_kernel();
  unsigned entry = blockIdx.x * my.items() + my.item();
  if (!my.active() || entry >= colorsched_detail_first(&sets, sets.n_elements))
    return;
  int row = sets.rows[entry];
  T value = component<T>(values,
                         my.component())[colorsched_detail_offset(&values, sets.max_arity, entry)];
  if (row >= 0)
    combine_atomically<Op, T>(component<T>(out.rows, my.component()) + row * out.rows.stride,
                              value);
}

template <class Op, class Source>
__global__ void scatter_cells_atomically(const __grid_constant__ colorsched_detail_sets sets,
                                         const __grid_constant__ output out, stripe my,
                                         const __grid_constant__ listed_cells<Source> cells) {
  using T = typename Op::scalar;
  await_previous_kernel();
  int64_t step = static_cast<int64_t>(gridDim.x) * my.items();
  for (int64_t i = static_cast<int64_t>(blockIdx.x) * my.items() + my.item();
       my.active() && i < sets.n_entries; i += step) {
    int box = static_cast<int>(i / sets.max_arity);
    int corner = static_cast<int>(i % sets.max_arity);
    int row = colorsched_detail_box_row(&sets.boxes, box, corner);
    if (row >= 0)
      combine_atomically<Op, T>(component<T>(out.rows, my.component()) + row * out.rows.stride,
                                cells(box, corner, my.component()));
  }
}

template <class Op>
void scatter_by_atomics(launcher &launch, const colorsched_array &values, const output &out) {
  const colorsched_detail_sets &sets = launch.call().sets;
  for_components(out.width, 2 * warp_threads, [&](stripe my, unsigned blocks_y) {
    launch(scatter_atomically<Op>,
           {{blocks_for(sets.n_entries, block_threads / my.count), blocks_y}}, sets, values, out,
           my);
  });
}

template <class Op, class Source>
void scatter_cells_by_atomics(launcher &launch, const listed_cells<Source> &cells,
                              const output &out) {
  const colorsched_detail_sets &sets = launch.call().sets;
  int64_t at_once = sets.n_entries < INT32_MAX ? sets.n_entries : INT32_MAX;
  for_components(out.width, warp_threads, [&](stripe my, unsigned blocks_y) {
    launch(scatter_cells_atomically<Op, Source>,
           {{blocks_for(at_once, block_threads / my.count), blocks_y}}, sets, out, my, cells);
  });
}

} // namespace colorsched::detail

#endif
