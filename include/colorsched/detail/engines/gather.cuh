// Internal: the gather engine. A thread collects the values of one row, or one piece of a row.
#ifndef COLORSCHED_DETAIL_ENGINES_GATHER_CUH
#define COLORSCHED_DETAIL_ENGINES_GATHER_CUH

#include "../engine.cuh"
#include "gather.h"

namespace colorsched::detail {

template <class Op, int InFlight>
__global__ void __launch_bounds__(block_threads)
    gather_tier(const __grid_constant__ colorsched_detail_tier tier,
                const __grid_constant__ colorsched_array values, int arity,
                const __grid_constant__ output out, stripe my) {
  using T = typename Op::scalar;
  constexpr int slice = COLORSCHED_DETAIL_SLICE;
  let_next_kernel_start();
  unsigned row = blockIdx.x * my.items() + my.item();
  if (!my.active() || row >= static_cast<unsigned>(tier.n_rows))
    return;
  int first = tier.slice_start[row / slice];
  int left = tier.slice_start[row / slice + 1] - first;
  int target = tier.targets[row];
  const int32_t *next = tier.sources + static_cast<int64_t>(first) * slice + row % slice;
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
  const T *from = component<T>(values, my.component());
  sink<Op> to(out, my.component());
  T old = to.read(target);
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

struct gather_engine : engine {
  using tables = colorsched_detail_gather;

  // Tuning. Many short rows want many threads, so few registers: 4 loads in flight. Few rows cannot
  // fill the GPU, so they want 32 in flight, and small blocks that spread over more of it.
  static constexpr int short_row = 4;
  static constexpr int few_scalars = 1 << 15;

  // The first tier reads `values`, and the others the partials.
  template <class Op>
  static void scatter(launcher &launch, const tables &gather, const colorsched_array &values,
                      const output &out) {
    for (int t = 0; t < gather.n_tiers; t++) {
      const colorsched_detail_tier &tier = gather.tiers[t];
      bool few = static_cast<int64_t>(tier.n_rows) * out.width < few_scalars;
      auto kernel = tier.mean_length <= short_row ? gather_tier<Op, 4>
                    : few                         ? gather_tier<Op, 32>
                                                  : gather_tier<Op, 8>;
      int threads = few ? 2 * warp_threads : block_threads;
      if (!few)
        launch.start_next_afresh(); // a large gather needs the cache more than the head start
      for_components(out.width, 2 * warp_threads, [&](stripe my, unsigned blocks_y) {
        launch(kernel, {{blocks_for(tier.n_rows, threads / my.count), blocks_y}, threads}, tier,
               t ? partials_of(launch.call()) : values, launch.call().sets.max_arity, out, my);
      });
    }
  }
};

} // namespace colorsched::detail

#endif
