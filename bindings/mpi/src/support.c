#include "support.h"

#include <stdarg.h>
#include <stdlib.h>

void report(colorsched_error *error, const colorsched_error *cause, const char *format, ...) {
  colorsched_error filled = *cause;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(filled.message, sizeof filled.message, format, arguments);
  va_end(arguments);
  if (error)
    *error = filled;
}

/* Lies just before its array. */
union pool_link {
  union pool_link *older;
  max_align_t alignment;
};

void *pool_array(pool *owner, int64_t count, size_t size) {
  size_t bytes = 0;
  bool possible = !__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX / 2;
  union pool_link *link = possible ? calloc(1, sizeof *link + bytes) : NULL;
  owner->failed |= !link;
  if (!link)
    return NULL;
  link->older = owner->newest;
  owner->newest = link;
  return link + 1;
}

void pool_drop(pool *owner, const void *array) {
  union pool_link **from = &owner->newest;
  while (*from && *from + 1 != array)
    from = &(*from)->older;
  union pool_link *found = *from;
  if (found)
    *from = found->older;
  free(found);
}

void pool_free(pool *owner) {
  while (owner->newest)
    pool_drop(owner, owner->newest + 1);
}
