#include "tables/shelf.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { TABLE_ALIGNMENT = 256 }; /* as cudaMalloc's, so that a warp's reads do not straddle lines */

typedef struct item {
  struct item *older;
  const table_kind *kind;
  table_variant variant;
  shelved_tables built;
  pool on_host; /* the tables, if they never had to move */
  void *on_device;
  size_t device_bytes;
} item;

struct shelf {
  atomic_int users;
  shelf *below;
  allocator memory;
  int threads;
  int64_t table_bytes;
  pool host;
  item *newest;
};

shelf *shelf_create(shelf *below, allocator memory, int threads) {
  shelf *made = malloc(sizeof *made);
  if (!made)
    return NULL;
  *made = (shelf){.users = 1,
                  .below = below,
                  .memory = memory,
                  .threads = threads,
                  .table_bytes = below ? below->table_bytes : 0};
  if (below)
    atomic_fetch_add(&below->users, 1);
  return made;
}

void shelf_release(shelf *own) {
  while (own && atomic_fetch_sub(&own->users, 1) == 1) {
    shelf *below = own->below;
    for (item *one = own->newest; one; one = one->older) {
      allocator_give_back(&own->memory, one->on_device, one->device_bytes);
      pool_free(&one->on_host);
    }
    pool_free(&own->host);
    free(own);
    own = below;
  }
}

int64_t shelf_bytes(const shelf *own) { return own->table_bytes; }

static const item *find(const shelf *own, const table_kind *kind, table_variant variant) {
  for (; own; own = own->below)
    for (const item *one = own->newest; one; one = one->older)
      if (one->kind == kind && one->variant.tile_entries == variant.tile_entries &&
          one->variant.with_nodes >= variant.with_nodes && one->variant.flavor == variant.flavor)
        return one;
  return NULL;
}

bool shelf_has(const shelf *own, const table_kind *kind, table_variant variant) {
  return find(own, kind, variant);
}

/* An empty table gets an address too, since NULL means that a table is absent. */
static size_t padded(size_t bytes) { return (bytes / TABLE_ALIGNMENT + 1) * TABLE_ALIGNMENT; }

static colorsched_status move_to_device(const allocator *memory, const table_store *store, item *to,
                                        colorsched_error *error) {
  for (int i = 0; i < store->n_tables; i++)
    to->device_bytes += padded(store->tables[i].bytes);
  TRY(allocator_take(memory, to->device_bytes, &to->on_device, error));
  char *next = to->on_device;
  for (int i = 0; i < store->n_tables; i++) {
    int original = 0;
    while (store->tables[original].table != store->tables[i].table)
      original++;
    memcpy(store->tables[i].pointer_address,
           original < i ? store->tables[original].pointer_address : (void *)&next, sizeof next);
    if (store->tables[i].bytes)
      TRY(memory->device->copy(next, store->tables[i].table, store->tables[i].bytes, NULL, error));
    next += padded(store->tables[i].bytes);
  }
  return COLORSCHED_OK;
}

static colorsched_status build(shelf *own, item *to, const table_input *from,
                               colorsched_error *error) {
  void *tables = pool_zeros(&own->host, 1, to->kind->size);
  TRY(BUILT(tables, error));
  table_store store = {.host = &own->host, .threads = own->threads};
  colorsched_status status =
      to->kind->build ? to->kind->build(from, &store, tables, error) : COLORSCHED_OK;
  to->on_host = store.memory;
  TRY(status);
  if (store.n_partials > COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "this plan has more than 2^31 partial results: use the colors engine");
  to->built = (shelved_tables){tables, store.n_partials, store.most_seats};
  for (int i = 0; i < store.n_tables; i++)
    own->table_bytes += (int64_t)store.tables[i].bytes;
  if (own->memory.device->is_host && !own->memory.allocate)
    return COLORSCHED_OK;
  status = move_to_device(&own->memory, &store, to, error);
  pool_free(&to->on_host);
  return status;
}

static colorsched_status collect_input(shelf *own, table_need needs, table_variant variant,
                                       plan_source *source, table_input *input,
                                       colorsched_error *error) {
  plan_draft *draft = source_draft(source, variant.tile_entries, own->threads);
  *input = (table_input){.plan = draft->plan,
                         .draft = draft,
                         .with_nodes = variant.with_nodes,
                         .flavor = variant.flavor,
                         .hints = variant.hints,
                         .threads = own->threads};
  if (needs == NEEDS_TILES)
    return draft_sum_tiles(draft, own->threads, &input->tiles, error);
  if (needs >= NEEDS_COLORS)
    TRY(draft_complete(draft, error));
  shelved_tables schedule = {0};
  if (needs == NEEDS_SCHEDULE)
    TRY(shelf_provide(own, &schedule_tables, variant, source, &schedule, error));
  input->schedule = schedule.tables;
  return COLORSCHED_OK;
}

colorsched_status shelf_provide(shelf *own, const table_kind *kind, table_variant variant,
                                plan_source *source, shelved_tables *found,
                                colorsched_error *error) {
  const item *known = find(own, kind, variant);
  if (known) {
    *found = known->built;
    return COLORSCHED_OK;
  }
  if (!source)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "these options need tables that the other runner lacks: pass its plan too");
  table_input input;
  TRY(collect_input(own, kind->needs, variant, source, &input, error));
  item *made = pool_array(&own->host, 1, sizeof *made);
  TRY(BUILT(made, error));
  *made = (item){.older = own->newest, .kind = kind, .variant = variant};
  own->newest = made;
  TRY(build(own, made, &input, error));
  *found = made->built;
  return COLORSCHED_OK;
}
