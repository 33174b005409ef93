// Reductions on a GPU. They add into digits that cover the whole range of a double. A thread first
// sums the values whose exponents lie near each other in 128 bits of its own.
#include "colorsched/detail/launch.cuh"
#include "order_free/exact.h"
#include "order_free/jobs.h"

#include <algorithm>

namespace colorsched::detail {
namespace {

// Tuning, on an H100.
constexpr int most_blocks = 1056;
constexpr int in_flight = 8;

static_assert(most_blocks * sizeof(contender) <= COLORSCHED_REDUCE_BYTES &&
              sizeof(exact_sum) <= COLORSCHED_REDUCE_BYTES);

__device__ void add_to_digit(int64_t *digit, int64_t value) {
  if (value)
    atomicAdd(reinterpret_cast<unsigned long long *>(digit), value);
}

// In shared memory only 32-bit additions are quick, so the carry goes by hand.
__device__ __noinline__ void add_to_digits(exact_sum *sum, ticks count, int exponent) {
  for (int i = 0; count && i < TICK_DIGITS; i++) {
    int64_t value = digit_of(count, exponent, i);
    auto *words = reinterpret_cast<uint32_t *>(sum->digits + (exponent - 1) / DIGIT_BITS + i);
    auto low = static_cast<uint32_t>(value);
    if (value)
      atomicAdd(words + 1,
                static_cast<uint32_t>(value >> 32) + (atomicAdd(words, low) + low < low));
  }
}

// A thread's exact sum of the values whose exponents lie near each other, as most do. A larger
// value moves the window up, and a much smaller one goes straight to the block's digits.
struct window {
  static constexpr int exponents = 63;
  static constexpr int headroom = 6;
  static constexpr int most_values = 1 << (127 - exponents - FRACTION_BITS);
  ticks count = 0;
  int lowest = 1;
  uint32_t has = 0;

  __device__ void empty_into(exact_sum *sum) {
    add_to_digits(sum, count, lowest);
    count = 0;
  }

  __device__ void add(double value, exact_sum *sum) {
    int exponent = exponent_of(value);
    auto whole = static_cast<int64_t>(significand_of(value));
    has |= bits_of(value) == UINT64_C(1) << 63 ? 0 : HAS_NO_MINUS_ZERO;
    whole = bits_of(value) >> 63 ? -whole : whole;
    if (static_cast<unsigned>(exponent - lowest) >= exponents) {
      if (!isfinite(value))
        has |= kind_of_value(value);
      else if (exponent < lowest && whole)
        add_to_digits(sum, whole, exponent);
      if (!isfinite(value) || exponent < lowest)
        return;
      empty_into(sum);
      lowest = min(exponent + headroom, 2046) + 1 - exponents;
    }
    count += static_cast<ticks>(static_cast<unsigned_ticks>(ticks{whole}) << (exponent - lowest));
  }
};

template <class T, bool Dot, bool HasIds>
__global__ void __launch_bounds__(block_threads)
    sum_exactly(const __grid_constant__ reduction_job job) {
  __shared__ exact_sum of_block;
  if (threadIdx.x < N_DIGITS)
    of_block.digits[threadIdx.x] = 0;
  if (threadIdx.x == 0)
    of_block.has = 0;
  __syncthreads();
  const T *values = static_cast<const T *>(job.values);
  const T *factors = static_cast<const T *>(job.factors);
  window mine;
  int held = 0;
  for (unsigned first = blockIdx.x * block_threads * in_flight + threadIdx.x; first < job.n;
       first += gridDim.x * block_threads * in_flight) {
    double loaded[in_flight];
#pragma unroll
    for (unsigned j = 0, i = first; j < in_flight; j++, i += block_threads)
      loaded[j] = i >= job.n || (HasIds && job.ids[i] < 0) ? -0.0
                  : Dot                                    ? __dmul_rn(values[i], factors[i])
                                                           : values[i];
#pragma unroll
    for (double value : loaded)
      mine.add(value, &of_block);
    held += in_flight;
    if (held % window::most_values == 0)
      mine.empty_into(&of_block);
  }
  mine.empty_into(&of_block);
  atomicOr(&of_block.has, mine.has);
  __syncthreads();
  auto *total = static_cast<exact_sum *>(job.workspace);
  if (threadIdx.x < N_DIGITS)
    add_to_digit(total->digits + threadIdx.x, of_block.digits[threadIdx.x]);
  if (threadIdx.x == 0)
    atomicOr(&total->has, of_block.has);
}

template <class T> __global__ void round_sum(const __grid_constant__ reduction_job job) {
  __shared__ exact_sum near;
  const auto *total = static_cast<const exact_sum *>(job.workspace);
  near.digits[threadIdx.x] = total->digits[threadIdx.x];
  __syncthreads();
  if (threadIdx.x != 0)
    return;
  near.has = total->has;
  *static_cast<T *>(job.result) = static_cast<T>(round_exact_sum(&near, job.is_f32));
}

// Only the first thread gets it.
__device__ contender winner_of_block(contender mine) {
  __shared__ contender all[block_threads];
  all[threadIdx.x] = mine;
  for (unsigned half = block_threads / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      all[threadIdx.x] = mine = winner_of(mine, all[threadIdx.x + half]);
  }
  return mine;
}

template <class T>
__global__ void __launch_bounds__(block_threads) search(const __grid_constant__ reduction_job job) {
  contender mine{0, -1};
#pragma unroll in_flight
  for (unsigned i = blockIdx.x * block_threads + threadIdx.x; i < job.n;
       i += gridDim.x * block_threads)
    if (int64_t id = id_of_value(&job, i); id >= 0)
      mine = winner_of(mine, contender_at(static_cast<const T *>(job.values)[i], id, job.op));
  mine = winner_of_block(mine);
  if (threadIdx.x == 0)
    static_cast<contender *>(job.workspace)[blockIdx.x] = mine;
}

template <class T>
__global__ void name_winner(const __grid_constant__ reduction_job job, unsigned n_blocks) {
  contender mine{0, -1};
  for (unsigned i = threadIdx.x; i < n_blocks; i += block_threads)
    mine = winner_of(mine, static_cast<const contender *>(job.workspace)[i]);
  mine = winner_of_block(mine);
  if (threadIdx.x != 0)
    return;
  *static_cast<contender *>(job.workspace) = mine;
  if (job.result)
    *static_cast<T *>(job.result) = static_cast<T>(value_of_winner(mine, job.op));
  if (job.position)
    *job.position = mine.position;
}

template <class T>
colorsched_status reduce(const reduction_job &job, cudaStream_t stream, colorsched_error *error) {
  unsigned blocks = std::min<unsigned>(blocks_for(job.n, block_threads * in_flight), most_blocks);
  const colorsched_detail_call no_runner{};
  launcher launch(no_runner, stream, error);
  if (job.op == COLORSCHED_ADD) {
    if (colorsched_status status =
            check_cuda(cudaMemsetAsync(job.workspace, 0, sizeof(exact_sum), stream),
                       "to clear the workspace", error))
      return status;
    auto plain = job.factors ? sum_exactly<T, true, false> : sum_exactly<T, false, false>;
    auto masked = job.factors ? sum_exactly<T, true, true> : sum_exactly<T, false, true>;
    launch(job.ids ? masked : plain, {blocks}, job);
    launch.start_next_afresh();
    if (job.result)
      launch(round_sum<T>, {1, N_DIGITS}, job);
  } else {
    launch(search<T>, {blocks}, job);
    launch.start_next_afresh();
    launch(name_winner<T>, {1}, job, blocks);
  }
  return launch.status();
}

} // namespace
} // namespace colorsched::detail

colorsched_status cuda_reduce(const reduction_job *job, void *stream, colorsched_error *error) {
  using colorsched::detail::reduce;
  return (job->is_f32 ? reduce<float> : reduce<double>)(*job, static_cast<cudaStream_t>(stream),
                                                        error);
}
