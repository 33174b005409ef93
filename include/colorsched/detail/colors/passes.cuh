// Internal: the colors engine. It walks the elements in passes, straight on global memory.
// For element code the atomic engine is one such pass over them all.
#ifndef COLORSCHED_DETAIL_COLORS_PASSES_CUH
#define COLORSCHED_DETAIL_COLORS_PASSES_CUH

#include "../launch_bounds.hpp"
#include "../signature.cuh"
#include "../values.cuh"
#include "layout.h"

namespace colorsched::detail {

// A step of a tile has some tens of elements, so a larger block would be mostly idle.
constexpr int tile_walk_threads = 64;

inline unsigned pass_blocks(const colorsched_detail_pass &pass, int items_per_block) {
  if (pass.spread == COLORSCHED_DETAIL_ELEMENTS)
    return blocks_for(pass.count, items_per_block);
  return pass.spread == COLORSCHED_DETAIL_GROUPS ? pass.count : 1;
}

inline shape pass_shape(const colorsched_detail_pass &pass, int item_threads,
                        int most_threads = block_threads) {
  int threads = pass.spread == COLORSCHED_DETAIL_GROUPS && item_threads < warp_threads
                    ? tile_walk_threads
                    : most_threads;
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
  // `visit` is called in one place, so that it is compiled once.
  bool is_flat = pass.spread == COLORSCHED_DETAIL_ELEMENTS;
  group_range groups = groups_of_block(pass);
  int step = is_flat ? 0 : walk.group_start[groups.first];
  for (int last = is_flat ? 1 : walk.group_start[groups.end]; step < last; step++) {
    unsigned first = is_flat ? pass.first + blockIdx.x * items : walk.step_start[step];
    unsigned end =
        is_flat ? min(first + items, unsigned(pass.first + pass.count)) : walk.step_start[step + 1];
#pragma unroll 1
    for (unsigned i = first + item; active && i < end; i += items)
      visit(walk.elements ? walk.elements[i] : static_cast<int>(i));
    if (!is_flat)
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
__device__ void accumulate_element(const colorsched_detail_sets &sets, const output &out,
                                   const Code &code, slip_target slips, bool atomically) {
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
      if (atomically)
        combine_atomically<Op, T>(cell, values[corner * Adder::width + w]);
      else
        *cell = Op::combine(*cell, values[corner * Adder::width + w]);
    }
  }
}

template <class Code>
__global__ void __launch_bounds__(threads_for_code<Code>,
                                  resident_blocks<Code>(threads_for_code<Code>))
    accumulate_pass(const __grid_constant__ colorsched_detail_walk walk,
                    colorsched_detail_pass pass,
                    const __grid_constant__ colorsched_detail_sets sets,
                    const __grid_constant__ output out, const __grid_constant__ Code code,
                    colorsched_detail_slip *slip, bool atomically) {
  walk_pass(walk, pass, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), true,
            [&](int element) { accumulate_element(sets, out, code, {element, slip}, atomically); });
}

template <class Team, class Code>
constexpr int team_block_threads = Team::size() > warp_threads ? Team::size()
                                                               : threads_for_code<Code>;

template <class Team, class Code>
__global__ void __launch_bounds__(team_block_threads<Team, Code>,
                                  resident_blocks<Code>(team_block_threads<Team, Code>))
    for_each_pass(const __grid_constant__ colorsched_detail_walk walk, colorsched_detail_pass pass,
                  const __grid_constant__ Code code) {
  walk_pass(walk, pass, static_cast<int>(threadIdx.x) / Team::size(),
            static_cast<int>(blockDim.x) / Team::size(), true, [&](int element) {
              code(element, Team{});
              Team::sync(); // the team's next element may reuse its shared memory
            });
}

template <class Code>
__global__ void __launch_bounds__(threads_for_code<Code>,
                                  resident_blocks<Code>(threads_for_code<Code>))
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

template <class Op, class Source>
void scatter_passes(launcher &launch, const Source &source, const output &out) {
  const auto &walk = launch.tables<colorsched_detail_walk>();
  for (int p = 0; p < walk.n_passes; p++)
    for_components(out.width, warp_threads, [&](stripe my, unsigned blocks_y) {
      shape size = pass_shape(walk.passes[p], my.count);
      size.blocks.y = blocks_y;
      launch(scatter_pass<Op, Source>, size, walk, walk.passes[p], launch.call().sets, out, my,
             source);
    });
}

template <class Code>
void accumulate_passes(launcher &launch, const Code &code, const output &out) {
  const colorsched_detail_call &call = launch.call();
  bool atomically = call.engine == COLORSCHED_DETAIL_ENGINE_atomic;
  colorsched_detail_pass all{COLORSCHED_DETAIL_ELEMENTS, 0, call.sets.n_elements};
  colorsched_detail_walk in_order{};
  in_order.n_passes = 1;
  in_order.passes = &all;
  const auto &walk = atomically ? in_order : launch.tables<colorsched_detail_walk>();
  for (int p = 0; p < walk.n_passes; p++)
    launch(accumulate_pass<Code>, pass_shape(walk.passes[p], 1, threads_for_code<Code>), walk,
           walk.passes[p], call.sets, out, code, call.slip, atomically);
}

template <class Team, class Code> void for_each_passes(launcher &launch, const Code &code) {
  const auto &walk = launch.tables<colorsched_detail_walk>();
  for (int p = 0; p < walk.n_passes; p++)
    launch(for_each_pass<Team, Code>,
           pass_shape(walk.passes[p], Team::size(), team_block_threads<Team, Code>), walk,
           walk.passes[p], code);
}

} // namespace colorsched::detail

#endif
