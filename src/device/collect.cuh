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

// Tuning, on an H200. A thread loads this many values at a time. It reads their entries without
// looking for the end, so the sorted ones have as many to spare.
constexpr uint32_t group_values = 12;

struct piece {
  uint32_t row;
  uint32_t first; // its place among the sorted entries
};

// How 32 bits tell where an entry's value lies. They count units from the first value if they can,
// which is quickest. Otherwise they hold its two places in the walk.
struct entry_code {
  int32_t unit = 0; // its bytes fit 32 bits too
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
    if (!wants_units || common > INT32_MAX / static_cast<int64_t>(sizeof(double)) ||
        std::abs(along) * (walk.along.count - 1) + std::abs(across) * (walk.across.count - 1) >
            INT32_MAX)
      return;
    unit = static_cast<int32_t>(common);
    per_along = static_cast<uint32_t>(along);
    per_across = static_cast<uint32_t>(across);
  }

  __device__ uint32_t of(uint32_t along, uint32_t across) const {
    return along * per_along + across * per_across;
  }

  template <bool InUnits>
  __device__ int64_t bytes_to(const entry_walk &walk, uint32_t code, int32_t scalar_bytes) const {
    return InUnits
               ? int64_t{static_cast<int32_t>(code)} * (unit * scalar_bytes)
               : value_offset(&walk, code >> across_bits, code & (per_along - 1)) * scalar_bytes;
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

constexpr uint32_t scale_of_one = SCALE_OF_ZERO + EXPONENT_BIAS;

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

  // As sum_of_ticks rounds it to f32.
  __device__ static float sum_of(int64_t count, uint32_t scale) {
    float power = float_of((max(scale, least_scale) - scale_of_one + 127) << 23);
    float sum = static_cast<float>(count) * (1.0F / (int64_t{1} << F32_TICK_BITS)) * power;
    return scale == SCALE_OF_MINUS_ZERO ? -0.0F : sum;
  }

private:
  static constexpr int fine_bits = 18;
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
// what it held. They come a group at a time to the thread's own part of shared memory, where more
// can be under way than in registers. The last group is still there for the next pass.
template <colorsched_type Stored, int N, bool InUnits> class collected_values {
public:
  using T = combined_as<Stored>;
  using count = decltype(ticks_of(T{}, 0));

  __device__ collected_values(const collect_job &job, uint32_t row, uint32_t w, uint32_t first,
                              uint32_t end)
      : job_(job), column_(reinterpret_cast<const char *>(&cells::in(job.values, 0, w))),
        first_(first), end_(end), at_(first),
        has_held_(!job.replace && first == job.row_start[row]),
        held_(has_held_ ? cells::in(job.out, row * job.out.stride, w) : cells{}) {
    start_group();
  }

  __device__ void find_scales(uint32_t (&scales)[N]) {
    // With the sign turned over and moved to the end, words rise as scales do.
    using word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    word highest[N] = {};
    each_value([&](int c, T value) {
      word bits;
      memcpy(&bits, &value, sizeof bits);
      highest[c] = max(highest[c], bits << 1 | ~bits >> (8 * sizeof bits - 1));
    });
    if constexpr (sizeof(T) == sizeof(float)) { // zeros and normal values need no converting
      bool are_plain = true;
#pragma unroll
      for (int c = 0; c < N; c++) {
        uint32_t exponent = highest[c] >> 24;
        scales[c] =
            highest[c] < 2 ? SCALE_OF_MINUS_ZERO + highest[c] : scale_of_one - 127 + exponent;
        are_plain &= highest[c] < 2 || exponent - 1 < 254;
      }
      if (are_plain)
        return;
    }
#pragma unroll
    for (int c = 0; c < N; c++) {
      word bits = highest[c] >> 1 | ~highest[c] << (8 * sizeof(word) - 1);
      T largest;
      memcpy(&largest, &bits, sizeof bits);
      scales[c] = scale_of(largest);
    }
  }

  // Returns whether split_ticks serves all the scales.
  __device__ bool count_ticks(const uint32_t (&scales)[N], count (&counts)[N]) {
    bool splits = sizeof(T) == sizeof(float);
#pragma unroll
    for (int c = 0; c < N; c++) {
      splits &= split_ticks::serves(scales[c]);
      counts[c] = 0;
    }
    if (!splits) {
      each_value([&](int c, T value) { counts[c] += ticks_of(value, scales[c]); });
      return false;
    }
    split_ticks sums[N];
#pragma unroll
    for (int c = 0; c < N; c++)
      sums[c] = split_ticks(scales[c]);
    each_value([&](int c, T value) { sums[c].add(static_cast<float>(value)); });
#pragma unroll
    for (int c = 0; c < N; c++)
      counts[c] = sums[c].count();
    return true;
  }

private:
  using cells = pack<Stored, N>;

  __device__ static cells &room(uint32_t j) {
    __shared__ cells all[group_values][block_threads];
    return all[j][threadIdx.x];
  }

  __device__ void start_group() const {
    const uint32_t *sorted = job_.sorted_entries + at_;
    int64_t places[group_values];
#pragma unroll
    for (uint32_t j = 0; j < group_values; j++)
      places[j] = job_.code.bytes_to<InUnits>(job_.walk, sorted[j], sizeof *held_.at);
#pragma unroll
    for (uint32_t j = 0; j < group_values; j++) {
      if (j >= end_ - at_)
        continue;
      const auto *from = reinterpret_cast<const cells *>(column_ + places[j]);
      if constexpr (sizeof(cells) < sizeof(uint32_t))
        room(j) = *from;
      else
        start_copy(&room(j), from);
    }
  }

  template <class Visit> __device__ void each_value(Visit visit) {
    auto visit_pack = [&](cells values) {
#pragma unroll
      for (int c = 0; c < N; c++)
        visit(c, values.get(c));
    };
    for (uint32_t left = end_ - first_;;) {
      uint32_t n = min(group_values, end_ - at_);
      finish_copies();
#pragma unroll 2
      for (uint32_t j = 0; j < n; j++)
        visit_pack(room(j));
      left -= n;
      if (!left)
        break;
      at_ = at_ + n == end_ ? first_ : at_ + n;
      start_group();
    }
    if (has_held_)
      visit_pack(held_);
  }

  const collect_job &job_;
  const char *column_;
  uint32_t first_;
  uint32_t end_;
  uint32_t at_; // the first place of the group
  bool has_held_;
  cells held_;
};

template <colorsched_type Stored, int N, class Count>
__device__ void write_sums(const collect_job &job, uint32_t row, uint32_t w, uint32_t degree,
                           const uint32_t (&scales)[N], const Count (&counts)[N],
                           bool are_split = false) {
  pack<Stored, N> sums;
  if (Stored == COLORSCHED_F32 && are_split && !job.is_mean) {
#pragma unroll
    for (int c = 0; c < N; c++)
      sums.set(c, split_ticks::sum_of(static_cast<int64_t>(counts[c]), scales[c]));
  } else {
#pragma unroll
    for (int c = 0; c < N; c++)
      sums.set(c, result_of_ticks(counts[c], scales[c], Stored, job.is_mean ? degree : 0));
  }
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
  bool are_split = mine.count_ticks(scales, counts);
  write_sums<Stored>(job, row, w, degree, scales, counts, are_split);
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

// For the blocks from `first_block` on.
template <colorsched_type Stored, int N, bool InUnits, colorsched_stage Stage>
__device__ void collect_pieces(const collect_job &job, unsigned first_block) {
  uint32_t packs = job.width / N;
  uint64_t end = uint64_t{*job.n_pieces} * packs;
  for (uint64_t i = (blockIdx.x - first_block) * block_threads + threadIdx.x; i < end;
       i += (gridDim.x - first_block) * block_threads)
    collect_piece<Stored, N, InUnits, Stage>(job, job.pieces[i / packs],
                                             static_cast<uint32_t>(i % packs) * N);
}

// The blocks for the short rows come first. Those that find the scales of the long ones fill the
// time for which the longest of the short outlast the others. The widest packs get 64 registers.
template <colorsched_type Stored, int N, bool InUnits>
__global__ void __launch_bounds__(block_threads, sizeof(pack<Stored, N>) == sizeof(float4) ? 4 : 0)
    collect_rows(const __grid_constant__ collect_job job, unsigned blocks_for_rows) {
  uint32_t packs = job.width / N;
  if (blockIdx.x >= blocks_for_rows)
    collect_pieces<Stored, N, InUnits, COLORSCHED_STAGE_SCALES>(job, blocks_for_rows);
  else if (uint32_t i = blockIdx.x * block_threads + threadIdx.x; i < job.n_cells / N)
    collect_row<Stored, N, InUnits>(job, i / packs, i % packs * N);
}

template <colorsched_type Stored, int N, bool InUnits>
__global__ void __launch_bounds__(block_threads, blocks_together)
    finish_long_rows(const __grid_constant__ collect_job job) {
  if (!*job.n_pieces)
    return;
  collect_pieces<Stored, N, InUnits, COLORSCHED_STAGE_TICKS>(job, 0);
  wait_for_grid();
  collect_pieces<Stored, N, InUnits, COLORSCHED_STAGE_ROUND>(job, 0);
}

} // namespace colorsched::detail

#endif
