/* An array that grows with the data read, since no count in a file's header can be trusted. */
#ifndef COLORSCHED_FILES_ARRAY_H
#define COLORSCHED_FILES_ARRAY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Starts as {0}; free `data`. */
typedef struct array {
  void *data;
  int64_t count;
  int64_t capacity;
} array;

/* Makes room for `count` items in all. */
static inline bool array_reserve(array *items, int64_t count, size_t size) {
  if (count < items->capacity)
    return true;
  int64_t capacity = count + count / 2 + 16;
  void *grown = realloc(items->data, (size_t)capacity * size);
  if (!grown)
    return false;
  items->data = grown;
  items->capacity = capacity;
  return true;
}

/* Hands the items over, without the spare room. */
static inline void *array_release(array *items, size_t size) {
  void *trimmed = realloc(items->data, ((size_t)items->count + 1) * size);
  void *data = trimmed ? trimmed : items->data;
  *items = (array){0};
  return data;
}

#endif
