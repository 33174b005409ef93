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

/* An allocator may answer 0 bytes with NULL. */
static size_t asked_for(device_array array) { return array.bytes ? array.bytes : 1; }

colorsched_status device_array_create(const colorsched_runner_options *how, size_t bytes,
                                      device_array *made, colorsched_error *error) {
  made->bytes = bytes;
  if (!how->allocate)
    return colorsched_device_allocate(how->device, bytes, &made->data, error);
  made->data = how->allocate(how->allocator_context, asked_for(*made));
  if (!made->data)
    return FAIL(error, COLORSCHED_ERROR_MEMORY,
                "out of memory: `allocate` returned NULL for %zu bytes", asked_for(*made));
  if ((uintptr_t)made->data % COLORSCHED_ALIGNMENT)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`allocate` returned memory that is not aligned to %d bytes", COLORSCHED_ALIGNMENT);
  return COLORSCHED_OK;
}

void device_array_free(const colorsched_runner_options *how, device_array array) {
  if (!how->allocate)
    colorsched_device_free(how->device, array.data);
  else if (how->release && array.data)
    how->release(how->allocator_context, array.data, asked_for(array));
}
