/* The command's own errors, in the library's form. */
#ifndef CLI_FAILURE_H
#define CLI_FAILURE_H

#include "colorsched.h"

/* Sets the status and the message, which may quote the one that `error` holds. */
__attribute__((format(printf, 3, 4))) void
describe_failure(colorsched_error *error, colorsched_status status, const char *format, ...);

#define FAILURE(error, status, ...) (describe_failure(error, status, __VA_ARGS__), (status))
#define BAD_USAGE(error, ...) FAILURE(error, COLORSCHED_ERROR_INVALID, __VA_ARGS__)
#define NO_MEMORY(error, what) FAILURE(error, COLORSCHED_ERROR_MEMORY, "out of memory for %s", what)

#define CHECK(call)                                                                                \
  do {                                                                                             \
    colorsched_status checked = (call);                                                            \
    if (checked)                                                                                   \
      return checked;                                                                              \
  } while (0)

#endif
