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

static colorsched_status copy_fields(void *to, const void *from, const void *theirs,
                                     const void *ours, const char *name, colorsched_error *error) {
  if (!theirs)
    return FAIL_NULL(error, name);
  size_t their_size = *(const size_t *)theirs;
  size_t our_size = *(const size_t *)ours;
  if (their_size <= sizeof(size_t) || their_size > our_size || their_size % sizeof(size_t))
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`%s` has struct_size %zu, where this library expects %zu: start from its "
                "defaults function, and link a library no older than the header",
                name, their_size, our_size);
  memcpy((size_t *)to + 1, (const size_t *)from + 1, their_size - sizeof(size_t));
  return COLORSCHED_OK;
}

colorsched_status struct_read(void *ours, const void *theirs, const char *name,
                              colorsched_error *error) {
  return copy_fields(ours, theirs, theirs, ours, name, error);
}

colorsched_status struct_write(void *theirs, const void *ours, const char *name,
                               colorsched_error *error) {
  return copy_fields(theirs, ours, theirs, ours, name, error);
}
