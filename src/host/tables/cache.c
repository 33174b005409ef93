#include "tables/cache.h"

#include "support/error.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct cached {
  struct cached *older;
  const table_kind *kind;
  table_variant variant;
  built_tables built;
} cached;

table_cache *cache_create(table_cache *below, allocator memory) {
  table_cache *made = malloc(sizeof *made);
  if (!made)
    return NULL;
  *made = (table_cache){.users = 1, .below = below, .on_device.memory = memory};
  if (below)
    atomic_fetch_add(&below->users, 1);
  return made;
}

void cache_release(table_cache *own) {
  while (own && atomic_fetch_sub(&own->users, 1) == 1) {
    table_cache *below = own->below;
    arena_free(&own->on_device);
    pool_free(&own->on_host);
    free(own);
    own = below;
  }
}

void cache_clear(table_cache *own, arena_mark mark) {
  arena_release(&own->on_device, mark);
  pool_recycle(&own->on_host);
  own->newest = NULL;
}

int64_t cache_bytes(const table_cache *own) {
  size_t bytes = 0;
  for (; own; own = own->below)
    bytes += own->on_device.top.total;
  return (int64_t)bytes;
}

const built_tables *cache_find(const table_cache *own, const table_kind *kind,
                               table_variant variant) {
  for (; own; own = own->below)
    for (const cached *one = own->newest; one; one = one->older)
      if (one->kind == kind && one->variant.tile_entries == variant.tile_entries &&
          one->variant.with_nodes >= variant.with_nodes && one->variant.flavor == variant.flavor)
        return &one->built;
  return NULL;
}

static const built_tables *build(table_cache *own, const table_kind *kind, table_input from) {
  queue *to = from.to;
  cached *made = pool_array(&own->on_host, 1, sizeof *made);
  void *tables = pool_zeros(&own->on_host, 1, kind->size);
  if (!made || !tables) {
    queue_check_memory(to, false);
    return NULL;
  }
  *made = (cached){own->newest, kind, from.variant, {.tables = tables}};
  arena_mark work = to->work.top;
  arena_mark kept = own->on_device.top;
  if (kind->build)
    kind->build(&from, &made->built);
  if (made->built.declines && !to->status) {
    to->status = to->device->synchronize(to->stream, to->error);
    arena_release(&own->on_device, kept);
  }
  arena_release(&to->work, work);
  pool_free(&to->scratch);
  own->newest = made;
  return to->status ? NULL : &made->built;
}

const built_tables *cache_provide(table_cache *own, queue *to, table_source *source,
                                  const table_kind *kind, table_variant variant) {
  const built_tables *known = cache_find(own, kind, variant);
  if (!known && !source && !to->status)
    to->status = FAIL(to->error, COLORSCHED_ERROR_UNSUPPORTED,
                      "these options need tables that the other runner lacks: pass its plan too");
  if (known || !source || to->status)
    return to->status ? NULL : known;
  to->tables = &own->on_device;
  source_place(source, to);
  const built_tables *colors =
      kind->needs_colors ? cache_provide(own, to, source, &schedule_tables, (table_variant){0})
                         : NULL;
  table_input from = {to,      source,        &source->there.sets,
                      variant, &own->on_host, colors ? colors->tables : NULL};
  return to->status ? NULL : build(own, kind, from);
}
