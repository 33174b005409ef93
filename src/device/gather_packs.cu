// The gather engine's kernel for wide sums, types of 16 bits and means. It combines in the order of
// gather.cuh, and finishes a row as it writes it.
#include "colorsched/detail/gather/layout.h"
#include "colorsched/detail/launch.cuh"
#include "packs.cuh"
#include "scatter.h"

#include <algorithm>

namespace colorsched::detail {
namespace {

constexpr int in_flight = 4;
constexpr int64_t most_blocks = 1 << 20;

// A thread takes N components of a row, from values of the type From.
template <colorsched_op Kind, colorsched_type From, colorsched_type Stored, int N>
__global__ void __launch_bounds__(block_threads)
    gather_packs(const __grid_constant__ colorsched_detail_level level,
                 const __grid_constant__ colorsched_array values, int arity,
                 const __grid_constant__ output out, bool is_mean) {
  using T = combined_as<Stored>;
  using Op = operation_on<T, Kind>;
  constexpr int slice = COLORSCHED_DETAIL_SLICE;
  int packs = out.width / N;
  for (int64_t i = blockIdx.x * block_threads + threadIdx.x; i < int64_t{level.n_rows} * packs;
       i += gridDim.x * block_threads) {
    auto row = static_cast<int>(i / packs);
    auto w = static_cast<int>(i % packs) * N;
    T results[N];
    for (T &result : results)
      result = Op::identity();
    int degree = 0;
    int64_t end = level.slice_start[row / slice + 1];
    for (int64_t first = level.slice_start[row / slice]; first < end; first += in_flight) {
      int sources[in_flight];
      pack<From, N> loaded[in_flight];
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        sources[j] = first + j < end ? level.sources[(first + j) * slice + row % slice] : -1;
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        if (sources[j] >= 0)
          loaded[j] =
              pack<From, N>::in(values, colorsched_detail_offset(&values, arity, sources[j]), w);
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        if (sources[j] >= 0) {
          degree++;
#pragma unroll
          for (int c = 0; c < N; c++)
            results[c] = Op::combine(results[c], loaded[j].get(c));
        }
    }
    if (!degree)
      continue;
    int target = level.targets[row];
    if (target < 0) {
#pragma unroll
      for (int c = 0; c < N; c++)
        sink<Op>(out, w + c).write(target, results[c]);
      continue;
    }
    degree = level.degrees ? level.degrees[row] : degree;
    pack<Stored, N> &to = pack<Stored, N>::in(out.rows, target * out.rows.stride, w);
    pack<Stored, N> held = out.replace ? pack<Stored, N>{} : to;
#pragma unroll
    for (int c = 0; c < N; c++) {
      double whole = out.replace ? results[c] : Op::combine(held.get(c), results[c]);
      held.set(c, is_mean ? whole / degree : whole);
    }
    to = held;
  }
}

template <colorsched_op Kind, colorsched_type Stored>
void gather(launcher &launch, const colorsched_array &values, const output &out) {
  constexpr int most = sizeof(int4) / sizeof(stored_as<Stored>);
  constexpr colorsched_type partials = type_of<combined_as<Stored>>();
  const colorsched_detail_call &call = launch.call();
  const auto &tables = *static_cast<const colorsched_detail_gather *>(call.tables);
  for (int t = 0; t < tables.n_levels; t++) {
    bool packs = !t && pack<Stored, most>::fill(values, out.width) &&
                 pack<Stored, most>::fill(out.rows, out.width);
    auto kernel = t       ? gather_packs<Kind, partials, Stored, 1>
                  : packs ? gather_packs<Kind, Stored, Stored, most>
                          : gather_packs<Kind, Stored, Stored, 1>;
    int64_t threads = int64_t{tables.levels[t].n_rows} * (out.width / (packs ? most : 1));
    launch.start_next_afresh();
    launch(kernel, {blocks_for(std::min(threads, most_blocks * block_threads), block_threads)},
           tables.levels[t], t ? partials_of(call) : values, call.sets.max_arity, out,
           call.is_mean != 0);
  }
}

} // namespace
} // namespace colorsched::detail

colorsched_status cuda_gather_packs(const colorsched_detail_call *call,
                                    const colorsched_array *values, const colorsched_array *out,
                                    void *stream, colorsched_error *error) {
  using namespace colorsched::detail;
  launcher launch(*call, static_cast<cudaStream_t>(stream), error);
  with_real_type(call->stored, [&](auto stored) {
    constexpr colorsched_type Stored = decltype(stored)::value;
    if (call->op == COLORSCHED_ADD)
      gather<COLORSCHED_ADD, Stored>(launch, *values, output(*call, *out));
    else if constexpr (sizeof(stored_as<Stored>) == sizeof(uint16_t))
      (call->op == COLORSCHED_MIN
           ? gather<COLORSCHED_MIN, Stored>
           : gather<COLORSCHED_MAX, Stored>)(launch, *values, output(*call, *out));
  });
  return launch.status();
}
