// Internal: the caller's element code, fused into each engine.
#ifndef COLORSCHED_DETAIL_ACCUMULATE_CUH
#define COLORSCHED_DETAIL_ACCUMULATE_CUH

#include "gather.cuh"
#include "signature.cuh"
#include "tiles.cuh"
#include "walk.cuh"

namespace colorsched::detail {

// A class of its own, so that host code can name it without looking into the element code.
template <class Code>
struct operation_in : operation_on<typename view_of<Code>::scalar, view_of<Code>::op> {};

template <class Code>
__global__ void __launch_bounds__(2 * block_threads)
    accumulate_tile(const __grid_constant__ colorsched_detail_tiles tiles, int arity,
                    const __grid_constant__ output out, const __grid_constant__ Code code) {
  using Adder = view_of<Code>;
  using Op = operation_in<Code>;
  constexpr int K = Adder::arity;
  constexpr int W = Adder::width;
  static_assert(W <= block_threads, "use for_each for rows this wide");
  let_next_kernel_start();
  colorsched_detail_tile tile = tiles.tiles[blockIdx.x];
  tile_rows<Op> rows(tiles, tile, lanes{W, 0, W});
  for (int i = static_cast<int>(threadIdx.x); i < tile.n_elements;
       i += static_cast<int>(blockDim.x)) {
    int position = tile.first_element + i;
    int element = tiles.elements ? tiles.elements[position] : position;
    corners<K> slots = load_corners<K>(tiles.slots, tiles.entry_start, arity, position);
    Adder add;
    code(element, add);
#pragma unroll
    for (int corner = 0; corner < K; corner++)
      if (slots.of[corner] != COLORSCHED_DETAIL_SKIP) {
#pragma unroll
        for (int w = 0; w < W; w++)
          rows.slots()[slots.of[corner] * W + w] = access::cells(add)[corner][w];
      }
  }
  rows.combine(out, [] {});
}

template <bool Atomically, class Code>
__device__ void accumulate_element(const colorsched_detail_sets &sets, const output &out,
                                   const Code &code, int element) {
  using Adder = view_of<Code>;
  using Op = operation_in<Code>;
  using T = typename Op::scalar;
  int arity = colorsched_detail_arity(&sets, element);
  Adder add;
  code(element, add);
#pragma unroll
  for (int corner = 0; corner < Adder::arity; corner++) {
    int row = corner < arity ? colorsched_detail_row(&sets, element, corner) : -1;
#pragma unroll
    for (int w = 0; row >= 0 && w < Adder::width; w++) {
      T *cell = component<T>(out.rows, w) + row * out.rows.stride;
      if constexpr (Atomically)
        combine_atomically<Op, T>(cell, access::cells(add)[corner][w]);
      else
        *cell = Op::combine(*cell, access::cells(add)[corner][w]);
    }
  }
}

template <class Code>
__global__ void __launch_bounds__(block_threads)
    accumulate_pass(const __grid_constant__ colorsched_detail_walk walk,
                    colorsched_detail_pass pass,
                    const __grid_constant__ colorsched_detail_sets sets,
                    const __grid_constant__ output out, const __grid_constant__ Code code) {
  walk_pass(walk, pass, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), true,
            [&](int element) { accumulate_element<false>(sets, out, code, element); });
}

template <class Code>
__global__ void __launch_bounds__(block_threads)
    accumulate_atomically(const __grid_constant__ colorsched_detail_sets sets,
                          const __grid_constant__ output out, const __grid_constant__ Code code) {
  await_previous_kernel();
  unsigned element = blockIdx.x * blockDim.x + threadIdx.x;
  if (element < static_cast<unsigned>(sets.n_elements))
    accumulate_element<true>(sets, out, code, static_cast<int>(element));
}

template <class Code>
colorsched_status run_accumulate(const colorsched_detail_tables &tables,
                                 const colorsched_array &rows, const Code &code,
                                 cudaStream_t stream, colorsched_error *error) {
  launcher launch(tables, stream);
  output out(tables, rows);
  if (tables.accumulate_engine == COLORSCHED_ENGINE_TILES) {
    int64_t slot_bytes = tables.width * static_cast<int64_t>(colorsched_type_size(tables.type));
    int64_t bytes = tile_bytes(tables.tiles, slot_bytes);
    if (bytes > tables.shared_bytes)
      return too_much_shared(tables, bytes, slot_bytes, error);
    launch(accumulate_tile<Code>,
           {static_cast<unsigned>(tables.tiles.n_tiles), tile_threads(bytes),
            static_cast<size_t>(bytes)},
           tables.tiles, tables.sets.max_arity, out, code);
    run_gather<operation_in<Code>>(launch, tables, tables.seams, nullptr, out);
    return launch.status(error);
  }
  reset_if_replacing<operation_in<Code>>(launch, tables, out);
  if (tables.accumulate_engine == COLORSCHED_ENGINE_ATOMIC)
    launch(accumulate_atomically<Code>, {blocks_for(tables.sets.n_elements, block_threads)},
           tables.sets, out, code);
  else
    for (int p = 0; p < tables.walk.n_passes; p++)
      launch(accumulate_pass<Code>, pass_shape(tables.walk.passes[p], 1), tables.walk,
             tables.walk.passes[p], tables.sets, out, code);
  return launch.status(error);
}

} // namespace colorsched::detail

#endif
