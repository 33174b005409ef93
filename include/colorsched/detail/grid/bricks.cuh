// Internal: element code on the grid engine. A block walks a brick of a grid layer by layer, a
// thread per column of points, so it reads no tables and its writes are contiguous.
#ifndef COLORSCHED_DETAIL_GRID_BRICKS_CUH
#define COLORSCHED_DETAIL_GRID_BRICKS_CUH

#include "../launch_bounds.hpp"
#include "../signature.cuh"
#include "bricks.h"

namespace colorsched::detail {

constexpr int brick_threads = COLORSCHED_DETAIL_BRICK_THREADS;

template <class Adder> constexpr int cell_corners = Adder::arity < 8 ? Adder::arity : 8;

template <class Code, class Adder>
__device__ void run_cell(const Code &code, const colorsched_detail_grid & /*grid*/, int element,
                         int /*row*/, Adder &add) {
  code(element, add);
}

template <class Load, class Code, class Adder>
__device__ void run_cell(const with_nodes<Load, Code> &both, const colorsched_detail_grid &grid,
                         int element, int row, Adder &add) {
  result_of<Load> nodes[Adder::arity] = {};
#pragma unroll
  for (int corner = 0; corner < cell_corners<Adder>; corner++)
    if (corner < 4 || grid.line_pitch)
      nodes[corner] = both.load(row + grid.corner_row[corner]);
  both.code(element, nodes, add);
}

template <class Code>
__device__ void walk_brick(const colorsched_detail_bricks &bricks, const output &out,
                           const Code &code) {
  using Adder = view_of<Code>;
  using Op = operation_in<Code>;
  using T = typename Op::scalar;
  constexpr int W = Adder::width;
  constexpr int plane = brick_threads;
  const colorsched_detail_grid &grid = bricks.grid;
  let_next_kernel_start();
  await_previous_kernel();
  colorsched_detail_brick brick = colorsched_detail_brick_at(&bricks, static_cast<int>(blockIdx.x));
  int points_across = brick.cells[0] + 1;
  int x = static_cast<int>(threadIdx.x) % points_across;
  int y = static_cast<int>(threadIdx.x) / points_across;
  bool has_cell = x < brick.cells[0] && y < brick.cells[1];
  bool has_point = y <= (grid.line_pitch ? brick.cells[1] : 0);
  T *mine = shared_memory<T>() + threadIdx.x;
  // Shared memory has a plane of points per corner shift and component. Along the brick's edges
  // some are never written, and keep the identity.
  for (int i = 0; i < 8 * W; i++)
    mine[i * plane] = Op::identity();

  // Between the brick's two ends, a column's targets are evenly spaced.
  auto target_at = [&](int z) {
    return has_point ? colorsched_detail_brick_target(&bricks, &brick, x, y, z) : -1;
  };
  int layers = brick.cells[2];
  int target = target_at(0);
  int last_target = target_at(layers);
  int next_target = layers > 1 ? target_at(1) : 0;
  int target_step = layers > 2 ? target_at(2) - next_target : 0;
  int element = has_cell ? brick.first_element + x + y * grid.cells[0] : 0;
  int row = has_cell ? brick.first_row + colorsched_detail_grid_point(&grid, x, y, 0) : 0;

  T carried[W]; // from the layer below
  for (T &value : carried)
    value = Op::identity();
#pragma unroll 1
  for (int z = 0; z < layers; z++) {
    T old[W];
#pragma unroll
    for (int w = 0; w < W; w++)
      old[w] = sink<Op>(out, w).read(target);
    T values[Adder::arity * W];
    int cell = element + z * grid.cells[0] * grid.cells[1];
    run_adder<Adder>(values, nullptr, {cell}, [&](Adder &add) {
      if (has_cell)
        run_cell(code, grid, cell, row + z * grid.layer_pitch, add);
    });
    __syncthreads();
#pragma unroll
    for (int corner = 0; corner < cell_corners<Adder>; corner++) {
      int shift = grid.corner_shift[corner];
      T *point = mine + shift * W * plane + (shift & 1) + (shift >> 1 & 1) * points_across;
#pragma unroll
      for (int w = 0; w < W; w++)
        if (has_cell && (corner < 4 || grid.line_pitch))
          point[w * plane] = values[corner * W + w];
    }
    __syncthreads();
#pragma unroll
    for (int w = 0; w < W; w++) {
      T result = carried[w];
      carried[w] = Op::identity();
#pragma unroll
      for (int shift = 0; shift < 4; shift++) {
        result = Op::combine(result, mine[(shift * W + w) * plane]);
        carried[w] = Op::combine(carried[w], mine[((4 + shift) * W + w) * plane]);
      }
      if (has_point)
        sink<Op>(out, w).write(target, Op::combine(old[w], result));
    }
    target = next_target + z * target_step;
  }
#pragma unroll
  for (int w = 0; has_point && w < W; w++) {
    sink<Op> to(out, w);
    to.write(last_target, Op::combine(to.read(last_target), carried[w]));
  }
}

// It stays empty for code that no grid can run.
template <class Code>
__global__ void __launch_bounds__(brick_threads, resident_blocks<Code>(brick_threads))
    accumulate_brick(const __grid_constant__ colorsched_detail_bricks bricks,
                     const __grid_constant__ output out, const __grid_constant__ Code code) {
  using Adder = view_of<Code>;
  if constexpr (Adder::arity >= 4 &&
                Adder::width * sizeof(typename Adder::scalar) <= COLORSCHED_DETAIL_BRICK_ROW_BYTES)
    walk_brick(bricks, out, code);
}

template <class Code>
void accumulate_bricks(launcher &launch, const Code &code, const output &out) {
  const auto &bricks = launch.tables<colorsched_detail_bricks>();
  launch(accumulate_brick<Code>,
         {static_cast<unsigned>(bricks.n_bricks), brick_threads,
          colorsched_detail_brick_bytes(row_bytes(launch.call()))},
         bricks, out, code);
}

} // namespace colorsched::detail

#endif
