// Internal: the half of the tiles engine that combines a tile's slots, however they were filled.
#ifndef COLORSCHED_DETAIL_TILES_CUH
#define COLORSCHED_DETAIL_TILES_CUH

#include "launch.cuh"

namespace colorsched::detail {

// Shared memory holds the diagonals, then `lanes` scalars per slot.
constexpr int diagonal_bytes = COLORSCHED_DETAIL_MAX_DEGREE * sizeof(int);

inline int64_t tile_bytes(const colorsched_detail_tiles &tiles, int64_t slot_bytes) {
  return diagonal_bytes + tiles.max_entries * slot_bytes;
}

// A block that has more shared memory than its share of the multiprocessor gets more threads.
inline int tile_threads(int64_t shared_bytes) {
  return shared_bytes > 36 * 1024 ? 2 * block_threads : block_threads;
}

// Made before the slots are filled, so that its tables arrive meanwhile.
template <class Op> class tile_rows {
public:
  using T = typename Op::scalar;

  __device__ tile_rows(const colorsched_detail_tiles &tiles, const colorsched_detail_tile &tile,
                       lanes my)
      : tiles_(tiles), tile_(tile), my_(my) {
    if (threadIdx.x < COLORSCHED_DETAIL_MAX_DEGREE)
      diagonal_ = tiles.diagonals[static_cast<int64_t>(blockIdx.x) * COLORSCHED_DETAIL_MAX_DEGREE +
                                  threadIdx.x];
    first_ = load(my.active() ? my.team() : tile.n_rows);
  }

  __device__ static T *slots() { return shared_memory<T>() + diagonal_bytes / sizeof(T); }

  // `arrive` completes this thread's writes to the slots.
  template <class Arrive> __device__ void combine(const output &out, Arrive arrive) const {
    sink<Op> to(out, my_.active() ? my_.component() : 0);
    int row = my_.team();
    pending now = first_;
    pending next = load(now.degree ? row + my_.teams() : tile_.n_rows);
    T old = to.read(now.target);
    if (threadIdx.x < COLORSCHED_DETAIL_MAX_DEGREE)
      shared_memory<int>()[threadIdx.x] = diagonal_ * my_.count;
    arrive();
    __syncthreads();
    // Three rows are under way: one's tables, the next one's old value, and one being combined.
    for (; now.degree; row += my_.teams()) {
      pending later = load(row + 2 * my_.teams());
      T next_old = to.read(next.target);
      to.write(now.target, Op::combine(old, total(row, now.degree)));
      now = next;
      next = later;
      old = next_old;
    }
  }

private:
  struct pending {
    int degree; // 0 past the last row
    int target;
  };

  __device__ pending load(int row) const {
    if (row >= tile_.n_rows)
      return {0, -1};
    return {tiles_.degrees[tile_.first_row + row], colorsched_detail_target(&tiles_, &tile_, row)};
  }

  __device__ T total(int row, int degree) const {
    const T *mine = slots() + row * my_.count + my_.lane();
    T result = Op::identity();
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

  const colorsched_detail_tiles &tiles_;
  const colorsched_detail_tile &tile_;
  lanes my_;
  int diagonal_ = 0;
  pending first_;
};

} // namespace colorsched::detail

#endif
