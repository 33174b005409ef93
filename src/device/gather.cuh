// The gather engine. A thread collects the values of one row, or one piece of a row.
#ifndef COLORSCHED_DEVICE_GATHER_CUH
#define COLORSCHED_DEVICE_GATHER_CUH

#include "colorsched/detail/gather/layout.h"
#include "colorsched/detail/launch.cuh"

namespace colorsched::detail {

template <class Op, int InFlight>
__global__ void __launch_bounds__(block_threads)
    gather_level(const __grid_constant__ colorsched_detail_level level,
                 const __grid_constant__ colorsched_array values, int arity,
                 const __grid_constant__ output out, stripe my) {
  using T = typename Op::scalar;
  constexpr int slice = COLORSCHED_DETAIL_SLICE;
  let_next_kernel_start();
  unsigned row = blockIdx.x * my.items() + my.item();
  if (!my.active() || row >= static_cast<unsigned>(level.n_rows))
    return;
  int first = level.slice_start[row / slice];
  int left = level.slice_start[row / slice + 1] - first;
  int target = level.targets[row];
  const int32_t *next = level.sources + static_cast<int64_t>(first) * slice + row % slice;
  int sources[InFlight];
  auto load_sources = [&] {
#pragma unroll
    for (int j = 0; j < InFlight; j++)
      sources[j] = j < left ? next[j * slice] : -1;
    next += InFlight * slice;
    left -= InFlight;
  };
  load_sources();

  await_previous_kernel();
  if (sources[0] < 0)
    return;
  const T *from = component<T>(values, my.component());
  sink<Op> to(out, my.component());
  T old = values.data == out.scratch ? to.read_part(target) : to.read(target);
  T result = Op::identity();
  while (sources[0] >= 0) {
    T loaded[InFlight];
    if (values.element_stride) {
#pragma unroll
      for (int j = 0; j < InFlight; j++)
        loaded[j] = sources[j] < 0
                        ? Op::identity()
                        : from[sources[j] / arity * colorsched_detail_element_step(&values) +
                               sources[j] % arity * values.stride];
    } else {
#pragma unroll
      for (int j = 0; j < InFlight; j++)
        loaded[j] = sources[j] < 0 ? Op::identity() : from[sources[j] * values.stride];
    }
    load_sources();
#pragma unroll
    for (int j = 0; j < InFlight; j++)
      result = Op::combine(result, loaded[j]);
  }
  to.write(target, Op::combine(old, result));
}

// The first level reads `values`, and the others the partials.
template <class Op>
void gather_levels(launcher &launch, const colorsched_detail_gather &gather,
                   const colorsched_array &values, const output &out) {
  // Tuning. Many short rows want many threads, so few registers: 4 loads in flight. Few rows cannot
  // fill the GPU, so they want 32 in flight, and small blocks that spread over more of it.
  constexpr int short_row = 4;
  constexpr int few_scalars = 1 << 15;
  for (int t = 0; t < gather.n_levels; t++) {
    const colorsched_detail_level &level = gather.levels[t];
    bool few = static_cast<int64_t>(level.n_rows) * out.width < few_scalars;
    auto kernel = level.mean_length <= short_row ? gather_level<Op, 4>
                  : few                          ? gather_level<Op, 32>
                                                 : gather_level<Op, 8>;
    int threads = few ? 2 * warp_threads : block_threads;
    if (!few && !t)
      launch.start_next_afresh(); // a large gather needs the cache more than the head start
    for_components(out.width, 2 * warp_threads, [&](stripe my, unsigned blocks_y) {
      launch(kernel, {{blocks_for(level.n_rows, threads / my.count), blocks_y}, threads}, level,
             t ? partials_of(launch.call()) : values, launch.call().sets.max_arity, out, my);
    });
  }
}

} // namespace colorsched::detail

#endif
