// Internal: element code that takes its rows' data from us, as `apply` offers.
#ifndef COLORSCHED_DETAIL_NODES_CUH
#define COLORSCHED_DETAIL_NODES_CUH

#include "signature.cuh"
#include "tiles.cuh"

namespace colorsched::detail {

// Element code for accumulate, made of the two halves that apply takes. It looks up and loads each
// corner's node; tiles and bricks go around that, since they know the rows already.
template <class Load, class Code> struct with_nodes {
  Load load;
  Code code;
  colorsched_detail_sets sets;

  template <class Adder> __device__ void operator()(int element, Adder &add) const {
    result_of<Load> nodes[Adder::arity] = {};
    int arity = colorsched_detail_arity(&sets, element);
#pragma unroll
    for (int corner = 0; corner < Adder::arity; corner++) {
      int row = corner < arity ? colorsched_detail_row(&sets, element, corner) : -1;
      if (row >= 0)
        nodes[corner] = load(row);
    }
    code(element, nodes, add);
  }
};

template <class Load, class Code>
struct signature_of<with_nodes<Load, Code>> : signature_of<Code> {};

// The part of shared memory that holds a tile's first nodes, which are its busiest.
struct node_room {
  int first_byte;
  int capacity;
};

// Nodes are cut into planes of up to 16 bytes, so that they use all banks.
template <class Load> class tile_nodes {
public:
  using Node = result_of<Load>;
  static_assert(std::is_trivially_copyable_v<Node> && sizeof(Node) % 4 == 0,
                "a node must be plain data, of a multiple of 4 bytes");

  __device__ tile_nodes(const colorsched_detail_tiles &tiles, node_room room, const Load &load)
      : planes_(reinterpret_cast<chunk *>(shared_memory<char>() + room.first_byte)),
        capacity_(room.capacity), tiles_(tiles), load_(load) {}

  __device__ void stage(const colorsched_detail_tile &tile) const {
    const int32_t *rows = tiles_.rows + tile.first_row;
    int threads = static_cast<int>(blockDim.x);
    int end = min(int{tile.n_rows}, capacity_);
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

  template <int K> __device__ void fetch(const corners<K> &places, Node (&nodes)[K]) const {
    int highest = 0;
#pragma unroll
    for (int corner = 0; corner < K; corner++)
      highest = max(highest, places[corner]);
    if (highest < capacity_) {
#pragma unroll
      for (int corner = 0; corner < K; corner++)
        nodes[corner] = get(places[corner]);
      return;
    }
    const int32_t *rows = tiles_.rows + tile_again(tiles_).first_row;
#pragma unroll
    for (int corner = 0; corner < K; corner++)
      nodes[corner] =
          places[corner] == COLORSCHED_DETAIL_SKIP ? Node{} : load_(rows[places[corner]]);
  }

private:
  using chunk = std::conditional_t<sizeof(Node) % 16 == 0, int4,
                                   std::conditional_t<sizeof(Node) % 8 == 0, int2, int>>;
  static constexpr int n_chunks = sizeof(Node) / sizeof(chunk);

  __device__ Node get(int place) const {
    chunk chunks[n_chunks];
#pragma unroll
    for (int c = 0; c < n_chunks; c++)
      chunks[c] = planes_[c * capacity_ + place];
    Node node;
    memcpy(&node, chunks, sizeof node);
    return node;
  }

  __device__ void put(int place, const Node &node) const {
    chunk chunks[n_chunks];
    memcpy(chunks, &node, sizeof node);
#pragma unroll
    for (int c = 0; c < n_chunks; c++)
      planes_[c * capacity_ + place] = chunks[c];
  }

  chunk *planes_;
  int capacity_;
  const colorsched_detail_tiles &tiles_;
  const Load &load_;
};

} // namespace colorsched::detail

#endif
