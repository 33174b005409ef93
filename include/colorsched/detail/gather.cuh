// Internal: rows that collect their values. It is the gather engine, and joins the tiles' seams.
#ifndef COLORSCHED_DETAIL_GATHER_CUH
#define COLORSCHED_DETAIL_GATHER_CUH

#include "launch.cuh"

namespace colorsched::detail {

template <class Op, int InFlight>
__global__ void __launch_bounds__(block_threads)
    gather_level(const __grid_constant__ colorsched_detail_level level,
                 const __grid_constant__ colorsched_array values, int arity,
                 const __grid_constant__ output out, lanes my) {
  using T = typename Op::scalar;
  constexpr int slice = COLORSCHED_DETAIL_SLICE;
  let_next_kernel_start();
  unsigned row = blockIdx.x * my.teams() + my.team();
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
  const T *from = component<T>(values, my.component());
  sink<Op> to(out, my.component());
  T old = to.read(target);
  T result = Op::identity();
  while (sources[0] >= 0) {
    T loaded[InFlight];
    if (values.element_stride) {
#pragma unroll
      for (int j = 0; j < InFlight; j++)
        loaded[j] = sources[j] < 0 ? Op::identity()
                                   : from[sources[j] / arity * values.element_stride +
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

// The first level reads `values`, or the scratch if that is NULL.
template <class Op>
void run_gather(launcher &launch, const colorsched_detail_tables &tables,
                const colorsched_detail_gather &gather, const colorsched_array *values,
                const output &out) {
  colorsched_array scratch = colorsched_array_strided(tables.scratch, tables.width, 1);
  for (int l = 0; l < gather.n_levels; l++) {
    const colorsched_detail_level &level = gather.levels[l];
    // Short rows want many threads; long ones, many loads in flight.
    auto kernel = level.mean_length <= 4 ? gather_level<Op, 4> : gather_level<Op, 8>;
    for_components(tables.width, 2 * warp_threads, [&](lanes my, unsigned blocks_y) {
      launch(kernel, {{blocks_for(level.n_rows, block_threads / my.count), blocks_y}}, level,
             values && l == 0 ? *values : scratch, tables.sets.max_arity, out, my);
    });
  }
}

} // namespace colorsched::detail

#endif
