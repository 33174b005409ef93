// The CUDA back end: the device and its memory.
#include "colorsched/detail/launch.cuh"
#include "scatter.h"
#include "support/error.h"

#include <atomic>
#include <cerrno>
#include <cuda.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/uio.h>
#include <unistd.h>
#include <utility>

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

static colorsched_status allocate_in_stream(size_t bytes, void **memory, void *stream,
                                            colorsched_error *error) {
  return check_cuda(cudaMallocAsync(memory, bytes, static_cast<cudaStream_t>(stream)),
                    "to allocate a workspace", error);
}

static void release_in_stream(void *memory, void *stream) {
  cudaFreeAsync(memory, static_cast<cudaStream_t>(stream));
}

static colorsched_status select_device(int ordinal, colorsched_error *error) {
  return check_cuda(cudaSetDevice(ordinal), "to select a GPU", error);
}

// The runtime's own query would start CUDA in a program that never uses it. So this asks the
// driver, and only if the program has loaded it.
static decltype(&cuPointerGetAttributes) loaded_pointer_query() {
  static std::atomic<void *> found{nullptr};
  // Every call on host arrays comes here, so it searches only after another library was loaded.
  static thread_local unsigned long long n_searched = 0;
  auto count = [](dl_phdr_info *library, size_t /*size*/, void *n_loaded) {
    *static_cast<unsigned long long *>(n_loaded) = library->dlpi_adds;
    return 1;
  };
  auto find = [](dl_phdr_info *library, size_t /*size*/, void *name) {
    *static_cast<const char **>(name) = library->dlpi_name;
    return static_cast<int>(strstr(library->dlpi_name, "libcuda.so") != nullptr);
  };
  const char *name = nullptr;
  unsigned long long n_loaded = 0;
  if (!found && dl_iterate_phdr(count, &n_loaded) &&
      std::exchange(n_searched, n_loaded) != n_loaded &&
      dl_iterate_phdr(find, static_cast<void *>(&name)))
    if (void *driver = dlopen(name, RTLD_LAZY | RTLD_NOLOAD))
      found = dlsym(driver, "cuPointerGetAttributes");
  return reinterpret_cast<decltype(&cuPointerGetAttributes)>(found.load());
}

// What a graph allocates is not there before it runs, and the driver does not know its address. It
// differs from host memory in that the host cannot read it either.
static bool is_allocated_by_graph(const void *data, void *stream) {
  char byte = 0;
  iovec to{&byte, 1};
  iovec from{const_cast<void *>(data), 1};
  return stream && is_capturing(stream) && process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 &&
         errno == EFAULT;
}

// The driver gives zeros for memory that it does not know, and fails until it has been started.
static memory_facts memory_of(const void *data, void *stream) {
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0;
  unsigned is_managed = 0;
  int ordinal = 0;
  void *answers[] = {&type, &is_managed, &ordinal};
  auto *ask = loaded_pointer_query();
  if (!ask || ask(3, asked, answers, reinterpret_cast<CUdeviceptr>(data)) != CUDA_SUCCESS)
    return {COLORSCHED_DETAIL_ON_CPU, 0};
  if (!type && is_allocated_by_graph(data, stream) && cudaGetDevice(&ordinal) == cudaSuccess)
    type = CU_MEMORYTYPE_DEVICE;
  return {is_managed                     ? COLORSCHED_DETAIL_ON_EITHER
          : type == CU_MEMORYTYPE_DEVICE ? COLORSCHED_DETAIL_ON_GPU
                                         : COLORSCHED_DETAIL_ON_CPU,
          ordinal};
}

// 0 if the stream is not being captured.
static unsigned long long capture_of(void *stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  cudaStreamGetCaptureInfo(static_cast<cudaStream_t>(stream), &status, &id);
  return status == cudaStreamCaptureStatusNone ? 0 : id + 1;
}

static colorsched_status await_turn(stream_turns *turns, void *stream, colorsched_error *error) {
  unsigned long long capture = capture_of(stream);
  void *last = !capture ? turns->last : capture == turns->capture ? turns->last_captured : nullptr;
  return !last ? COLORSCHED_OK
               : check_cuda(cudaStreamWaitEvent(static_cast<cudaStream_t>(stream),
                                                static_cast<cudaEvent_t>(last)),
                            "to order two streams", error);
}

static colorsched_status mark_turn(stream_turns *turns, void *stream, colorsched_error *error) {
  unsigned long long capture = capture_of(stream);
  auto *event = reinterpret_cast<cudaEvent_t *>(capture ? &turns->last_captured : &turns->last);
  if (!*event)
    TRY(check_cuda(cudaEventCreateWithFlags(event, cudaEventDisableTiming), "to make an event",
                   error));
  turns->capture = capture ? capture : turns->capture;
  return check_cuda(cudaEventRecord(*event, static_cast<cudaStream_t>(stream)),
                    "to record an event", error);
}

static void release_events(stream_turns *turns) {
  for (void *event : {turns->last, turns->last_captured})
    if (event)
      cudaEventDestroy(static_cast<cudaEvent_t>(event));
}

const backend cuda_backend = {false,
                              query,
                              current,
                              allocate,
                              release,
                              copy,
                              synchronize,
                              cuda_scatter,
                              cuda_begin_run,
                              cuda_end_run,
                              is_capturing,
                              &cuda_kernels,
                              &cuda_order_free,
                              cuda_assemble,
                              allocate_in_stream,
                              release_in_stream,
                              select_device,
                              memory_of,
                              await_turn,
                              mark_turn,
                              release_events};
