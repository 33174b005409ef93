// The kernels of an order-free scatter that needs no ticks. Integer sums, minima and maxima are
// order-free as they are.
#ifndef COLORSCHED_DEVICE_COMBINE_CUH
#define COLORSCHED_DEVICE_COMBINE_CUH

#include "ticks.cuh"

namespace colorsched::detail {

// Calls `visit(value, row, component)` for this thread's values.
template <class T, class Visit> __device__ void each_value(const tick_job &job, Visit visit) {
  for (int64_t i = blockIdx.x * block_threads + threadIdx.x; i < job.n_threads();
       i += gridDim.x * block_threads) {
    bundle mine = job.shares[static_cast<uint32_t>(i / job.width)];
    auto w = static_cast<uint32_t>(i % job.width);
    for (int j = 0; j < values_per_thread && mine.along(j) < job.walk.along.count; j++)
      if (int32_t row = checked_row(job, mine.along(j), mine.across); row >= 0)
        visit(
            static_cast<const T *>(scalar_of_entry(&job, sizeof(T), mine.along(j), mine.across, w)),
            row, w);
  }
}

template <class Op>
__global__ void combine_values(const __grid_constant__ tick_job job, bool resets) {
  using T = typename Op::scalar;
  each_value<T>(job, [&](const T *value, int32_t row, uint32_t w) {
    T *cell = static_cast<T *>(scalar_of_row(&job, sizeof(T), row, w));
    if (resets)
      *cell = Op::identity();
    else
      combine_atomically<Op>(cell, *value);
  });
}

// There is no atomic minimum of 16 bits. So the winner's key, which is never 0 and ends in its
// bits, is found in the scales.
__device__ inline uint32_t key_of_half(const scatter_job &job, const void *scalar) {
  uint32_t bits = *static_cast<const uint16_t *>(scalar);
  uint32_t rising = bits >> 15 ? UINT16_MAX - bits : bits | 1U << 15;
  uint32_t rank = job.op == COLORSCHED_MAX ? rising : UINT16_MAX - rising;
  return (isnan(load_real(job.stored, scalar)) ? UINT16_MAX : rank) << 16 | bits;
}

static __global__ void compare_halves(const __grid_constant__ tick_job job) {
  each_value<uint16_t>(job, [&](const uint16_t *value, int32_t row, uint32_t w) {
    atomicMax(job.scales + (row * job.width + w), key_of_half(job, value));
  });
}

static __global__ void write_winning_halves(const __grid_constant__ scatter_job job) {
  uint64_t cell = uint64_t{blockIdx.x} * block_threads + threadIdx.x;
  uint32_t key = cell < job.n_cells ? job.scales[cell] : 0;
  if (!key)
    return;
  void *to = scalar_of_row(&job, sizeof(uint16_t), static_cast<uint32_t>(cell) / job.width,
                           static_cast<uint32_t>(cell) % job.width);
  *static_cast<uint16_t *>(to) =
      static_cast<uint16_t>(job.replace ? key : max(key, key_of_half(job, to)));
}

} // namespace colorsched::detail

#endif
