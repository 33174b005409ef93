// The kernels that hold no element code, in every type and operation.
#include "scatter.h"

#include "colorsched/detail/engines.cuh"
#include "colorsched/detail/tiles/scatter.cuh"
#include "gather.cuh"
#include "packs.cuh"

namespace colorsched::detail {
namespace {

template <class T> struct stored_cells {
  using item = int64_t; // where a box's values start
  colorsched_array values;
  int64_t box_stride;
  int extent_x;
  int extent_y;

  __device__ int64_t fetch(int box) const { return box * box_stride; }
  __device__ T value(int64_t first, box_cell cell) const {
    int corner = cell.x + extent_x * (cell.y + extent_y * cell.z);
    return component<T>(values, cell.component)[first + corner * values.stride];
  }
};

template <class Op>
__global__ void reset_rows(const int32_t *rows, int n_rows, const __grid_constant__ output out,
                           stripe my) {
  await_previous_kernel();
  unsigned i = blockIdx.x * my.items() + my.item();
  if (my.active() && i < static_cast<unsigned>(n_rows) && rows[i] >= 0)
    sink<Op>(out, my.component()).write(rows[i], Op::identity());
}

__global__ void lower_flags(int *flags, int64_t count) {
  let_next_kernel_start();
  await_previous_kernel();
  int64_t i = static_cast<int64_t>(blockIdx.x) * block_threads + threadIdx.x;
  if (i < count)
    flags[i] = 0;
}

template <class Op> void reset(launcher &launch, const output &out) {
  const colorsched_detail_call &call = launch.call();
  for_components(call.width, warp_threads, [&](stripe my, unsigned blocks_y) {
    launch(reset_rows<Op>, {{blocks_for(call.n_touched, block_threads / my.count), blocks_y}},
           call.touched, call.n_touched, out, my);
  });
}

template <class Op>
void scatter(launcher &launch, const colorsched_array &values, const output &out) {
  using T = typename Op::scalar;
  const colorsched_detail_call &call = launch.call();
  const colorsched_detail_sets &sets = call.sets;
  if (sets.boxes.dims) {
    int64_t box_stride = values.element_stride ? colorsched_detail_element_step(&values)
                                               : sets.max_arity * values.stride;
    scatter_boxes<Op>(
        launch, stored_cells<T>{values, box_stride, sets.boxes.extent[0], sets.boxes.extent[1]},
        out);
  } else if (call.engine == COLORSCHED_DETAIL_ENGINE_tiles) {
    const auto &tiles = launch.tables<colorsched_detail_tiles>();
    if (tiles.relay.n_tiles)
      scatter_tiles<Op>(launch, tiles.jagged, values, out, join_by_relay(tiles));
    else
      scatter_tiles<Op>(launch, tiles.jagged, values, out, join_by_partials{});
  } else if (call.engine == COLORSCHED_DETAIL_ENGINE_gather) {
    gather_levels<Op>(launch, launch.tables<colorsched_detail_gather>(), values, out);
  } else if (call.engine == COLORSCHED_DETAIL_ENGINE_colors) {
    scatter_passes<Op>(launch, stored_lists<T>{values, sets}, out);
  } else {
    scatter_by_atomics<Op>(launch, values, out);
  }
}

template <class Op> void join(launcher &launch, const output &out) {
  const colorsched_detail_seams &seams = *launch.call().seams;
  if (seams.second.n_tiles)
    scatter_tiles<Op>(launch, seams.second, partials_of(launch.call()), out, join_by_partials{});
  gather_levels<Op>(launch, seams.gather, partials_of(launch.call()), out);
}

// Tuning, on an H100: at 512 bytes, packs take a fifth less time than the engine's own kernel.
bool gathers_wide_sums(const colorsched_detail_call &call, const colorsched_array &values,
                       const colorsched_array &out) {
  using packed = pack<COLORSCHED_F32, 4>; // what fills these also fills pairs of f64
  return call.engine == COLORSCHED_DETAIL_ENGINE_gather && call.op == COLORSCHED_ADD &&
         (call.type == COLORSCHED_F64 || call.type == COLORSCHED_F32) && row_bytes(call) >= 256 &&
         packed::fill(values, call.width) && packed::fill(out, call.width);
}

struct typed_calls {
  void (*reset)(launcher &launch, const output &out);
  void (*scatter)(launcher &launch, const colorsched_array &values, const output &out);
  void (*join)(launcher &launch, const output &out);
};

template <class Op> constexpr typed_calls calls_of{reset<Op>, scatter<Op>, join<Op>};

// NOLINTNEXTLINE(bugprone-macro-parentheses): template arguments
#define CALLS_BY(OP, op, identity, on_reals, on_integers, TYPE) calls_of<operation<TYPE, OP>>,
#define CALLS_IN(TYPE, ...) {COLORSCHED_DETAIL_OPS(CALLS_BY, TYPE)},
constexpr typed_calls all_calls[][COLORSCHED_DETAIL_N_OPS] = {COLORSCHED_DETAIL_TYPES(CALLS_IN, )};

} // namespace
} // namespace colorsched::detail

using namespace colorsched::detail;

colorsched_status cuda_begin_run(const colorsched_detail_run *run, colorsched_error *error) {
  const colorsched_detail_call &call = *run->call;
  launcher launch(call, static_cast<cudaStream_t>(run->stream), error);
  launch.start_next_afresh();
  if (call.resets)
    all_calls[call.type][call.op].reset(launch, {call, run->rows});
  launch(lower_flags, {blocks_for(call.n_flags, block_threads)}, static_cast<int *>(call.scratch),
         call.n_flags);
  return launch.status();
}

colorsched_status cuda_scatter(const prepared_call *prepared, const colorsched_array *values,
                               const colorsched_array *out, void *stream, colorsched_error *error) {
  const colorsched_detail_call &call = prepared->call;
  if (is_finished_once(&call) || gathers_wide_sums(call, *values, *out))
    return cuda_gather_packs(&call, values, out, stream, error);
  launcher launch(call, static_cast<cudaStream_t>(stream), error);
  all_calls[call.type][call.op].scatter(launch, *values, {call, *out});
  return launch.status();
}

colorsched_status cuda_end_run(const colorsched_detail_run *run, colorsched_error *error) {
  const colorsched_detail_call &call = *run->call;
  launcher launch(call, static_cast<cudaStream_t>(run->stream), error);
  launch.start_next_early();
  if (call.seams)
    all_calls[call.type][call.op].join(launch, {call, run->rows});
  return launch.status();
}
