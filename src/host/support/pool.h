/* Arrays that are freed together, so that a function checks once and cleans up once. */
#ifndef COLORSCHED_SUPPORT_POOL_H
#define COLORSCHED_SUPPORT_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. One thread at a time. */
typedef struct pool {
  struct pool_block *newest;
  struct pool_block *spare;
  bool failed; /* some allocation has returned NULL */
} pool;

/* These return NULL only on failure, also for a count of 0. */
void *pool_array(pool *owner, int64_t count, size_t size);
void *pool_zeros(pool *owner, int64_t count, size_t size);
void *pool_copy(pool *owner, const void *from, int64_t count, size_t size);
int32_t *pool_filled(pool *owner, int64_t count, int32_t value);

/* Frees one array early. Takes NULL too. */
void pool_drop(pool *owner, const void *array);

/* Gives up all arrays, but keeps their memory for later ones. */
void pool_recycle(pool *owner);
void pool_free(pool *owner);

/* Our loops jump around large arrays, where small pages cost a fault each and many TLB misses. It
 * is only a hint. A pool's zeroed arrays go without, since some are touched only here and there. */
void prefer_huge_pages(void *data, size_t bytes);

#endif
