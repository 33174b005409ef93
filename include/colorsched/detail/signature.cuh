// Internal: reads the scalar type, arity and width off the caller's element code, and checks them
// against the runner.
#ifndef COLORSCHED_DETAIL_SIGNATURE_CUH
#define COLORSCHED_DETAIL_SIGNATURE_CUH

#include "launch.cuh"

#include <tuple>

namespace colorsched::detail {

template <class Method> struct signature;
template <class Result, class Code, class... Parameters>
struct signature<Result (Code::*)(Parameters...) const> {
  using result = std::decay_t<Result>;
  using last =
      std::decay_t<std::tuple_element_t<sizeof...(Parameters) - 1, std::tuple<Parameters...>>>;
};
template <class Result, class Code, class... Parameters>
struct signature<Result (Code::*)(Parameters...) const noexcept>
    : signature<Result (Code::*)(Parameters...) const> {};

template <class Code> struct signature_of : signature<decltype(&Code::operator())> {};

// The adder or rows that element code takes, and what a row's code returns. Valid in device code
// only.
template <class Code> using view_of = typename signature_of<Code>::last;
template <class Load> using result_of = typename signature_of<Load>::result;

// A class of its own, so that host code can name it without looking into the element code.
template <class Code>
struct operation_in : operation_on<typename view_of<Code>::scalar, view_of<Code>::op> {};

// The kernels' way into the public views, which show the caller nothing else.
struct access {
  template <class View> __device__ static auto &cells(View &view) { return view.cells_; }
  template <class View> __device__ static auto &skipped(View &view) { return view.skipped_; }
};

template <class View, class = void> constexpr int op_of = 0;
template <class View> constexpr int op_of<View, decltype(void(View::op))> = View::op;

// Host code may not inspect a __device__ lambda's parameters, but it may ask for a kernel's static
// shared memory. So this kernel, which is never launched, spells a number with that size.
enum class fact { arity, width, operation, result_bytes };

template <class Code, fact Which> __device__ constexpr int number_of() {
  if constexpr (Which == fact::result_bytes)
    return sizeof(result_of<Code>);
  else if constexpr (Which == fact::operation)
    return 1 + 4 * op_of<view_of<Code>> + type_of<typename view_of<Code>::scalar>();
  else
    return Which == fact::arity ? view_of<Code>::arity : view_of<Code>::width;
}

template <class Code, fact Which> __global__ void spell(int4 *unused) {
#ifdef __CUDA_ARCH__
  constexpr int number = number_of<Code, Which>();
  __shared__ int4 cells[number];
  cells[unused->x] = *unused;
  __syncthreads();
  *unused = cells[unused->y];
#else
  (void)unused;
#endif
}

template <class Code, fact Which> cudaError_t read_fact(int &number) {
  cudaFuncAttributes attributes{};
  cudaError_t result = cudaFuncGetAttributes(&attributes, spell<Code, Which>);
  number = static_cast<int>(attributes.sharedSizeBytes / sizeof(int4));
  return result;
}

inline colorsched_status check_type(const colorsched_detail_tables &tables, int type,
                                    colorsched_error *error) {
  const char *const names[] = {"f64", "f32", "i32", "i64"};
  if (type != tables.type)
    return fail(error, COLORSCHED_ERROR_INVALID,
                "the call works in %s, but the runner's type is %s", names[type],
                names[tables.type]);
  return COLORSCHED_OK;
}

inline colorsched_status check_op(const colorsched_detail_tables &tables, int op,
                                  colorsched_error *error) {
  auto name = [](int of) {
    return of == COLORSCHED_ADD ? "add" : of == COLORSCHED_MIN ? "min" : "max";
  };
  if (op != tables.op)
    return fail(error, COLORSCHED_ERROR_INVALID,
                "the call combines by %s, but the runner's op is %s", name(op), name(tables.op));
  return COLORSCHED_OK;
}

template <class Code>
colorsched_status check_signature(const colorsched_detail_tables &tables, bool combines,
                                  colorsched_error *error) {
  int arity = 0;
  int width = 0;
  int code = 0;
  cudaError_t result = read_fact<Code, fact::arity>(arity);
  if (result == cudaSuccess)
    result = read_fact<Code, fact::width>(width);
  if (result == cudaSuccess)
    result = read_fact<Code, fact::operation>(code);
  if (colorsched_status status = check_cuda(result, "to load the element code", error))
    return status;
  if (arity < tables.sets.max_arity)
    return fail(error, COLORSCHED_ERROR_INVALID,
                "the element code has %d corners, but an element lists %d", arity,
                tables.sets.max_arity);
  if (width != tables.width)
    return fail(error, COLORSCHED_ERROR_INVALID,
                "the element code has width %d, but the runner has width %d", width, tables.width);
  if (colorsched_status status = check_type(tables, (code + 3) % 4, error))
    return status;
  return combines ? check_op(tables, (code - 1) / 4, error) : COLORSCHED_OK;
}

// A plain pointer is a packed array, whose type can be checked too.
struct rows_argument {
  colorsched_array array;
  int type = -1;

  rows_argument(const colorsched_array &given) : array(given) {}
  template <class T>
  rows_argument(T *data) : array(colorsched_array_strided(data, 0, 0)), type(type_of<T>()) {
    static_assert(!std::is_const_v<T>, "the rows are written");
  }

  colorsched_status fetch(colorsched_runner *runner, uint64_t use, colorsched_array *resolved,
                          const colorsched_detail_tables **tables, colorsched_error *error) const {
    colorsched_status status = colorsched_detail_fetch(COLORSCHED_DETAIL_VERSION, runner, use,
                                                       &array, resolved, tables, error);
    return status || type < 0 ? status : check_type(**tables, type, error);
  }
};

} // namespace colorsched::detail

#endif
