// Internal: tiles whose values the caller's element code computes.
#ifndef COLORSCHED_DETAIL_TILES_FUSED_CUH
#define COLORSCHED_DETAIL_TILES_FUSED_CUH

#include "../launch_bounds.hpp"
#include "../signature.cuh"
#include "block.cuh"

#include <algorithm>

namespace colorsched::detail {

// The part of shared memory that holds nodes. If not all fit, those of the first local rows do,
// which the most elements read.
struct node_room {
  int first_byte;
  int capacity;
};

// Nodes are stored as an array per chunk of up to 16 bytes, to avoid bank conflicts.
template <class Load> class tile_nodes {
public:
  using Node = result_of<Load>;
  static_assert(std::is_trivially_copyable_v<Node> && sizeof(Node) % 4 == 0,
                "a node must be plain data, of a multiple of 4 bytes");

  __device__ tile_nodes(const colorsched_detail_jagged &jagged, node_room room, const Load &load)
      : planes_(reinterpret_cast<chunk *>(shared_memory<char>() + room.first_byte)),
        capacity_(room.capacity), jagged_(jagged), load_(load) {}

  __device__ void stage(const colorsched_detail_tile &tile) const {
    const int32_t *rows = jagged_.node_rows + tile.first_row;
    int threads = static_cast<int>(blockDim.x);
    int end = min(tile.n_rows, capacity_);
    for (int first = static_cast<int>(threadIdx.x); first < end; first += 2 * threads) {
      // Two at a time, so that their loads overlap.
      int second = first + threads;
      int first_row = rows[first];
      int second_row = second < end ? rows[second] : -1;
      Node one = load_(first_row);
      if (second_row >= 0)
        put(second, load_(second_row));
      put(first, one);
    }
    __syncthreads();
  }

  template <int K> __device__ void fetch(const corners<K> &local, Node (&nodes)[K]) const {
    int highest = 0;
#pragma unroll
    for (int corner = 0; corner < K; corner++)
      highest = max(highest, local[corner]);
    if (highest < capacity_) {
#pragma unroll
      for (int corner = 0; corner < K; corner++)
        nodes[corner] = get(local[corner]);
      return;
    }
    const int32_t *rows = jagged_.node_rows + tile_again(jagged_).first_row;
#pragma unroll
    for (int corner = 0; corner < K; corner++)
      nodes[corner] = local[corner] == COLORSCHED_DETAIL_SKIP ? Node{} : load_(rows[local[corner]]);
  }

private:
  using chunk = std::conditional_t<sizeof(Node) % 16 == 0, int4,
                                   std::conditional_t<sizeof(Node) % 8 == 0, int2, int>>;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a node may be a single int
  static constexpr int n_chunks = sizeof(Node) / sizeof(chunk);

  __device__ Node get(int local_row) const {
    chunk chunks[n_chunks];
#pragma unroll
    for (int c = 0; c < n_chunks; c++)
      chunks[c] = planes_[c * capacity_ + local_row];
    Node node;
    memcpy(&node, chunks, sizeof node);
    return node;
  }

  __device__ void put(int local_row, const Node &node) const {
    chunk chunks[n_chunks];
    memcpy(chunks, &node, sizeof node);
#pragma unroll
    for (int c = 0; c < n_chunks; c++)
      planes_[c * capacity_ + local_row] = chunks[c];
  }

  chunk *planes_;
  int capacity_;
  const colorsched_detail_jagged &jagged_;
  const Load &load_;
};

__device__ inline int element_at(const colorsched_detail_jagged &jagged, unsigned place) {
  return jagged.elements ? jagged.elements[place] : static_cast<int>(place);
}

template <class Code>
__device__ void fill_positions(const colorsched_detail_jagged &jagged,
                               const colorsched_detail_tile &tile, int arity, node_room /*room*/,
                               const Code &code) {
  using Adder = view_of<Code>;
  unsigned end = tile.first_element + tile.n_elements;
#pragma unroll 1
  for (unsigned place = tile.first_element + threadIdx.x; place < end; place += blockDim.x) {
    int element = element_at(jagged, place);
    auto mine = load_corners<Adder::arity>(jagged.positions, jagged.entry_start, arity,
                                           static_cast<int>(place));
    run_adder<Adder>(tile_positions<typename operation_in<Code>::scalar>(), &mine, {element},
                     [&](Adder &add) { code(element, add); });
  }
}

// For apply. The element code loads nothing itself, so every load can start well before its use.
template <class Load, class Code>
__device__ void fill_positions(const colorsched_detail_jagged &jagged,
                               const colorsched_detail_tile &tile, int arity, node_room room,
                               const with_nodes<Load, Code> &both) {
  using Adder = view_of<Code>;
  constexpr int K = Adder::arity;
  unsigned place = tile.first_element + threadIdx.x;
  unsigned end = tile.first_element + tile.n_elements;
  auto corners_of = [&](const uint16_t *table) {
    return load_corners<K>(table, jagged.entry_start, arity, static_cast<int>(place));
  };
  corners<K> local = place < end ? corners_of(jagged.nodes) : corners<K>{};
  prefetch_as_block(jagged.nodes + tile.first_entry, tile.n_entries);
  prefetch_as_block(jagged.positions + tile.first_entry, tile.n_entries);
  tile_nodes<Load> staged(jagged, room, both.load);
  staged.stage(tile);
#pragma unroll 1
  while (place < end) {
    result_of<Load> nodes[K];
    staged.fetch(local, nodes);
    int element = element_at(jagged, place);
    corners<K> mine = corners_of(jagged.positions);
    place += blockDim.x;
    if (place < end)
      local = corners_of(jagged.nodes);
    run_adder<Adder>(tile_positions<typename operation_in<Code>::scalar>(), &mine, {element},
                     [&](Adder &add) { both.code(element, nodes, add); });
  }
}

// `Lean` holds the code to 64 registers, so that 1,024 threads share a multiprocessor.
template <class Code, bool Lean, class Join>
__global__ void __launch_bounds__(Lean ? max_tile_threads : threads_for_code<Code>,
                                  Lean ? 2
                                  : resident_threads<Code>
                                      ? resident_blocks<Code>(threads_for_code<Code>)
                                      : 1)
    accumulate_tile(const __grid_constant__ colorsched_detail_jagged jagged, int arity,
                    node_room room, const __grid_constant__ output out,
                    const __grid_constant__ Code code, Join join) {
  constexpr int W = view_of<Code>::width;
  static_assert(W <= min_tile_threads, "use for_each for rows this wide");
  let_next_kernel_start();
  if (!join.reads_early())
    await_previous_kernel();
  fill_positions(jagged, begin_tile(jagged, W), arity, room, code);
  join.template finish<operation_in<Code>, W, Lean>(jagged, stripe{W, 0, W}, out);
}

// Returns the kernel, and lowers the block's threads to suit it. Code that needs many registers
// loses more by spilling them than by having fewer threads. It then gets small blocks, so that as
// many of them share a multiprocessor as shared memory allows, and one computes while another
// writes.
template <class Code, class Join> auto choose_tile_kernel(int shared_limit, shape &size) {
  constexpr size_t harmless_spill_bytes = 48;
  auto lean_kernel = accumulate_tile<Code, true, Join>;
  auto free_kernel = accumulate_tile<Code, false, Join>;
  cudaFuncAttributes lean{};
  cudaFuncAttributes free{};
  if (cudaFuncGetAttributes(&lean, lean_kernel) != cudaSuccess ||
      cudaFuncGetAttributes(&free, free_kernel) != cudaSuccess ||
      lean.localSizeBytes <= free.localSizeBytes + harmless_spill_bytes)
    return lean_kernel; // after a failure, its launch reports the cause
  int64_t blocks =
      std::min<int64_t>(colorsched_detail_blocks_that_fit(shared_limit, size.shared_bytes), 2);
  bool crowded = blocks * block_threads * free.numRegs > multiprocessor_registers;
  size.threads = std::min(size.threads, crowded ? min_tile_threads : block_threads);
  return free_kernel;
}

// Nodes get only the shared memory that the positions leave over, so as many blocks fit as without
// them.
inline node_room make_node_room(int shared_limit, int max_rows, int node_bytes, shape &size) {
  int64_t first_byte = (size.shared_bytes + 15) / 16 * 16;
  int64_t blocks = std::min<int64_t>(2 * max_tile_threads / size.threads,
                                     colorsched_detail_blocks_that_fit(shared_limit, first_byte));
  int64_t spare =
      colorsched_detail_shared_each(shared_limit, std::max<int64_t>(blocks, 1)) - first_byte;
  int64_t capacity = node_bytes ? std::clamp<int64_t>(spare / node_bytes, 0, max_rows) : 0;
  size.shared_bytes = first_byte + capacity * node_bytes;
  return {static_cast<int>(first_byte), static_cast<int>(capacity)};
}

template <class Code, class Join>
void accumulate_tiles(launcher &launch, const colorsched_detail_jagged &jagged, const Code &code,
                      int node_bytes, const output &out, Join join) {
  const colorsched_detail_call &call = launch.call();
  refuse_if_too_large(launch, jagged, row_bytes(call));
  shape size = tile_shape(jagged, row_bytes(call));
  auto kernel = accumulate_tile<Code, false, Join>;
  if constexpr (resident_threads<Code> > 0)
    size.threads = threads_for_code<Code>;
  else
    kernel = choose_tile_kernel<Code, Join>(call.shared_bytes, size);
  node_room room = make_node_room(call.shared_bytes, jagged.max_rows, node_bytes, size);
  size.blocks = jagged.n_tiles;
  launch(kernel, size, jagged, call.sets.max_arity, room, out, code, join);
}

} // namespace colorsched::detail

#endif
