/* The tables that one runner built. A later runner can share them: its own cache points to this
 * one, `below` it, and keeps it alive. */
#ifndef COLORSCHED_TABLES_CACHE_H
#define COLORSCHED_TABLES_CACHE_H

#include "tables/kind.h"

typedef struct table_cache {
  _Atomic int users;
  struct table_cache *below;
  arena on_device;
  pool on_host;
  struct cached *newest;
} table_cache;

/* `below` may be NULL. Returns NULL if memory ran out. */
table_cache *cache_create(table_cache *below, allocator memory);

/* Takes NULL too. Safe beside other threads that share the cache. */
void cache_release(table_cache *own);

/* For a cache that none shares: forgets its tables, and all that it took after `mark`. It keeps
 * the memory. */
void cache_clear(table_cache *own, arena_mark mark);

/* Both count the caches below too. NULL if the tables are missing. */
const built_tables *cache_find(const table_cache *own, const table_kind *kind,
                               table_variant variant);
int64_t cache_bytes(const table_cache *own);

/* Builds them if they are missing; without a source that is COLORSCHED_ERROR_UNSUPPORTED. Returns
 * NULL if the queue has failed. */
const built_tables *cache_provide(table_cache *own, queue *to, table_source *source,
                                  const table_kind *kind, table_variant variant);

#endif
