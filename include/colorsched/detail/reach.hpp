// Internal: where element code can run, and how one call reaches the kernels or the CPU's loops.
#ifndef COLORSCHED_DETAIL_REACH_HPP
#define COLORSCHED_DETAIL_REACH_HPP

#include "../arrays.hpp"
#include "../runner.hpp"
#include "request.h"

#ifdef __CUDACC__
#include "../runner.cuh"
#endif

#include <string_view>

namespace colorsched::detail {

#ifndef __CUDACC__
template <class Code> constexpr bool is_placeholder = false;
#endif

// nvcc cannot be asked whether a struct is for the GPU alone, and would silently give the CPU a
// stub that exits. So a struct for both says so.
template <class Code, class = void> constexpr bool is_host_device = false;
template <class Code>
constexpr bool is_host_device<Code, decltype(void(Code::host_device))> = Code::host_device;

// C++ has no trait for a lambda. nvcc's passes, GCC and Clang each spell one in their own way.
template <class Code> constexpr bool is_lambda() {
  std::string_view name = __PRETTY_FUNCTION__;
  auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  return has("Code = lambda [") || has("Code = (lambda at") ||
         (has("<lambda(") && name.substr(name.size() - 3) == ")>]");
}

template <class Code> constexpr int reach_of_own() {
#ifdef __CUDACC__
#ifdef __CUDACC_EXTENDED_LAMBDA__
  if (__nv_is_extended_device_lambda_closure_type(Code))
    return COLORSCHED_DETAIL_ON_GPU;
  if (__nv_is_extended_host_device_lambda_closure_type(Code))
    return COLORSCHED_DETAIL_ON_EITHER;
#endif
#ifdef __NVCC__
  if (is_lambda<Code>())
    return COLORSCHED_DETAIL_ON_CPU;
#endif
  return is_host_device<Code> ? COLORSCHED_DETAIL_ON_EITHER : COLORSCHED_DETAIL_ON_GPU;
#else
  return COLORSCHED_DETAIL_ON_CPU;
#endif
}

// The caller's code within any wrappers.
template <class Code> using own_of = typename own_code<typename matrix_code<Code>::type>::type;

// Calls take it as a template argument, so that their versions by two compilers do not share a
// symbol.
template <class... Codes> constexpr int reach_of = (reach_of_own<own_of<Codes>>() & ...);

// Both have the calls of runner.hpp and runner.cuh, in the form of the latter.
#define COLORSCHED_DETAIL_CALLS(X) X(accumulate) X(apply) X(update) X(assemble)

struct on_cpu {
#define COLORSCHED_DETAIL_CPU_CALL(name)                                                           \
  template <class... Arguments>                                                                    \
  static colorsched_status name(stream_t /*stream*/, colorsched_error *cause,                      \
                                const Arguments &...arguments) {                                   \
    return cpu::name(arguments..., cause);                                                         \
  }
  COLORSCHED_DETAIL_CALLS(COLORSCHED_DETAIL_CPU_CALL)

  template <class Team, class Code>
  static colorsched_status for_each(stream_t /*stream*/, colorsched_error *cause,
                                    colorsched_runner *runner, const Code &code) {
    return cpu::for_each<Team>(runner, code, cause);
  }
};

#ifdef __CUDACC__
struct on_gpu {
#define COLORSCHED_DETAIL_GPU_CALL(name)                                                           \
  template <class... Arguments>                                                                    \
  static colorsched_status name(stream_t stream, colorsched_error *cause,                          \
                                const Arguments &...arguments) {                                   \
    return colorsched::name(arguments..., stream, cause);                                          \
  }
  COLORSCHED_DETAIL_CALLS(COLORSCHED_DETAIL_GPU_CALL)

  template <class Team, class Code>
  static colorsched_status for_each(stream_t stream, colorsched_error *cause,
                                    colorsched_runner *runner, const Code &code) {
    return colorsched::for_each<Team>(runner, code, stream, cause);
  }
};
#endif

template <int Reach> colorsched_device device_of(const colorsched_array &out, stream_t stream) {
  static_assert(Reach != 0, "colorsched: one half of the code is for the CPU, one for a GPU");
  colorsched_device device = COLORSCHED_CPU;
  call_or_throw(colorsched_detail_locate, static_cast<colorsched_detail_reach>(Reach), &out, stream,
                &device);
  return device;
}

// Calls `call(on_cpu{})` or `call(on_gpu{})`, and compiles only what the code can reach.
template <int Reach, class Call>
colorsched_status on_device([[maybe_unused]] colorsched_device device, const Call &call) {
#ifdef __CUDACC__
  if constexpr (Reach == COLORSCHED_DETAIL_ON_EITHER)
    return device == COLORSCHED_CPU ? call(on_cpu{}) : call(on_gpu{});
  else if constexpr (Reach == COLORSCHED_DETAIL_ON_GPU)
    return call(on_gpu{});
  else
#endif
    return call(on_cpu{});
}

// What the code's adder or rows say of themselves.
template <int Reach, class Code> view_facts facts_of() {
  view_facts facts{};
#ifdef __CUDACC__
  if constexpr (Reach == COLORSCHED_DETAIL_ON_GPU)
    call_or_throw(read_view<own_of<Code>>, &facts);
  else
#endif
  {
    using View = view_of<own_of<Code>>;
    facts = {View::arity, View::width, type_of<typename View::scalar>(), op_of<View>};
  }
  return facts;
}

} // namespace colorsched::detail

#endif
