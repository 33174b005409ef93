// How a plan or a matrix fails in C++. Include colorsched.hpp.
#ifndef COLORSCHED_ERROR_HPP
#define COLORSCHED_ERROR_HPP

#include "detail/signature.hpp"

#include <cstdlib>
#include <stdexcept>

namespace colorsched {

// A colorsched_error, whose message is what(). Where exceptions are switched off, the message is
// printed and the program aborts.
struct error : std::runtime_error {
  colorsched_status status;
  int64_t element;
  int64_t other_element;
  int64_t row;

  explicit error(const colorsched_error &cause)
      : std::runtime_error(cause.message), status(cause.status), element(cause.element),
        other_element(cause.other_element), row(cause.row) {}
};

namespace detail {

[[noreturn]] inline void throw_error(const colorsched_error &cause) {
#ifdef __cpp_exceptions
  throw error(cause);
#else
  fprintf(stderr, "colorsched: %s\n", cause.message);
  abort();
#endif
}

template <class... Arguments>
[[noreturn]] void throw_invalid(const char *format, Arguments... arguments) {
  colorsched_error cause;
  fail(&cause, COLORSCHED_ERROR_INVALID, format, arguments...);
  throw_error(cause);
}

// Calls a function of the C interface with all but its `error`.
template <class Function, class... Arguments>
void call_or_throw(const Function &function, Arguments... arguments) {
  colorsched_error cause;
  if (function(arguments..., &cause))
    throw_error(cause);
}

} // namespace detail
} // namespace colorsched

#endif
