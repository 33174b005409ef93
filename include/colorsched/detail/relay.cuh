// Internal: how a tile of a relay waits for its predecessors, and lets its successors go on.
//
// A tile's number follows its block's. Blocks start in the order of their numbers, as CUB's scans
// also rely on, so each predecessor is running or done. CUDA does not promise that order, but
// tickets cost too much: see src/host/engines/relay.c.
#ifndef COLORSCHED_DETAIL_RELAY_CUH
#define COLORSCHED_DETAIL_RELAY_CUH

#include "launch.cuh"
#include "relay.h"

namespace colorsched::detail {

// Combines a total into its row, or for the row's first writer in a run that replaces, stores it.
template <class Op, class T>
__device__ void write_in_turn(T *column, int64_t stride, int target, bool replace, T total) {
  auto row = static_cast<unsigned>(colorsched_detail_relayed_row(target));
  T *cell =
      reinterpret_cast<T *>(reinterpret_cast<char *>(column) + row * (stride * int{sizeof(T)}));
  bool stores = replace && target < 0;
  if constexpr (std::is_same_v<T, double> && Op::kind == COLORSCHED_ADD)
    store_or_add(cell, total, stores);
  else if (stores)
    *cell = total;
  else
    combine_alone<Op>(cell, total);
}

// One tile's part in the relay. Its threads must synchronize after await() and before hand_on().
// The library lowers the flags in a kernel just before, beside which this one starts.
struct dependencies {
  const colorsched_detail_relay &relay;
  int *flags;
  int tile;

  struct range {
    int first;
    int end;
  };

  __device__ range predecessors() const {
    return relay.start ? range{relay.start[tile], relay.start[tile + 1]} : range{};
  }

  // -1 past the last. A thread can load its first one long before it waits.
  __device__ int predecessor(range all, int number) const {
    return number < all.end - all.first ? relay.predecessors[all.first + number] : -1;
  }

  // The threads share out the predecessors; `first` is the one numbered `rank`.
  __device__ void await(int first, int rank, int threads) const {
    await_previous_kernel();
    if (first < 0)
      return;
    range all = predecessors();
    await_flag(flags + first);
    for (int i = all.first + rank + threads; i < all.end; i += threads)
      await_flag(flags + relay.predecessors[i]);
  }

  __device__ void hand_on() const {
    if (relay.start)
      raise_flag(flags + tile);
  }
};

} // namespace colorsched::detail

#endif
