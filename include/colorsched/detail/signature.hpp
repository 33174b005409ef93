// Internal: reads the scalar type, arity and width off the caller's element code, and checks them
// against the runner.
#ifndef COLORSCHED_DETAIL_SIGNATURE_HPP
#define COLORSCHED_DETAIL_SIGNATURE_HPP

#include "call.h"
#include "scalars.hpp"

#include <cstdio>
#include <tuple>

namespace colorsched::detail {

template <class Method> struct signature {};
template <class Result, class Code, class... Parameters>
struct signature<Result (Code::*)(Parameters...) const> {
  using result = std::decay_t<Result>;
  using last =
      std::decay_t<std::tuple_element_t<sizeof...(Parameters), std::tuple<void *, Parameters...>>>;
};
template <class Result, class Code, class... Parameters>
struct signature<Result (Code::*)(Parameters...) const noexcept>
    : signature<Result (Code::*)(Parameters...) const> {};

template <class Code, class = void> struct signature_of {};
template <class Code>
struct signature_of<Code, std::void_t<decltype(&Code::operator())>>
    : signature<decltype(&Code::operator())> {};

// The view that element code takes, such as its adder, and what a row's code returns. Of a
// __device__ lambda, only device code may ask.
template <class Code> using view_of = typename signature_of<Code>::last;
template <class Load> using result_of = typename signature_of<Load>::result;

// The operation of the code's adder. Host code cannot see a __device__ lambda's parameters, so it
// may name this class but not look inside. An alias would be resolved at once.
template <class Code>
struct operation_in : operation_on<typename view_of<Code>::scalar, view_of<Code>::op> {};

template <class View, class = void> constexpr int op_of = 0;
template <class View> constexpr int op_of<View, decltype(void(View::op))> = View::op;

enum class view_kind { adder, rows, assembler, matrix_adder };

// The library's way into the public views, which show the caller nothing else.
struct access {
  template <class View> static constexpr auto kind_of() -> decltype(View::kind_) {
    return View::kind_;
  }
  template <class View> COLORSCHED_DETAIL_BOTH static auto &cells(View &view) {
    return view.cells_;
  }
  template <class View> COLORSCHED_DETAIL_BOTH static auto &skipped(View &view) {
    return view.skipped_;
  }
  template <class View> COLORSCHED_DETAIL_BOTH static auto &slip(View &view) { return view.slip_; }
  template <class View> COLORSCHED_DETAIL_BOTH static auto &state(View &view) {
    return view.state_;
  }
};

template <class Code, view_kind Kind, class... Between>
constexpr auto can_call(int /*preferred*/)
    -> decltype(void(std::declval<const Code &>()(0, std::declval<Between>()...,
                                                  std::declval<view_of<Code> &>())),
                access::kind_of<view_of<Code>>() == Kind) {
  return access::kind_of<view_of<Code>>() == Kind;
}
template <class Code, view_kind Kind, class... Between> constexpr bool can_call(long /*fallback*/) {
  return false;
}

// Whether the code can be called as `code(element, view)`, and names a view of this kind.
template <class Code, view_kind Kind> constexpr bool takes = can_call<Code, Kind>(0);

// Not by std::invoke_result, through which Clang would not call device code.
template <class Load, class Code>
constexpr auto can_load(int /*preferred*/)
    -> decltype(void(std::declval<const Load &>()(0)), void(std::declval<result_of<Load> *>()),
                true) {
  return can_call<Code, view_kind::adder, result_of<Load> *>(0);
}
template <class Load, class Code> constexpr bool can_load(long /*fallback*/) { return false; }

template <class Load, class Code> constexpr bool takes_nodes = can_load<Load, Code>(0);

// Each call asserts one of these, and compiles nothing else if it fails.
#define COLORSCHED_DETAIL_ASSERT(holds, form)                                                      \
  static_assert(holds, "colorsched: the code must have the form " form ", with each type named "   \
                       "(no auto), and must not be mutable")
#define COLORSCHED_DETAIL_ASSERT_ACCUMULATE(holds)                                                 \
  COLORSCHED_DETAIL_ASSERT(holds, "(int element, colorsched::adder<T, Arity, Width> &add)")
#define COLORSCHED_DETAIL_ASSERT_APPLY(holds)                                                      \
  COLORSCHED_DETAIL_ASSERT(holds, "Node load(int row) and (int element, const Node *nodes, "       \
                                  "colorsched::adder<T, Arity, Width> &add)")
#define COLORSCHED_DETAIL_ASSERT_UPDATE(holds)                                                     \
  COLORSCHED_DETAIL_ASSERT(holds, "(int element, colorsched::rows<T, Arity, Width> &mine)")
#define COLORSCHED_DETAIL_ASSERT_ASSEMBLE(holds)                                                   \
  COLORSCHED_DETAIL_ASSERT(holds, "(int element, colorsched::assembler<Arity, Team> &mine)")
#define COLORSCHED_DETAIL_ASSERT_MATRIX(holds)                                                     \
  COLORSCHED_DETAIL_ASSERT(holds,                                                                  \
                           "(int element, colorsched::matrix_adder<T, Rows, Columns, Team> &add)")

template <class... Arguments>
colorsched_status fail(colorsched_error *error, colorsched_status status, const char *format,
                       Arguments... arguments) {
  if (error) {
    *error = {-1, -1, -1, status, ""};
    snprintf(error->message, sizeof error->message, format, arguments...);
  }
  return status;
}

inline colorsched_status check_type(const colorsched_detail_call &call, int type,
                                    colorsched_error *error) {
  if (type != call.type)
    return fail(error, COLORSCHED_ERROR_INVALID,
                "the call works in %s, but the runner's type is %s",
                colorsched_detail_type_name(static_cast<colorsched_type>(type)),
                colorsched_detail_type_name(call.type));
  return COLORSCHED_OK;
}

inline colorsched_status check_op(const colorsched_detail_call &call, int op,
                                  colorsched_error *error) {
  if (op != call.op)
    return fail(error, COLORSCHED_ERROR_INVALID,
                "the call combines by %s, but the runner's op is %s",
                colorsched_detail_op_name(static_cast<colorsched_op>(op)),
                colorsched_detail_op_name(call.op));
  return COLORSCHED_OK;
}

inline colorsched_status check_arity(const colorsched_detail_call &call, int arity,
                                     colorsched_error *error) {
  if (arity < call.sets.max_arity)
    return fail(error, COLORSCHED_ERROR_INVALID,
                "the element code has %d corners, but an element lists %d", arity,
                call.sets.max_arity);
  return COLORSCHED_OK;
}

// What an adder or rows say of themselves. Rows have no operation.
struct view_facts {
  int arity;
  int width;
  int type;
  int op = -1;
};

inline colorsched_status check_view(const colorsched_detail_call &call, view_facts view,
                                    colorsched_error *error) {
  if (colorsched_status status = check_arity(call, view.arity, error))
    return status;
  if (view.width != call.width)
    return fail(error, COLORSCHED_ERROR_INVALID,
                "the element code has width %d, but the runner has width %d", view.width,
                call.width);
  if (colorsched_status status = check_type(call, view.type, error))
    return status;
  return view.op < 0 ? COLORSCHED_OK : check_op(call, view.op, error);
}

constexpr colorsched_detail_call_kind assembly_by(int team_size) {
  return team_size == 1 ? COLORSCHED_DETAIL_ASSEMBLE : COLORSCHED_DETAIL_TEAM_ASSEMBLE;
}

// For a call that has no rows.
inline colorsched_status
fetch_call(colorsched_detail_run &run, colorsched_detail_call_kind kind, colorsched_error *error,
           decltype(&colorsched_detail_fetch) on_device = colorsched_detail_fetch) {
  return on_device(COLORSCHED_DETAIL_VERSION, run.runner, kind, nullptr, nullptr, &run.call, error);
}

inline colorsched_detail_run run_of(colorsched_runner *runner, void *stream,
                                    const colorsched_bound *bound = nullptr) {
  return {runner, stream, bound, nullptr, {}};
}

// `work()` is the engine's, and returns its status.
template <class Work>
colorsched_status carry_out(const colorsched_detail_run &run, colorsched_error *error, Work work) {
  colorsched_status status = colorsched_detail_begin(&run, error);
  return status ? status : colorsched_detail_end(&run, work(), error);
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

  colorsched_status
  fetch(colorsched_detail_run &run, colorsched_detail_call_kind kind, colorsched_error *error,
        decltype(&colorsched_detail_fetch) on_device = colorsched_detail_fetch) const {
    colorsched_status status =
        on_device(COLORSCHED_DETAIL_VERSION, run.runner, kind, &array, &run.rows, &run.call, error);
    return status || type < 0 ? status : check_type(*run.call, type, error);
  }
};

} // namespace colorsched::detail

#endif
