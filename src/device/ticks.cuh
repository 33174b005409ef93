// The kernels of an order-free sum. They find each cell's scale, add its ticks, and round them.
#ifndef COLORSCHED_DEVICE_TICKS_CUH
#define COLORSCHED_DEVICE_TICKS_CUH

#include "bad_index.cuh"
#include "bands.cuh"
#include "order_free/ticks.h"
#include "together.cuh"

namespace colorsched::detail {

constexpr uint32_t no_cell = UINT32_MAX;

// Tuning, on an H100. A block takes a chunk at a time, with a bundle's component for each thread.
// Several chunks share the cost of clearing and emptying a cache.
constexpr int cached_chunks = 2;

// A cell's ticks lie in one signed limb, or in an unsigned one of `low_bits` and a signed one
// above.
struct tick_job : scatter_job {
  bundles shares;
  int n_limbs;
  int low_bits;

  __host__ __device__ int64_t n_threads() const { return int64_t{shares.count()} * width; }

  __device__ ticks load(uint64_t cell) const {
    if (n_limbs == 1)
      return static_cast<int64_t>(limbs[cell]);
    return ticks{static_cast<int64_t>(limbs[2 * cell + 1])} * (int64_t{1} << low_bits) +
           limbs[2 * cell];
  }

  __device__ uint64_t low_limb(ticks count) const {
    return static_cast<uint64_t>(count) &
           (n_limbs == 1 ? UINT64_MAX : (uint64_t{1} << low_bits) - 1);
  }

  __device__ uint64_t high_limb(ticks count) const {
    return static_cast<uint64_t>(count) >> low_bits | static_cast<uint64_t>(count >> 64)
                                                          << (64 - low_bits);
  }

  __device__ void store(uint64_t cell, ticks count) const {
    limbs[n_limbs * cell] = low_limb(count);
    if (n_limbs == 2)
      limbs[2 * cell + 1] = high_limb(count);
  }

  __device__ void add_alone(uint64_t cell, ticks count) const {
    auto *words = reinterpret_cast<unsigned long long *>(limbs) + n_limbs * cell;
    atomicAdd(words, low_limb(count));
    if (n_limbs == 2)
      atomicAdd(words + 1, high_limb(count));
  }

  // For a whole warp. Neighboring lanes take the two limbs of one cell, which so make one request.
  __device__ void add(uint32_t cell, ticks count) const {
    auto *words = reinterpret_cast<unsigned long long *>(limbs);
    if (n_limbs == 1) {
      if (cell != no_cell)
        atomicAdd(words + cell, low_limb(count));
      return;
    }
    if (__all_sync(whole_warp, cell == no_cell))
      return;
    unsigned odd = threadIdx.x % 2;
    uint64_t own = odd ? high_limb(count) : low_limb(count);
    uint64_t other = __shfl_xor_sync(whole_warp, odd ? low_limb(count) : high_limb(count), 1);
    uint32_t other_cell = __shfl_xor_sync(whole_warp, cell, 1);
#pragma unroll
    for (unsigned turn = 0; turn < 2; turn++)
      if (uint32_t to = turn == odd ? cell : other_cell; to != no_cell)
        atomicAdd(words + 2 * uint64_t{to} + odd, turn == odd ? own : other);
  }
};

// A cell's word among the scales. Its high half may have the scale of what the cell held, apart
// from that of its values, so that an untouched cell still shows.
struct scale_word {
  uint32_t bits;

  __device__ static uint32_t for_held(uint32_t scale) { return scale << 16; }
  __device__ uint32_t of_values() const { return bits & UINT16_MAX; }
  __device__ uint32_t with_values(uint32_t scale) const { return bits - of_values() + scale; }
  __device__ uint32_t highest() const { return max(bits >> 16, of_values()); }
};

__device__ inline ticks ticks_of(double value, uint32_t scale) { return f64_ticks(value, scale); }
__device__ inline int64_t ticks_of(float value, uint32_t scale) { return f32_ticks(value, scale); }

__device__ inline void note_bad_entry(const scatter_job &job, uint32_t along, uint32_t across) {
  atomicMax(&job.report->bad_entry, key_of_entry(entry_at(&job.walk, &job.sets, along, across)));
}

__device__ inline int32_t checked_row(const scatter_job &job, uint32_t along, uint32_t across) {
  int32_t row = row_at(&job, along, across);
  if (row == BAD_ROW)
    note_bad_entry(job, along, across);
  return row;
}

// It leaves the caches to the scales and the limbs.
template <class T> __device__ T read_once(const T *address) {
#ifdef __CUDA_ARCH__
  return __ldcs(address);
#else
  return *address;
#endif
}

// A thread's part of the chunk that starts at thread `first` of the whole walk.
template <class T, class Index> class own_values {
public:
  uint32_t cells[values_per_thread];
  T values[values_per_thread];

  __device__ own_values(const tick_job &job, int64_t first) : job_(job) {
    uint32_t width = job.width;
    auto number = static_cast<uint32_t>(first) + threadIdx.x;
    uint32_t w = 0;
    if (width > 1) {
      w = static_cast<uint32_t>(first % width) + threadIdx.x;
      number = static_cast<uint32_t>(first / width) + w / width;
      w %= width;
    }
    mine_ = job.shares[number];
    read(indices_, job.sets.indices, index_offset(&job.walk, 0, mine_.across),
         job.walk.along.index_stride, Index{-1});
    if (sizeof(T) == sizeof(float) && is_half(job.stored)) {
      uint16_t halves[values_per_thread];
      read_values(halves, w);
#pragma unroll
      for (int j = 0; j < values_per_thread; j++)
        values[j] = widen_half(job.stored, halves[j]);
    } else {
      read_values(values, w);
    }
    using unsigned_index = std::make_unsigned_t<Index>;
#pragma unroll
    for (int j = 0; j < values_per_thread; j++) {
      unsigned_index row = static_cast<unsigned_index>(indices_[j]) - job.sets.base;
      cells[j] = row < static_cast<unsigned_index>(job.sets.n_rows)
                     ? static_cast<uint32_t>(row) * width + w
                     : no_cell;
    }
  }

  __device__ void note_bad_entries() const {
#pragma unroll
    for (int j = 0; j < values_per_thread; j++)
      if (cells[j] == no_cell && exists(j) && row_of_index(&job_.sets, indices_[j]) == BAD_ROW)
        note_bad_entry(job_, mine_.along(j), mine_.across);
  }

private:
  __device__ bool exists(int j) const { return mine_.along(j) < job_.walk.along.count; }

  template <class Item>
  __device__ void read(Item (&items)[values_per_thread], const void *array, int64_t offset,
                       int64_t stride, Item otherwise) const {
    const Item *at = static_cast<const Item *>(array) + (offset + mine_.first * stride);
    int64_t step = mine_.step * stride;
#pragma unroll
    for (int j = 0; j < values_per_thread; j++, at += step)
      items[j] = exists(j) ? read_once(at) : otherwise;
  }

  template <class Item>
  __device__ void read_values(Item (&items)[values_per_thread], uint32_t w) const {
    read(items, scalar_in(&job_.values, sizeof(Item), 0, w),
         value_offset(&job_.walk, 0, mine_.across), job_.walk.along.value_stride, Item{});
  }

  const tick_job &job_;
  bundle mine_;
  Index indices_[values_per_thread];
};

#define EACH_CHUNK(chunk, first, end, size)                                                        \
  for (int64_t chunk = (first) + int64_t{blockIdx.x} * (size); (chunk) < (end);                    \
       (chunk) += int64_t{gridDim.x} * (size))

// The cells that hold the lines of a cache in shared memory. The first to claim a line keeps it.
struct cache_lines {
  static constexpr int lines = 1024;
  uint32_t cells[lines];

  // Four neighboring cells stay together, and so reach memory together.
  __device__ static uint32_t line_of(uint32_t cell) {
    return __umulhi(cell / 4 * 0x9E3779B1U, lines / 4) * 4 + cell % 4;
  }

  // Returns the cell that held the line before.
  __device__ uint32_t claim(uint32_t cell) {
    return atomicCAS(cells + line_of(cell), no_cell, cell);
  }

  // For a whole block, to start with. Whether even a few of its threads share a cell, in whatever
  // order they come. Where they do not, a cache costs more than it saves.
  __device__ bool cells_recur(uint32_t cell) {
    for (int line = static_cast<int>(threadIdx.x); line < lines; line += block_threads)
      cells[line] = no_cell;
    __syncthreads();
    return __syncthreads_count(cell != no_cell && claim(cell) == cell) > block_threads / 16;
  }
};

template <class T, class Index> __device__ void raise_scales(const tick_job &job) {
  constexpr unsigned blocks_per_sample = 64;
  __shared__ cache_lines sample;
  EACH_CHUNK(chunk, 0, job.n_threads(), block_threads) {
    own_values<T, Index> mine(job, chunk);
    mine.note_bad_entries();
    // The later a scale is read, the more likely it needs no atomic.
#pragma unroll
    for (int j = 0; j < values_per_thread; j++) {
      if (mine.cells[j] == no_cell)
        continue;
      scale_word seen{job.scales[mine.cells[j]]};
      if (uint32_t scale = scale_of(mine.values[j]); seen.of_values() < scale)
        atomicMax(job.scales + mine.cells[j], seen.with_values(scale));
    }
    if (blockIdx.x % blocks_per_sample == 0 && sample.cells_recur(mine.cells[0]) &&
        threadIdx.x == 0)
      job.report->has_locality = 1;
  }
}

template <class T, class Index>
__global__ void __launch_bounds__(block_threads) find_scales(const __grid_constant__ tick_job job) {
  raise_scales<T, Index>(job);
}

// For stages with a thread per bundle: its entries in the chunk that starts at bundle `first`.
class own_entries {
public:
  bundle place;
  int32_t rows[values_per_thread];

  __device__ own_entries(const tick_job &job, int64_t first)
      : place(job.shares[static_cast<uint32_t>(first) + threadIdx.x]),
        n_along_(job.walk.along.count) {
#pragma unroll
    for (int j = 0; j < values_per_thread; j++)
      rows[j] = exists(j) ? row_at(&job, place.along(j), place.across) : int32_t{SKIPPED_ROW};
  }

  __device__ bool exists(int j) const { return place.along(j) < n_along_; }

  // Under the count of entries, and side by side in a band.
  __device__ uint32_t number(int j) const { return place.across * n_along_ + place.along(j); }

private:
  uint32_t n_along_;
};

// Unless NULL, `ranks` gets a number for each entry among those of its row, in no fixed order.
__device__ inline void count_entries(const tick_job &job, uint32_t *ranks) {
  EACH_CHUNK(chunk, 0, job.shares.count(), block_threads) {
    own_entries mine(job, chunk);
    unsigned equal[values_per_thread];
    uint32_t firsts[values_per_thread];
    unsigned lanes_below = (1U << threadIdx.x % warp_threads) - 1;
#pragma unroll
    for (int j = 0; j < values_per_thread; j++) {
      equal[j] = __match_any_sync(whole_warp, mine.rows[j]);
      bool leads = mine.rows[j] >= 0 && !(equal[j] & lanes_below);
      firsts[j] = leads ? atomicAdd(job.degrees + mine.rows[j], __popc(equal[j])) : 0;
    }
#pragma unroll
    for (int j = 0; j < values_per_thread; j++) {
      uint32_t first = __shfl_sync(whole_warp, firsts[j], __ffs(static_cast<int>(equal[j])) - 1);
      if (mine.rows[j] == BAD_ROW)
        note_bad_entry(job, mine.place.along(j), mine.place.across);
      else if (ranks && mine.rows[j] >= 0)
        ranks[mine.number(j)] = first + __popc(equal[j] & lanes_below);
    }
  }
}

static __global__ void count_degrees(const __grid_constant__ tick_job job) {
  count_entries(job, nullptr);
}

// For one thread of a later kernel.
__device__ inline void report_bad_index(const scatter_job &job) {
  note_bad_index(&job);
  if (uint32_t key = job.report->bad_entry;
      key && job.sets.on_bad_index == COLORSCHED_ON_BAD_ASSERT)
    assert_on_entry(job.sets, entry_of_key(key));
}

// What a cell held counts toward its scale. `open` notes that for all cells before any value is
// seen. `begin` does so afterward, for the touched ones: less memory, but a stage of its own.
enum class cell_step { open, begin, carry, finish };

template <class T> __device__ void step_cells(const tick_job &job, cell_step step) {
  for (uint64_t cell = blockIdx.x * block_threads + threadIdx.x; cell < job.n_cells;
       cell += gridDim.x * block_threads) {
    uint32_t row = static_cast<uint32_t>(cell) / job.width;
    void *out =
        scalar_of_row(&job, real_bytes(job.stored), row, static_cast<uint32_t>(cell) % job.width);
    auto held = [&] { return static_cast<T>(job.replace ? -0.0 : load_real(job.stored, out)); };
    if (step == cell_step::open) {
      job.store(cell, 0);
      job.scales[cell] = scale_word::for_held(scale_of(held()));
      continue;
    }
    scale_word word{job.scales[cell]};
    uint32_t scale = word.of_values() ? word.highest() : uint32_t{SCALE_OF_NOTHING};
    T old = scale && step != cell_step::carry ? held() : T{};
    if (step == cell_step::begin) {
      if (scale || job.is_staged)
        job.store(cell, 0);
      if (scale && scale < scale_of(old))
        job.scales[cell] = scale_of(old);
    } else if (scale && step == cell_step::carry) {
      job.store(cell, job.load(cell));
    } else if (scale) {
      store_real(job.stored, out,
                 result_of_ticks(job.load(cell) + ticks_of(old, scale), scale, job.stored,
                                 job.is_mean ? job.degrees[row] : 0));
    }
  }
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    visit_cells(const __grid_constant__ tick_job job, cell_step step) {
  if (step == cell_step::begin && !job.is_staged && blockIdx.x == 0 && threadIdx.x == 0)
    report_bad_index(job);
  step_cells<T>(job, step);
}

// Ticks for one cell meet in a cache in shared memory, where only 32-bit additions are quick. Which
// meet there depends on timing, and their sum does not.
template <class T> struct tick_cache : cache_lines {
  // Words of one signed number. Each has room for all the cached values, so none carries; but for
  // f64 the first takes 32 bits and does, which saves a fourth.
  static constexpr bool carries = sizeof(T) == sizeof(double);
  static constexpr int n_pieces = carries ? 3 : 2;
  static constexpr int piece_bits = 20;
  static constexpr int first_bits = carries ? 32 : piece_bits;
  uint32_t pieces[n_pieces][lines];

  __device__ void clear_ticks() {
    for (int line = static_cast<int>(threadIdx.x); line < lines; line += block_threads)
      for (auto &piece : pieces)
        piece[line] = 0;
  }

  template <class Count> __device__ bool takes(uint32_t cell, Count count) {
    uint32_t line = line_of(cell);
    uint32_t held = claim(cell);
    if (held != no_cell && held != cell)
      return false;
    auto low = static_cast<uint32_t>(count);
    if constexpr (carries) {
      uint32_t carry = atomicAdd(pieces[0] + line, low) + low < low;
      atomicAdd(pieces[1] + line, static_cast<uint32_t>(count >> 32) % (1U << piece_bits) + carry);
    } else {
      atomicAdd(pieces[0] + line, low % (1U << piece_bits));
    }
    atomicAdd(pieces[n_pieces - 1] + line,
              static_cast<uint32_t>(count >> (first_bits + (n_pieces - 2) * piece_bits)));
    return true;
  }

  __device__ void empty_into(const tick_job &job) const {
    for (int line = static_cast<int>(threadIdx.x); line < lines; line += block_threads) {
      ticks count = static_cast<int32_t>(pieces[n_pieces - 1][line]);
#pragma unroll
      for (int p = n_pieces - 2; p >= 0; p--)
        count = count * (int64_t{1} << (p ? piece_bits : first_bits)) + pieces[p][line];
      job.add(cells[line], count);
    }
  }
};

// Without locality, each pass takes a range of cells whose limbs stay in the L2 cache.
struct cell_range {
  uint32_t first;
  uint32_t count;
};

// `first` and `end` count threads. Only the last batch ends within a chunk.
template <class T, class Index>
__device__ void add_to_limbs(const tick_job &job, int64_t first, int64_t end, cell_range range) {
  __shared__ tick_cache<T> cache;
  if (range.count < job.n_cells && job.report->has_locality) {
    if (range.first)
      return;
    range.count = job.n_cells;
  }
  EACH_CHUNK(start, first, end, int64_t{cached_chunks} * block_threads) {
    bool caches = false;
#pragma unroll 1
    for (int64_t chunk = start; chunk < min(end, start + int64_t{cached_chunks} * block_threads);
         chunk += block_threads) {
      own_values<T, Index> mine(job, chunk);
      uint32_t scales[values_per_thread];
#pragma unroll
      for (int j = 0; j < values_per_thread; j++) {
        if (mine.cells[j] - range.first >= range.count)
          mine.cells[j] = no_cell;
        scales[j] = mine.cells[j] == no_cell ? uint32_t{SCALE_OF_ZERO}
                                             : scale_word{job.scales[mine.cells[j]]}.highest();
      }
      if (chunk == start) {
        cache.clear_ticks();
        caches = cache.cells_recur(mine.cells[0]);
      }
#pragma unroll
      for (int j = 0; j < values_per_thread; j++) {
        auto count = ticks_of(mine.values[j], scales[j]);
        uint32_t cell = mine.cells[j];
        job.add(caches && cell != no_cell && cache.takes(cell, count) ? no_cell : cell, count);
      }
    }
    if (caches) {
      __syncthreads();
      cache.empty_into(job);
    }
  }
}

template <class T, class Index>
__global__ void __launch_bounds__(block_threads)
    add_ticks(const __grid_constant__ tick_job job, int64_t first, int64_t end, cell_range range) {
  add_to_limbs<T, Index>(job, first, end, range);
}

// All stages, for a job of one batch and one range.
template <class T, class Index>
__global__ void __launch_bounds__(block_threads, blocks_together)
    sum_at_once(const __grid_constant__ tick_job job, word_range to_clear) {
  to_clear.clear();
  step_cells<T>(job, cell_step::open);
  wait_for_grid();
  if (job.degrees)
    count_entries(job, nullptr);
  raise_scales<T, Index>(job);
  wait_for_grid();
  if (blockIdx.x == 0 && threadIdx.x == 0)
    report_bad_index(job);
  add_to_limbs<T, Index>(job, 0, job.n_threads(), {0, job.n_cells});
  wait_for_grid();
  step_cells<T>(job, cell_step::finish);
}

} // namespace colorsched::detail

#endif
