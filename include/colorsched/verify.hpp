// colorsched_verify_code for C++, on both devices. Include colorsched.cuh or colorsched.hpp.
#ifndef COLORSCHED_VERIFY_HPP
#define COLORSCHED_VERIFY_HPP

#include "verify.h"

#include <exception>
#include <initializer_list>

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
  struct guarded {
    const Call &call;
    std::exception_ptr failure;

    static colorsched_status run(void *context, colorsched_error *its_error) {
      auto &self = *static_cast<guarded *>(context);
#ifdef __cpp_exceptions
      try {
        return self.call(its_error);
      } catch (...) {
        self.failure = std::current_exception();
        return COLORSCHED_ERROR_CALLBACK;
      }
#else
      return self.call(its_error);
#endif
    }
  } own{call, nullptr};
  colorsched_status status =
      colorsched_verify_code(runner, &sets, arrays.begin(), static_cast<int64_t>(arrays.size()),
                             guarded::run, &own, stream, error);
  if (own.failure)
    std::rethrow_exception(own.failure);
  return status;
}

} // namespace colorsched

#endif
