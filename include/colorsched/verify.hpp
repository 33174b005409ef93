// colorsched_verify_code for C++, on both devices. Include colorsched.hpp.
#ifndef COLORSCHED_VERIFY_HPP
#define COLORSCHED_VERIFY_HPP

#include "verify.h"

#include <exception>
#include <initializer_list>

namespace colorsched::detail {

// `library(run, context)` is a C function that makes `call`. An exception is held back until that
// has returned.
template <class Call, class Library>
colorsched_status call_guarded(const Call &call, const Library &library) {
  struct guarded {
    const Call &call;
    std::exception_ptr failure;

    static colorsched_status run(void *context, colorsched_error *error) {
      auto &self = *static_cast<guarded *>(context);
#ifdef __cpp_exceptions
      try {
        return self.call(error);
      } catch (...) {
        self.failure = std::current_exception();
        return COLORSCHED_ERROR_CALLBACK;
      }
#else
      return self.call(error);
#endif
    }
  } own{call, nullptr};
  colorsched_status status = library(guarded::run, &own);
  if (own.failure)
    std::rethrow_exception(own.failure);
  return status;
}

// A matrix's sets, or {rows, columns}.
struct matrix_sets {
  const colorsched_sets *rows;
  const colorsched_sets *columns = nullptr;

  matrix_sets(const colorsched_sets &both) : rows(&both) {}
  matrix_sets(const colorsched_sets &its_rows, const colorsched_sets &its_columns)
      : rows(&its_rows), columns(&its_columns) {}
};

} // namespace colorsched::detail

namespace colorsched {

// `call(colorsched_error *)` hands the element code to the runner, and returns the status:
//
//   verify_code(runner, sets, {colorsched_written_rows(y, COLORSCHED_F64, 3)},
//               [&](colorsched_error *e) { return for_each(runner, code, stream, e); });
//
// If it throws, the arrays are put back, and the exception is thrown again.
template <class Call>
colorsched_status verify_code(colorsched_runner *runner, const colorsched_sets &sets,
                              std::initializer_list<colorsched_written> arrays, const Call &call,
                              void *stream = nullptr, colorsched_error *error = nullptr) {
  return detail::call_guarded(call, [&](colorsched_call_fn *run, void *context) {
    return colorsched_verify_code(runner, &sets, arrays.begin(),
                                  static_cast<int64_t>(arrays.size()), run, context, stream, error);
  });
}

// The same for a matrix. `sets` may be {rows, columns}.
template <class Call>
colorsched_status verify_code(colorsched_matrix *matrix, detail::matrix_sets sets,
                              std::initializer_list<colorsched_written> arrays, const Call &call,
                              void *stream = nullptr, colorsched_error *error = nullptr) {
  return detail::call_guarded(call, [&](colorsched_call_fn *run, void *context) {
    return colorsched_verify_matrix_code(matrix, sets.rows, sets.columns, arrays.begin(),
                                         static_cast<int64_t>(arrays.size()), run, context, stream,
                                         error);
  });
}

} // namespace colorsched

#endif
