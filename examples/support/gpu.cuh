// What the CUDA examples share.
#ifndef EXAMPLES_GPU_CUH
#define EXAMPLES_GPU_CUH

#include "example.h"

#include <colorsched.cuh>

#define CHECK_CUDA(...)                                                                            \
  do {                                                                                             \
    cudaError_t result = (__VA_ARGS__);                                                            \
    if (result != cudaSuccess)                                                                     \
      stop(__FILE__, __LINE__, cudaGetErrorString(result));                                        \
  } while (0)

constexpr int block_size = 256;

inline int blocks_for(int n) { return (n + block_size - 1) / block_size; }

__device__ inline int thread_number() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

inline void skip_without_gpu() {
  constexpr int exit_skipped = 77;
  colorsched_error error;
  if (colorsched_device_query(COLORSCHED_CUDA, nullptr, 0, &error)) {
    printf("skipped: %s\n", error.message);
    exit(exit_skipped);
  }
}

template <class T> T *gpu_zeros(int64_t count) {
  void *memory = nullptr;
  CHECK_CUDA(cudaMalloc(&memory, count * sizeof(T)));
  CHECK_CUDA(cudaMemset(memory, 0, count * sizeof(T)));
  release_at_finish([](void *held) { CHECK_CUDA(cudaFree(held)); }, memory);
  return static_cast<T *>(memory);
}

template <class T> T *to_gpu(const T *host, int64_t count) {
  T *copy = gpu_zeros<T>(count);
  CHECK_CUDA(cudaMemcpy(copy, host, count * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

// Waits for the GPU first.
template <class T> T *to_host(const T *gpu, int64_t count) {
  T *copy = static_cast<T *>(zeros(count, sizeof(T)));
  CHECK_CUDA(cudaMemcpy(copy, gpu, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

// Captures what `enqueue(stream)` launches in a CUDA graph, runs it `times` times and waits.
// Returns the number of launches in the graph.
template <class Enqueue> size_t run_as_graph(int times, const Enqueue &enqueue) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  size_t launches = 0;
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue(stream);
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  CHECK_CUDA(cudaGraphGetNodes(graph, nullptr, &launches));
  CHECK_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  for (int i = 0; i < times; i++)
    CHECK_CUDA(cudaGraphLaunch(runnable, stream));
  CHECK_CUDA(cudaStreamSynchronize(stream));
  CHECK_CUDA(cudaGraphExecDestroy(runnable));
  CHECK_CUDA(cudaGraphDestroy(graph));
  CHECK_CUDA(cudaStreamDestroy(stream));
  return launches;
}

#endif
