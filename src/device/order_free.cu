// The order-free scatter on a GPU: its workspace, and which kernels run.
//
// A first pass finds each cell's scale by an atomic maximum. A second adds the ticks to one or two
// 64-bit limbs by atomics, through a cache in shared memory where rows recur. How the limbs divide
// a sum depends on the count of entries, but the sum does not. Without locality, limbs that outgrow
// the L2 cache take a pass per range of rows.
//
// The entries of wide rows are sorted by counting instead. A thread then collects a short row, or a
// piece of a long one, and only the pieces meet by atomics. The sort is one cooperative kernel, and
// so is all of a small sum of narrow rows.
#include "collect.cuh"
#include "combine.cuh"
#include "sort_entries.cuh"
#include "support/error.h"

#include <algorithm>

namespace colorsched::detail {
namespace {

// Tuning, on an H100. From this many bytes on, rows are sorted and collected. The kernels for
// pieces often find none, so they get few blocks.
constexpr size_t wide_row_bytes = 32;
constexpr size_t pack_bytes = 8;
constexpr unsigned most_blocks = 1 << 20;
constexpr unsigned blocks_for_pieces = 1056;

// Tuning, on an H200. From this width on, packs of four f32 take up to a tenth less time.
constexpr uint32_t width_for_fours = 16;

// Tuning, on an H200. Up to these counts, one kernel runs all stages of a sum.
constexpr int64_t most_values_at_once = 1 << 22;
constexpr int64_t most_cells_at_once = 1 << 20;

// For wide rows it does so up to these sizes. There a sort is quicker by a third if the rows are
// alike, and takes two thirds longer if a few have most of the entries.
constexpr int64_t most_wide_value_bytes = 8 << 20;
constexpr int64_t most_wide_cell_bytes = 2 << 20;

// Limbs of this many bytes stay in the L2 cache. Each range of them reads all values again.
constexpr int64_t range_bytes = 16 << 20;
constexpr int64_t most_ranges = 4;
constexpr unsigned blocks_for_later_ranges = 4224; // which have nothing to do if there is locality

// Below these counts of entries, one limb holds f32's ticks, and two need no carrying. Past the
// second, the low limbs are carried after each batch.
constexpr uint32_t one_limb_entries = (1 << 27) - 1;
constexpr uint32_t one_batch_entries = 1 << 28;
constexpr int one_batch_low_bits = 36;
constexpr int64_t batch_entries = 1 << 24;

struct arrays {
  sort_job job;
  size_t zeroed_bytes;
  size_t bytes;
};

// Hands out neighboring arrays. It also counts their bytes where there is no memory yet.
struct layout {
  uintptr_t start;
  size_t bytes = 0;

  template <class Item> Item *take(size_t count) {
    constexpr size_t sector = 32;
    uintptr_t address = start + bytes;
    bytes += count * sizeof(Item) + sector;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): to count bytes, there is no pointer to add to
    return reinterpret_cast<Item *>((address + sector - 1) / sector * sector);
  }
};

bool is_wide(const scatter_job &job) {
  return needs_ticks(&job) && !job.is_staged &&
         job.width * colorsched_type_size(job.type) >= wide_row_bytes;
}

int64_t scalars_in(const scatter_job &job, int64_t bytes) {
  return bytes / static_cast<int64_t>(colorsched_type_size(job.type));
}

bool is_sorted(const scatter_job &job) {
  return is_wide(job) &&
         (job.kept_sort || job.n_cells > scalars_in(job, most_wide_cell_bytes) ||
          int64_t{job.n_entries} * job.width > scalars_in(job, most_wide_value_bytes));
}

bool is_batched(const scatter_job &job) {
  return job.is_staged || job.n_entries >= one_batch_entries;
}

// None of it depends on the width or the type, so a kept sort serves them all.
void lay_out_sort(sort_job &job, layout &memory) {
  job.header = memory.take<sort_header>(1);
  job.n_pieces = &job.header->n_pieces;
  job.pieces = memory.take<piece>(job.n_entries / piece_values + job.n_entries / longest_whole_row);
  job.sorted_entries = memory.take<uint32_t>(size_t{job.n_entries} + group_values);
}

// What starts as zeros comes first, so that it is cleared with the report.
arrays lay_out(const scatter_job &job, bool sorts) {
  arrays made{};
  layout workspace{reinterpret_cast<uintptr_t>(job.report) + sizeof *job.report};
  static_cast<scatter_job &>(made.job) = job;
  made.job.n_limbs =
      job.type == COLORSCHED_F32 && job.n_entries < one_limb_entries && !job.is_staged ? 1 : 2;
  made.job.low_bits = is_batched(job) ? STAGED_LOW_BITS : one_batch_low_bits;
  if (job.is_staged || (!needs_ticks(&job) && !is_half(job.stored)))
    return made;
  if (job.is_mean || sorts)
    made.job.degrees = workspace.take<uint32_t>(job.sets.n_rows + 1);
  size_t n_cells = sorts ? size_t{job.n_entries / longest_whole_row} * job.width : job.n_cells;
  made.job.scales = workspace.take<uint32_t>(n_cells);
  made.zeroed_bytes = workspace.bytes;
  if (needs_ticks(&job))
    made.job.limbs = workspace.take<uint64_t>(n_cells * made.job.n_limbs);
  if (sorts) {
    made.job.ranks = workspace.take<uint32_t>(job.n_entries);
    made.job.block_totals = workspace.take<uint32_t>(most_blocks_together);
    made.job.row_start = made.job.degrees; // once they are summed up
    lay_out_sort(made.job, workspace);
  }
  made.bytes = workspace.bytes;
  if (sorts && job.kept_sort) {
    layout kept{reinterpret_cast<uintptr_t>(job.kept_sort)};
    lay_out_sort(made.job, kept);
    made.job.row_start = kept.take<uint32_t>(job.sets.n_rows + 1);
    made.job.kept_rows = kept.take<int32_t>(job.n_entries);
  }
  return made;
}

__global__ void finish_report(const __grid_constant__ scatter_job job) { report_bad_index(job); }

// NOLINTNEXTLINE(bugprone-macro-parentheses): template arguments
#define COMBINER(OP, op, identity, on_reals, on_integers, TYPE) combine_values<operation<TYPE, OP>>,
#define COMBINERS_OF(TYPE, ...) {COLORSCHED_DETAIL_OPS(COMBINER, TYPE)},
void (*const combiners[][COLORSCHED_DETAIL_N_OPS])(tick_job, bool) = {
    COLORSCHED_DETAIL_TYPES(COMBINERS_OF, )};

// Each kernel here starts when the last has ended.
template <class Kernel, class... Arguments>
void run(queue &to, Kernel kernel, int64_t blocks, const Arguments &...arguments) {
  const colorsched_detail_call no_runner{};
  launcher launch(no_runner, static_cast<cudaStream_t>(to.stream), to.error);
  if (to.status)
    return;
  launch(kernel, {static_cast<unsigned>(blocks)}, arguments...);
  to.status = launch.status();
}

template <colorsched_type Stored, int N, bool InUnits>
void collect_packs(queue &to, const collect_job &job) {
  unsigned for_rows = blocks_for(job.n_cells / N, block_threads);
  int64_t most_pieces = job.n_entries > longest_whole_row ? job.n_entries / piece_values : 0;
  unsigned for_pieces =
      std::min(blocks_for(most_pieces * (job.width / N), block_threads), blocks_for_pieces);
  run(to, collect_rows<Stored, N, InUnits>, for_rows + for_pieces, job, for_rows);
  if (for_pieces)
    run_together(to, finish_long_rows<Stored, N, InUnits>, for_pieces, job);
}

template <colorsched_type Stored, int N> bool has_packs(const collect_job &job) {
  return pack<Stored, N>::fill(job.values, job.width) && pack<Stored, N>::fill(job.out, job.width);
}

template <colorsched_type Stored> void collect(queue &to, sort_job job, word_range to_clear) {
  constexpr int most = pack_bytes / sizeof(stored_as<Stored>);
  job.code = entry_code(job.walk, has_packs<Stored, most>(job));
  int64_t n_threads = std::max<int64_t>(job.shares.count(), job.sets.n_rows / values_per_thread);
  run_together(to, sort_entries, blocks_for(n_threads, block_threads), job, to_clear);
  if constexpr (Stored == COLORSCHED_F32)
    if (job.code.unit && job.width >= width_for_fours && has_packs<Stored, 4>(job)) {
      collect_packs<Stored, 4, true>(to, job);
      return;
    }
  (job.code.unit ? collect_packs<Stored, most, true> : collect_packs<Stored, 1, false>)(to, job);
}

uint32_t cells_per_range(const tick_job &job) {
  int64_t bytes = int64_t{job.n_cells} * job.n_limbs * static_cast<int64_t>(sizeof *job.limbs);
  int64_t ranges = (bytes + range_bytes - 1) / range_bytes;
  bool pays = ranges > 1 && ranges <= most_ranges && job.n_entries >= 4 * job.sets.n_rows;
  return pays ? blocks_for(job.n_cells, static_cast<int>(ranges)) : job.n_cells;
}

template <class T, class Index> void sum(queue &to, const tick_job &job) {
  auto blocks = [](int64_t items, int each) {
    return std::clamp<int64_t>((items + each - 1) / each, 1, most_blocks);
  };
  auto visit = [&](cell_step step) {
    run(to, visit_cells<T>, blocks(job.n_cells, block_threads), job, step);
  };
  int64_t n_threads = job.n_threads();
  if (runs_stage(&job, COLORSCHED_STAGE_SCALES) && n_threads)
    run(to, find_scales<T, Index>, blocks(n_threads, block_threads), job);
  if (runs_stage(&job, COLORSCHED_STAGE_TICKS)) {
    visit(cell_step::begin);
    int64_t batch = is_batched(job) ? batch_entries / values_per_thread * job.width : n_threads;
    uint32_t range = cells_per_range(job);
    for (int64_t first = 0; first < n_threads; first += batch) {
      int64_t end = std::min(first + batch, n_threads);
      for (int64_t cell = 0; cell < job.n_cells; cell += range) {
        int64_t most = cell ? blocks_for_later_ranges : most_blocks;
        run(to, add_ticks<T, Index>,
            std::min(blocks(end - first, cached_chunks * block_threads), most), job, first, end,
            cell_range{static_cast<uint32_t>(cell),
                       static_cast<uint32_t>(std::min<int64_t>(range, job.n_cells - cell))});
      }
      if (is_batched(job))
        visit(cell_step::carry);
    }
  }
  if (runs_stage(&job, COLORSCHED_STAGE_ROUND))
    visit(cell_step::finish);
}

bool is_summed_at_once(const scatter_job &job) {
  return needs_ticks(&job) && !job.is_staged && job.n_cells <= most_cells_at_once &&
         int64_t{job.n_entries} * job.width <= most_values_at_once;
}

template <class T, class Index>
void sum_small(queue &to, const tick_job &job, word_range to_clear) {
  int64_t n_threads = std::max<int64_t>(job.n_threads(), job.n_cells);
  to_clear.count = job.scales - to_clear.first; // the kernel gives those their own start
  run_together(to, sum_at_once<T, Index>, blocks_for(n_threads, block_threads), job, to_clear);
}

// Calls `run` with a value of the type that the job sums in, and one of its indices' type.
template <class Run> void with_types(const scatter_job &job, Run run) {
  if (job.sets.index_type == COLORSCHED_I32)
    job.type == COLORSCHED_F32 ? run(float{}, int32_t{}) : run(double{}, int32_t{});
  else
    job.type == COLORSCHED_F32 ? run(float{}, int64_t{}) : run(double{}, int64_t{});
}

void combine(queue &to, const tick_job &job) {
  int64_t blocks = std::min<int64_t>(job.n_threads() / block_threads + 1, most_blocks);
  if (is_half(job.stored)) {
    run(to, compare_halves, blocks, job);
    run(to, write_winning_halves, blocks_for(job.n_cells, block_threads), job);
    return;
  }
  if (job.replace)
    run(to, combiners[job.type][job.op], blocks, job, true);
  run(to, combiners[job.type][job.op], blocks, job, false);
}

colorsched_status workspace_bytes(const scatter_job *job, size_t *bytes,
                                  colorsched_error * /*error*/) {
  scatter_job smaller = *job; // the workspace serves those too, which may not be sorted
  smaller.n_cells = std::min<int64_t>(job->n_cells, scalars_in(*job, most_wide_cell_bytes));
  *bytes = std::max(lay_out(*job, is_wide(*job)).bytes, lay_out(smaller, false).bytes);
  return COLORSCHED_OK;
}

colorsched_status scatter(const scatter_job *job, void *stream, colorsched_error *error) {
  queue to = queue_open({&cuda_backend, nullptr, nullptr, nullptr}, stream, 0, 0, error);
  arrays in = lay_out(*job, is_sorted(*job));
  in.job.shares = bundles(job->walk, job->width);
  size_t kept = kept_report_bytes(job);
  word_range to_clear{reinterpret_cast<uint32_t *>(job->report) + kept / sizeof(uint32_t),
                      (sizeof *job->report - kept + in.zeroed_bytes) / sizeof(uint32_t)};
  if (job->n_entries && is_sorted(*job)) {
    with_real_type(job->stored,
                   [&](auto stored) { collect<decltype(stored)::value>(to, in.job, to_clear); });
    return to.status;
  }
  if (job->n_entries && is_summed_at_once(*job)) {
    with_types(*job, [&](auto real, auto index) {
      sum_small<decltype(real), decltype(index)>(to, in.job, to_clear);
    });
    return to.status;
  }
  if (runs_stage(job, COLORSCHED_STAGE_SCALES))
    enqueue_clear(&to, to_clear.first, to_clear.count * sizeof(uint32_t));
  if (!job->is_staged && !job->n_entries)
    return to.status;
  if (job->is_staged && job->stage == COLORSCHED_STAGE_SCALES)
    enqueue_clear(&to, job->scales, job->n_cells * sizeof *job->scales);
  if (in.job.degrees)
    run(to, count_degrees, blocks_for(in.job.shares.count(), block_threads), in.job);
  if (needs_ticks(job))
    with_types(*job,
               [&](auto real, auto index) { sum<decltype(real), decltype(index)>(to, in.job); });
  else
    combine(to, in.job);
  if (job->is_staged ? job->stage == COLORSCHED_STAGE_SCALES : !needs_ticks(job))
    run(to, finish_report, 1, *job);
  return to.status;
}

} // namespace
} // namespace colorsched::detail

const order_free_calls cuda_order_free = {colorsched::detail::workspace_bytes,
                                          colorsched::detail::scatter, cuda_reduce, cuda_round,
                                          cuda_fetch};
