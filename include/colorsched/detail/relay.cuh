// Internal: how a tile of a relay waits for its predecessors, and lets its successors go on.
//
// CUDA does not promise that blocks start in the order of their numbers. So each takes its tile by
// a ticket, and every predecessor is running or done.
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
template <class Flag = int> void lower_flags(launcher &launch, int n_tiles, int n_relays = 1) {
  int64_t count = (n_tiles + int64_t{1}) * n_relays;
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

// For all of a warp, or of a block with that many threads. `mail` is in the block's shared memory.
// The next ticket lies after the flags.
__device__ inline int take_ticket(const colorsched_detail_relay &relay, int *flags) {
  await_previous_kernel();
  int ticket = threadIdx.x % warp_threads ? 0 : atomicAdd(flags + relay.n_tiles, 1);
  return __shfl_sync(whole_warp, ticket, 0);
}

__device__ inline int take_ticket(const colorsched_detail_relay &relay, int *flags, int *mail) {
  if (threadIdx.x < warp_threads)
    *mail = take_ticket(relay, flags);
  __syncthreads();
  int ticket = *mail;
  __syncthreads();
  return ticket;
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
