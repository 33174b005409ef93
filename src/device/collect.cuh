// The kernels of an order-free sum of wide rows, for which sorting the entries by row costs less
// than atomics do.
#ifndef COLORSCHED_DEVICE_COLLECT_CUH
#define COLORSCHED_DEVICE_COLLECT_CUH

#include "packs.cuh"
#include "ticks.cuh"

#include <algorithm>
#include <numeric>

namespace colorsched::detail {

// Tuning, on an H200. A longer row is cut into pieces, which meet in its scales and limbs.
constexpr uint32_t longest_whole_row = 256;
constexpr uint32_t piece_values = 64;

struct piece {
  uint32_t row;
  uint32_t first; // its place among the sorted entries
};

// How 32 bits tell where an entry's value lies. They count units from the first value if they can,
// which is quickest. Otherwise they hold its two places in the walk.
struct entry_code {
  int64_t unit = 0;
  int across_bits = 0;
  uint32_t per_along = 0;
  uint32_t per_across = 1;

  entry_code() = default;

  entry_code(const entry_walk &walk, bool wants_units)
      : across_bits(length_in_bits(walk.across.count - 1)), per_along(1U << across_bits) {
    int64_t common =
        std::max<int64_t>(std::gcd(walk.along.value_stride, walk.across.value_stride), 1);
    int64_t along = walk.along.value_stride / common;
    int64_t across = walk.across.value_stride / common;
    if (!wants_units ||
        std::abs(along) * (walk.along.count - 1) + std::abs(across) * (walk.across.count - 1) >
            INT32_MAX)
      return;
    unit = common;
    per_along = static_cast<uint32_t>(along);
    per_across = static_cast<uint32_t>(across);
  }

  __device__ uint32_t of(uint32_t along, uint32_t across) const {
    return along * per_along + across * per_across;
  }

  template <bool InUnits> __device__ int64_t offset(const entry_walk &walk, uint32_t code) const {
    return InUnits ? static_cast<int32_t>(code) * unit
                   : value_offset(&walk, code >> across_bits, code & (per_along - 1));
  }
};

struct collect_job : tick_job {
  uint32_t *row_start;
  uint32_t *sorted_entries;
  entry_code code;
  uint32_t *n_pieces;
  piece *pieces;

  __device__ uint32_t degree(uint32_t row) const { return row_start[row + 1] - row_start[row]; }

  // Only long rows have scales and limbs, and no two of them start this near each other.
  __device__ uint64_t cell_of(uint32_t row, uint32_t w) const {
    return uint64_t{row_start[row] / longest_whole_row} * width + w;
  }
};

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

// N neighboring components of the values at some places of one row. With the row's first place goes
// what it held.
template <colorsched_type Stored, int N, bool InUnits> class collected_values {
public:
  using T = combined_as<Stored>;
  using count = decltype(ticks_of(T{}, 0));

  __device__ collected_values(const collect_job &job, uint32_t row, uint32_t w, uint32_t first,
                              uint32_t end)
      : job_(job), column_(cells::in(job.values, 0, w).at), first_(first), end_(end),
        has_held_(!job.replace && first == job.row_start[row]),
        held_(has_held_ ? cells::in(job.out, row * job.out.stride, w) : cells{}) {}

  __device__ void find_scales(uint32_t (&scales)[N]) const {
    // With the sign turned over and moved to the end, words rise as scales do.
    using word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    word highest[N] = {};
    each_value([&](int c, T value) {
      word bits;
      memcpy(&bits, &value, sizeof bits);
      highest[c] = max(highest[c], bits << 1 | ~bits >> (8 * sizeof bits - 1));
    });
#pragma unroll
    for (int c = 0; c < N; c++) {
      word bits = highest[c] >> 1 | ~highest[c] << (8 * sizeof(word) - 1);
      T largest;
      memcpy(&largest, &bits, sizeof bits);
      scales[c] = scale_of(largest);
    }
  }

  __device__ void count_ticks(const uint32_t (&scales)[N], count (&counts)[N]) const {
    bool splits = sizeof(T) == sizeof(float);
#pragma unroll
    for (int c = 0; c < N; c++) {
      splits &= split_ticks::serves(scales[c]);
      counts[c] = 0;
    }
    if (!splits) {
      each_value([&](int c, T value) { counts[c] += ticks_of(value, scales[c]); });
      return;
    }
    split_ticks sums[N];
#pragma unroll
    for (int c = 0; c < N; c++)
      sums[c] = split_ticks(scales[c]);
    each_value([&](int c, T value) { sums[c].add(static_cast<float>(value)); });
#pragma unroll
    for (int c = 0; c < N; c++)
      counts[c] = sums[c].count();
  }

private:
  using cells = pack<Stored, N>;
  static constexpr int in_flight = 4;
  // Tuning, on an H200. Past the end, the widest packs do better to visit -0, which changes no
  // scale and no sum. The others do better to load the last value again, and skip it.
  static constexpr bool pads = sizeof(cells) == sizeof(float4);

  __device__ cells load(uint32_t entry) const {
    return *reinterpret_cast<const cells *>(column_ + job_.code.offset<InUnits>(job_.walk, entry));
  }

  __device__ void load_group(uint32_t at, cells (&loaded)[in_flight]) const {
    cells nothing;
#pragma unroll
    for (int c = 0; c < N; c++)
      nothing.set(c, -0.0);
    uint32_t entries[in_flight];
#pragma unroll
    for (int j = 0; j < in_flight; j++)
      entries[j] = job_.sorted_entries[min(at + j, end_ - 1)];
#pragma unroll
    for (int j = 0; j < in_flight; j++)
      loaded[j] = !pads || at + j < end_ ? load(entries[j]) : nothing;
  }

  template <class Visit> __device__ void each_value(Visit visit) const {
    auto visit_pack = [&](cells values) {
#pragma unroll
      for (int c = 0; c < N; c++)
        visit(c, values.get(c));
    };
#pragma unroll 1
    for (uint32_t at = first_; at < end_; at += in_flight) {
      cells loaded[in_flight];
      load_group(at, loaded);
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        if (pads || at + j < end_)
          visit_pack(loaded[j]);
    }
    if (has_held_)
      visit_pack(held_);
  }

  const collect_job &job_;
  const stored_as<Stored> *column_;
  uint32_t first_;
  uint32_t end_;
  bool has_held_;
  cells held_;
};

template <colorsched_type Stored, int N, class Count>
__device__ void write_sums(const collect_job &job, uint32_t row, uint32_t w, uint32_t degree,
                           const uint32_t (&scales)[N], const Count (&counts)[N]) {
  pack<Stored, N> sums;
#pragma unroll
  for (int c = 0; c < N; c++)
    sums.set(c, result_of_ticks(counts[c], scales[c], Stored, job.is_mean ? degree : 0));
  pack<Stored, N>::in(job.out, row * job.out.stride, w) = sums;
}

// A thread has N neighboring cells of a short row to itself, and reads their values twice.
template <colorsched_type Stored, int N, bool InUnits>
__device__ void collect_row(const collect_job &job, uint32_t row, uint32_t w) {
  uint32_t first = job.row_start[row];
  uint32_t degree = job.degree(row);
  if (!degree || degree > longest_whole_row)
    return;
  collected_values<Stored, N, InUnits> mine(job, row, w, first, first + degree);
  uint32_t scales[N];
  typename decltype(mine)::count counts[N];
  mine.find_scales(scales);
  mine.count_ticks(scales, counts);
  write_sums<Stored>(job, row, w, degree, scales, counts);
}

template <colorsched_type Stored, int N, bool InUnits, colorsched_stage Stage>
__device__ void collect_piece(const collect_job &job, piece own, uint32_t w) {
  uint64_t cell = job.cell_of(own.row, w);
  uint32_t scales[N];
#pragma unroll
  for (int c = 0; c < N; c++)
    scales[c] = job.scales[cell + c];
  if constexpr (Stage == COLORSCHED_STAGE_ROUND) {
    if (own.first != job.row_start[own.row])
      return;
    ticks counts[N];
#pragma unroll
    for (int c = 0; c < N; c++)
      counts[c] = job.load(cell + c);
    write_sums<Stored>(job, own.row, w, job.degree(own.row), scales, counts);
  } else {
    collected_values<Stored, N, InUnits> mine(
        job, own.row, w, own.first, min(own.first + piece_values, job.row_start[own.row + 1]));
    if constexpr (Stage == COLORSCHED_STAGE_SCALES) {
      uint32_t found[N];
      mine.find_scales(found);
#pragma unroll
      for (int c = 0; c < N; c++) {
        if (found[c] > scales[c])
          atomicMax(job.scales + cell + c, found[c]);
        if (own.first == job.row_start[own.row])
          job.store(cell + c, 0);
      }
    } else {
      typename decltype(mine)::count counts[N];
      mine.count_ticks(scales, counts);
#pragma unroll
      for (int c = 0; c < N; c++)
        job.add_alone(cell + c, counts[c]);
    }
  }
}

// The first stage has blocks for the short rows too. They come first, and the pieces fill the time
// for which the longest of them outlast the others. The widest packs get 64 registers.
template <colorsched_type Stored, int N, bool InUnits, colorsched_stage Stage>
__global__ void __launch_bounds__(block_threads, sizeof(pack<Stored, N>) == sizeof(float4) ? 4 : 0)
    collect_stage(const __grid_constant__ collect_job job, unsigned blocks_for_rows) {
  uint32_t packs = job.width / N;
  if (Stage == COLORSCHED_STAGE_SCALES && blockIdx.x < blocks_for_rows) {
    if (uint32_t i = blockIdx.x * block_threads + threadIdx.x; i < job.n_cells / N)
      collect_row<Stored, N, InUnits>(job, i / packs, i % packs * N);
    return;
  }
  uint64_t end = uint64_t{*job.n_pieces} * packs;
  for (uint64_t i = (blockIdx.x - blocks_for_rows) * block_threads + threadIdx.x; i < end;
       i += (gridDim.x - blocks_for_rows) * block_threads)
    collect_piece<Stored, N, InUnits, Stage>(job, job.pieces[i / packs],
                                             static_cast<uint32_t>(i % packs) * N);
}

} // namespace colorsched::detail

#endif
