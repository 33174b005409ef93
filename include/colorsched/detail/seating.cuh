// Internal: a block takes one tile, and copies its values to their seats in shared memory.
//
// What happens next is up to the engine's Join. Its `finish<Op, Width>(seating, stripe, output)`
// combines and writes each row; Width is 0 unless the stripe is known to be the whole row. Its
// `reads_early` is true if the values may be read before the previous kernel has ended.
#ifndef COLORSCHED_DETAIL_SEATING_CUH
#define COLORSCHED_DETAIL_SEATING_CUH

#include "launch.cuh"
#include "seating.h"

namespace colorsched::detail {

// Tuning, on an H100.
constexpr int min_tile_threads = 128;
constexpr int max_tile_threads = 512;
constexpr int two_tiles_fit_bytes = 100 * 1024;

template <class T> __device__ T *tile_seats() {
  return shared_memory<T>() + COLORSCHED_DETAIL_DIAGONAL_BYTES / sizeof(T);
}

// A block alternates between loading and combining, and small blocks overlap those phases best. So
// a block gets more threads only where its shared memory, or a small job, leaves a multiprocessor
// too few blocks.
inline shape tile_shape(const colorsched_detail_seating &seating, int64_t seat_bytes) {
  int64_t bytes = colorsched_detail_tile_bytes(seating.max_entries, seat_bytes);
  int threads = bytes > 56 * 1024 || seating.n_tiles < 256    ? max_tile_threads
                : bytes > 24 * 1024 || seating.n_tiles < 4096 ? block_threads
                                                              : min_tile_threads;
  return {1, threads, bytes};
}

inline void refuse_if_too_large(launcher &launch, const colorsched_detail_seating &seating,
                                int64_t seat_bytes) {
  int limit = launch.call().shared_bytes;
  long long needed = colorsched_detail_tile_bytes(seating.max_entries, seat_bytes);
  if (needed > limit)
    launch.refuse(COLORSCHED_ERROR_LIMIT,
                  "a tile needs %lld bytes of shared memory, and this GPU has %d: plan with "
                  "tile_entries = %lld or less",
                  needed, limit, static_cast<long long>(limit / 2 / seat_bytes));
}

// Copies the diagonals to shared memory, and prefetches the tables that the rows will need.
__device__ inline colorsched_detail_tile begin_tile(const colorsched_detail_seating &seating,
                                                    int components) {
  constexpr unsigned tiles_ahead = 2048; // more than run at once
  constexpr int degrees = COLORSCHED_DETAIL_MAX_DEGREE;
  colorsched_detail_tile tile = seating.tiles[blockIdx.x];
  const uint16_t *diagonals = seating.diagonals + static_cast<int64_t>(blockIdx.x) * degrees;
  if (threadIdx.x < degrees)
    shared_memory<int>()[threadIdx.x] = diagonals[threadIdx.x] * components;
  if (threadIdx.x < 2 && blockIdx.x + tiles_ahead < static_cast<unsigned>(seating.n_tiles)) {
    prefetch(seating.tiles + blockIdx.x + tiles_ahead);
    prefetch(diagonals + tiles_ahead * degrees + threadIdx.x * degrees / 2);
  }
  prefetch_as_block(seating.degrees + tile.first_row, tile.n_rows);
  prefetch_as_block(seating.targets + tile.first_target, tile.n_targets);
  return tile;
}

// Loads the tile a second time, so that it holds no registers during the element code.
__device__ inline colorsched_detail_tile tile_again(const colorsched_detail_seating &seating) {
  return *opaque(seating.tiles + blockIdx.x);
}

// The block's local rows. A thread takes one component of every my.items()-th row.
template <class Op> struct local_rows {
  using T = typename Op::scalar;

  struct entry {
    int degree; // 0 past the last row
    int target;
  };

  const colorsched_detail_seating &seating;
  colorsched_detail_tile tile;
  stripe my;

  __device__ local_rows(const colorsched_detail_seating &all, stripe mine)
      : seating(all), tile(tile_again(all)), my(mine) {}

  __device__ int first() const { return my.active() ? my.item() : tile.n_rows; }

  __device__ entry load(int row) const {
    if (row >= tile.n_rows)
      return {0, -1};
    return {seating.degrees[tile.first_row + row], colorsched_detail_target(&seating, &tile, row)};
  }

  template <int N> __device__ void load(int row, entry (&rows)[N]) const {
#pragma unroll
    for (int i = 0; i < N; i++)
      rows[i] = load(row + i * my.items());
  }

  __device__ T &first_seat(int row) const { return tile_seats<T>()[row * my.count + my.offset()]; }

  __device__ T total(int row, int degree) const {
    const T *mine = &first_seat(row);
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

  // Until this, other threads may still be filling seats.
  __device__ static void await_seats() {
    finish_copies();
    __syncthreads();
  }
};

// `Evenly` is the usual layout, with one small stride between all entries.
template <class Op, bool Evenly, class Join>
__global__ void __launch_bounds__(max_tile_threads, 2)
    scatter_tile(const __grid_constant__ colorsched_detail_seating seating,
                 const __grid_constant__ colorsched_array values, int arity,
                 const __grid_constant__ output out, stripe my, Join join) {
  using T = typename Op::scalar;
  constexpr int in_flight = Evenly ? 8 : 2;
  let_next_kernel_start();
  colorsched_detail_tile tile = begin_tile(seating, my.count);
  const uint16_t *listed_seats = seating.seats + tile.first_entry;
  int first_unit = seating.unit_size == 1 ? tile.first_entry : tile.first_element;
  auto unit_of = [&](unsigned entry) { return __umulhi(2 * entry, seating.unit_inverse); };
  prefetch_as_block(listed_seats, tile.n_entries);
  if (seating.units)
    prefetch_as_block(seating.units + first_unit, static_cast<int>(unit_of(tile.n_entries)));
  if constexpr (!Join::reads_early)
    await_previous_kernel();
  const T *from = component<T>(values, my.active() ? my.component() : 0);
  T *to = tile_seats<T>() + my.offset();
  unsigned end = my.active() ? tile.n_entries : 0;
  for (unsigned first = my.item(); first < end; first += in_flight * my.items()) {
    // Two loops, so that all the loads are under way before the first is needed.
    int seats[in_flight];
    int units[in_flight];
#pragma unroll
    for (int j = 0; j < in_flight; j++) {
      unsigned i = min(first + j * my.items(), end - 1);
      seats[j] = listed_seats[i];
      units[j] = static_cast<int>(first_unit + unit_of(i));
      if (seating.units)
        units[j] = seating.units[units[j]];
    }
#pragma unroll
    for (int j = 0; j < in_flight; j++) {
      unsigned i = first + j * my.items();
      int entry = static_cast<int>((units[j] - unit_of(i)) * seating.unit_size + i);
      int64_t at = Evenly ? static_cast<int64_t>(entry) * static_cast<int>(values.stride)
                          : colorsched_detail_offset(&values, arity, entry);
      if (i < end && seats[j] != COLORSCHED_DETAIL_SKIP)
        start_copy(to + seats[j] * my.count, from + at);
    }
  }
  join.template finish<Op, 0>(seating, my, out);
}

// A row too wide for shared memory goes through it a few components at a time.
template <class Op, class Join>
void scatter_tiles(launcher &launch, const colorsched_detail_seating &seating,
                   const colorsched_array &values, const output &out, Join join) {
  const colorsched_detail_call &call = launch.call();
  auto scalar_bytes = static_cast<int64_t>(colorsched_type_size(call.type));
  refuse_if_too_large(launch, seating, scalar_bytes);
  int budget = call.shared_bytes < two_tiles_fit_bytes ? call.shared_bytes : two_tiles_fit_bytes;
  int most_components = warp_threads;
  while (most_components > 1 &&
         tile_shape(seating, most_components * scalar_bytes).shared_bytes > budget)
    most_components--;
  bool evenly = !values.element_stride && values.stride == static_cast<int>(values.stride);
  auto kernel = evenly ? scatter_tile<Op, true, Join> : scatter_tile<Op, false, Join>;
  for_components(out.width, most_components, [&](stripe my, unsigned blocks_y) {
    shape size = tile_shape(seating, my.count * scalar_bytes);
    size.blocks = {static_cast<unsigned>(seating.n_tiles), blocks_y};
    launch(kernel, size, seating, values, call.sets.max_arity, out, my, join);
  });
}

} // namespace colorsched::detail

#endif
