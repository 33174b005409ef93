// Internal: all that is particular to NVIDIA's hardware, which is its sizes and every line of PTX.
#ifndef COLORSCHED_DETAIL_HARDWARE_CUH
#define COLORSCHED_DETAIL_HARDWARE_CUH

#include <algorithm>
#include <cstdint>
#include <cuda_pipeline_primitives.h>
#include <cuda_runtime.h>
#include <initializer_list>

namespace colorsched::detail {

constexpr int warp_threads = 32;
constexpr unsigned whole_warp = 0xffffffff;
constexpr int block_threads = 256;
constexpr int multiprocessor_registers = 1 << 16;

// From sm_90 on, a run's later kernels start while the kernel before them is still running. Each
// must await that kernel before it touches the output or the scratch.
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

// Link-time optimization makes sm_90 kernels of code that was compiled for less, and has no wait.
inline bool can_await([[maybe_unused]] const cudaFuncAttributes &kernel) {
#ifdef __CUDA_ARCH_LIST__
  constexpr int compiled_for[] = {__CUDA_ARCH_LIST__};
  for (int architecture : compiled_for)
    if (architecture >= 900 && architecture <= 10 * kernel.ptxVersion)
      return true;
#endif
  return false;
}

// Copies in flight lie in the L1 cache. A kernel that lives on them leaves it a part, as on an H200
// the 92 KiB that this percentage of shared memory does.
constexpr int carve_out_for_copies = 71;

// The percentage of a multiprocessor's shared memory that as many blocks as fit there would take.
inline int carve_out_for(const cudaFuncAttributes &kernel, int threads, int64_t shared_bytes) {
  auto limit = [](cudaDeviceAttr which) {
    int device = 0;
    int value = 1; // after a failure, the launch reports the cause
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, which, device);
    return int64_t{value};
  };
  auto round_up = [](int64_t count, int64_t unit) { return (count + unit - 1) / unit * unit; };
  constexpr int64_t schedulers = 4; // each has its own registers, and gives a thread 8 at a time
  int64_t warp_registers = warp_threads * round_up(std::max(kernel.numRegs, 1), 8);
  int64_t warps = std::min(multiprocessor_registers / schedulers / warp_registers * schedulers,
                           limit(cudaDevAttrMaxThreadsPerMultiProcessor) / warp_threads);
  int64_t all = limit(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  int64_t each = round_up(shared_bytes + static_cast<int64_t>(kernel.sharedSizeBytes), 128) +
                 limit(cudaDevAttrReservedSharedMemoryPerBlock);
  int64_t blocks =
      std::min({warps * warp_threads / round_up(threads, warp_threads),
                limit(cudaDevAttrMaxBlocksPerMultiprocessor), all / std::max<int64_t>(each, 1)});
  // The driver rounds a percentage up to one of these sizes, in KiB. So one that was rounded up
  // here could take the next size, and with it half of the cache.
  for (int64_t size : {8, 16, 32, 64, 100, 132, 164, 196})
    if (blocks * each <= 1024 * size && 1024 * size < all)
      return static_cast<int>(100 * 1024 * size / all);
  return cudaSharedmemCarveoutMaxShared;
}

// What was written before a flag was raised, by that thread or those that it had synchronized with,
// is visible to a thread that has awaited the flag.
__device__ inline void raise_flag(int *flag) {
  asm volatile("st.release.gpu.global.s32 [%0], 1;" ::"l"(flag) : "memory");
}

__device__ inline void await_flag(const int *flag) {
  for (int raised = 0; !raised;) // NOLINT(bugprone-infinite-loop): the load sets it
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(raised) : "l"(flag) : "memory");
}

// Without a branch, so that several can be under way. `cell` is in global memory.
__device__ inline void store_or_add(double *cell, double value, bool stores) {
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0;"
               "  @p st.global.f64 [%0], %1; @!p red.global.add.f64 [%0], %1; }" ::"l"(
                   __cvta_generic_to_global(cell)),
               "d"(value), "r"(int{stores})
               : "memory");
}

// `sum += value`, whatever the caller's flags: with subnormals, and never fused.
__device__ inline void add_unflushed(double &sum, double value) { sum = __dadd_rn(sum, value); }
__device__ inline void add_unflushed(float &sum, float value) {
  asm("add.rn.f32 %0, %0, %1;" : "+f"(sum) : "f"(value));
}

// The compiler would turn a plain choice among an array's items into an index, and so take the
// array out of the registers.
template <class T> __device__ T choose(bool is_first, T first, T second) {
  if constexpr (sizeof(T) == 8)
    asm("{ .reg .pred p; setp.ne.s32 p, %2, 0; selp.f64 %0, %0, %1, p; }"
        : "+d"(first)
        : "d"(second), "r"(int{is_first}));
  else
    asm("{ .reg .pred p; setp.ne.s32 p, %2, 0; selp.f32 %0, %0, %1, p; }"
        : "+f"(first)
        : "f"(second), "r"(int{is_first}));
  return first;
}

__device__ inline void prefetch(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The same address, but the compiler can no longer tell where it points or what lies there.
template <class T> __device__ T *opaque(T *address) {
  asm volatile("" : "+l"(address)::"memory");
  return address;
}

// Copies to shared memory with no stop in registers. The copy is complete after finish_copies().
template <class T> __device__ void start_copy(T *to, const T *from) {
  __pipeline_memcpy_async(to, from, sizeof(T));
}

__device__ inline void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

template <class T> __device__ T *shared_memory() {
  extern __shared__ int4 colorsched_detail_shared[];
  return reinterpret_cast<T *>(colorsched_detail_shared);
}

// The same number, but the compiler keeps it in a register in place of working it out again.
__device__ inline unsigned opaque(unsigned number) {
  asm volatile("" : "+r"(number));
  return number;
}

// A place in shared memory, for loops in which every instruction counts. No access has a branch, so
// that several can be under way, and a value can be computed just before its store.
template <class T> struct shared_cell {
  unsigned address;

  __device__ static shared_cell at(const T *cell) {
    return {opaque(static_cast<unsigned>(__cvta_generic_to_shared(cell)))};
  }
  __device__ shared_cell operator+(int scalars) const {
    return {address + scalars * unsigned{sizeof(T)}};
  }

#define COLORSCHED_DETAIL_IF(instructions)                                                         \
  "{ .reg .pred p; setp.ne.s32 p, %2, 0; " instructions " }"

  __device__ void store_if(bool stores, T value) const {
    if constexpr (sizeof(T) == 8)
      asm volatile(COLORSCHED_DETAIL_IF("@p st.shared.f64 [%0], %1;")::"r"(address), "d"(value),
                   "r"(int{stores})
                   : "memory");
    else
      asm volatile(COLORSCHED_DETAIL_IF("@p st.shared.f32 [%0], %1;")::"r"(address), "f"(value),
                   "r"(int{stores})
                   : "memory");
  }

  // Otherwise -0, which changes no sum.
  __device__ T load_if(bool loads) const {
    T value = -0.0;
    if constexpr (sizeof(T) == 8)
      asm volatile(COLORSCHED_DETAIL_IF("@p ld.shared.f64 %0, [%1];")
                   : "+d"(value)
                   : "r"(address), "r"(int{loads}));
    else
      asm volatile(COLORSCHED_DETAIL_IF("@p ld.shared.f32 %0, [%1];")
                   : "+f"(value)
                   : "r"(address), "r"(int{loads}));
    return value;
  }

  // As start_copy.
  __device__ void copy_if(bool copies, const T *from) const {
#if __CUDA_ARCH__ >= 800
    asm volatile(COLORSCHED_DETAIL_IF("@p cp.async.ca.shared.global [%0], [%1], %3;")::"r"(address),
                 "l"(__cvta_generic_to_global(from)), "r"(int{copies}), "n"(sizeof(T))
                 : "memory");
#else
    store_if(copies, copies ? *from : T{});
#endif
  }
#undef COLORSCHED_DETAIL_IF
};

} // namespace colorsched::detail

#endif
