#include "support/error.h"

#include <stdarg.h>

void error_set(colorsched_error *error, colorsched_status status, int64_t element,
               int64_t other_element, int64_t row, const char *format, ...) {
  if (!error)
    return;
  /* Formatted aside, so that a caller may wrap the message that `error` already holds. */
  colorsched_error filled = {element, other_element, row, status, ""};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(filled.message, sizeof filled.message, format, arguments);
  va_end(arguments);
  *error = filled;
}
