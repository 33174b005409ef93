// Your element code, fused into the kernels of a runner or a matrix on the GPU. Include
// colorsched.hpp, whose plan and matrix make these calls for you.
//
// Element code is a __device__ or __host__ __device__ lambda (nvcc --extended-lambda), or a struct
// with one such const operator(). views.hpp has what it is handed. Every call goes to `stream`,
// neither allocates nor synchronizes, and can be captured in a CUDA graph. Rows are given as a
// plain pointer, or as a colorsched_array for other layouts.
#ifndef COLORSCHED_RUNNER_CUH
#define COLORSCHED_RUNNER_CUH

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "colorsched needs compute capability 7.0 or later: pass nvcc an -arch"
#endif

#include "detail/engines.cuh"
#include "detail/matrix/code.cuh"
#include "verify.hpp"
#include "views.hpp"

namespace colorsched {

// Calls `code(int element, adder<...> &add)` once per element, and combines what it adds into
// `out`, which the code must not read. The runner's engine decides how: with
// COLORSCHED_ENGINE_ATOMIC the same code runs on atomics. verify_code validates it.
template <class Code>
colorsched_status accumulate(colorsched_runner *runner, detail::rows_argument out, const Code &code,
                             cudaStream_t stream = nullptr, colorsched_error *error = nullptr) {
  using Own = typename detail::own_code<Code>::type;
  constexpr bool well_formed =
      detail::is_placeholder<Own> || detail::takes<Own, detail::view_kind::adder>;
  COLORSCHED_DETAIL_ASSERT_ACCUMULATE(well_formed);
  if constexpr (!well_formed) {
    return COLORSCHED_ERROR_INVALID;
  } else {
    auto run = detail::run_of(runner, stream, detail::own_code<Code>::bound(code));
    colorsched_status status = out.fetch(run, COLORSCHED_DETAIL_ACCUMULATE, error);
    if (!status)
      status = detail::check_signature<Own>(*run.call, true, error);
    return status ? status : detail::run_accumulate(run, code, 0, error);
  }
}

// accumulate, for element code that reads data on the same rows that it writes, such as a
// matrix-free operator. `load(int row)` returns a row's data as a Node: plain data, of a multiple
// of 4 bytes. `code(int element, const Node *nodes, adder<...> &add)` gets one per corner, all
// zeros for a skipped one. `load` may run more than once for a row, and must not read `out`.
//
// A tile loads each row once and no connectivity is read, which beats accumulate for rows of
// up to 12 bytes. Wider rows leave too little shared memory for the nodes to gain much.
template <class Load, class Code>
colorsched_status apply(colorsched_runner *runner, detail::rows_argument out, const Load &load,
                        const Code &code, cudaStream_t stream = nullptr,
                        colorsched_error *error = nullptr) {
  using Own = typename detail::own_code<Code>::type;
  constexpr bool well_formed =
      detail::is_placeholder<Load> || detail::is_placeholder<Own> || detail::takes_nodes<Load, Own>;
  COLORSCHED_DETAIL_ASSERT_APPLY(well_formed);
  if constexpr (!well_formed) {
    return COLORSCHED_ERROR_INVALID;
  } else {
    auto run = detail::run_of(runner, stream, detail::own_code<Code>::bound(code));
    int node_words = 0;
    colorsched_status status = out.fetch(run, COLORSCHED_DETAIL_APPLY, error);
    if (!status)
      status = detail::check_signature<Own>(*run.call, true, error);
    if (!status)
      status = detail::check_cuda(detail::read_fact<Load, detail::fact::result_words>(node_words),
                                  "to load the row code", error);
    if (status)
      return status;
    detail::with_nodes<Load, Code> both{load, code, run.call->sets};
    return detail::run_accumulate(run, both, 4 * node_words, error);
  }
}

// Both as bounded sums, for a runner with `bounded`. Each value that the code adds is checked and
// rounded as by colorsched_bounded_value, what the touched rows held is rounded too, and each sum
// is checked. A fault leaves NaN in its sum. On the CPU it also fails the call.
template <class Code>
colorsched_status accumulate(colorsched_runner *runner, detail::rows_argument out,
                             const colorsched_bound &bound, const Code &code,
                             cudaStream_t stream = nullptr, colorsched_error *error = nullptr) {
  return colorsched::accumulate(runner, out, detail::with_bound<Code>{code, bound}, stream, error);
}

template <class Load, class Code>
colorsched_status apply(colorsched_runner *runner, detail::rows_argument out,
                        const colorsched_bound &bound, const Load &load, const Code &code,
                        cudaStream_t stream = nullptr, colorsched_error *error = nullptr) {
  return colorsched::apply(runner, out, load, detail::with_bound<Code>{code, bound}, stream, error);
}

// Calls `code(int element, rows<...> &mine)` once per element, in the plan's order. Under a tiled
// plan the rows may be copies in shared memory, so reach `x` through `mine` only.
template <class Code>
colorsched_status update(colorsched_runner *runner, detail::rows_argument x, const Code &code,
                         cudaStream_t stream = nullptr, colorsched_error *error = nullptr) {
  using Own = typename detail::own_code<Code>::type;
  constexpr bool well_formed =
      detail::is_placeholder<Own> || detail::takes<Own, detail::view_kind::rows>;
  COLORSCHED_DETAIL_ASSERT_UPDATE(well_formed);
  if constexpr (!well_formed) {
    return COLORSCHED_ERROR_INVALID;
  } else {
    auto run = detail::run_of(runner, stream);
    colorsched_status status = x.fetch(run, COLORSCHED_DETAIL_UPDATE, error);
    if (!status)
      status = detail::check_signature<Own>(*run.call, false, error);
    return status ? status : detail::run_kernels(run, error, [&](detail::launcher &launch) {
      detail::update_passes(launch, code, run.rows);
    });
  }
}

// Calls `code(int element, Team team)` on each thread of a team, once per element, in the plan's
// order. The team has to itself all memory that hangs on the element's rows. Do not mark that
// memory `const __restrict__`, which allows stale reads. Only a team larger than a warp has a
// block, and so its __shared__ variables, to itself.
template <class Team = thread_team, class Code>
colorsched_status for_each(colorsched_runner *runner, const Code &code,
                           cudaStream_t stream = nullptr, colorsched_error *error = nullptr) {
  auto run = detail::run_of(runner, stream);
  colorsched_status status = detail::fetch_call(run, COLORSCHED_DETAIL_FOR_EACH, error);
  return status ? status : detail::run_kernels(run, error, [&](detail::launcher &launch) {
    detail::for_each_passes<Team>(launch, code);
  });
}

// Calls `code(int element, matrix_adder<...> &add)` once per element, on each thread of its team,
// and assembles what it adds as colorsched_matrix_assemble would. `into` is the values, {values,
// rhs}, or a colorsched_assembly. The code must not read either array.
//
// The matrix allocates room for the element values when a call first needs it. Calls that use it
// take turns, also from different streams; a graph's replay must not overlap another of them.
template <class Code>
colorsched_status assemble(colorsched_matrix *matrix, detail::assembly_argument into,
                           const Code &code, cudaStream_t stream = nullptr,
                           colorsched_error *error = nullptr) {
  using given = detail::matrix_code<Code>;
  using Own = typename detail::own_code<typename given::type>::type;
  constexpr bool well_formed =
      detail::is_placeholder<Own> || detail::takes<Own, detail::view_kind::matrix_adder>;
  COLORSCHED_DETAIL_ASSERT_MATRIX(well_formed);
  if constexpr (well_formed)
    return detail::assemble_matrix<given::rerun_block>(matrix, into, *given::of(&code), stream,
                                                       error);
  else
    return COLORSCHED_ERROR_INVALID;
}

// For a matrix of any other format, or anything else that hangs on nodes.
// Calls `code(int element, assembler<Arity, Team> &mine)` on each thread of a team, once per
// element. The code computes side by side with all other elements, and then adds to its nodes'
// memory within mine.each_corner(), in an order that is the same on every run. The runner's rows
// are the nodes, and its type and width do not matter. It needs COLORSCHED_USE_ASSEMBLE, or
// for a team of several threads COLORSCHED_USE_TEAM_ASSEMBLE.
template <class Code>
colorsched_status assemble(colorsched_runner *runner, const Code &code,
                           cudaStream_t stream = nullptr, colorsched_error *error = nullptr) {
  using Own = typename detail::own_code<Code>::type;
  constexpr bool well_formed =
      detail::is_placeholder<Own> || detail::takes<Own, detail::view_kind::assembler>;
  COLORSCHED_DETAIL_ASSERT_ASSEMBLE(well_formed);
  if constexpr (!well_formed) {
    return COLORSCHED_ERROR_INVALID;
  } else {
    auto run = detail::run_of(runner, stream);
    int arity = 0;
    int warps = 0;
    cudaError_t read = detail::read_fact<Own, detail::fact::arity>(arity);
    if (read == cudaSuccess)
      read = detail::read_fact<Own, detail::fact::team_warps>(warps);
    int team_size = warps ? warps * detail::warp_threads : 1;
    colorsched_status status = detail::check_cuda(read, "to load the element code", error);
    if (!status)
      status = detail::fetch_call(run, detail::assembly_by(team_size), error);
    if (!status)
      status = detail::check_arity(*run.call, arity, error);
    return status ? status : detail::run_kernels(run, error, [&](detail::launcher &launch) {
      detail::assemble_strands(launch, code, team_size);
    });
  }
}

// For sets of boxes: combines `code(const Item &item, box_cell cell)` into `out`, for each cell on
// the grid and each component. `items`, on the device, has one Item per box, such as its amplitude;
// those are fetched ahead, which other loads in the code are not. box_cell has `box`, `component`,
// and `x`, `y` and `z` counted from the box's first cell. T and Op must be the runner's.
template <class T, colorsched_op Op = COLORSCHED_ADD, class Item, class Code>
colorsched_status accumulate_boxes(colorsched_runner *runner, detail::rows_argument out,
                                   const Item *items, const Code &code,
                                   cudaStream_t stream = nullptr,
                                   colorsched_error *error = nullptr) {
  auto run = detail::run_of(runner, stream);
  colorsched_status status = out.fetch(run, COLORSCHED_DETAIL_SCATTER, error);
  if (!status)
    status = detail::check_type(*run.call, detail::type_of<T>(), error);
  if (!status)
    status = detail::check_op(*run.call, Op, error);
  if (status)
    return status;
  if (!run.call->sets.boxes.dims)
    return detail::fail(error, COLORSCHED_ERROR_UNSUPPORTED, "%s needs a plan of boxes", __func__);
  return detail::run_kernels(run, error, [&](detail::launcher &launch) {
    detail::scatter_boxes<detail::operation_on<T, Op>>(
        launch, detail::computed_cells<T, Item, Code>{items, code}, {*run.call, run.rows});
  });
}

} // namespace colorsched

#endif
