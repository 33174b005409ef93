// Sorts the entries of an order-free sum by row, in one kernel, unless a kept sort still fits.
#ifndef COLORSCHED_DEVICE_SORT_ENTRIES_CUH
#define COLORSCHED_DEVICE_SORT_ENTRIES_CUH

#include "collect.cuh"

#include <cub/block/block_scan.cuh>

namespace colorsched::detail {

// All that a sort depends on besides each entry's row. Zeros fit no job.
struct sort_key {
  uint32_t n_entries;
  uint32_t n_rows;
  uint32_t n_along;
  uint32_t per_along;
  uint32_t per_across;

  __device__ bool operator==(const sort_key &other) const {
    return n_entries == other.n_entries && n_rows == other.n_rows && n_along == other.n_along &&
           per_along == other.per_along && per_across == other.per_across;
  }
};

struct sort_header {
  sort_key key;
  uint32_t is_stale; // 0 between calls
  uint32_t n_pieces;
};

struct sort_job : collect_job {
  sort_header *header;
  int32_t *kept_rows; // per entry, or NULL if the sort is not kept
  uint32_t *ranks;
  uint32_t *block_totals;

  __device__ sort_key key() const {
    return {n_entries, static_cast<uint32_t>(sets.n_rows), walk.along.count, code.per_along,
            code.per_across};
  }
};

// Every index is read and compared, so nothing that changed one can go unnoticed.
__device__ inline void compare_rows(const sort_job &job) {
  bool is_known = job.header->key == job.key();
  bool is_stale = !is_known;
  EACH_CHUNK(chunk, 0, job.shares.count(), block_threads) {
    own_entries mine(job, chunk);
    int32_t kept[values_per_thread];
#pragma unroll
    for (int j = 0; j < values_per_thread; j++)
      kept[j] = is_known && mine.exists(j) ? job.kept_rows[mine.number(j)] : int32_t{BAD_ROW};
#pragma unroll
    for (int j = 0; j < values_per_thread; j++)
      if (mine.exists(j) && (kept[j] != mine.rows[j] || kept[j] == BAD_ROW)) {
        is_stale = true; // also for the same bad index, which must be reported again
        job.kept_rows[mine.number(j)] = mine.rows[j];
      }
  }
  if (__syncthreads_or(is_stale) && threadIdx.x == 0)
    job.header->is_stale = 1;
}

// Each block takes a range of the rows, and each thread a run of those.
__device__ inline void sum_up_degrees(const sort_job &job) {
  using scan = cub::BlockScan<uint32_t, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ scan::TempStorage room;
  constexpr int run = 4;
  int64_t n_starts = job.sets.n_rows + 1;
  int64_t each = (n_starts + gridDim.x - 1) / gridDim.x;
  int64_t first = blockIdx.x * each;
  int64_t end = min(first + each, n_starts);
  auto sum_of = [&](const uint32_t *terms, int64_t from, int64_t to) {
    uint32_t own = 0;
    for (int64_t i = from + threadIdx.x; i < to; i += block_threads)
      own += terms[i];
    uint32_t total = 0;
    scan(room).ExclusiveSum(own, own, total);
    __syncthreads();
    return total;
  };
  uint32_t in_block = sum_of(job.degrees, first, end);
  if (threadIdx.x == 0)
    job.block_totals[blockIdx.x] = in_block;
  wait_for_grid();
  uint32_t before = sum_of(job.block_totals, 0, blockIdx.x);
  for (int64_t chunk = first; chunk < end; chunk += int64_t{run} * block_threads) {
    int64_t row = chunk + int64_t{run} * threadIdx.x;
    uint32_t terms[run];
#pragma unroll
    for (int j = 0; j < run; j++)
      terms[j] = row + j < end ? job.degrees[row + j] : 0;
    uint32_t total = 0;
    scan(room).ExclusiveSum(terms, terms, total);
    __syncthreads();
#pragma unroll
    for (int j = 0; j < run; j++)
      if (row + j < end)
        job.row_start[row + j] = before + terms[j];
    before += total;
  }
}

__device__ inline void place_entries(const sort_job &job) {
  EACH_CHUNK(chunk, 0, job.shares.count(), block_threads) {
    own_entries mine(job, chunk);
    uint32_t ranks[values_per_thread];
    uint32_t starts[values_per_thread];
#pragma unroll
    for (int j = 0; j < values_per_thread; j++) {
      ranks[j] = mine.rows[j] < 0 ? 0 : job.ranks[mine.number(j)];
      starts[j] = job.row_start[max(mine.rows[j], 0)];
    }
#pragma unroll
    for (int j = 0; j < values_per_thread; j++) {
      if (mine.rows[j] < 0)
        continue;
      auto row = static_cast<uint32_t>(mine.rows[j]);
      uint32_t place = starts[j] + ranks[j];
      if (ranks[j] % piece_values == 0 && job.degree(row) > longest_whole_row)
        job.pieces[atomicAdd(job.n_pieces, 1)] = {row, place};
      job.sorted_entries[place] = job.code.of(mine.place.along(j), mine.place.across);
    }
  }
}

static __global__ void __launch_bounds__(block_threads, blocks_together)
    sort_entries(const __grid_constant__ sort_job job, word_range to_clear) {
  bool is_first = blockIdx.x == 0 && threadIdx.x == 0;
  to_clear.clear();
  if (job.kept_rows)
    compare_rows(job);
  wait_for_grid();
  if (job.kept_rows && !job.header->is_stale)
    return;
  count_entries(job, job.ranks);
  wait_for_grid();
  if (is_first) {
    *job.header = {job.key(), 0, 0};
    report_bad_index(job);
  }
  sum_up_degrees(job);
  wait_for_grid();
  place_entries(job);
}

} // namespace colorsched::detail

#endif
