// Internal: how the totals of a tile reach the output.
#ifndef COLORSCHED_DETAIL_TILES_JOINS_CUH
#define COLORSCHED_DETAIL_TILES_JOINS_CUH

#include "../relay.cuh"
#include "block.cuh"

namespace colorsched::detail {

// Writes each local row to its target, which no other thread writes.
struct join_by_partials {
  static constexpr int batch = 4; // rows whose old values a thread has in flight

  __device__ static bool reads_early() { return false; }

  template <class Op, int Width, bool Lean = false>
  __device__ void finish(const colorsched_detail_jagged &jagged, stripe my,
                         const output &out) const {
    using T = typename Op::scalar;
    using entry = typename local_rows<Op>::entry;
    local_rows<Op> rows(jagged, my);
    sink<Op> to(out, my.active() ? my.component() : 0);
    int row = rows.first();
    entry first = rows.load(row);
    entry next[batch];
    rows.load(row + my.items(), next);
    T first_old = to.read_part(first.target);
    rows.await_positions();
    if (first.degree)
      to.write(first.target, Op::combine(first_old, rows.total(row, first.degree)));
    for (row += my.items(); next[0].degree; row += batch * my.items()) {
      entry now[batch];
      T results[batch];
      T old[batch];
#pragma unroll
      for (int i = 0; i < batch; i++) {
        now[i] = next[i];
        old[i] = to.read_part(now[i].target);
      }
      rows.load(row + batch * my.items(), next);
#pragma unroll
      for (int i = 0; i < batch; i++)
        results[i] = rows.total(row + i * my.items(), now[i].degree);
#pragma unroll
      for (int i = 0; i < batch; i++)
        if (now[i].degree)
          to.write(now[i].target, Op::combine(old[i], results[i]));
    }
  }
};

// The components that one thread combines. Taking several saves instructions, and an odd number
// keeps neighboring threads in different banks.
__host__ __device__ constexpr int components_per_thread(int width) {
  int most = 9;
  while (most > 1 && (!width || width % most))
    most -= 2;
  return most;
}

// A tile combines its values whenever it starts, and only its writes wait for its predecessors.
struct join_by_relay {
  colorsched_detail_relay relay;
  bool seldom_waits;

  explicit join_by_relay(const colorsched_detail_tiles &tiles)
      : relay(tiles.relay), seldom_waits(tiles.seldom_waits != 0) {}

  __device__ static bool reads_early() { return true; }

  template <class Op, int Width, bool Lean = false>
  __device__ void finish(const colorsched_detail_jagged &jagged, stripe my,
                         const output &out) const {
    local_rows<Op> rows(jagged, my);
    // Stripes never meet, so each has flags of its own.
    int64_t first_flag = static_cast<int64_t>(my.component() - my.offset()) * relay.n_tiles;
    dependencies mine{relay, static_cast<int *>(out.scratch) + first_flag,
                      static_cast<int>(blockIdx.x)};
    int predecessor = mine.predecessor(mine.predecessors(), static_cast<int>(threadIdx.x));
    auto await = [&] {
      mine.await(predecessor, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x));
    };
    // Heavy code has too few warps to hide the prefetches of wider rows.
    if (Width > 0 && Width <= (out.replace && !Lean ? 1 : 4) && seldom_waits && !jagged.next_piece)
      wait_then_total(rows, out, await);
    else
      total_then_wait<Width>(rows, out, await);
    __syncthreads();
    if (threadIdx.x == 0)
      mine.hand_on();
  }

private:
  // Saves a barrier and a pass over the positions, but keeps the successors waiting for longer.
  template <class Op, class Await>
  __device__ static void wait_then_total(const local_rows<Op> &rows, const output &out,
                                         const Await &await) {
    int row = rows.first();
    auto next = rows.load(row);
    auto *column =
        component<typename Op::scalar>(out.rows, rows.my.active() ? rows.my.component() : 0);
    // A store to part of a sector that the cache lacks is slow, unlike an atomic.
#pragma unroll 4
    for (int later = row; out.replace && later < rows.tile.n_rows; later += rows.my.items())
      if (int target = rows.jagged.targets[rows.tile.first_row + later]; target < 0)
        prefetch(column + ~target * out.rows.stride);
    await();
    rows.await_positions();
    for (; next.degree; row += rows.my.items()) {
      auto now = next;
      next = rows.load(row + rows.my.items());
      write_in_turn<Op>(column, out.rows.stride, now.target, out.replace,
                        rows.total(row, now.degree));
    }
  }

  template <int Width, class Op, class Await>
  __device__ static void total_then_wait(const local_rows<Op> &rows, const output &out,
                                         const Await &await) {
    constexpr int batch = Width > 4 ? 8 : 4; // rows that a thread writes at a time
    total_in_first_positions<components_per_thread(Width)>(rows, out);
    int targets[batch];
    load_targets(rows, rows.first(), targets);
    await();
    __syncthreads();
    if (rows.jagged.next_piece)
      collect_pieces(rows);
    write_rows(rows, targets, out);
  }

  template <class Op, int N>
  __device__ static void load_targets(const local_rows<Op> &rows, int first, int (&targets)[N]) {
#pragma unroll
    for (int i = 0; i < N; i++) {
      int row = first + i * rows.my.items();
      targets[i] = row < rows.tile.n_rows ? rows.jagged.targets[rows.tile.first_row + row]
                                          : int{COLORSCHED_DETAIL_NO_TARGET};
    }
  }

  // A thread takes C neighboring components of a row. It also fetches their memory to the
  // cache, which a store to part of a sector needs too.
  template <int C, class Op>
  __device__ static void total_in_first_positions(const local_rows<Op> &rows, const output &out) {
    using T = typename Op::scalar;
    [[maybe_unused]] constexpr int diagonals_at_once = C > 3 ? 2 : 4;
    stripe wide{rows.my.count / C, 0, rows.my.count / C};
    int w = rows.my.component() - rows.my.offset() + wide.offset() * C;
    int row = wide.item() < wide.items() && w < out.width ? wide.item() : rows.tile.n_rows;
    auto next = rows.load(row);
#pragma unroll 4
    for (int later = row; later < rows.tile.n_rows; later += wide.items()) {
      int target = rows.jagged.targets[rows.tile.first_row + later];
      if (target == COLORSCHED_DETAIL_NO_TARGET)
        continue;
      target = colorsched_detail_relayed_row(target);
      prefetch(component<T>(out.rows, w) + target * out.rows.stride);
      if constexpr (C > 1)
        prefetch(component<T>(out.rows, w + C - 1) + target * out.rows.stride);
    }
    rows.await_positions();
    for (; next.degree; row += wide.items()) {
      auto now = next;
      next = rows.load(row + wide.items());
      T *mine = tile_positions<T>() + row * rows.my.count + wide.offset() * C;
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
    const uint16_t *next = rows.jagged.next_piece + rows.tile.first_row;
    for (int row = rows.first(); row < rows.tile.n_rows; row += rows.my.items())
      if (rows.load(row).target != COLORSCHED_DETAIL_NO_TARGET)
        for (int piece = next[row]; piece != COLORSCHED_DETAIL_SKIP; piece = next[piece])
          rows.first_position(row) =
              Op::combine(rows.first_position(row), rows.first_position(piece));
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
        if (targets[i] != COLORSCHED_DETAIL_NO_TARGET)
          write_in_turn<Op>(column, out.rows.stride, targets[i], out.replace,
                            rows.first_position(first + i * items));
    }
  }
};

// One kernel serves both, so that element code is compiled half as often.
struct either_join {
  join_by_relay by_relay;

  __device__ bool reads_early() const { return by_relay.relay.n_tiles; }

  template <class Op, int Width, bool Lean = false>
  __device__ void finish(const colorsched_detail_jagged &jagged, stripe my,
                         const output &out) const {
    if (by_relay.relay.n_tiles)
      by_relay.finish<Op, Width, Lean>(jagged, my, out);
    else
      join_by_partials{}.finish<Op, Width>(jagged, my, out);
  }
};

} // namespace colorsched::detail

#endif
