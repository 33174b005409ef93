// Internal: launching kernels in a program that has its own cache preference and pending errors.
#ifndef COLORSCHED_DETAIL_HOST_PROGRAM_CUH
#define COLORSCHED_DETAIL_HOST_PROGRAM_CUH

#include "hardware.cuh"

namespace colorsched::detail {

// cudaFuncSetAttribute clears the thread's last error when it succeeds. So while the caller has one
// pending, this goes to the driver, whose attributes and errors have the same numbers.
inline cudaError_t set_attribute(const void *kernel, cudaFuncAttribute which, int value) {
  if (cudaPeekAtLastError() == cudaSuccess)
    return cudaFuncSetAttribute(kernel, which, value);
  void *set = nullptr;
#if CUDART_VERSION >= 13000
  cudaError_t result =
      cudaGetDriverEntryPointByVersion("cuFuncSetAttribute", &set, 12000, cudaEnableDefault);
#else
  cudaError_t result = cudaGetDriverEntryPoint("cuFuncSetAttribute", &set, cudaEnableDefault);
#endif
  cudaFunction_t function = nullptr;
  if (result == cudaSuccess)
    result = set ? cudaGetFuncBySymbol(&function, kernel) : cudaErrorSymbolNotFound;
  if (result != cudaSuccess)
    return result;
  return static_cast<cudaError_t>(
      reinterpret_cast<int (*)(cudaFunction_t, int, int)>(set)(function, which, value));
}

// A cache preference for the whole device, which many programs set, takes shared memory from every
// kernel that has no carve-out of its own. So under one, this gives the kernel what it would have
// got without: enough for all the blocks that its threads and registers allow. With a
// preference or without, it gets `most_percent` at most, unless one block needs more.
inline cudaError_t keep_shared_memory(const void *kernel, int threads, int64_t shared_bytes,
                                      int most_percent = 100) {
  cudaFuncCache preference = cudaFuncCachePreferNone;
  cudaError_t result = cudaDeviceGetCacheConfig(&preference);
  if (result != cudaSuccess || (preference == cudaFuncCachePreferNone && !shared_bytes))
    return result;
  cudaFuncAttributes own{};
  result = cudaFuncGetAttributes(&own, kernel);
  int percent = cudaSharedmemCarveoutDefault;
  if (preference != cudaFuncCachePreferNone || most_percent < 100)
    percent = std::min(carve_out_for(own, threads, shared_bytes), most_percent);
  return result != cudaSuccess || percent == own.preferredShmemCarveout
             ? result
             : set_attribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
}

} // namespace colorsched::detail

#endif
