/* Neighboring tiles share dozens of rows, but one is enough to record their conflict. So coloring
 * is quicker on sets that have one row per pair of tiles. */
#include "graph/neighbors.h"
#include "partition/tile.h"
#include "support/threads.h"

#include <omp.h>

enum { ROWS_AHEAD = 8 };

/* Counts the later tiles that touch `tile`, and lists both tiles (the ends) of each such pair if
 * `ends` is set. `seen` must not hold `mark` yet. */
static int32_t list_pairs(const lists *tile_rows, const grouping *writers, int32_t tile,
                          int32_t mark, int32_t *seen, int32_t *ends) {
  int32_t n = 0;
  row_span span = listed_rows(tile_rows, tile);
  for (int32_t i = 0; i < span.n; i++) {
    __builtin_prefetch(writers->members +
                       writers->start[max32(span.rows[min32(i + ROWS_AHEAD, span.n - 1)], 0)]);
    for (int32_t w = 0, degree = row_degree(writers, span.rows[i]); w < degree; w++) {
      int32_t other = writers->members[writers->start[span.rows[i]] + w];
      if (other <= tile || seen[other] == mark)
        continue;
      seen[other] = mark;
      if (ends) {
        *ends++ = tile;
        *ends++ = other;
      }
      n++;
    }
  }
  return n;
}

static bool condense(const lists *tile_rows, int threads, pool *owner, pool *scratch,
                     lists *contacts) {
  int32_t n = tile_rows->n_elements;
  int32_t *first = pool_array(scratch, n + 1LL, sizeof *first);
  int32_t *seen = pool_zeros(scratch, (int64_t)threads * n, sizeof *seen);
  grouping writers;
  if (!first || !seen || !writers_by_row(tile_rows, threads, scratch, &writers, NULL))
    return false;
  int64_t n_pairs = 0;
#pragma omp parallel for num_threads(usable_threads(threads)) reduction(+ : n_pairs)
  for (int32_t t = 0; t < n; t++)
    n_pairs += first[t] =
        list_pairs(tile_rows, &writers, t, t + 1, seen + (int64_t)omp_get_thread_num() * n, NULL);
  if (2 * n_pairs > tile_rows->n_entries)
    return true;
  int32_t n_ends = (int32_t)(2 * n_pairs);
  int32_t *tile_at_end = pool_array(scratch, n_ends, sizeof *tile_at_end);
  if (!tile_at_end)
    return false;
  counts_to_starts(first, n);
#pragma omp parallel for num_threads(usable_threads(threads))
  for (int32_t t = 0; t < n; t++)
    list_pairs(tile_rows, &writers, t, ~t, seen + (int64_t)omp_get_thread_num() * n,
               tile_at_end + 2LL * first[t]);
  grouping ends;
  if (!group_by_label(tile_at_end, n_ends, tile_rows->n_elements, owner, &ends))
    return false;
  for (int32_t i = 0; i < n_ends; i++)
    ends.members[i] /= 2; /* from an end to its pair */
  *contacts = lists_of_groups(ends, n_ends / 2);
  return true;
}

bool tile_contacts(const lists *tile_rows, int threads, pool *owner, lists *contacts) {
  pool scratch = {0};
  *contacts = *tile_rows;
  bool done = condense(tile_rows, threads, owner, &scratch, contacts);
  pool_free(&scratch);
  return done;
}
