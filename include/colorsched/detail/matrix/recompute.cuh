// Internal: light element code runs again for each of its strips, and stores nothing.
#ifndef COLORSCHED_DETAIL_MATRIX_RECOMPUTE_CUH
#define COLORSCHED_DETAIL_MATRIX_RECOMPUTE_CUH

#include "element.hpp"
#include "sums.cuh"

namespace colorsched::detail {

// Tuning, on an H200. The rows of a few scalars are chosen after the code has run. Else the code is
// compiled once for each corner, and so loses what only the others need.
constexpr int few_scalars = 32;
constexpr int recompute_threads = 128;
constexpr int most_rerun_corners = 8;

// Most meshes have just the corners of their code, and so a division by a constant.
template <class Adder, int Block> struct strip_owner {
  int element, corner;

  __device__ strip_owner(const colorsched_detail_matrix &matrix, int entry) {
    constexpr unsigned arity = Adder::rows / Block;
    element = static_cast<int>(entry / arity);
    corner = static_cast<int>(entry % arity);
    if (!matrix.element_of && matrix.rows.arity == arity)
      return;
    element = colorsched_detail_element_of(&matrix, entry);
    corner = entry - colorsched_detail_first_of(&matrix.rows, element);
  }
};

// Runs a strip's element, and writes the rows of that corner to the planes. `Corner` is that
// corner, or -1 if it is not known until now.
template <int Block, int Corner, class T, class Code>
__device__ __forceinline__ void fill_strip(const row_tile<T> &rows, int strip, int entry,
                                           const Code &code) {
  using Adder = view_of<Code>;
  using values = typename Adder::values;
  const colorsched_detail_matrix &matrix = rows.job.matrix;
  const auto [element, corner] = strip_owner<Adder, Block>(matrix, entry);
  int n_columns = colorsched_detail_size_of(&matrix.columns, element);
  auto to = shared_cell<T>::at(shared_memory<T>() + rows.offset(strip) + 1);
  Adder add;
  code(int{element}, add);
  auto scalar = [&](int row, int column) { // the vector is column -1
    const T *parts = access::cells(add).held + values::place_of(row, column);
    return values::parts == 1 ? *parts : choose(rows.part, parts[values::parts - 1], *parts);
  };
#pragma unroll
  for (int a = 0; a < Block; a++) {
#pragma unroll
    for (int column = -1; column < Adder::columns; column++) {
      T chosen = scalar((Corner < 0 ? 0 : Corner) * Block + a, column);
#pragma unroll
      for (int other = 1; Corner < 0 && other < Adder::rows / Block; other++)
        chosen = choose(corner == other, scalar(other * Block + a, column), chosen);
      (to + a * matrix.tiles.plane + column).store_if(column < n_columns, chosen);
    }
  }
  access::cells(add).check(rows.job, element);
}

// The warps take turns at 32 strips of one corner.
template <int Block, int Corner = 0, class T, class Code>
__device__ __forceinline__ void fill_by_corners(const row_tile<T> &rows, const int *counts,
                                                const uint16_t *lists, int wait, const Code &code) {
  int warps = static_cast<int>(blockDim.x) / warp_threads;
  int count = counts[Corner];
  int i = wait * warp_threads + static_cast<int>(threadIdx.x) % warp_threads;
#pragma unroll 1
  for (; i < count; i += static_cast<int>(blockDim.x)) {
    int strip = lists[Corner * rows.job.matrix.tiles.most_strips + i];
    fill_strip<Block, Corner>(rows, strip, rows.entry(strip), code);
  }
  if constexpr ((Corner + 2) * Block <= view_of<Code>::rows)
    fill_by_corners<Block, Corner + 1>(
        rows, counts, lists,
        (wait + warps - (count + warp_threads - 1) / warp_threads % warps) % warps, code);
}

template <class Code, int Block> __device__ constexpr bool can_recompute() {
  using Adder = view_of<Code>;
  return Adder::values::is_held && Adder::rows >= Block &&
         Adder::rows / Block <= most_rerun_corners;
}

template <int Block, class T, class Code>
__device__ __forceinline__ void fill_strips(const row_tile<T> &rows, const Code &code) {
  const colorsched_detail_matrix &matrix = rows.job.matrix;
  if constexpr (view_of<Code>::rows * view_of<Code>::columns <= few_scalars) {
    int next = rows.entry(static_cast<int>(threadIdx.x)); // the table has some to spare
    rows.each_item(rows.tile.n_strips, [&](int strip) {
      int entry = next;
      next = rows.entry(strip + static_cast<int>(blockDim.x));
      fill_strip<Block, -1>(rows, strip, entry, code);
    });
  } else {
    __shared__ int counts[most_rerun_corners];
    auto *lists = reinterpret_cast<uint16_t *>(shared_memory<char>() + rows.room.bytes);
    if (threadIdx.x < most_rerun_corners)
      counts[threadIdx.x] = 0;
    __syncthreads();
    rows.each_item(rows.tile.n_strips, [&](int strip) {
      int corner = strip_owner<view_of<Code>, Block>(matrix, rows.entry(strip)).corner;
      lists[corner * matrix.tiles.most_strips + atomicAdd(counts + corner, 1)] =
          static_cast<uint16_t>(strip);
    });
    __syncthreads();
    fill_by_corners<Block>(rows, counts, lists, static_cast<int>(threadIdx.x) / warp_threads, code);
  }
}

template <class Code, int Block>
__global__ void __launch_bounds__(recompute_threads, resident_blocks<Code>(recompute_threads))
    recompute_tile(const __grid_constant__ matrix_job job, const __grid_constant__ tile_room room,
                   const __grid_constant__ Code code) {
  if constexpr (can_recompute<Code, Block>()) {
    row_tile<typename view_of<Code>::values::part> rows(job, room);
    rows.load_table();
    fill_strips<Block>(rows, code);
    rows.template sum<Block == 1 ? 1 : 3, true>();
  }
}

// For long rows, the element runs once for each scalar.
template <class Code> struct recomputed_term {
  template <class Own = Code> using part = typename view_of<Own>::values::part;
  static constexpr int at_once = 1;
  Code code;

  template <class T>
  __device__ T operator()(const matrix_job &job, colorsched_detail_term term,
                          const long_sum<T> &sum) const {
    using values = typename view_of<Code>::values;
    if constexpr (values::is_held) {
      const colorsched_detail_matrix &matrix = job.matrix;
      int element = colorsched_detail_element_of(&matrix, term.entry);
      int row =
          (term.entry - colorsched_detail_first_of(&matrix.rows, element)) * matrix.rows.block +
          sum.a;
      int column = term.corner * matrix.columns.block + sum.b;
      view_of<Code> add;
      code(int{element}, add);
      access::cells(add).check(job, element);
      return access::cells(add)
          .held[values::place_of(row, term.corner < 0 ? -1 : column) + sum.part];
    } else {
      return 0; // never launched
    }
  }
};

template <int Block, class Code>
void recompute_rows(matrix_launcher &launch, const colorsched_detail_matrix &matrix,
                    const Code &code, bool has_few) {
  launch.long_rows(recomputed_term<Code>{code});
  launch.tiles(recompute_tile<Code, Block>,
               {1, recompute_threads, has_few ? 0 : colorsched_detail_corner_list_bytes(&matrix)},
               code);
}

// Code that needs more registers takes longer to run again than its values take to store.
template <class Code, int Block> cudaError_t is_light(bool &light) {
  constexpr int most_registers = 128;
  constexpr size_t most_local_bytes = 128;
  cudaFuncAttributes kernel{};
  cudaError_t result = cudaFuncGetAttributes(&kernel, recompute_tile<Code, Block>);
  light = kernel.numRegs <= most_registers && kernel.localSizeBytes <= most_local_bytes;
  return result;
}

} // namespace colorsched::detail

#endif
