// Internal: the colors engine. It walks the elements in passes, straight on global memory.
#ifndef COLORSCHED_DETAIL_ENGINES_COLORS_CUH
#define COLORSCHED_DETAIL_ENGINES_COLORS_CUH

#include "../engine.cuh"
#include "../piecemeal.cuh"
#include "../values.cuh"
#include "colors.h"

namespace colorsched::detail {

// A step of a tile has some tens of elements, so a larger block would be mostly idle.
constexpr int tile_walk_threads = 64;

inline unsigned pass_blocks(const colorsched_detail_pass &pass, int items_per_block) {
  if (pass.spread == COLORSCHED_DETAIL_ELEMENTS)
    return blocks_for(pass.count, items_per_block);
  return pass.spread == COLORSCHED_DETAIL_GROUPS ? pass.count : 1;
}

inline shape pass_shape(const colorsched_detail_pass &pass, int item_threads) {
  int threads = pass.spread == COLORSCHED_DETAIL_GROUPS && item_threads < warp_threads
                    ? tile_walk_threads
                    : block_threads;
  return {pass_blocks(pass, threads / item_threads), threads};
}

struct group_range {
  int first;
  int end;
};

__device__ inline group_range groups_of_block(const colorsched_detail_pass &pass) {
  int first = pass.first + static_cast<int>(blockIdx.x);
  return {first, first + (pass.spread == COLORSCHED_DETAIL_GROUPS ? 1 : pass.count)};
}

// Calls `visit(element)` for each of the block's elements. The block's threads form `items` that
// take an element each, and this thread belongs to `item`.
template <class Visit>
__device__ void walk_pass(const colorsched_detail_walk &walk, const colorsched_detail_pass &pass,
                          int item, int items, bool active, Visit visit) {
  let_next_kernel_start();
  await_previous_kernel();
  if (pass.spread == COLORSCHED_DETAIL_ELEMENTS) {
    unsigned i = blockIdx.x * items + item;
    if (active && i < static_cast<unsigned>(pass.count))
      visit(walk.elements[pass.first + i]);
    return;
  }
  group_range groups = groups_of_block(pass);
  for (int step = walk.group_start[groups.first]; step < walk.group_start[groups.end]; step++) {
    unsigned end = active ? walk.step_start[step + 1] : 0;
    for (unsigned i = static_cast<unsigned>(walk.step_start[step]) + item; i < end; i += items)
      visit(walk.elements[i]);
    __syncthreads();
  }
}

// `source(element, corner, component)` gives a value.
template <class Op, class Source>
__global__ void __launch_bounds__(block_threads)
    scatter_pass(const __grid_constant__ colorsched_detail_walk walk, colorsched_detail_pass pass,
                 const __grid_constant__ colorsched_detail_sets sets,
                 const __grid_constant__ output out, stripe my,
                 const __grid_constant__ Source source) {
  using T = typename Op::scalar;
  walk_pass(walk, pass, my.item(), my.items(), my.active(), [&](int element) {
    T *rows = component<T>(out.rows, my.component());
    int arity = colorsched_detail_arity(&sets, element);
    for (int corner = 0; corner < arity; corner++) {
      int row = colorsched_detail_row(&sets, element, corner);
      if (row >= 0) {
        T *cell = rows + row * out.rows.stride;
        *cell = Op::combine(*cell, source(element, corner, my.component()));
      }
    }
  });
}

template <class Code>
__global__ void __launch_bounds__(block_threads)
    accumulate_pass(const __grid_constant__ colorsched_detail_walk walk,
                    colorsched_detail_pass pass,
                    const __grid_constant__ colorsched_detail_sets sets,
                    const __grid_constant__ output out, const __grid_constant__ Code code,
                    colorsched_detail_slip *slip) {
  walk_pass(walk, pass, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), true,
            [&](int element) { accumulate_element<false>(sets, out, code, {element, slip}); });
}

template <class Team, class Code>
__global__ void __launch_bounds__(Team::size() > warp_threads ? Team::size() : block_threads)
    for_each_pass(const __grid_constant__ colorsched_detail_walk walk, colorsched_detail_pass pass,
                  const __grid_constant__ Code code) {
  walk_pass(walk, pass, static_cast<int>(threadIdx.x) / Team::size(),
            static_cast<int>(blockDim.x) / Team::size(), true, [&](int element) {
              code(element, Team{});
              Team::sync(); // the team's next element may reuse its shared memory
            });
}

template <class Code>
__global__ void __launch_bounds__(block_threads)
    update_pass(const __grid_constant__ colorsched_detail_walk walk, colorsched_detail_pass pass,
                const __grid_constant__ colorsched_detail_sets sets,
                const __grid_constant__ colorsched_array x, const __grid_constant__ Code code,
                colorsched_detail_slip *slip) {
  using Rows = view_of<Code>;
  using T = typename Rows::scalar;
  walk_pass(walk, pass, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), true,
            [&](int element) {
              int arity = colorsched_detail_arity(&sets, element);
              T zeros[Rows::width] = {};
              // nvcc 13.0 can drop a store through a pointer that it knows may point to a local
              // array.
              T *spare = opaque(zeros);
              Rows mine;
              access::slip(mine) = {element, slip};
#pragma unroll
              for (int corner = 0; corner < Rows::arity; corner++) {
                int row = corner < arity ? colorsched_detail_row(&sets, element, corner) : -1;
                access::skipped(mine)[corner] = row < 0;
#pragma unroll
                for (int w = 0; w < Rows::width; w++)
                  access::cells(mine)[corner][w] =
                      row < 0 ? &spare[w] : component<T>(x, w) + row * x.stride;
              }
              code(element, mine);
            });
}

struct colors_engine : engine {
  using tables = colorsched_detail_walk;

  template <class Op>
  static void scatter(launcher &launch, const tables &walk, const colorsched_array &values,
                      const output &out) {
    combine<Op>(launch, walk, stored_lists<typename Op::scalar>{values, launch.call().sets}, out);
  }

  template <class Op, class Source>
  static void boxes(launcher &launch, const tables &walk, const Source &source, const output &out) {
    combine<Op>(launch, walk, listed_cells<Source>(source, launch.call().sets.boxes), out);
  }

  template <class Code>
  static void accumulate(launcher &launch, const tables &walk, const Code &code, int /*node_bytes*/,
                         const output &out) {
    reset_if_replacing<operation_in<Code>>(launch, out);
    for (int p = 0; p < walk.n_passes; p++)
      launch(accumulate_pass<Code>, pass_shape(walk.passes[p], 1), walk, walk.passes[p],
             launch.call().sets, out, code, launch.call().slip);
  }

  template <class Code>
  static void update(launcher &launch, const tables &walk, const Code &code,
                     const colorsched_array &x) {
    for (int p = 0; p < walk.n_passes; p++)
      launch(update_pass<Code>, pass_shape(walk.passes[p], 1), walk, walk.passes[p],
             launch.call().sets, x, code, launch.call().slip);
  }

  template <class Team, class Code>
  static void for_each(launcher &launch, const tables &walk, const Code &code) {
    for (int p = 0; p < walk.n_passes; p++) {
      const colorsched_detail_pass &pass = walk.passes[p];
      shape size = Team::size() > warp_threads ? shape{pass_blocks(pass, 1), Team::size()}
                                               : pass_shape(pass, Team::size());
      launch(for_each_pass<Team, Code>, size, walk, pass, code);
    }
  }

private:
  template <class Op, class Source>
  static void combine(launcher &launch, const tables &walk, const Source &source,
                      const output &out) {
    reset_if_replacing<Op>(launch, out);
    for (int p = 0; p < walk.n_passes; p++)
      for_components(out.width, warp_threads, [&](stripe my, unsigned blocks_y) {
        shape size = pass_shape(walk.passes[p], my.count);
        size.blocks.y = blocks_y;
        launch(scatter_pass<Op, Source>, size, walk, walk.passes[p], launch.call().sets, out, my,
               source);
      });
  }
};

} // namespace colorsched::detail

#endif
