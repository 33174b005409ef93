// Internal: launching a run's kernels, and reporting what went wrong.
#ifndef COLORSCHED_DETAIL_LAUNCH_CUH
#define COLORSCHED_DETAIL_LAUNCH_CUH

#include "scalars.cuh"

namespace colorsched::detail {

constexpr int block_threads = 256;
constexpr int warp_threads = 32;

template <class... Arguments>
colorsched_status fail(colorsched_error *error, colorsched_status status, const char *format,
                       Arguments... arguments) {
  if (error) {
    *error = {-1, -1, -1, status, ""};
    snprintf(error->message, sizeof error->message, format, arguments...);
  }
  return status;
}

inline colorsched_status check_cuda(cudaError_t result, const char *doing,
                                    colorsched_error *error) {
  if (result == cudaSuccess)
    return COLORSCHED_OK;
  cudaGetLastError(); // reported here, so it must not surface again in the caller's own check
  return fail(error,
              result == cudaErrorMemoryAllocation ? COLORSCHED_ERROR_MEMORY
                                                  : COLORSCHED_ERROR_DEVICE,
              "CUDA failed %s: %s", doing, cudaGetErrorString(result));
}

inline colorsched_status too_much_shared(const colorsched_detail_tables &tables, int64_t needed,
                                         int64_t bytes_per_entry, colorsched_error *error) {
  // Half, since two blocks at a time run better.
  long long cap = tables.shared_bytes / 2 / (bytes_per_entry > 0 ? bytes_per_entry : 1);
  return fail(error, COLORSCHED_ERROR_LIMIT,
              "a tile needs %lld bytes of shared memory, and this GPU has %d: plan with "
              "tile_entries = %lld or less",
              static_cast<long long>(needed), tables.shared_bytes, cap > 1 ? cap : 1);
}

inline int64_t scalar_bytes(const colorsched_detail_tables &tables) {
  return static_cast<int64_t>(colorsched_type_size(tables.type));
}

inline int64_t row_bytes(const colorsched_detail_tables &tables) {
  return tables.width * scalar_bytes(tables);
}

inline unsigned blocks_for(int64_t items, int per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

// From sm_90 on, a run's later kernels start early and read their tables while the kernel before
// them ends. Every kernel must await the previous one before it touches anything but tables.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

struct shape {
  dim3 blocks;
  int threads = block_threads;
  int64_t shared_bytes = 0;
};

// Launches one run's kernels in order, and keeps the first failure.
class launcher {
public:
  launcher(const colorsched_detail_tables &tables, cudaStream_t stream)
      : stream_(stream), shared_limit_(tables.shared_bytes) {}

  template <class... Parameters, class... Arguments>
  void operator()(void (*kernel)(Parameters...), shape size, const Arguments &...arguments) {
    if (result_ != cudaSuccess || size.blocks.x == 0)
      return;
    if (launched_ || size.shared_bytes > 0)
      prepare(reinterpret_cast<const void *>(kernel), size.shared_bytes);
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{size.blocks,
                              dim3(size.threads),
                              static_cast<size_t>(size.shared_bytes),
                              stream_,
                              &early,
                              launched_ && awaits_ ? 1U : 0U};
    if (result_ == cudaSuccess)
      result_ = cudaLaunchKernelEx(&config, kernel, arguments...);
    launched_ = true;
  }

  // A kernel that starts early inherits the split between shared memory and cache of the one
  // before.
  void start_next_afresh() { launched_ = false; }

  colorsched_status status(colorsched_error *error) const {
    return check_cuda(result_, "to launch a kernel", error);
  }

private:
  void prepare(const void *kernel, int64_t shared_bytes) {
    if (kernel == prepared_ && shared_bytes <= prepared_bytes_)
      return;
    prepared_ = kernel;
    prepared_bytes_ = shared_bytes;
    cudaFuncAttributes attributes{};
    result_ = cudaFuncGetAttributes(&attributes, kernel);
    awaits_ = attributes.ptxVersion >= 90;
    // Always the maximum, so that runners on other threads cannot lower it under us.
    if (result_ == cudaSuccess && shared_bytes > attributes.maxDynamicSharedSizeBytes)
      result_ = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     shared_limit_ - static_cast<int>(attributes.sharedSizeBytes));
  }

  cudaStream_t stream_;
  int shared_limit_;
  cudaError_t result_ = cudaSuccess;
  const void *prepared_ = nullptr;
  int64_t prepared_bytes_ = 0;
  bool launched_ = false;
  bool awaits_ = false;
};

// Neighboring threads take neighboring components of a row, `count` of them; blockIdx.y moves on
// through a wider row. Components never meet, so this does not change the bits.
struct lanes {
  int count;
  int first;
  int width;

  __device__ int lane() const { return static_cast<int>(threadIdx.x) % count; }
  __device__ int team() const { return static_cast<int>(threadIdx.x) / count; }
  __device__ int teams() const { return static_cast<int>(blockDim.x) / count; }
  __device__ int component() const { return first + static_cast<int>(blockIdx.y) * count + lane(); }
  __device__ bool active() const { return team() < teams() && component() < width; }
};

// Calls `launch(lanes, blocks_y)` until every component is covered.
template <class Launch> void for_components(int width, int most_lanes, Launch launch) {
  constexpr unsigned most_blocks_y = 65535;
  int count = static_cast<int>(blocks_for(width, static_cast<int>(blocks_for(width, most_lanes))));
  for (int first = 0; first < width; first += static_cast<int>(most_blocks_y) * count) {
    unsigned left = blocks_for(width - first, count);
    launch(lanes{count, first, width}, left < most_blocks_y ? left : most_blocks_y);
  }
}

} // namespace colorsched::detail

#endif
