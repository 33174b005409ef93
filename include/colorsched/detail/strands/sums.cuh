// Internal: sums on the strands engine. A block is one warp, so no barrier stops any other.
#ifndef COLORSCHED_DETAIL_STRANDS_SUMS_CUH
#define COLORSCHED_DETAIL_STRANDS_SUMS_CUH

#include "../launch_bounds.hpp"
#include "../relay.cuh"
#include "../signature.cuh"
#include "layout.h"

namespace colorsched::detail {

// A warp's shared memory.
template <class T> struct local_copy {
  static constexpr int row_bits = COLORSCHED_DETAIL_LOCAL_ROW_BITS;
  int arity;
  int max_rows;

  __device__ static uint16_t *entries() { return shared_memory<uint16_t>(); }
  __device__ int *targets() const {
    return reinterpret_cast<int *>(entries() + arity * warp_threads);
  }
  __device__ T *cells() const { return reinterpret_cast<T *>(targets() + max_rows); }

  __device__ int entry(int corner) const {
    return corner < arity ? entries()[corner * warp_threads + threadIdx.x]
                          : int{COLORSCHED_DETAIL_SKIP};
  }
  __device__ static int row_of(int entry) { return entry & ((1 << row_bits) - 1); }
};

// Both ends are aligned to 16 bytes, and have room for the count rounded up to those.
template <class T> __device__ void start_copy_as_warp(T *to, const T *from, int count) {
  constexpr int step = sizeof(int4) / sizeof(T);
#pragma unroll 1
  for (int i = static_cast<int>(threadIdx.x) * step; i < count; i += warp_threads * step)
    start_copy(reinterpret_cast<int4 *>(to + i), reinterpret_cast<const int4 *>(from + i));
}

template <class Code> constexpr bool reads_nodes = false;
template <class Load, class Code> constexpr bool reads_nodes<with_nodes<Load, Code>> = true;

template <class Code, class T, class Adder>
__device__ void run_element(const Code &code, local_copy<T> /*own*/, int element, Adder &add) {
  code(element, add);
}

template <class Load, class Code, class T, class Adder>
__device__ void run_element(const with_nodes<Load, Code> &both, local_copy<T> own, int element,
                            Adder &add) {
  result_of<Load> nodes[Adder::arity] = {};
#pragma unroll
  for (int corner = 0; corner < Adder::arity; corner++)
    if (int entry = own.entry(corner); entry != COLORSCHED_DETAIL_SKIP)
      nodes[corner] = both.load(colorsched_detail_relayed_row(own.targets()[own.row_of(entry)]));
  both.code(element, nodes, add);
}

template <class Op, int W, class T>
__device__ void combine_row(local_copy<T> own, int row, const T *values) {
  T *cell = own.cells() + row;
  T old[W];
#pragma unroll
  for (int w = 0; w < W; w++)
    old[w] = cell[w * own.max_rows];
#pragma unroll
  for (int w = 0; w < W; w++)
    cell[w * own.max_rows] = Op::combine(old[w], values[w]);
}

// So few warps run that each instruction costs its full latency. Hence this way with no tests.
template <class Op, int K, int W, class T>
__device__ void combine_regular_round(local_copy<T> own, const T *values) {
  const uint16_t *rows = own.entries() + threadIdx.x;
  int next = rows[0];
#pragma unroll
  for (int corner = 0; corner < K; corner++) {
    int row = next;
    next = corner + 1 < K ? rows[(corner + 1) * warp_threads] : 0;
    combine_row<Op, W>(own, row, values + corner * W);
    __syncwarp();
  }
}

// Corner by corner, and among lanes with one row at that corner, turn by turn.
template <class Op, int K, int W, class T>
__device__ void combine_round(local_copy<T> own, const T *values) {
  int next = own.entry(0);
#pragma unroll
  for (int corner = 0; corner < K; corner++) {
    int entry = next;
    next = corner + 1 < K ? own.entry(corner + 1) : 0;
    int waits = entry == COLORSCHED_DETAIL_SKIP ? -1 : entry >> own.row_bits;
#pragma unroll 1
    do {
      if (waits-- == 0)
        combine_row<Op, W>(own, own.row_of(entry), values + corner * W);
      __syncwarp();
    } while (__any_sync(whole_warp, waits >= 0));
  }
}

// The warp writes 32 rows in W steps, in each of which neighboring lanes write neighboring scalars.
template <class Op, int W, class T>
__device__ void write_copy(local_copy<T> own, int n_rows, const output &out) {
  bool side_by_side = out.rows.data && out.rows.component_stride == 1;
  int rows[W];
  T *columns[W];
  const T *totals[W];
#pragma unroll
  for (int step = 0; step < W; step++) {
    unsigned i = step * warp_threads + threadIdx.x;
    int w = side_by_side ? static_cast<int>(i % W) : step;
    rows[step] = static_cast<int>(side_by_side ? i / W : threadIdx.x);
    columns[step] = component<T>(out.rows, w);
    totals[step] = own.cells() + w * own.max_rows + rows[step];
  }
  auto write = [&](int first, int step) {
    write_in_turn<Op>(columns[step], out.rows.stride, own.targets()[first + rows[step]],
                      out.replace, totals[step][first]);
  };
  int first = 0;
#pragma unroll 4
  for (; first + warp_threads <= n_rows; first += warp_threads) {
#pragma unroll
    for (int step = 0; step < W; step++)
      write(first, step);
  }
#pragma unroll
  for (int step = 0; step < W; step++)
    if (first + rows[step] < n_rows)
      write(first, step);
}

template <class Op, class T> __device__ void reset_copy(local_copy<T> own, int n_scalars) {
  struct alignas(16) chunk {
    T at[16 / sizeof(T)];
  } identities;
  for (T &one : identities.at)
    one = Op::identity();
#pragma unroll 4
  for (unsigned i = threadIdx.x; i < n_scalars * sizeof(T) / 16; i += warp_threads)
    reinterpret_cast<chunk *>(own.cells())[i] = identities;
}

template <class Code>
__global__ void __launch_bounds__(warp_threads, resident_blocks<Code>(warp_threads))
    accumulate_by_warp(const __grid_constant__ colorsched_detail_warp_sums all, int arity,
                       const __grid_constant__ output out, const __grid_constant__ Code code) {
  using Adder = view_of<Code>;
  using Op = operation_in<Code>;
  using T = typename Op::scalar;
  constexpr int K = Adder::arity;
  constexpr int W = Adder::width;
  constexpr unsigned tiles_ahead = 4096; // more than run at once
  int lane = static_cast<int>(threadIdx.x);
  dependencies mine{all.relay, static_cast<int *>(out.scratch), static_cast<int>(blockIdx.x)};
  colorsched_detail_warp_tile tile = all.tiles[blockIdx.x];
  local_copy<T> own{arity, all.max_rows};
  dependencies::range predecessors = mine.predecessors();
  if (blockIdx.x + tiles_ahead < static_cast<unsigned>(all.relay.n_tiles)) {
    prefetch(all.tiles + blockIdx.x + tiles_ahead);
    if (all.relay.start)
      prefetch(all.relay.start + blockIdx.x + tiles_ahead);
  }
  reset_copy<Op>(own, W * own.max_rows);
  auto element_at = [&](int i) {
    int place = tile.first + i;
    return i >= tile.n_elements ? -1 : all.elements ? all.elements[place] : place;
  };
  int next = element_at(lane);
  int predecessor = mine.predecessor(predecessors, lane);
  int n_rows = tile.n_rows;
  start_copy_as_warp(own.targets(), all.targets + tile.first_target, n_rows);
  const uint16_t *entries =
      all.entries + static_cast<int64_t>(tile.first_round) * warp_threads * arity;

#pragma unroll 1
  for (int done = 0; done < tile.n_elements; done += warp_threads) {
    int element = next;
    next = element_at(done + warp_threads + lane);
    start_copy_as_warp(own.entries(), entries + done * arity, arity * warp_threads);
    if constexpr (reads_nodes<Code>) {
      finish_copies();
      __syncwarp();
    }
    T values[K * W];
    run_adder<Adder>(values, nullptr, {element}, [&](Adder &add) {
      if (element >= 0)
        run_element(code, own, element, add);
    });
    finish_copies();
    __syncwarp();
    if (arity == K && !(static_cast<unsigned>(tile.irregular_rounds) >> done / warp_threads & 1))
      combine_regular_round<Op, K, W>(own, values);
    else
      combine_round<Op, K, W>(own, values);
  }

  mine.await(predecessor, lane, warp_threads);
  __syncwarp();
  write_copy<Op, W>(own, n_rows, out);
  __syncwarp();
  if (lane == 0)
    mine.hand_on();
}

template <class Code> bool is_heavy() {
  constexpr int most_light_registers = 128; // tuning, on an H100
  cudaFuncAttributes kernel{}; // after a failure, the other engine's launch reports the cause
  cudaFuncGetAttributes(&kernel, accumulate_by_warp<Code>);
  return kernel.numRegs > most_light_registers;
}

template <class Code>
void accumulate_by_warps(launcher &launch, const Code &code, const output &out) {
  const colorsched_detail_call &call = launch.call();
  auto sums = launch.tables<colorsched_detail_warp_sums>();
  if (!call.n_flags)
    sums.relay.start = nullptr;
  launch(accumulate_by_warp<Code>,
         {static_cast<unsigned>(sums.relay.n_tiles), warp_threads,
          colorsched_detail_warp_bytes(&sums, call.sets.max_arity, row_bytes(call))},
         sums, call.sets.max_arity, out, code);
}

} // namespace colorsched::detail

#endif
