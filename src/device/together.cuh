// Kernels whose blocks all run at once, and so can wait for each other between stages. For a small
// job that costs less than a launch for each stage.
#ifndef COLORSCHED_DEVICE_TOGETHER_CUH
#define COLORSCHED_DEVICE_TOGETHER_CUH

#include "colorsched/detail/launch.cuh"
#include "parallel/queue.h"

#include <algorithm>
#include <cooperative_groups.h>

namespace colorsched::detail {

// Per multiprocessor, as each such kernel states in its launch bounds. Every GPU has the registers.
constexpr int blocks_together = 4;
constexpr int most_blocks_together = 1024;

__device__ inline void wait_for_grid() { cooperative_groups::this_grid().sync(); }

struct word_range {
  uint32_t *first;
  size_t count;

  __device__ void clear() const {
    for (size_t i = blockIdx.x * block_threads + threadIdx.x; i < count;
         i += size_t{gridDim.x} * block_threads)
      first[i] = 0;
  }
};

// The kernel may get fewer blocks than are `wanted`.
template <class... Parameters>
void run_together(queue &to, void (*kernel)(Parameters...), int64_t wanted,
                  Parameters... arguments) {
  if (to.status)
    return;
  int device = 0;
  int multiprocessors = 0;
  cudaError_t result = cudaGetDevice(&device);
  if (result == cudaSuccess)
    result = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  if (result != cudaSuccess) {
    to.status = check_cuda(result, "to describe the GPU", to.error);
    return;
  }
  void *addresses[] = {&arguments...};
  int most = std::min(multiprocessors * blocks_together, most_blocks_together);
  // A process may have only a part of the GPU, or have chosen less shared memory.
  for (auto blocks = static_cast<unsigned>(std::clamp<int64_t>(wanted, 1, most));; blocks /= 2) {
    result = cudaLaunchCooperativeKernel(kernel, blocks, block_threads, addresses, 0,
                                         static_cast<cudaStream_t>(to.stream));
    if (result != cudaErrorCooperativeLaunchTooLarge || blocks == 1)
      break;
    (void)cudaGetLastError();
  }
  to.status = check_cuda(result, "to launch a kernel", to.error);
}

} // namespace colorsched::detail

#endif
