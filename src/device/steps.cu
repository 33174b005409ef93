// The quick planner's steps as kernels, and its sorts and sums by CUB.
#include "colorsched/detail/launch.cuh"
#include "quick/queue.h"

// C programs do not link the C++ runtime. CUB's marks for profilers would need it, and so would the
// start-up code of <iostream>, which CUB includes for no more than <ostream> has.
#define _GLIBCXX_IOSTREAM // NOLINT(bugprone-reserved-identifier)
#define CCCL_DISABLE_NVTX
#define NVTX_DISABLE
#define THRUST_CUB_WRAPPED_NAMESPACE colorsched_own // apart from the caller's copy
#include <ostream>

// CUB reads and clears the thread's last error after each launch, and so would take one that the
// caller has left pending for its own. These let it see only a newer one.
[[maybe_unused]] static thread_local cudaError_t callers_error = cudaSuccess;

#ifndef __CUDA_ARCH__
static cudaError_t own_error() {
  cudaError_t last = cudaPeekAtLastError();
  return last == callers_error ? cudaSuccess : last;
}

#define cudaGetLastError own_error
#define cudaPeekAtLastError own_error
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow" // in the CUB of CUDA 12
// Exceptions need the C++ runtime too, and are off. CUB includes these two headers,
// which catch and throw in functions that it never calls.
#define try if (true)
#define catch(...) else
#include <thrust/system_error.h>
#define throw __builtin_trap(),
#include <thrust/system/cuda/detail/util.h>
#undef throw
#undef catch
#undef try
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#pragma GCC diagnostic pop
#undef cudaGetLastError
#undef cudaPeekAtLastError

#include <algorithm>
#include <pthread.h>

namespace {

using colorsched::detail::blocks_for;
namespace cub = colorsched_own::cub;

// Tuning, on an H100. A crew has few blocks, since all must meet, and a team has a tile's rows.
constexpr int step_threads = 512;
constexpr int few_threads = 256;

bool check(queue *to, cudaError_t result) {
  if (!to->status)
    to->status = colorsched::detail::check_cuda(result, "while planning", to->error);
  return !to->status;
}

cudaStream_t stream_of(const queue *to) { return static_cast<cudaStream_t>(to->stream); }

void launch(queue *to, const void *kernel, const void *task, unsigned blocks, int threads,
            size_t shared_bytes) {
  void *arguments[] = {const_cast<void *>(task)};
  if (check(to, colorsched::detail::keep_shared_memory(kernel, threads,
                                                       static_cast<int64_t>(shared_bytes))))
    check(to, cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, stream_of(to)));
}

void launch_ALONE(queue *to, const void *kernel, const void *task, int64_t count) {
  constexpr unsigned most_blocks = 1 << 16;
  launch(to, kernel, task, std::min(blocks_for(count, few_threads), most_blocks), few_threads, 0);
}

void launch_TOGETHER(queue *to, const void *kernel, const void *task, int64_t count) {
  int device = 0;
  int multiprocessors = 0;
  int each = 0;
  if (!check(to, colorsched::detail::keep_shared_memory(kernel, step_threads, 0)) ||
      !check(to, cudaGetDevice(&device)) ||
      !check(to,
             cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device)) ||
      !check(to, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, step_threads, 0)))
    return;
  unsigned blocks = std::min<unsigned>(blocks_for(count, step_threads), each * multiprocessors);
  void *arguments[] = {const_cast<void *>(task)};
  check(to, cudaLaunchCooperativeKernel(kernel, blocks, step_threads, arguments, 0, stream_of(to)));
}

void launch_IN_ROOMS(queue *to, const void *kernel, const void *task, int64_t count) {
  if (check(to, colorsched::detail::set_attribute(
                    kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(tile_room))))
    launch(to, kernel, task, count, step_threads, sizeof(tile_room));
}

void launch_IN_TEAMS(queue *to, const void *kernel, const void *task, int64_t count) {
  launch(to, kernel, task, count, few_threads, 0);
}

#define ALONE(step) step(&task)
#define TOGETHER(step) step(&task)
#define IN_ROOMS(step) step(&task, blockIdx.x, colorsched::detail::shared_memory<tile_room>())
#define IN_TEAMS(step) step(&task, blockIdx.x)
#define DEFINE_KERNEL(step, Task, HOW)                                                             \
  __global__ void __launch_bounds__(step_threads, 2)                                               \
      step##_kernel(const __grid_constant__ Task task) {                                           \
    HOW(step);                                                                                     \
  }
QUICK_STEPS(DEFINE_KERNEL)

#define LAUNCH_CASE(step, Task, HOW)                                                               \
  case STEP_##step:                                                                                \
    return launch_##HOW(to, reinterpret_cast<const void *>(step##_kernel), task, count);

void run(queue *to, quick_step step, const void *task, int64_t count) {
  switch (step) { QUICK_STEPS(LAUNCH_CASE) }
}

void clear(queue *to, void *memory, size_t bytes) {
  check(to, cudaMemsetAsync(memory, 0, bytes, stream_of(to)));
}

// Without spare memory, CUB says how much it needs.
size_t sort_in(queue *to, void *spare, keyed_items from, keyed_items sorted, int64_t count,
               int bits) {
  size_t bytes = to->spare_bytes;
  callers_error = cudaPeekAtLastError();
  check(to, cub::DeviceRadixSort::SortPairs(spare, bytes, from.keys, sorted.keys, from.items,
                                            sorted.items, static_cast<uint32_t>(count), 0, bits,
                                            stream_of(to)));
  return bytes;
}

size_t sum_in(queue *to, void *spare, const uint32_t *terms, uint32_t *sums, int64_t count) {
  size_t bytes = to->spare_bytes;
  callers_error = cudaPeekAtLastError();
  check(to, cub::DeviceScan::ExclusiveSum(spare, bytes, terms, sums, static_cast<uint32_t>(count),
                                          stream_of(to)));
  return bytes;
}

void sort(queue *to, keyed_items from, keyed_items sorted, int64_t count, int bits) {
  sort_in(to, to->spare, from, sorted, count, bits);
}

void sum_up(queue *to, const uint32_t *terms, uint32_t *sums, int64_t count) {
  sum_in(to, to->spare, terms, sums, count);
}

// This is the first call to CUB, whose static caches have no guards without the C++ runtime.
size_t spare_bytes(queue *to, int64_t most_sorted, int64_t most_summed) {
  static pthread_mutex_t first_call = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&first_call);
  size_t bytes = std::max(sort_in(to, nullptr, {}, {}, most_sorted, 32),
                          sum_in(to, nullptr, nullptr, nullptr, most_summed));
  pthread_mutex_unlock(&first_call);
  return bytes;
}

} // namespace

const step_runner cuda_steps = {run, clear, sort, sum_up, spare_bytes};
