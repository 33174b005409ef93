// What the GPU tests share.
#ifndef TESTS_GPU_SUPPORT_CUH
#define TESTS_GPU_SUPPORT_CUH

#include "colorsched.cuh"
#include "support/owners.hpp"

#include <algorithm>
#include <vector>

#define ASSERT_CUDA(call) ck_assert_int_eq(call, cudaSuccess)

template <class T> class on_gpu {
public:
  // Zeros if `from` is NULL.
  on_gpu(const void *from, size_t count) : bytes_(count * sizeof(T)) {
    ASSERT_CUDA(cudaMalloc(&data_, bytes_ ? bytes_ : 1));
    ASSERT_CUDA(from ? cudaMemcpy(data_, from, bytes_, cudaMemcpyHostToDevice)
                     : cudaMemset(data_, 0, bytes_));
    ASSERT_CUDA(cudaDeviceSynchronize());
  }
  on_gpu(const on_gpu &) = delete;
  ~on_gpu() { cudaFree(data_); }

  T *get() const { return data_; }

  std::vector<T> fetched() const {
    std::vector<T> held(bytes_ / sizeof(T));
    ASSERT_CUDA(cudaDeviceSynchronize());
    ASSERT_CUDA(cudaMemcpy(held.data(), data_, bytes_, cudaMemcpyDeviceToHost));
    return held;
  }

  bool equals(const void *expected) const {
    return !bytes_ || !memcmp(fetched().data(), expected, bytes_);
  }

private:
  T *data_ = nullptr;
  size_t bytes_;
};

inline colorsched_runner_options gpu_options(colorsched_type type, int width,
                                             int engine = COLORSCHED_ENGINE_AUTO) {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.device = COLORSCHED_CUDA;
  options.type = type;
  options.width = width;
  options.engine = static_cast<colorsched_engine>(engine);
  return options;
}

// Captures `run(stream)` in a CUDA graph, which fails if it allocates or synchronizes, and replays
// it.
template <class Run> void through_a_graph(Run run) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_CUDA(cudaStreamCreate(&stream));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  run(stream);
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  ASSERT_CUDA(cudaGraphLaunch(replay, stream));
  ASSERT_CUDA(cudaStreamSynchronize(stream));
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

// Half of the seeds go through a graph, the others straight to the default stream.
template <class Run> void directly_or_captured(int seed, Run run) {
  if (seed / 4 % 2)
    through_a_graph(run);
  else
    run(nullptr);
}

// How many of card_shared_bytes, which ascend, this GPU can stand in for.
inline int cards_within_this_one() {
  int bytes = 0;
  cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  return static_cast<int>(std::upper_bound(card_shared_bytes, card_shared_bytes + N_CARDS, bytes) -
                          card_shared_bytes);
}

// compute-sanitizer is slow, so TEST_SEEDS can lower the number of random cases.
inline int seeds(int usual) {
  const char *wanted = getenv("TEST_SEEDS");
  return wanted ? static_cast<int>(strtol(wanted, nullptr, 10)) : usual;
}

#endif
