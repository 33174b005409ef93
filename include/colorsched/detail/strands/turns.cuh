// Internal: how the elements of a strand take turns on their nodes, on a GPU.
#ifndef COLORSCHED_DETAIL_STRANDS_TURNS_CUH
#define COLORSCHED_DETAIL_STRANDS_TURNS_CUH

#include "../relay.cuh"
#include "turns.hpp"

namespace colorsched::detail {

// A strand is a warp's elements, or one element of a larger team.
__host__ __device__ constexpr int strand_threads(int team_size) {
  return team_size == 1 ? warp_threads : team_size;
}

// Two warps to a block, since a multiprocessor holds twice as many warps as blocks.
__host__ __device__ constexpr int strands_per_block(int team_size) {
  return team_size > warp_threads ? 1 : 2;
}

template <int Threads> __device__ void sync_threads() {
  if constexpr (Threads > warp_threads)
    __syncthreads();
  else
    __syncwarp();
}

template <int TeamSize> __device__ dependencies dependencies_of(const assembly_job &job) {
  unsigned strand =
      blockIdx.x * strands_per_block(TeamSize) + threadIdx.x / strand_threads(TeamSize);
  return {job.tables.relay, job.flags, static_cast<int>(strand)};
}

template <int TeamSize> __device__ void await_once(assembly &state) {
  constexpr int threads = strand_threads(TeamSize);
  if (state.has_waited)
    return;
  dependencies mine = dependencies_of<TeamSize>(*state.job);
  int rank = static_cast<int>(threadIdx.x) % threads;
  mine.await(mine.predecessor(mine.predecessors(), rank), rank, threads);
  sync_threads<threads>();
  state.has_waited = true;
}

// The lanes of a warp go through the corners in step. One whose element code is done still takes
// part, with `writing` false, until no lane writes; then this returns false.
template <int Arity, int TeamSize, class Write>
__device__ __forceinline__ bool take_turns(assembly &state, bool writing, const Write &write) {
  if (TeamSize == 1 ? !__any_sync(whole_warp, writing) : !writing)
    return false;
  auto turn_at = [&](int corner) {
    int turn = writing && corner < Arity ? state.turn(corner) : int{COLORSCHED_DETAIL_NO_TURN};
    return turn == COLORSCHED_DETAIL_NO_TURN ? -1 : turn;
  };
  int next = turn_at(0);
  await_once<TeamSize>(state);
  bool may_clash = TeamSize == 1 && state.job->tables.turns;
#pragma unroll
  for (int corner = 0; corner < Arity; corner++) {
    int waits = next;
    next = turn_at(corner + 1);
#pragma unroll 1
    do {
      if (waits-- == 0)
        write(corner);
      sync_threads<strand_threads(TeamSize)>();
    } while (may_clash && __any_sync(whole_warp, waits >= 0));
  }
  return true;
}

} // namespace colorsched::detail

#endif
