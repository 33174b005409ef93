// The threads of a portable kernel, in CUDA. parallel/threads_cpu.h says what each function does.
#ifndef COLORSCHED_DEVICE_THREADS_CUH
#define COLORSCHED_DEVICE_THREADS_CUH

#include "colorsched/detail/assertion.cuh"
#include "colorsched/detail/hardware.cuh"
#include "parallel/queue.h"

#include <cooperative_groups.h>

#define PORTABLE static __device__ __forceinline__
#define FAIL_ASSERTION colorsched::detail::fail_assertion

using colorsched::detail::warp_threads;
using colorsched::detail::whole_warp;

PORTABLE lanes lanes_of(int32_t wanted_size) {
  return wanted_size > 1 ? lanes{static_cast<int>(threadIdx.x) % warp_threads, warp_threads}
                         : lanes{0, 1};
}

template <class T, class Combine> PORTABLE T lane_combine(lanes mine, T value, Combine combine) {
  for (int half = mine.size / 2; half; half /= 2)
    value = combine(value, __shfl_xor_sync(whole_warp, value, half));
  return value;
}

PORTABLE uint64_t lane_or(lanes mine, uint64_t bits) {
  return lane_combine(mine, bits, [](uint64_t a, uint64_t b) { return a | b; });
}

PORTABLE uint32_t lane_sum(lanes mine, uint32_t value) {
  return lane_combine(mine, value, [](uint32_t a, uint32_t b) { return a + b; });
}

PORTABLE uint32_t lane_max(lanes mine, uint32_t value) {
  return lane_combine(mine, value, [](uint32_t a, uint32_t b) { return max(a, b); });
}

PORTABLE thread_share global_share(uint32_t n, int32_t n_lanes) {
  return {(blockIdx.x * blockDim.x + threadIdx.x) / n_lanes, n, gridDim.x * blockDim.x / n_lanes};
}

PORTABLE bool is_first_thread() { return blockIdx.x == 0 && threadIdx.x == 0; }
PORTABLE void global_sync() { cooperative_groups::this_grid().sync(); }

PORTABLE uint32_t peek(const uint32_t *word) { return *word; }
PORTABLE four_words peek_four(const four_words *words) { return *words; }
PORTABLE void global_store(uint32_t *word, uint32_t value) { *word = value; }
PORTABLE void global_clear(uint64_t *word) { *word = 0; }
PORTABLE uint32_t global_add(uint32_t *word, uint32_t value) { return atomicAdd(word, value); }

PORTABLE uint64_t global_or(uint64_t *word, uint64_t bits) {
  return atomicOr(reinterpret_cast<unsigned long long *>(word), bits);
}

PORTABLE uint32_t global_claim(uint32_t *word, uint32_t value) {
  uint32_t held = *word;
  return held ? held : atomicCAS(word, 0, value);
}

PORTABLE void global_max(uint32_t *word, uint32_t value) { atomicMax(word, value); }

// One atomic for each block, since those on one word take turns.
template <class InWarp, class InMemory>
PORTABLE void global_combine_all(uint32_t *word, uint32_t value, InWarp in_warp,
                                 InMemory in_memory) {
  __shared__ uint32_t of_warps[warp_threads];
  lanes warp = lanes_of(warp_threads);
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

PORTABLE void global_add_all(uint32_t *word, uint32_t value) {
  global_combine_all(word, value, lane_sum, global_add);
}

PORTABLE void global_max_all(uint32_t *word, uint32_t value) {
  global_combine_all(word, value, lane_max, global_max);
}

PORTABLE int32_t team_rank() { return static_cast<int>(threadIdx.x); }
PORTABLE int32_t team_size() { return static_cast<int>(blockDim.x); }
PORTABLE void team_sync() { __syncthreads(); }
PORTABLE uint32_t team_add(uint32_t *word, uint32_t value) { return atomicAdd(word, value); }
PORTABLE void team_max(uint32_t *word, uint32_t value) { atomicMax(word, value); }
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

// A bitonic sort in which every exchange puts the lower first, so it needs no padding.
PORTABLE void team_sort(int32_t *items, uint32_t n, int32_t * /*spare*/) {
  for (uint32_t run = 1; run < n; run *= 2)
    for (uint32_t half = run; half; half /= 2) {
      for (uint32_t pair = threadIdx.x; pair < (n + half) / 2; pair += blockDim.x) {
        uint32_t low = 2 * pair - (pair & (half - 1));
        uint32_t high = half == run ? low ^ (2 * run - 1) : low + half;
        if (high < n && items[high] < items[low]) {
          int32_t moved = items[low];
          items[low] = items[high];
          items[high] = moved;
        }
      }
      __syncthreads();
    }
}

PORTABLE void fetch_ahead(const void * /*address*/) {}

PORTABLE int lowest_bit(uint64_t bits) { return __ffsll(static_cast<long long>(bits)) - 1; }
PORTABLE int count_bits(uint64_t bits) { return __popcll(bits); }
PORTABLE int bit_length(uint64_t number) { return 64 - __clzll(static_cast<long long>(number)); }

#endif
