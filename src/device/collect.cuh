// The kernels of an order-free sum of wide rows, for which sorting the entries costs less than
// atomics do.
#ifndef COLORSCHED_DEVICE_COLLECT_CUH
#define COLORSCHED_DEVICE_COLLECT_CUH

#include "packs.cuh"
#include "quick/queue.h"
#include "ticks.cuh"

namespace colorsched::detail {

// Tuning, on an H100. A thread keeps this many of a row's values, and reads the others twice.
constexpr int kept_values = 4;

static __global__ void list_entries(const __grid_constant__ scatter_job job, keyed_items listed) {
  uint32_t entry = blockIdx.x * block_threads + threadIdx.x;
  if (entry >= job.n_entries)
    return;
  int32_t row = checked_row(job, entry, index_of_entry(&job.sets, entry));
  listed.keys[entry] = row < 0 ? static_cast<uint32_t>(job.sets.n_rows) : row;
  listed.items[entry] = entry;
}

static __global__ void find_row_starts(const uint32_t *sorted_rows, uint32_t n_entries,
                                       uint32_t n_rows, uint32_t *row_start) {
  uint32_t row = blockIdx.x * block_threads + threadIdx.x;
  if (row <= n_rows)
    row_start[row] = count_below(sorted_rows, n_entries, row);
}

// A thread has N neighboring cells of a short row to itself. For N above 1 the values are evenly
// spaced.
template <colorsched_type Stored, int N>
__global__ void __launch_bounds__(block_threads)
    collect_rows(const __grid_constant__ tick_job job) {
  using T = combined_as<Stored>;
  using word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  using cells = pack<Stored, N>;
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
  cells old;
  for (int c = 0; c < N; c++)
    old.set(c, -0.0);
  if (!job.replace)
    old = out;
  cells kept[kept_values];
#pragma unroll
  for (int j = 0; j < kept_values; j++)
    if (first + j < end)
      kept[j] = load(first + j);
  auto each_pack = [&](auto visit) {
    visit(old);
#pragma unroll
    for (int j = 0; j < kept_values; j++)
      if (first + j < end)
        visit(kept[j]);
#pragma unroll 8
    for (uint32_t at = first + kept_values; at < end; at++)
      visit(load(at));
  };
  // With the sign turned over and moved to the end, words rise as scales do.
  word highest[N] = {};
  each_pack([&](cells values) {
#pragma unroll
    for (int c = 0; c < N; c++) {
      T value = values.get(c);
      word bits;
      memcpy(&bits, &value, sizeof bits);
      highest[c] = max(highest[c], bits << 1 | ~bits >> (8 * sizeof bits - 1));
    }
  });
  uint32_t scales[N];
#pragma unroll
  for (int c = 0; c < N; c++) {
    word bits = highest[c] >> 1 | ~highest[c] << (8 * sizeof(word) - 1);
    T largest;
    memcpy(&largest, &bits, sizeof bits);
    scales[c] = scale_of(largest);
  }
  decltype(ticks_of(T{}, 0)) counts[N] = {};
  each_pack([&](cells values) {
#pragma unroll
    for (int c = 0; c < N; c++)
      counts[c] += ticks_of(values.get(c), scales[c]);
  });
#pragma unroll
  for (int c = 0; c < N; c++)
    old.set(c, result_of_ticks(counts[c], scales[c], Stored, job.is_mean ? end - first : 0));
  out = old;
}

} // namespace colorsched::detail

#endif
