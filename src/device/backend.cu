// The CUDA back end: the device and its memory.
#include "colorsched/detail/launch.cuh"
#include "scatter.h"
#include "support/error.h"

using colorsched::detail::check_cuda;

static colorsched_status current(int *ordinal, colorsched_error *error) {
  cudaError_t result = cudaGetDevice(ordinal);
  if (result == cudaSuccess)
    return COLORSCHED_OK;
  cudaGetLastError();
  // The runtime calls a missing driver "insufficient", which sends people looking for an update.
  int driver = 0;
  bool no_driver = cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0;
  return FAIL(error, COLORSCHED_ERROR_DEVICE, "no GPU: %s",
              no_driver ? "no NVIDIA driver is installed" : cudaGetErrorString(result));
}

static __global__ void nothing() {}

static colorsched_status query(device_facts *facts, colorsched_error *error) {
  TRY(current(&facts->ordinal, error));
  cudaDeviceProp properties;
  TRY(check_cuda(cudaGetDeviceProperties(&properties, facts->ordinal), "to describe the GPU",
                 error));
  cudaFuncAttributes attributes;
  TRY(check_cuda(cudaFuncGetAttributes(&attributes, nothing),
                 "to load this build's code on the GPU", error));
  facts->shared_bytes = static_cast<int>(properties.sharedMemPerBlockOptin);
  snprintf(facts->name, sizeof facts->name, "%s", properties.name);
  return COLORSCHED_OK;
}

static colorsched_status allocate(size_t bytes, void **memory, colorsched_error *error) {
  char doing[64];
  snprintf(doing, sizeof doing, "to allocate %zu bytes on the GPU", bytes);
  // A matrix allocates on first use, which may be while a graph is captured.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaThreadExchangeStreamCaptureMode(&mode);
  colorsched_status status = check_cuda(cudaMalloc(memory, bytes), doing, error);
  cudaThreadExchangeStreamCaptureMode(&mode);
  return status;
}

static void release(void *memory) { cudaFree(memory); }

static colorsched_status synchronize(void *stream, colorsched_error *error) {
  return check_cuda(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)),
                    "in the stream's work", error);
}

static colorsched_status copy(void *to, const void *from, size_t bytes, void *stream,
                              colorsched_error *error) {
  TRY(check_cuda(
      cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)),
      "to copy", error));
  return synchronize(stream, error);
}

// A stream that cannot be asked fails again, with a message, in the call that follows.
static bool is_capturing(void *stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &status);
  return status != cudaStreamCaptureStatusNone;
}

static colorsched_status mark(void **event, void *stream, colorsched_error *error) {
  auto *own = reinterpret_cast<cudaEvent_t *>(event);
  if (!*own)
    TRY(check_cuda(cudaEventCreateWithFlags(own, cudaEventDisableTiming), "to make an event",
                   error));
  return check_cuda(cudaEventRecord(*own, static_cast<cudaStream_t>(stream)), "to record an event",
                    error);
}

static colorsched_status await(void *event, void *stream, colorsched_error *error) {
  return check_cuda(
      cudaStreamWaitEvent(static_cast<cudaStream_t>(stream), static_cast<cudaEvent_t>(event)),
      "to order two streams", error);
}

static void release_event(void *event) { cudaEventDestroy(static_cast<cudaEvent_t>(event)); }

const backend cuda_backend = {
    false,        query,         current,          allocate,       release,
    copy,         synchronize,   cuda_scatter,     cuda_begin_run, cuda_end_run,
    is_capturing, &cuda_kernels, &cuda_order_free, cuda_assemble,  mark,
    await,        release_event};
