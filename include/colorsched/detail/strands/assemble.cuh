// Internal: the strands engine. Elements compute side by side, and write in turns.
#ifndef COLORSCHED_DETAIL_STRANDS_ASSEMBLE_CUH
#define COLORSCHED_DETAIL_STRANDS_ASSEMBLE_CUH

#include "../launch_bounds.hpp"
#include "turns.cuh"

namespace colorsched::detail {

// Host code cannot name the team of a __device__ lambda.
template <class Code> __device__ constexpr int strand_block_threads() {
  constexpr int size = view_of<Code>::team::size();
  return strands_per_block(size) * strand_threads(size);
}

template <class Code>
__global__ void
#ifdef __CUDA_ARCH__
__launch_bounds__(strand_block_threads<Code>(), resident_blocks<Code>(strand_block_threads<Code>()))
#endif
    assemble_strand(const __grid_constant__ assembly_job job, const __grid_constant__ Code code) {
  using Assembler = view_of<Code>;
  constexpr int size = Assembler::team::size();
  constexpr int strands_ahead = 8192; // more than run at once
  const colorsched_detail_relay &relay = job.tables.relay;
  int number = dependencies_of<size>(job).tile;
  if (static_cast<unsigned>(number) >= static_cast<unsigned>(relay.n_tiles))
    return;
  colorsched_detail_strand strand = job.tables.strands[number];
  if (number < relay.n_tiles - strands_ahead) {
    prefetch(job.tables.strands + number + strands_ahead);
    prefetch(relay.start + number + strands_ahead);
  }
  prefetch(relay.predecessors + relay.start[number]);
  int lane = size == 1 ? static_cast<int>(threadIdx.x) % warp_threads : 0;
  Assembler mine;
  assembly &state = access::state(mine);
  state = {&job, 0, false};
  if (lane < strand.n_elements) {
    state.element =
        job.tables.elements ? job.tables.elements[strand.first + lane] : strand.first + lane;
    if (job.tables.turns)
      prefetch(job.tables.turns + colorsched_detail_first(&job.sets, state.element));
    code(int{state.element}, mine);
  }
  while (take_turns<Assembler::arity, size>(state, false, [](int) {})) {
  }
  await_once<size>(state); // even if it wrote nothing, since its successors wait for it alone
  sync_threads<strand_threads(size)>();
  if (threadIdx.x % strand_threads(size) == 0)
    dependencies_of<size>(job).hand_on();
}

template <class Code> void assemble_strands(launcher &launch, const Code &code, int team_size) {
  assembly_job job(launch.call());
  int per_block = strands_per_block(team_size);
  launch(assemble_strand<Code>,
         {blocks_for(job.tables.relay.n_tiles, per_block), per_block * strand_threads(team_size)},
         job, code);
}

} // namespace colorsched::detail

#endif
