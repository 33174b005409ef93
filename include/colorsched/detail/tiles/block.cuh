// Internal: a block takes one tile, and puts its values at their positions in shared memory.
//
// What happens next is up to a Join. Its `finish<Op, Width>(jagged, stripe, output)`
// combines and writes each row; Width is 0 unless the stripe is known to be the whole row. Its
// `reads_early()` is true if the values may be read before the previous kernel has ended.
#ifndef COLORSCHED_DETAIL_TILES_BLOCK_CUH
#define COLORSCHED_DETAIL_TILES_BLOCK_CUH

#include "../launch.cuh"
#include "layout.h"

namespace colorsched::detail {

// Tuning, on an H100.
constexpr int min_tile_threads = 128;
constexpr int max_tile_threads = 512;
constexpr int two_tiles_fit_bytes = 100 * 1024;

template <class T> __device__ T *tile_positions() {
  return shared_memory<T>() + COLORSCHED_DETAIL_DIAGONAL_BYTES / sizeof(T);
}

// A block alternates between loading and combining, and small blocks overlap those phases best. So
// a block gets more threads only where its shared memory, or a small job, leaves a multiprocessor
// too few blocks.
inline shape tile_shape(const colorsched_detail_jagged &jagged, int64_t position_bytes) {
  int64_t bytes = colorsched_detail_tile_bytes(jagged.max_entries, position_bytes);
  int threads = bytes > 56 * 1024 || jagged.n_tiles < 256    ? max_tile_threads
                : bytes > 24 * 1024 || jagged.n_tiles < 4096 ? block_threads
                                                             : min_tile_threads;
  return {1, threads, bytes};
}

inline void refuse_if_too_large(launcher &launch, const colorsched_detail_jagged &jagged,
                                int64_t position_bytes) {
  int limit = launch.call().shared_bytes;
  long long needed = colorsched_detail_tile_bytes(jagged.max_entries, position_bytes);
  if (needed > limit)
    launch.refuse(COLORSCHED_ERROR_LIMIT,
                  "a tile needs %lld bytes of shared memory, and this GPU has %d: plan with "
                  "tile_entries = %lld or less",
                  needed, limit, static_cast<long long>(limit / 2 / position_bytes));
}

// Copies the diagonals to shared memory, and prefetches the tables that the rows will need.
__device__ inline colorsched_detail_tile begin_tile(const colorsched_detail_jagged &jagged,
                                                    int components) {
  constexpr unsigned tiles_ahead = 2048; // more than run at once
  constexpr int degrees = COLORSCHED_DETAIL_MAX_DEGREE;
  colorsched_detail_tile tile = jagged.tiles[blockIdx.x];
  const uint16_t *diagonals = jagged.diagonals + static_cast<int64_t>(blockIdx.x) * degrees;
  if (threadIdx.x < degrees)
    shared_memory<int>()[threadIdx.x] = diagonals[threadIdx.x] * components;
  if (threadIdx.x < 2 && blockIdx.x + tiles_ahead < static_cast<unsigned>(jagged.n_tiles)) {
    prefetch(jagged.tiles + blockIdx.x + tiles_ahead);
    prefetch(diagonals + tiles_ahead * degrees + threadIdx.x * degrees / 2);
  }
  prefetch_as_block(jagged.degrees + tile.first_row, tile.n_rows);
  if (jagged.targets)
    prefetch_as_block(jagged.targets + tile.first_row, tile.n_rows);
  return tile;
}

// Loads the tile a second time, so that it holds no registers during the element code.
__device__ inline colorsched_detail_tile tile_again(const colorsched_detail_jagged &jagged) {
  return *opaque(jagged.tiles + blockIdx.x);
}

// The block's local rows. A thread takes one component of every my.items()-th row.
template <class Op> struct local_rows {
  using T = typename Op::scalar;

  struct entry {
    int degree; // 0 past the last row
    int target;
  };

  const colorsched_detail_jagged &jagged;
  colorsched_detail_tile tile;
  stripe my;

  __device__ local_rows(const colorsched_detail_jagged &all, stripe mine)
      : jagged(all), tile(tile_again(all)), my(mine) {}

  __device__ int first() const { return my.active() ? my.item() : tile.n_rows; }

  __device__ entry load(int row) const {
    if (row >= tile.n_rows)
      return {0, -1};
    return {jagged.degrees[tile.first_row + row], colorsched_detail_target(&jagged, &tile, row)};
  }

  template <int N> __device__ void load(int row, entry (&rows)[N]) const {
#pragma unroll
    for (int i = 0; i < N; i++)
      rows[i] = load(row + i * my.items());
  }

  __device__ T &first_position(int row) const {
    return tile_positions<T>()[row * my.count + my.offset()];
  }

  __device__ T total(int row, int degree) const {
    const T *mine = &first_position(row);
    T result = Op::identity();
#pragma unroll 1
    for (int j = 0; j < degree; j += 4) {
      int4 at = shared_memory<int4>()[j / 4];
      T a = mine[at.x];
      T b = j + 1 < degree ? mine[at.y] : Op::identity();
      T c = j + 2 < degree ? mine[at.z] : Op::identity();
      T d = j + 3 < degree ? mine[at.w] : Op::identity();
      result = Op::combine(Op::combine(Op::combine(Op::combine(result, a), b), c), d);
    }
    return result;
  }

  // Until this, other threads may still be filling positions.
  __device__ static void await_positions() {
    finish_copies();
    __syncthreads();
  }
};

} // namespace colorsched::detail

#endif
