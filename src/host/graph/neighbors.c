#include "graph/neighbors.h"

#include "sets/census.h"
#include "support/numbers.h"

enum { ROW_WORK = 4 }; /* what a row costs, in visits to writers */

enum { PREFETCH_DISTANCE = 16 };

typedef struct placing {
  row_tally *cursors; /* `writers` is where the row's next one goes */
  int32_t *members;
  int16_t *n_distinct;
} placing;

/* A cursor's last element is negated here, to tell it from the one that counting left. */
static void place_writers(void *context, const picked_entry *entries, int32_t n) {
  const placing to = *(placing *)context;
  for (int32_t i = 0; i < n; i++) {
    __builtin_prefetch(&to.cursors[entries[min32(i + 2 * PREFETCH_DISTANCE, n - 1)].row]);
    __builtin_prefetch(
        &to.members[to.cursors[entries[min32(i + PREFETCH_DISTANCE, n - 1)].row].writers]);
    int32_t element = entries[i].element;
    row_tally *cursor = &to.cursors[entries[i].row];
    if (cursor->last_element != ~element) {
      to.members[cursor->writers] = element;
      *cursor = (row_tally){~element, cursor->writers + 1};
    } else if (to.n_distinct && __atomic_load_n(&to.n_distinct[element], __ATOMIC_RELAXED) > 0) {
      __atomic_fetch_sub(&to.n_distinct[element], 1, __ATOMIC_RELAXED);
    }
  }
}

bool writers_by_row(const lists *view, int threads, pool *owner, grouping *writers,
                    int16_t *n_distinct) {
  row_ranges ranges;
  int32_t *start = pool_array(owner, view->n_rows + 1LL, sizeof *start);
  int32_t *members = pool_array(owner, view->n_entries, sizeof *members);
  row_tally *cursors =
      divide_rows(view, threads, owner, &ranges) ? tally_writers(&ranges, owner) : NULL;
  if (!start || !members || !cursors)
    return false;
#pragma omp parallel for num_threads(ranges.n)
  for (int32_t row = 0; row < view->n_rows; row++)
    start[row] = cursors[row].writers;
  counts_to_starts(start, view->n_rows);
#pragma omp parallel for num_threads(ranges.n)
  for (int32_t row = 0; row < view->n_rows; row++)
    cursors[row].writers = start[row];
  visit_by_ranges(&ranges, place_writers, &(placing){cursors, members, n_distinct});
  pool_drop(owner, cursors);
  *writers = (grouping){view->n_rows, start, members};
  return true;
}

bool neighborhood_init(neighborhood *near, const lists *view, pool *owner) {
  *near = (neighborhood){.view = view,
                         .hub_degree = INT32_MAX,
                         .found = pool_array(owner, view->n_elements, sizeof(int32_t)),
                         .shared = pool_zeros(owner, view->n_elements, sizeof(int32_t)),
                         .row_seen = pool_zeros(owner, view->n_rows, sizeof(bool))};
  return near->found && near->shared && near->row_seen &&
         writers_by_row(view, 1, owner, &near->writers, NULL);
}

int32_t find_neighbors(neighborhood *near, int32_t element) {
  int32_t *restrict found = near->found;
  int32_t *restrict shared = near->shared;
  for (int32_t i = 0; i < near->n_found; i++)
    shared[found[i]] = 0;
  shared[element] = 1; /* so that it is not found itself */
  int32_t n = 0;
  row_span span = listed_rows(near->view, element);
  for (int32_t i = 0; i < span.n; i++)
    __builtin_prefetch(near->writers.members + near->writers.start[max32(span.rows[i], 0)]);
  for (int32_t i = 0; i < span.n; i++) {
    int32_t row = span.rows[i];
    int32_t degree = row_degree(&near->writers, row);
    if (degree < 2 || degree > near->hub_degree || near->row_seen[row])
      continue;
    near->row_seen[row] = true;
    near->work += degree;
    const int32_t *writers = near->writers.members + near->writers.start[row];
    for (int32_t w = 0; w < degree; w++) {
      found[n] = writers[w];
      n += shared[writers[w]]++ == 0;
    }
  }
  for (int32_t i = 0; i < span.n; i++)
    if (span.rows[i] >= 0)
      near->row_seen[span.rows[i]] = false;
  shared[element] = 0;
  near->work += 1 + ROW_WORK * (int64_t)span.n;
  return near->n_found = n;
}

int64_t neighborhood_cost(const neighborhood *near) {
  int64_t cost = near->view->n_elements + ROW_WORK * near->view->n_entries;
  for (int32_t row = 0; row < near->writers.n; row++) {
    int64_t degree = row_degree(&near->writers, row);
    cost += degree <= near->hub_degree ? degree * degree : 0;
  }
  return cost;
}
