// The threads of a step, in CUDA. Include threads.h; threads_cpu.h says what each function does.
#ifndef COLORSCHED_QUICK_STEPS_THREADS_CUDA_CUH
#define COLORSCHED_QUICK_STEPS_THREADS_CUDA_CUH

#include "colorsched/detail/assertion.cuh"
#include "colorsched/detail/hardware.cuh"

#include <cooperative_groups.h>

#define PORTABLE static __device__ __forceinline__
#define FAIL_ASSERTION colorsched::detail::fail_assertion

using colorsched::detail::warp_threads;
using colorsched::detail::whole_warp;

PORTABLE gang gang_of(int32_t wanted_size) {
  return wanted_size > 1 ? gang{static_cast<int>(threadIdx.x) % warp_threads, warp_threads}
                         : gang{0, 1};
}

template <class T, class Combine> PORTABLE T gang_combine(gang mine, T value, Combine combine) {
  for (int half = mine.size / 2; half; half /= 2)
    value = combine(value, __shfl_xor_sync(whole_warp, value, half));
  return value;
}

PORTABLE uint64_t gang_or(gang mine, uint64_t bits) {
  return gang_combine(mine, bits, [](uint64_t a, uint64_t b) { return a | b; });
}

PORTABLE uint32_t gang_sum(gang mine, uint32_t value) {
  return gang_combine(mine, value, [](uint32_t a, uint32_t b) { return a + b; });
}

PORTABLE uint32_t gang_max(gang mine, uint32_t value) {
  return gang_combine(mine, value, [](uint32_t a, uint32_t b) { return max(a, b); });
}

PORTABLE share crew_share(uint32_t n, int32_t gang_size) {
  return {(blockIdx.x * blockDim.x + threadIdx.x) / gang_size, n,
          gridDim.x * blockDim.x / gang_size};
}

PORTABLE bool leads_crew() { return blockIdx.x == 0 && threadIdx.x == 0; }
PORTABLE void crew_sync() { cooperative_groups::this_grid().sync(); }

PORTABLE uint32_t peek(const uint32_t *word) { return *word; }
PORTABLE four_words peek_four(const four_words *words) { return *words; }
PORTABLE void crew_store(uint32_t *word, uint32_t value) { *word = value; }
PORTABLE void crew_clear(uint64_t *word) { *word = 0; }
PORTABLE uint32_t crew_add(uint32_t *word, uint32_t value) { return atomicAdd(word, value); }

PORTABLE uint64_t crew_or(uint64_t *word, uint64_t bits) {
  return atomicOr(reinterpret_cast<unsigned long long *>(word), bits);
}

PORTABLE uint32_t crew_claim(uint32_t *word, uint32_t value) {
  uint32_t held = *word;
  return held ? held : atomicCAS(word, 0, value);
}

PORTABLE void crew_max(uint32_t *word, uint32_t value) { atomicMax(word, value); }

// One atomic for each block, since those on one word take turns.
template <class InWarp, class InMemory>
PORTABLE void crew_combine_all(uint32_t *word, uint32_t value, InWarp in_warp, InMemory in_memory) {
  __shared__ uint32_t of_warps[warp_threads];
  gang warp = gang_of(warp_threads);
  value = in_warp(warp, value);
  __syncthreads();
  if (warp.lane == 0)
    of_warps[threadIdx.x / warp_threads] = value;
  __syncthreads();
  if (threadIdx.x >= warp_threads)
    return;
  value = in_warp(warp, threadIdx.x < blockDim.x / warp_threads ? of_warps[threadIdx.x] : 0);
  if (threadIdx.x == 0 && value)
    in_memory(word, value);
}

PORTABLE void crew_add_all(uint32_t *word, uint32_t value) {
  crew_combine_all(word, value, gang_sum, crew_add);
}

PORTABLE void crew_max_all(uint32_t *word, uint32_t value) {
  crew_combine_all(word, value, gang_max, crew_max);
}

PORTABLE int32_t team_rank() { return static_cast<int>(threadIdx.x); }
PORTABLE int32_t team_size() { return static_cast<int>(blockDim.x); }
PORTABLE void team_sync() { __syncthreads(); }
PORTABLE uint32_t team_add(uint32_t *word, uint32_t value) { return atomicAdd(word, value); }
PORTABLE uint32_t team_claim(uint32_t *word, uint32_t value) { return atomicCAS(word, 0, value); }

// All warps rank each 32 keys among themselves. Then one warp adds those up in order.
PORTABLE void team_rank_keys(const uint16_t *keys, int32_t n, uint16_t *count, uint16_t *rank) {
  constexpr unsigned none = 0xffff;
  int lane = team_rank() % warp_threads;
  for (int i = team_rank(); i - lane < n; i += team_size()) {
    unsigned equal = __match_any_sync(whole_warp, i < n ? keys[i] : none);
    if (i < n)
      rank[i] = __popc(equal) << 8 | __popc(equal & ((1U << lane) - 1));
  }
  __syncthreads();
  if (team_rank() >= warp_threads)
    return;
  for (int i = lane; i - lane < n; i += warp_threads) {
    unsigned key = i < n ? keys[i] : none;
    unsigned among = key == none ? 0 : rank[i];
    unsigned before = key == none ? 0 : count[key];
    __syncwarp();
    if (key != none)
      rank[i] = before + (among & 0xff);
    if (key != none && (among & 0xff) == 0)
      count[key] = before + (among >> 8);
    __syncwarp();
  }
}

PORTABLE int count_bits(uint64_t bits) { return __popcll(bits); }
PORTABLE int bit_length(uint64_t number) { return 64 - __clzll(static_cast<long long>(number)); }

#endif
