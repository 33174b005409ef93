/* Filling the caller's error. */
#ifndef COLORSCHED_SUPPORT_ERROR_H
#define COLORSCHED_SUPPORT_ERROR_H

#include "colorsched.h"

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((format(printf, 6, 7))) void error_set(colorsched_error *error,
                                                     colorsched_status status, int64_t element,
                                                     int64_t other_element, int64_t row,
                                                     const char *format, ...);

/* Macros, so that compilers and analyzers see which status comes back. */
#define FAIL_AT(error, status, element, other_element, row, ...)                                   \
  (error_set(error, status, element, other_element, row, __VA_ARGS__), (status))
#define FAIL(error, status, ...) FAIL_AT(error, status, -1, -1, -1, __VA_ARGS__)
#define FAIL_MEMORY(error, what) FAIL(error, COLORSCHED_ERROR_MEMORY, "out of memory for %s", what)
#define FAIL_NULL(error, name) FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` is NULL", name)

/* Returns a failure to the caller; for functions with nothing to clean up. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    colorsched_status tried = (call);                                                              \
    if (tried)                                                                                     \
      return tried;                                                                                \
  } while (0)

/* Fills a struct that the caller points to, and refuses NULL by the argument's name. */
#define GIVE(to, value, error) ((to) ? (*(to) = (value), COLORSCHED_OK) : FAIL_NULL(error, #to))

#ifdef __cplusplus
}
#endif

#endif
