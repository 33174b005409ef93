// Internal: how a tile of a relay waits for its predecessors, and lets its successors go on.
//
// A tile's number follows its block's. Blocks start in the order of their numbers, as CUB's scans
// also rely on, so each predecessor is running or done. CUDA does not promise that order, but
// tickets cost too much: see docs/architecture.md.
#ifndef COLORSCHED_DETAIL_RELAY_CUH
#define COLORSCHED_DETAIL_RELAY_CUH

#include "launch.cuh"
#include "relay.h"

namespace colorsched::detail {

template <class Flag> __global__ void lower_all(Flag *flags, int64_t count) {
  let_next_kernel_start();
  await_previous_kernel();
  int64_t i = static_cast<int64_t>(blockIdx.x) * block_threads + threadIdx.x;
  if (i < count)
    flags[i] = 0;
}

// The relay's kernel comes next, and starts beside this one.
template <class Flag = int> void lower_flags(launcher &launch, int64_t count) {
  launch(lower_all<Flag>, {blocks_for(count, block_threads)},
         static_cast<Flag *>(launch.call().scratch), count);
}

// The same for element code. Bounded sums may be added in any order, so their relay has no `start`,
// and no tile has predecessors or a flag.
template <class Relay> Relay begin_fused_relay(launcher &launch, Relay relay) {
  if (launch.call().bounded)
    relay.start = nullptr;
  else
    lower_flags(launch, relay.n_tiles);
  return relay;
}

// One tile's part in the relay. Its threads must synchronize after await() and before hand_on().
struct baton {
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
