/* Where a builder puts its tables. */
#ifndef COLORSCHED_TABLES_STORE_H
#define COLORSCHED_TABLES_STORE_H

#include "colorsched/detail/call.h"
#include "colorsched/detail/seating.h"
#include "support/error.h"
#include "support/invariant.h"
#include "support/pool.h"

enum { MAX_DEGREE = COLORSCHED_DETAIL_MAX_DEGREE, SKIP = COLORSCHED_DETAIL_SKIP, MAX_TABLES = 48 };

/* Tables are built in host memory. The store remembers the pointer to each, and changes it when the
 * table moves to a device. */
typedef struct table_store {
  pool memory;
  pool *host; /* for what stays on the host */
  int n_tables;
  struct {
    void *pointer_address;
    const void *table;
    size_t bytes; /* 0 for an alias */
  } tables[MAX_TABLES];
  int threads; /* to build with */
  /* What a run needs of the scratch. */
  int64_t n_partials;
  int32_t most_seats;
} table_store;

/* Allocates the table that `pointer` is to point to, and returns it writable, or NULL. */
#define STORE_TABLE(store, pointer, count) store_table(store, &(pointer), count, sizeof *(pointer))
void *store_table(table_store *store, void *pointer_address, int64_t count, size_t size);

#define STORE_COPY(store, pointer, from, count)                                                    \
  store_copy(store, &(pointer), from, count, sizeof *(pointer))
bool store_copy(table_store *store, void *pointer_address, const void *from, int64_t count,
                size_t size);

/* Makes `pointer` a second name for a table in the store. */
#define STORE_ALIAS(store, pointer, table) store_pointer(store, &(pointer), table, 0)
void store_pointer(table_store *store, void *pointer_address, const void *table, size_t bytes);

/* For a builder that finds its tables useless. Its pointers to them dangle. */
void store_discard(table_store *store);

/* Returns the first of `n` new partials. Past the limit the numbers start again from 0, which is
 * harmless, since such tables are refused. */
int32_t take_partials(table_store *store, int64_t n);

static inline int32_t partial_target(int32_t partial) {
  INVARIANT(partial >= 0); /* a negative one would encode as a row */
  return ~partial;
}

/* The status of a builder that can only run out of memory. */
#define BUILT(succeeded, error)                                                                    \
  ((succeeded) ? COLORSCHED_OK : FAIL_MEMORY(error, "the runner's tables"))

#endif
