// Your element code, inlined into the loops of a runner or a matrix on the CPU. Include
// colorsched.hpp, whose plan and matrix make these calls for you.
//
// Each call here takes the same element code as its namesake in runner.cuh, which says what it
// does, and needs no nvcc. The code runs on several threads at once, each in the floating-point
// environment that runner.h describes for callbacks. If it throws, the run ends partly done, and
// the call throws the first exception again on the caller's thread.
#ifndef COLORSCHED_RUNNER_HPP
#define COLORSCHED_RUNNER_HPP

#include "detail/batches.hpp"
#include "detail/nodes.hpp"
#include "verify.hpp"
#include "views.hpp"

namespace colorsched::cpu {

template <class Code>
colorsched_status accumulate(colorsched_runner *runner, detail::rows_argument out, const Code &code,
                             colorsched_error *error = nullptr) {
  constexpr bool well_formed =
      detail::takes<typename detail::own_code<Code>::type, detail::view_kind::adder>;
  COLORSCHED_DETAIL_ASSERT_ACCUMULATE(well_formed);
  detail::cpu_call call(detail::run_of(runner, nullptr, detail::own_code<Code>::bound(code)));
  colorsched_status status = call.fetch(COLORSCHED_DETAIL_ACCUMULATE, out, error);
  if constexpr (well_formed)
    status = status ? status : detail::accumulate_on_cpu(call, code, error);
  return status;
}

template <class Load, class Code>
colorsched_status apply(colorsched_runner *runner, detail::rows_argument out, const Load &load,
                        const Code &code, colorsched_error *error = nullptr) {
  constexpr bool well_formed = detail::takes_nodes<Load, typename detail::own_code<Code>::type>;
  COLORSCHED_DETAIL_ASSERT_APPLY(well_formed);
  detail::cpu_call call(detail::run_of(runner, nullptr, detail::own_code<Code>::bound(code)));
  colorsched_status status = call.fetch(COLORSCHED_DETAIL_APPLY, out, error);
  if constexpr (well_formed)
    status = status ? status
                    : detail::accumulate_on_cpu(
                          call, detail::with_nodes<Load, Code>{load, code, call.call->sets}, error);
  return status;
}

template <class Code>
colorsched_status accumulate(colorsched_runner *runner, detail::rows_argument out,
                             const colorsched_bound &bound, const Code &code,
                             colorsched_error *error = nullptr) {
  return cpu::accumulate(runner, out, detail::with_bound<Code>{code, bound}, error);
}

template <class Load, class Code>
colorsched_status apply(colorsched_runner *runner, detail::rows_argument out,
                        const colorsched_bound &bound, const Load &load, const Code &code,
                        colorsched_error *error = nullptr) {
  return cpu::apply(runner, out, load, detail::with_bound<Code>{code, bound}, error);
}

template <class Code>
colorsched_status update(colorsched_runner *runner, detail::rows_argument x, const Code &code,
                         colorsched_error *error = nullptr) {
  constexpr bool well_formed =
      detail::takes<typename detail::own_code<Code>::type, detail::view_kind::rows>;
  COLORSCHED_DETAIL_ASSERT_UPDATE(well_formed);
  detail::cpu_call call(detail::run_of(runner, nullptr));
  colorsched_status status = call.fetch(COLORSCHED_DETAIL_UPDATE, x, error);
  if constexpr (well_formed)
    status = status ? status : detail::update_on_cpu(call, code, error);
  return status;
}

// One thread stands for the whole team: see team::share.
template <class Team = thread_team, class Code>
colorsched_status for_each(colorsched_runner *runner, const Code &code,
                           colorsched_error *error = nullptr) {
  detail::cpu_call call(detail::run_of(runner, nullptr));
  colorsched_status status = call.fetch(COLORSCHED_DETAIL_FOR_EACH, error);
  return status ? status : call.visit(error, [&](int element) { code(element, Team{}); });
}

// Likewise.
template <class Code>
colorsched_status assemble(colorsched_matrix *matrix, detail::assembly_argument into,
                           const Code &code, colorsched_error *error = nullptr) {
  using given = detail::matrix_code<Code>;
  constexpr bool well_formed = detail::takes<typename detail::own_code<typename given::type>::type,
                                             detail::view_kind::matrix_adder>;
  COLORSCHED_DETAIL_ASSERT_MATRIX(well_formed);
  if constexpr (well_formed)
    return detail::assemble_matrix_on_cpu(matrix, into, *given::of(&code), given::rerun_block,
                                          error);
  else
    return COLORSCHED_ERROR_INVALID;
}

// Likewise.
template <class Code>
colorsched_status assemble(colorsched_runner *runner, const Code &code,
                           colorsched_error *error = nullptr) {
  constexpr bool well_formed =
      detail::takes<typename detail::own_code<Code>::type, detail::view_kind::assembler>;
  COLORSCHED_DETAIL_ASSERT_ASSEMBLE(well_formed);
  if constexpr (well_formed)
    return detail::assemble_on_cpu(runner, code, error);
  else
    return COLORSCHED_ERROR_INVALID;
}

} // namespace colorsched::cpu

#endif
