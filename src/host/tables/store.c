#include "tables/store.h"

void store_pointer(table_store *store, void *pointer_address, const void *table, size_t bytes) {
  INVARIANT(store->n_tables < MAX_TABLES);
  memcpy(pointer_address, &table, sizeof table);
  store->tables[store->n_tables].pointer_address = pointer_address;
  store->tables[store->n_tables].table = table;
  store->tables[store->n_tables++].bytes = bytes;
}

void *store_table(table_store *store, void *pointer_address, int64_t count, size_t size) {
  void *table = pool_array(&store->memory, count, size);
  if (table)
    store_pointer(store, pointer_address, table, (size_t)count * size);
  return table;
}

bool store_copy(table_store *store, void *pointer_address, const void *from, int64_t count,
                size_t size) {
  void *table = store_table(store, pointer_address, count, size);
  if (table && count)
    memcpy(table, from, (size_t)count * size);
  return table;
}

void store_discard(table_store *store) {
  pool_free(&store->memory);
  store->n_tables = 0;
}

int32_t take_partials(table_store *store, int64_t n) {
  store->n_partials += n;
  return store->n_partials > COLORSCHED_MAX_COUNT ? 0 : (int32_t)(store->n_partials - n);
}
