// Internal: tiles of values in memory.
#ifndef COLORSCHED_DETAIL_TILES_SCATTER_CUH
#define COLORSCHED_DETAIL_TILES_SCATTER_CUH

#include "block.cuh"

namespace colorsched::detail {

// `Evenly` is the usual layout, with one small stride between all entries.
template <class Op, bool Evenly, class Join>
__global__ void __launch_bounds__(max_tile_threads, 2)
    scatter_tile(const __grid_constant__ colorsched_detail_jagged jagged,
                 const __grid_constant__ colorsched_array values, int arity,
                 const __grid_constant__ output out, stripe my, Join join) {
  using T = typename Op::scalar;
  constexpr int in_flight = Evenly ? 8 : 2;
  let_next_kernel_start();
  colorsched_detail_tile tile = begin_tile(jagged, my.count);
  const uint16_t *listed_positions = jagged.positions + tile.first_entry;
  int first_unit = jagged.unit_size == 1 ? tile.first_entry : tile.first_element;
  auto unit_of = [&](unsigned entry) { return __umulhi(2 * entry, jagged.unit_inverse); };
  prefetch_as_block(listed_positions, tile.n_entries);
  if (jagged.units)
    prefetch_as_block(jagged.units + first_unit, static_cast<int>(unit_of(tile.n_entries)));
  if (!join.reads_early())
    await_previous_kernel();
  const T *from = component<T>(values, my.active() ? my.component() : 0);
  T *to = tile_positions<T>() + my.offset();
  unsigned end = my.active() ? tile.n_entries : 0;
  for (unsigned first = my.item(); first < end; first += in_flight * my.items()) {
    // Two loops, so that all the loads are under way before the first is needed.
    int positions[in_flight];
    int units[in_flight];
#pragma unroll
    for (int j = 0; j < in_flight; j++) {
      unsigned i = min(first + j * my.items(), end - 1);
      positions[j] = listed_positions[i];
      units[j] = static_cast<int>(first_unit + unit_of(i));
      if (jagged.units)
        units[j] = jagged.units[units[j]];
    }
#pragma unroll
    for (int j = 0; j < in_flight; j++) {
      unsigned i = first + j * my.items();
      int entry = static_cast<int>((units[j] - unit_of(i)) * jagged.unit_size + i);
      int64_t at = Evenly ? static_cast<int64_t>(entry) * static_cast<int>(values.stride)
                          : colorsched_detail_offset(&values, arity, entry);
      if (i < end && positions[j] != COLORSCHED_DETAIL_SKIP)
        start_copy(to + positions[j] * my.count, from + at);
    }
  }
  join.template finish<Op, 0>(jagged, my, out);
}

// A row too wide for shared memory goes through it a few components at a time.
template <class Op, class Join>
void scatter_tiles(launcher &launch, const colorsched_detail_jagged &jagged,
                   const colorsched_array &values, const output &out, Join join) {
  const colorsched_detail_call &call = launch.call();
  auto scalar_bytes = static_cast<int64_t>(colorsched_type_size(call.type));
  refuse_if_too_large(launch, jagged, scalar_bytes);
  int budget = call.shared_bytes < two_tiles_fit_bytes ? call.shared_bytes : two_tiles_fit_bytes;
  int most_components = warp_threads;
  while (most_components > 1 &&
         tile_shape(jagged, most_components * scalar_bytes).shared_bytes > budget)
    most_components--;
  bool evenly = !values.element_stride && values.stride == static_cast<int>(values.stride);
  auto kernel = evenly ? scatter_tile<Op, true, Join> : scatter_tile<Op, false, Join>;
  for_components(out.width, most_components, [&](stripe my, unsigned blocks_y) {
    shape size = tile_shape(jagged, my.count * scalar_bytes);
    size.blocks = {static_cast<unsigned>(jagged.n_tiles), blocks_y};
    if (size.shared_bytes <= 40 * 1024) // four such blocks are enough
      size.most_carve_out = carve_out_for_copies;
    launch(kernel, size, jagged, values, call.sets.max_arity, out, my, join);
  });
}

} // namespace colorsched::detail

#endif
