// Internal: launching a run's kernels, and reporting what went wrong.
#ifndef COLORSCHED_DETAIL_LAUNCH_CUH
#define COLORSCHED_DETAIL_LAUNCH_CUH

#include "arrays.cuh"
#include "host_program.cuh"

namespace colorsched::detail {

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

inline int64_t row_bytes(const colorsched_detail_call &call) {
  return call.width * static_cast<int64_t>(colorsched_type_size(call.type));
}

inline unsigned blocks_for(int64_t items, int per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

struct shape {
  dim3 blocks;
  int threads = block_threads;
  int64_t shared_bytes = 0;
  int most_carve_out = 100; // in percent
};

// Launches one run's kernels in order, and keeps the first failure.
class launcher {
public:
  launcher(const colorsched_detail_call &call, cudaStream_t stream, colorsched_error *error)
      : call_(call), stream_(stream), error_(error), launched_(call.resets || call.n_flags) {}

  const colorsched_detail_call &call() const { return call_; }
  template <class Tables> const Tables &tables() const {
    return *static_cast<const Tables *>(call_.tables);
  }
  colorsched_status status() const { return status_; }

  template <class... Parameters, class... Arguments>
  void operator()(void (*kernel)(Parameters...), shape size, const Arguments &...arguments) {
    if (status_ || size.blocks.x == 0)
      return;
    if (launched_ || size.shared_bytes > 0)
      prepare(reinterpret_cast<const void *>(kernel), size.shared_bytes);
    if (!status_)
      check(keep_shared_memory(reinterpret_cast<const void *>(kernel), size.threads,
                               size.shared_bytes, size.most_carve_out));
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{size.blocks,
                              dim3(size.threads),
                              static_cast<size_t>(size.shared_bytes),
                              stream_,
                              &early,
                              launched_ && awaits_ ? 1U : 0U};
    if (!status_)
      check(cudaLaunchKernelEx(&config, kernel, arguments...));
    launched_ = true;
  }

  // The next kernel starts only when the last has ended. One that starts early has to keep the
  // last one's split between shared memory and cache, which can cost more than the head start.
  void start_next_afresh() { launched_ = false; }

  // The last kernel in the stream is this run's.
  void start_next_early() { launched_ = true; }

  template <class... Arguments>
  void refuse(colorsched_status status, const char *format, Arguments... arguments) {
    if (!status_)
      status_ = fail(error_, status, format, arguments...);
  }

private:
  void check(cudaError_t result) { status_ = check_cuda(result, "to launch a kernel", error_); }

  void prepare(const void *kernel, int64_t shared_bytes) {
    if (kernel == prepared_ && shared_bytes <= prepared_bytes_)
      return;
    prepared_ = kernel;
    prepared_bytes_ = shared_bytes;
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel));
    awaits_ = can_await(attributes);
    // The limit is per kernel, not per launch. So ask for all there is, lest a runner on another
    // thread set it lower than this launch needs.
    if (!status_ && shared_bytes > attributes.maxDynamicSharedSizeBytes)
      check(set_attribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                          call_.shared_bytes - static_cast<int>(attributes.sharedSizeBytes)));
  }

  const colorsched_detail_call &call_;
  cudaStream_t stream_;
  colorsched_error *error_;
  colorsched_status status_ = COLORSCHED_OK;
  const void *prepared_ = nullptr;
  int64_t prepared_bytes_ = 0;
  bool launched_;
  bool awaits_ = false;
};

// The components that one block handles: `count` neighboring ones, a thread for each. The block's
// threads so form several items, each of which takes one row, entry or element at a time.
// Components never meet, so how they are split does not change the bits.
struct stripe {
  int count;
  int first; // of the blocks whose blockIdx.y is 0
  int width;

  __device__ int offset() const { return static_cast<int>(threadIdx.x) % count; }
  __device__ int item() const { return static_cast<int>(threadIdx.x) / count; }
  __device__ int items() const { return static_cast<int>(blockDim.x) / count; }
  __device__ int component() const {
    return first + static_cast<int>(blockIdx.y) * count + offset();
  }
  __device__ bool active() const { return item() < items() && component() < width; }
};

// Calls `launch(stripe, blocks_y)` until every component is covered.
template <class Launch> void for_components(int width, int most_components, Launch launch) {
  constexpr unsigned most_blocks_y = 65535;
  int count =
      static_cast<int>(blocks_for(width, static_cast<int>(blocks_for(width, most_components))));
  for (int first = 0; first < width; first += static_cast<int>(most_blocks_y) * count) {
    unsigned left = blocks_for(width - first, count);
    launch(stripe{count, first, width}, left < most_blocks_y ? left : most_blocks_y);
  }
}

} // namespace colorsched::detail

#endif
