/* Each tile is colored on its own, as small sets that stay in the cache. */
#include "color/first_fit.h"
#include "partition/tile.h"
#include "support/error.h"
#include "support/threads.h"

#include <omp.h>

enum { PREFETCH_DISTANCE = 16 };

typedef struct hashed_row {
  int32_t row; /* -1 if the bucket is free */
  int32_t local;
} hashed_row;

/* One thread's scratch. */
typedef struct workbench {
  hashed_row *table;
  int table_bits;
  int32_t *start;
  int32_t *rows;
  int32_t *step;
  fitter masks;
} workbench;

static bool workbench_init(workbench *bench, int32_t cap, pool *owner) {
  bench->table_bits = 32 - __builtin_clz(2U * cap - 1);
  bench->table = pool_array(owner, INT64_C(1) << bench->table_bits, sizeof *bench->table);
  bench->start = pool_array(owner, cap + 1, sizeof *bench->start);
  bench->rows = pool_array(owner, cap, sizeof *bench->rows);
  bench->step = pool_array(owner, cap, sizeof *bench->step);
  return fitter_init(&bench->masks, &(lists){.n_elements = cap, .n_rows = cap}, 0, owner) &&
         bench->table && bench->start && bench->rows && bench->step;
}

static inline hashed_row *bucket_of(const workbench *bench, int32_t row) {
  uint32_t at = (uint32_t)row * 0x9e3779b1U >> (32 - bench->table_bits);
  while (bench->table[at].row != row && bench->table[at].row >= 0)
    at = (at + 1) & ((1U << bench->table_bits) - 1);
  return &bench->table[at];
}

/* The tile as sets of its own. `distinct` receives the row that each of their rows stands for. */
static lists localize(const lists *view, const int32_t *members, int32_t n, workbench *bench,
                      int32_t *distinct) {
  memset(bench->table, -1, sizeof *bench->table << bench->table_bits);
  int32_t n_entries = 0;
  int32_t n_rows = 0;
  for (int32_t m = 0; m < n; m++) {
    if (m + PREFETCH_DISTANCE < n)
      __builtin_prefetch(listed_rows(view, members[m + PREFETCH_DISTANCE]).rows);
    bench->start[m] = n_entries;
    row_span span = listed_rows(view, members[m]);
    for (int32_t i = 0; i < span.n; i++) {
      if (span.rows[i] < 0)
        continue;
      hashed_row *bucket = bucket_of(bench, span.rows[i]);
      if (bucket->row < 0) {
        *bucket = (hashed_row){span.rows[i], n_rows};
        distinct[n_rows++] = span.rows[i];
      }
      bench->rows[n_entries++] = bucket->local;
    }
  }
  bench->start[n] = n_entries;
  return (lists){.n_elements = n,
                 .n_entries = n_entries,
                 .max_arity = view->max_arity,
                 .start = bench->start,
                 .rows = bench->rows,
                 .n_rows = n_rows};
}

/* Returns how many rows it listed in `rows`. */
static int32_t step_tile(const lists *view, const int32_t *members, int32_t n, workbench *bench,
                         int32_t *step, int32_t *rows) {
  if (n == 1) { /* a lone element may exceed the cap, and so not fit the workbench */
    row_span span = listed_rows(view, members[0]);
    memcpy(rows, span.rows, (size_t)span.n * sizeof *rows);
    step[members[0]] = 0;
    return span.n;
  }
  lists local = localize(view, members, n, bench, rows);
  first_fit(&local, NULL, &bench->masks, bench->step);
  for (int32_t m = 0; m < n; m++)
    step[members[m]] = bench->step[m];
  return local.n_rows;
}

/* Where each tile's entries would start if they were listed tile by tile. */
static int32_t *entry_starts(const lists *view, const grouping *tiles, pool *owner) {
  int32_t *start = pool_zeros(owner, (int64_t)tiles->n + 1, sizeof *start);
  if (!start)
    return NULL;
  for (int32_t t = 0; t < tiles->n; t++) {
    if (!view->start)
      start[t] = (tiles->start[t + 1] - tiles->start[t]) * view->max_arity;
    for (int32_t m = tiles->start[t]; view->start && m < tiles->start[t + 1]; m++)
      start[t] += lists_arity(view, tiles->members[m]);
  }
  counts_to_starts(start, tiles->n);
  return start;
}

colorsched_status tile_steps(const lists *view, const grouping *tiles, int32_t cap, int threads,
                             int32_t *step, pool *owner, lists *tile_rows,
                             colorsched_error *error) {
  const int32_t *room = entry_starts(view, tiles, owner);
  int32_t *start = pool_array(owner, (int64_t)tiles->n + 1, sizeof *start);
  int32_t *rows = pool_array(owner, view->n_entries, sizeof *rows);
  workbench *benches = pool_array(owner, threads, sizeof *benches);
  bool ready = room && start && rows && benches;
  for (int i = 0; ready && i < threads; i++)
    ready = workbench_init(&benches[i], cap, owner);
  if (!ready)
    return FAIL_MEMORY(error, "the steps of the tiles");
#pragma omp parallel for num_threads(usable_threads(threads)) schedule(dynamic, 16)
  for (int32_t t = 0; t < tiles->n; t++)
    start[t] =
        step_tile(view, tiles->members + tiles->start[t], tiles->start[t + 1] - tiles->start[t],
                  &benches[omp_get_thread_num()], step, rows + room[t]);
  int32_t most_rows = count_labels(start, tiles->n) - 1;
  counts_to_starts(start, tiles->n);
  for (int32_t t = 0; t < tiles->n; t++)
    memmove(rows + start[t], rows + room[t], (size_t)(start[t + 1] - start[t]) * sizeof *rows);
  *tile_rows = (lists){.n_elements = tiles->n,
                       .n_entries = start[tiles->n],
                       .max_arity = most_rows,
                       .start = start,
                       .rows = rows,
                       .n_rows = view->n_rows};
  return COLORSCHED_OK;
}
