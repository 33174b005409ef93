// Internal: the tile-colors engine. A tile fills its seats and combines them whenever it starts,
// and only its writes wait for its predecessors.
#ifndef COLORSCHED_DETAIL_ENGINES_TILE_COLORS_CUH
#define COLORSCHED_DETAIL_ENGINES_TILE_COLORS_CUH

#include "../engine.cuh"
#include "../piecemeal.cuh"
#include "../relay.cuh"
#include "../seating_fused.cuh"
#include "tile_colors.h"

namespace colorsched::detail {

// The components that one thread combines. Taking several saves instructions, and an odd number
// keeps neighboring threads in different banks.
__host__ __device__ constexpr int components_per_thread(int width) {
  int most = 9;
  while (most > 1 && (!width || width % most))
    most -= 2;
  return most;
}

struct join_by_colors {
  static constexpr bool reads_early = true;
  colorsched_detail_relay relay;
  bool seldom_waits;

  template <class Op, int Width>
  __device__ void finish(const colorsched_detail_seating &seating, stripe my,
                         const output &out) const {
    local_rows<Op> rows(seating, my);
    // Stripes never meet, so each has flags of its own.
    int64_t first_flag = static_cast<int64_t>(my.component() - my.offset()) * relay.n_tiles;
    baton mine{relay, static_cast<int *>(out.scratch) + first_flag, static_cast<int>(blockIdx.x)};
    int predecessor = mine.predecessor(mine.predecessors(), static_cast<int>(threadIdx.x));
    auto await = [&] {
      mine.await(predecessor, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x));
    };
    if (Width > 0 && Width <= 4 && seldom_waits && !seating.next_piece)
      wait_then_total(rows, out, await);
    else
      total_then_wait<Width>(rows, out, await);
    __syncthreads();
    if (threadIdx.x == 0)
      mine.hand_on();
  }

private:
  // Saves a barrier and a pass over the seats, but keeps the successors waiting for longer.
  template <class Op, class Await>
  __device__ static void wait_then_total(const local_rows<Op> &rows, const output &out,
                                         const Await &await) {
    int row = rows.first();
    auto next = rows.load(row);
    await();
    rows.await_seats();
    auto *column =
        component<typename Op::scalar>(out.rows, rows.my.active() ? rows.my.component() : 0);
    for (; next.degree; row += rows.my.items()) {
      auto now = next;
      next = rows.load(row + rows.my.items());
      combine_alone<Op>(column + now.target * out.rows.stride, rows.total(row, now.degree));
    }
  }

  template <int Width, class Op, class Await>
  __device__ static void total_then_wait(const local_rows<Op> &rows, const output &out,
                                         const Await &await) {
    constexpr int batch = Width > 4 ? 8 : 4; // rows that a thread writes at a time
    total_in_first_seats<components_per_thread(Width)>(rows, out);
    int targets[batch];
    load_targets(rows, rows.first(), targets);
    await();
    __syncthreads();
    if (rows.seating.next_piece)
      collect_pieces(rows);
    write_rows(rows, targets, out);
  }

  template <class Op, int N>
  __device__ static void load_targets(const local_rows<Op> &rows, int first, int (&targets)[N]) {
#pragma unroll
    for (int i = 0; i < N; i++) {
      int row = first + i * rows.my.items();
      targets[i] = row < rows.tile.n_rows ? rows.seating.targets[rows.tile.first_target + row] : -1;
    }
  }

  // A thread takes C neighboring components of a row. It also fetches their old values to the
  // cache.
  template <int C, class Op>
  __device__ static void total_in_first_seats(const local_rows<Op> &rows, const output &out) {
    using T = typename Op::scalar;
    [[maybe_unused]] constexpr int diagonals_at_once = C > 3 ? 2 : 4;
    stripe wide{rows.my.count / C, 0, rows.my.count / C};
    int w = rows.my.component() - rows.my.offset() + wide.offset() * C;
    int row = wide.item() < wide.items() && w < out.width ? wide.item() : rows.tile.n_rows;
    auto next = rows.load(row);
#pragma unroll 4
    for (int later = row; later < rows.tile.n_rows; later += wide.items()) {
      int target = rows.seating.targets[rows.tile.first_target + later];
      if (target < 0)
        continue;
      prefetch(component<T>(out.rows, w) + target * out.rows.stride);
      if constexpr (C > 1)
        prefetch(component<T>(out.rows, w + C - 1) + target * out.rows.stride);
    }
    rows.await_seats();
    for (; next.degree; row += wide.items()) {
      auto now = next;
      next = rows.load(row + wide.items());
      T *mine = tile_seats<T>() + row * rows.my.count + wide.offset() * C;
      T totals[C];
#pragma unroll
      for (int c = 0; c < C; c++)
        totals[c] = mine[c];
#pragma unroll diagonals_at_once
      for (int j = 1; j < now.degree; j++) {
        const T *values = mine + shared_memory<int>()[j];
#pragma unroll
        for (int c = 0; c < C; c++)
          totals[c] = Op::combine(totals[c], values[c]);
      }
#pragma unroll
      for (int c = 0; c < C; c++)
        mine[c] = totals[c];
    }
  }

  template <class Op> __device__ static void collect_pieces(const local_rows<Op> &rows) {
    const uint16_t *next = rows.seating.next_piece + rows.tile.first_row;
    for (int row = rows.first(); row < rows.tile.n_rows; row += rows.my.items())
      if (rows.load(row).target >= 0)
        for (int piece = next[row]; piece != COLORSCHED_DETAIL_SKIP; piece = next[piece])
          rows.first_seat(row) = Op::combine(rows.first_seat(row), rows.first_seat(piece));
  }

  // `next` holds the targets of the first batch, and then loads a batch ahead.
  template <class Op, int N>
  __device__ static void write_rows(const local_rows<Op> &rows, int (&next)[N], const output &out) {
    using T = typename Op::scalar;
    int items = rows.my.items();
    T *column = component<T>(out.rows, rows.my.active() ? rows.my.component() : 0);
    for (int first = rows.first(); first < rows.tile.n_rows; first += N * items) {
      int targets[N];
#pragma unroll
      for (int i = 0; i < N; i++)
        targets[i] = next[i];
      load_targets(rows, first + N * items, next);
#pragma unroll
      for (int i = 0; i < N; i++)
        if (targets[i] >= 0)
          combine_alone<Op>(column + targets[i] * out.rows.stride,
                            rows.first_seat(first + i * items));
    }
  }
};

struct tile_colors_engine : engine {
  using tables = colorsched_detail_tile_colors;

  template <class Op>
  static void scatter(launcher &launch, const tables &colors, const colorsched_array &values,
                      const output &out) {
    reset_if_replacing<Op>(launch, out);
    lower_flags(launch, static_cast<int64_t>(colors.relay.n_tiles) * out.width);
    scatter_tiles<Op>(launch, colors.seating, values, out,
                      join_by_colors{colors.relay, colors.seldom_waits != 0});
  }

  template <class Code>
  static void accumulate(launcher &launch, const tables &colors, const Code &code, int node_bytes,
                         const output &out) {
    reset_if_replacing<operation_in<Code>>(launch, out);
    colorsched_detail_relay relay = begin_fused_relay(launch, colors.relay);
    accumulate_tiles(launch, colors.seating, code, node_bytes, out,
                     join_by_colors{relay, colors.seldom_waits || !relay.start});
  }
};

} // namespace colorsched::detail

#endif
