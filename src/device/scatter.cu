// The engines' kernels for values in memory, in every type and operation.
#include "scatter.h"

#include "colorsched/detail/engines.cuh"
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
colorsched_status scatter(const colorsched_detail_call &call, const colorsched_array &values,
                          const colorsched_array &out, cudaStream_t stream,
                          colorsched_error *error) {
  const colorsched_detail_sets &sets = call.sets;
  if (!sets.boxes.dims)
    return run_scatter<Op>(call, values, out, stream, error);
  int64_t box_stride = values.element_stride ? colorsched_detail_element_step(&values)
                                             : sets.max_arity * values.stride;
  stored_cells<typename Op::scalar> cells{values, box_stride, sets.boxes.extent[0],
                                          sets.boxes.extent[1]};
  return run_boxes<Op>(call, cells, out, stream, error);
}

// Tuning, on an H100: at 512 bytes, packs take a fifth less time than the engine's own kernel.
bool gathers_wide_sums(const colorsched_detail_call &call, const colorsched_array &values,
                       const colorsched_array &out) {
  using packed = pack<COLORSCHED_F32, 4>; // what fills these also fills pairs of f64
  return call.engine == COLORSCHED_DETAIL_ENGINE_gather && call.op == COLORSCHED_ADD &&
         (call.type == COLORSCHED_F64 || call.type == COLORSCHED_F32) && row_bytes(call) >= 256 &&
         packed::fill(values, call.width) && packed::fill(out, call.width);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): template arguments
#define SCATTER_BY(OP, op, identity, on_reals, on_integers, TYPE) scatter<operation<TYPE, OP>>,
#define SCATTERS_OF(TYPE, ...) {COLORSCHED_DETAIL_OPS(SCATTER_BY, TYPE)},
constexpr decltype(&scatter<operation<COLORSCHED_F64, COLORSCHED_ADD>>)
    scatters[][COLORSCHED_DETAIL_N_OPS] = {COLORSCHED_DETAIL_TYPES(SCATTERS_OF, )};

} // namespace
} // namespace colorsched::detail

colorsched_status cuda_scatter(const prepared_call *prepared, const colorsched_array *values,
                               const colorsched_array *out, void *stream, colorsched_error *error) {
  using colorsched::detail::gathers_wide_sums;
  const colorsched_detail_call &call = prepared->call;
  if (is_finished_once(&call) || gathers_wide_sums(call, *values, *out))
    return cuda_gather_packs(&call, values, out, stream, error);
  return colorsched::detail::scatters[call.type][call.op](call, *values, *out,
                                                          static_cast<cudaStream_t>(stream), error);
}
