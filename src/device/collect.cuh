// The kernels of an order-free sum of wide rows, for which sorting the entries by row costs less
// than atomics do.
#ifndef COLORSCHED_DEVICE_COLLECT_CUH
#define COLORSCHED_DEVICE_COLLECT_CUH

#include "packs.cuh"
#include "ticks.cuh"

namespace colorsched::detail {

static __global__ void place_entries(const __grid_constant__ tick_job job, const uint32_t *ranks) {
  uint32_t entry = blockIdx.x * block_threads + threadIdx.x;
  if (entry >= job.n_entries)
    return;
  if (int32_t row = row_of_index(&job.sets, index_of_entry(&job.sets, entry)); row >= 0)
    job.sorted_entries[job.row_start[row] + ranks[entry]] = entry;
}

// The ticks of up to 2^12 values of f32, as f32_ticks counts them, but with no f64. Each
// value is split in two by additions that round it, whose results end in the counts.
class split_ticks {
public:
  // At the ends of the range, those additions would overflow or underflow.
  __device__ static bool serves(uint32_t scale) {
    return scale <= SCALE_OF_ZERO || (scale >= least_scale && scale <= scale_of_one + 120);
  }

  __device__ explicit split_ticks(uint32_t scale = 0)
      : coarse_(shift_for(max(scale, least_scale))),
        fine_(shift_for(max(scale, least_scale) - fine_bits)) {}

  __device__ void add(float value) {
    float rounded = value + coarse_;
    high_ += __float_as_int(rounded) - __float_as_int(coarse_);
    low_ += __float_as_int(value - (rounded - coarse_) + fine_) - __float_as_int(fine_);
  }

  __device__ int64_t count() const { return int64_t{high_} * (1 << fine_bits) + low_; }

private:
  static constexpr int fine_bits = 18;
  static constexpr uint32_t scale_of_one = SCALE_OF_ZERO + EXPONENT_BIAS;
  static constexpr uint32_t least_scale = scale_of_one - 114;

  // 1.5 * 2^23 units of 2^fine_bits ticks.
  __device__ static float shift_for(uint32_t scale) {
    return float_of((2 * (scale - scale_of_one + 127 + 23 + fine_bits - F32_TICK_BITS) + 1) << 22);
  }

  float coarse_;
  float fine_;
  int32_t high_ = 0;
  int32_t low_ = 0;
};

// A thread has N neighboring cells of a short row to itself, and reads their values twice. For N
// above 1 the values are evenly spaced.
template <colorsched_type Stored, int N>
__global__ void __launch_bounds__(block_threads)
    collect_rows(const __grid_constant__ tick_job job) {
  using T = combined_as<Stored>;
  using word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  using cells = pack<Stored, N>;
  constexpr int in_flight = 4;
  uint32_t packs = job.width / N;
  uint64_t i = uint64_t{blockIdx.x} * block_threads + threadIdx.x;
  if (i >= job.n_cells / N)
    return;
  uint32_t row = static_cast<uint32_t>(i) / packs;
  uint32_t w = static_cast<uint32_t>(i) % packs * N;
  uint32_t first = job.row_start[row];
  uint32_t end = job.row_start[row + 1];
  if (end - first > longest_collected_row) {
    job.report->has_long_rows = 1;
    for (int c = 0; c < N; c++)
      job.scales[i * N + c] = 0;
  }
  if (end == first || end - first > longest_collected_row)
    return;
  const stored_as<Stored> *column = cells::in(job.values, 0, w).at;
  auto load = [&](uint32_t at) {
    uint32_t entry = job.sorted_entries[at];
    return *reinterpret_cast<const cells *>(
        column + (N > 1 ? entry * job.values.stride
                        : colorsched_detail_offset(&job.values,
                                                   static_cast<int32_t>(job.sets.arity), entry)));
  };
  cells &out = cells::in(job.out, row * job.out.stride, w);
  cells old = job.replace ? cells{} : out;
  auto each_value = [&](auto visit) {
    auto visit_pack = [&](cells values) {
#pragma unroll
      for (int c = 0; c < N; c++)
        visit(c, values.get(c));
    };
#pragma unroll 1
    for (uint32_t at = first; at < end; at += in_flight) {
      cells loaded[in_flight];
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        loaded[j] = load(min(at + j, end - 1));
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        if (at + j < end)
          visit_pack(loaded[j]);
    }
    if (!job.replace)
      visit_pack(old);
  };
  // With the sign turned over and moved to the end, words rise as scales do.
  word highest[N] = {};
  each_value([&](int c, T value) {
    word bits;
    memcpy(&bits, &value, sizeof bits);
    highest[c] = max(highest[c], bits << 1 | ~bits >> (8 * sizeof bits - 1));
  });
  uint32_t scales[N];
  bool splits = sizeof(T) == sizeof(float);
#pragma unroll
  for (int c = 0; c < N; c++) {
    word bits = highest[c] >> 1 | ~highest[c] << (8 * sizeof(word) - 1);
    T largest;
    memcpy(&largest, &bits, sizeof bits);
    scales[c] = scale_of(largest);
    splits &= split_ticks::serves(scales[c]);
  }
  decltype(ticks_of(T{}, 0)) counts[N] = {};
  if (splits) {
    split_ticks sums[N];
#pragma unroll
    for (int c = 0; c < N; c++)
      sums[c] = split_ticks(scales[c]);
    each_value([&](int c, T value) { sums[c].add(static_cast<float>(value)); });
#pragma unroll
    for (int c = 0; c < N; c++)
      counts[c] = sums[c].count();
  } else {
    each_value([&](int c, T value) { counts[c] += ticks_of(value, scales[c]); });
  }
#pragma unroll
  for (int c = 0; c < N; c++)
    old.set(c, result_of_ticks(counts[c], scales[c], Stored, job.is_mean ? end - first : 0));
  out = old;
}

} // namespace colorsched::detail

#endif
