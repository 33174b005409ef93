// The portable kernels in CUDA, and sorts and sums by CUB.
#include "colorsched/detail/launch.cuh"
#include "threads.cuh"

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

// Tuning, on an H100. Where all blocks must meet, there should be few.
constexpr int most_threads = 512;
constexpr int usual_threads = 256;

// Each kernel enters itself in this list as the library loads.
struct known_kernel {
  static inline const known_kernel *newest = nullptr;
  const known_kernel *older = newest;
  const char *name;
  const void *function;

  known_kernel(const char *its_name, const void *kernel) : name(its_name), function(kernel) {
    newest = this;
  }
};

// Workspaces that fit no block's shared memory. Each block then takes several numbers in turn.
struct spilled_workspaces {
  char *memory;
  size_t bytes_each;
  uint32_t n_teams;
};

} // namespace

#define KERNEL(name, Task, kind)                                                                   \
  static __global__ void __launch_bounds__(most_threads, 2)                                        \
      name##_kernel(const __grid_constant__ Task task) {                                           \
    name(&task);                                                                                   \
  }                                                                                                \
  static const known_kernel name##_entry(#name, reinterpret_cast<const void *>(name##_kernel));

#define TEAM_KERNEL(name, Task)                                                                    \
  static __global__ void __launch_bounds__(most_threads, 2)                                        \
      name##_kernel(const __grid_constant__ Task task, spilled_workspaces spilled) {               \
    if (!spilled.memory)                                                                           \
      return name(&task, blockIdx.x, colorsched::detail::shared_memory<char>());                   \
    for (uint32_t number = blockIdx.x; number < spilled.n_teams; number += gridDim.x) {            \
      name(&task, number, spilled.memory + blockIdx.x * spilled.bytes_each);                       \
      __syncthreads();                                                                             \
    }                                                                                              \
  }                                                                                                \
  static const known_kernel name##_entry(#name, reinterpret_cast<const void *>(name##_kernel));

#include "engines/colors/kernels.h"
#include "engines/gather/kernels.h"
#include "engines/grid/kernels.h"
#include "engines/relay_kernels.h"
#include "engines/strands/kernels.h"
#include "engines/tiles/kernels.h"
#include "matrix/long_kernels.h"
#include "matrix/pattern_kernels.h"
#include "matrix/slot_kernels.h"
#include "matrix/tile_kernels.h"
#include "parallel/kernels.h"
#include "probe/kernels.h"
#include "quick/color_kernels.h"
#include "quick/curve_kernels.h"
#include "quick/cut_kernels.h"
#include "quick/seed_kernels.h"
#include "quick/step_kernels.h"
#include "runner/kernels.h"
#include "sets/grid_kernels.h"

namespace {

bool check(queue *to, cudaError_t result) {
  if (!to->status)
    to->status = colorsched::detail::check_cuda(result, "while planning", to->error);
  return !to->status;
}

cudaStream_t stream_of(const queue *to) { return static_cast<cudaStream_t>(to->stream); }

int device_limit(queue *to, cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  if (check(to, cudaGetDevice(&device)))
    check(to, cudaDeviceGetAttribute(&value, which, device));
  return value;
}

void launch(queue *to, const void *kernel, void **arguments, unsigned blocks, int threads,
            size_t shared_bytes) {
  if (check(to, colorsched::detail::keep_shared_memory(kernel, threads,
                                                       static_cast<int64_t>(shared_bytes))))
    check(to, cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, stream_of(to)));
}

void launch_together(queue *to, const void *kernel, void **arguments, int64_t count) {
  int multiprocessors = device_limit(to, cudaDevAttrMultiProcessorCount);
  int each = 0;
  if (!check(to, colorsched::detail::keep_shared_memory(kernel, most_threads, 0)) ||
      !check(to, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, most_threads, 0)))
    return;
  unsigned blocks = std::min<unsigned>(blocks_for(count, most_threads), each * multiprocessors);
  check(to, cudaLaunchCooperativeKernel(kernel, blocks, most_threads, arguments, 0, stream_of(to)));
}

void launch_teams(queue *to, const void *kernel, const kernel_call *call) {
  constexpr unsigned most_spilled = 256;
  constexpr size_t usual_limit = 48 << 10;
  size_t bytes = (call->workspace_bytes + 15) / 16 * 16;
  int threads = bytes > 16 << 10 ? most_threads : bytes > 4096 || !bytes ? usual_threads : 64;
  int limit = bytes > usual_limit ? device_limit(to, cudaDevAttrMaxSharedMemoryPerBlockOptin) : 0;
  spilled_workspaces spilled{nullptr, bytes, static_cast<uint32_t>(call->count)};
  unsigned blocks = spilled.n_teams;
  if (limit && bytes > static_cast<size_t>(limit)) {
    blocks = std::min(blocks, most_spilled);
    spilled.memory = static_cast<char *>(queue_take(to, &to->work, blocks, bytes));
    bytes = 0;
  } else if (limit) { // all there is, lest another thread set it lower than this launch needs
    check(to, colorsched::detail::set_attribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                limit));
  }
  void *arguments[] = {const_cast<void *>(call->task), &spilled};
  if (queue_runs(to))
    launch(to, kernel, arguments, blocks, threads, bytes);
}

void run(queue *to, const kernel_call *call) {
  constexpr unsigned most_blocks = 1 << 16;
  const known_kernel *known = known_kernel::newest;
  while (strcmp(known->name, call->name) != 0)
    known = known->older;
  void *arguments[] = {const_cast<void *>(call->task)};
  if (call->kind == BY_TEAMS)
    launch_teams(to, known->function, call);
  else if (queue_runs(to) && call->kind == TOGETHER)
    launch_together(to, known->function, arguments, call->count);
  else if (queue_runs(to))
    launch(to, known->function, arguments,
           std::min(blocks_for(call->count, usual_threads), most_blocks), usual_threads, 0);
}

void fill(queue *to, void *memory, int byte, size_t bytes) {
  check(to, cudaMemsetAsync(memory, byte, bytes, stream_of(to)));
}

pthread_mutex_t first_call = PTHREAD_MUTEX_INITIALIZER;

// Without spare memory, CUB says how much it needs. That call also fills its static caches, which
// have no guards without the C++ runtime.
template <class Call> size_t call_cub(queue *to, void *spare, size_t bytes, Call call) {
  callers_error = cudaPeekAtLastError();
  if (!spare)
    pthread_mutex_lock(&first_call);
  if (!spare || queue_runs(to))
    check(to, call(spare, bytes));
  if (!spare)
    pthread_mutex_unlock(&first_call);
  return bytes;
}

void sort(queue *to, keyed_items from, keyed_items sorted, int64_t count, int bits) {
  auto call = [&](void *spare, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(spare, bytes, from.keys, sorted.keys, from.items,
                                           sorted.items, static_cast<uint32_t>(count), 0, bits,
                                           stream_of(to));
  };
  size_t bytes = call_cub(to, nullptr, 0, call);
  call_cub(to, queue_take(to, &to->work, 1, bytes), bytes, call);
}

void sum_up(queue *to, uint32_t *terms, int64_t count) {
  auto call = [&](void *spare, size_t &bytes) {
    return cub::DeviceScan::ExclusiveSum(spare, bytes, terms, terms, static_cast<uint32_t>(count),
                                         stream_of(to));
  };
  size_t bytes = call_cub(to, nullptr, 0, call);
  call_cub(to, queue_take(to, &to->work, 1, bytes), bytes, call);
}

} // namespace

const kernel_runner cuda_kernels = {run, fill, sort, sum_up};
