// Internal: how a kernel fails where no call can return the fault.
#ifndef COLORSCHED_DETAIL_ASSERTION_CUH
#define COLORSCHED_DETAIL_ASSERTION_CUH

#include <cassert>
#include <cstdio>

namespace colorsched::detail {

// Not by `assert`, which NDEBUG would remove, and not inlined into the kernel's loops. But with
// -lineinfo, the assembler of CUDA 12.1 can crash on such a call.
template <class... Numbers>
#if __CUDACC_VER_MAJOR__ == 12
__forceinline__
#else
__noinline__
#endif
    __device__ void
    fail_assertion([[maybe_unused]] const char *format, [[maybe_unused]] Numbers... numbers) {
#ifdef __CUDA_ARCH__
  printf(format, numbers...);
  __assert_fail("colorsched found a fault, and names it on standard output", __FILE__, __LINE__,
                "colorsched");
#endif
}

} // namespace colorsched::detail

#endif
