// Launches for the CUDA examples. Include device.hpp.
#ifndef EXAMPLES_GPU_CUH
#define EXAMPLES_GPU_CUH

#include "example.h"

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

template <class Body> __global__ void run_each(int n, Body body) {
  if (thread_number() < n)
    body(thread_number());
}

template <class Body> void parallel_for(int n, const Body &body, cudaStream_t stream = nullptr) {
  run_each<<<blocks_for(n), block_size, 0, stream>>>(n, body);
  CHECK_CUDA(cudaGetLastError());
}

// Runs what `enqueue(stream)` launches `times` times, and waits. A plan's first call builds what it
// needs, so only the later runs are replays of a CUDA graph. Returns the launches in that graph.
template <class Enqueue> size_t run_as_graph(int times, const Enqueue &enqueue) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  size_t launches = 0;
  CHECK_CUDA(cudaStreamCreate(&stream));
  enqueue(stream);
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue(stream);
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  CHECK_CUDA(cudaGraphGetNodes(graph, nullptr, &launches));
  CHECK_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  for (int i = 1; i < times; i++)
    CHECK_CUDA(cudaGraphLaunch(runnable, stream));
  CHECK_CUDA(cudaStreamSynchronize(stream));
  CHECK_CUDA(cudaGraphExecDestroy(runnable));
  CHECK_CUDA(cudaGraphDestroy(graph));
  CHECK_CUDA(cudaStreamDestroy(stream));
  return launches;
}

#endif
