#include "failure.h"

#include <stdarg.h>

void describe_failure(colorsched_error *error, colorsched_status status, const char *format, ...) {
  char message[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  memcpy(error->message, message, sizeof message);
  error->status = status;
}
