/* A shelf is a reference-counted cache of the tables that one runner built. They never change, so a
 * later runner can share them: its own shelf points to this one, `below` it, and keeps it alive. */
#ifndef COLORSCHED_TABLES_SHELF_H
#define COLORSCHED_TABLES_SHELF_H

#include "backend/allocator.h"
#include "tables/kind.h"

typedef struct shelf shelf;

typedef struct shelved_tables {
  const void *tables;
  int64_t n_partials;
  int32_t most_seats;
} shelved_tables;

/* `below` may be NULL. Returns NULL if memory ran out. */
shelf *shelf_create(shelf *below, allocator memory, int threads);

/* Takes NULL too. Safe beside other threads that share the shelf. */
void shelf_release(shelf *own);

/* Looks on this shelf and on those below it, and otherwise builds the tables from `source`. If that
 * is NULL, missing tables are COLORSCHED_ERROR_UNSUPPORTED. */
colorsched_status shelf_provide(shelf *own, const table_kind *kind, table_variant variant,
                                plan_source *source, shelved_tables *found,
                                colorsched_error *error);

/* Both count the shelves below too. */
bool shelf_has(const shelf *own, const table_kind *kind, table_variant variant);
int64_t shelf_bytes(const shelf *own);

#endif
