/* Errors and memory. This library is built on the public headers alone, as any
 * caller's would be, so it has its own. */
#ifndef COLORSCHED_MPI_SUPPORT_H
#define COLORSCHED_MPI_SUPPORT_H

#include <colorsched.h>
#include <stdbool.h>

/* Fills `error` from `cause`, with a new message. */
__attribute__((format(printf, 3, 4))) void
report(colorsched_error *error, const colorsched_error *cause, const char *format, ...);

/* Macros, so that analyzers see which status comes back. */
#define FAIL_AT(error, status, element, other_element, row, ...)                                   \
  (report(error, &(colorsched_error){element, other_element, row, status, ""}, __VA_ARGS__),       \
   (status))
#define FAIL(error, status, ...) FAIL_AT(error, status, -1, -1, -1, __VA_ARGS__)
#define FAIL_MEMORY(error, what) FAIL(error, COLORSCHED_ERROR_MEMORY, "out of memory for %s", what)
#define FAIL_NULL(error, name) FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` is NULL", name)

#define TRY(call)                                                                                  \
  do {                                                                                             \
    colorsched_status tried = (call);                                                              \
    if (tried)                                                                                     \
      return tried;                                                                                \
  } while (0)

/* Arrays that are freed together. Starts as {0}. */
typedef struct pool {
  union pool_link *newest;
  bool failed; /* some allocation has returned NULL */
} pool;

/* Filled with zeros. NULL only on failure, also for a count of 0. */
void *pool_array(pool *owner, int64_t count, size_t size);

/* Frees one array early. Takes NULL too. */
void pool_drop(pool *owner, const void *array);
void pool_free(pool *owner);

/* Memory on the device of `how`, from its allocator if it has one. Starts as {0}. */
typedef struct device_array {
  void *data;
  size_t bytes;
} device_array;

colorsched_status device_array_create(const colorsched_runner_options *how, size_t bytes,
                                      device_array *made, colorsched_error *error);
void device_array_free(const colorsched_runner_options *how, device_array array);

#endif
