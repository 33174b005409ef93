// Internal: the quick-tiles engine. All tiles run in one kernel, and a second joins their seams.
#ifndef COLORSCHED_DETAIL_ENGINES_QUICK_TILES_CUH
#define COLORSCHED_DETAIL_ENGINES_QUICK_TILES_CUH

#include "quick_tiles.h"
#include "tiles.cuh"

namespace colorsched::detail {

// Combines every `step`-th of the partials from `first` to before `end`, for one component.
template <class Op>
__device__ typename Op::scalar combine_partials(const colorsched_detail_seams &seams,
                                                const output &out, int w, int first, int end,
                                                int step) {
  using T = typename Op::scalar;
  constexpr int in_flight = 4;
  const T *from = static_cast<const T *>(out.scratch) + w;
  T result = Op::identity();
  for (unsigned at = first; at < static_cast<unsigned>(end); at += in_flight * step) {
    int partials[in_flight];
    T loaded[in_flight];
#pragma unroll
    for (int j = 0; j < in_flight; j++)
      partials[j] = at + j * step < static_cast<unsigned>(end) ? seams.partials[at + j * step] : -1;
#pragma unroll
    for (int j = 0; j < in_flight; j++)
      loaded[j] =
          partials[j] < 0 ? Op::identity() : from[static_cast<int64_t>(partials[j]) * out.width];
#pragma unroll
    for (int j = 0; j < in_flight; j++)
      result = Op::combine(result, loaded[j]);
  }
  return result;
}

template <class Op>
__device__ void join_long_seam(const colorsched_detail_seams &seams, const output &out, int id,
                               int w) {
  constexpr int n_lanes = COLORSCHED_DETAIL_SEAM_LANES;
  static_assert(n_lanes == block_threads);
  __shared__ typename Op::scalar lanes[n_lanes];
  int lane = static_cast<int>(threadIdx.x);
  lanes[lane] =
      combine_partials<Op>(seams, out, w, seams.start[id] + lane, seams.start[id + 1], n_lanes);
  for (int half = n_lanes / 2; half; half /= 2) {
    __syncthreads();
    if (lane < half)
      lanes[lane] = Op::combine(lanes[lane], lanes[lane + half]);
  }
  sink<Op> to(out, w);
  int row = seams.row_of_id ? seams.row_of_id[id] : id;
  if (lane == 0)
    to.write(row, Op::combine(to.read(row), lanes[0]));
  __syncthreads();
}

// The first `long_blocks` share out the long seams. In the others a thread takes a short one.
template <class Op>
__global__ void __launch_bounds__(block_threads)
    join_seams(const __grid_constant__ colorsched_detail_seams seams, unsigned long_blocks,
               const __grid_constant__ output out, stripe my) {
  await_previous_kernel();
  if (blockIdx.x < long_blocks) {
    int first = my.component() - my.offset();
    int count = min(my.count, my.width - first);
    for (int64_t i = blockIdx.x; i < int64_t{seams.long_ids[0]} * count; i += long_blocks)
      join_long_seam<Op>(seams, out, seams.long_ids[1 + i / count],
                         first + static_cast<int>(i % count));
    return;
  }
  unsigned id = (blockIdx.x - long_blocks) * my.items() + my.item();
  if (!my.active() || id >= static_cast<unsigned>(seams.n_ids))
    return;
  int first = seams.start[id];
  int end = seams.start[id + 1];
  if (end - first < 2 || end - first > COLORSCHED_DETAIL_SHORT_SEAM)
    return;
  sink<Op> to(out, my.component());
  int row = seams.row_of_id ? seams.row_of_id[id] : static_cast<int>(id);
  auto old = to.read(row);
  to.write(row, Op::combine(old, combine_partials<Op>(seams, out, my.component(), first, end, 1)));
}

struct quick_tiles_engine : engine {
  using tables = colorsched_detail_quick_tiles;

  // Tuning, on an H100. Most sets have no long seam, and then these blocks only cost time.
  static constexpr int most_long_blocks = 256;
  static constexpr int few_scalars = 1 << 15;

  template <class Op>
  static void scatter(launcher &launch, const tables &tiles, const colorsched_array &values,
                      const output &out) {
    scatter_tiles<Op>(launch, tiles.seating, values, out, join_by_partials{});
    join<Op>(launch, tiles.seams, out);
  }

  template <class Code>
  static void accumulate(launcher &launch, const tables &tiles, const Code &code, int node_bytes,
                         const output &out) {
    accumulate_tiles(launch, tiles.seating, code, node_bytes, out, join_by_partials{});
    join<operation_in<Code>>(launch, tiles.seams, out);
  }

private:
  template <class Op>
  static void join(launcher &launch, const colorsched_detail_seams &seams, const output &out) {
    unsigned long_blocks = std::min(seams.most_long, int{most_long_blocks});
    if (static_cast<int64_t>(seams.n_ids) * out.width >= few_scalars)
      launch.start_next_afresh();
    for_components(out.width, 2 * warp_threads, [&](stripe my, unsigned blocks_y) {
      launch(join_seams<Op>,
             {{long_blocks + blocks_for(seams.n_ids, block_threads / my.count), blocks_y}}, seams,
             long_blocks, out, my);
    });
  }
};

} // namespace colorsched::detail

#endif
