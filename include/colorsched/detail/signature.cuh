// Internal: how host code learns the signature of device code.
#ifndef COLORSCHED_DETAIL_SIGNATURE_CUH
#define COLORSCHED_DETAIL_SIGNATURE_CUH

#include "launch.cuh"

#include <atomic>

namespace colorsched::detail {

// The host compiler gets a placeholder for a __device__ lambda, which takes any arguments or none.
// nvcc's own passes see the lambda, and check it.
#ifdef __CUDACC_EXTENDED_LAMBDA__
template <class Code, class = void> constexpr bool is_placeholder = false;
template <class Code>
constexpr bool is_placeholder<Code, decltype(void(std::declval<Code &>()(nullptr, nullptr, nullptr,
                                                                         nullptr, nullptr)))> =
    __nv_is_extended_device_lambda_closure_type(Code);
#else
template <class Code> constexpr bool is_placeholder = false;
#endif

enum class fact {
  arity,
  width,
  operation,
  result_words,
  team_warps,
  rows,
  columns,
  matrix_type,
  is_held
};

template <class Code, fact Which> __device__ constexpr int number_of() {
  if constexpr (Which == fact::result_words)
    return sizeof(result_of<Code>) / 4;
  else if constexpr (Which == fact::team_warps)
    return view_of<Code>::team::size() / warp_threads;
  else if constexpr (Which == fact::rows)
    return view_of<Code>::rows;
  else if constexpr (Which == fact::columns)
    return view_of<Code>::columns;
  else if constexpr (Which == fact::matrix_type)
    return view_of<Code>::type;
  else if constexpr (Which == fact::is_held)
    return view_of<Code>::values::is_held;
  else if constexpr (Which == fact::arity)
    return view_of<Code>::arity;
  else if constexpr (Which == fact::operation)
    return COLORSCHED_DETAIL_N_TYPES * op_of<view_of<Code>> +
           type_of<typename view_of<Code>::scalar>();
  else
    return view_of<Code>::width;
}

// Host code may not inspect a __device__ lambda's parameters, but it may ask for a kernel's launch
// bounds. So this kernel, which is never launched, spells a base-32 digit with its number of warps.
template <class Code, fact Which, int Weight>
__global__ void
#ifdef __CUDA_ARCH__
__launch_bounds__(warp_threads * (1 + number_of<Code, Which>() / Weight % 32))
#endif
    spell() {
#ifdef __CUDA_ARCH__
  static_assert(number_of<Code, Which>() < 1024, "too large an element: use for_each");
#endif
}

template <class Code, fact Which> cudaError_t read_fact(int &number) {
  static std::atomic<int> known{-1};
  number = known.load(std::memory_order_relaxed);
  if (number >= 0)
    return cudaSuccess;
  cudaFuncAttributes low{};
  cudaFuncAttributes high{};
  cudaError_t result = cudaFuncGetAttributes(&low, spell<Code, Which, 1>);
  if (result == cudaSuccess)
    result = cudaFuncGetAttributes(&high, spell<Code, Which, 32>);
  if (result != cudaSuccess)
    return result;
  number =
      32 * (high.maxThreadsPerBlock / warp_threads - 1) + low.maxThreadsPerBlock / warp_threads - 1;
  known.store(number, std::memory_order_relaxed);
  return cudaSuccess;
}

template <class Code> colorsched_status read_view(view_facts *view, colorsched_error *error) {
  int code = 0;
  cudaError_t result = read_fact<Code, fact::arity>(view->arity);
  if (result == cudaSuccess)
    result = read_fact<Code, fact::width>(view->width);
  if (result == cudaSuccess)
    result = read_fact<Code, fact::operation>(code);
  view->type = code % COLORSCHED_DETAIL_N_TYPES;
  view->op = code / COLORSCHED_DETAIL_N_TYPES;
  return check_cuda(result, "to load the element code", error);
}

template <class Code>
colorsched_status check_signature(const colorsched_detail_call &call, bool combines,
                                  colorsched_error *error) {
  view_facts view{};
  if (colorsched_status status = read_view<Code>(&view, error))
    return status;
  view.op = combines ? view.op : -1;
  return check_view(call, view, error);
}

} // namespace colorsched::detail

#endif
