#include "graph/neighbors.h"

#include "support/numbers.h"

enum { ROW_WORK = 4 }; /* what a row costs, in visits to writers */

typedef struct row_cursor {
  int32_t last_writer; /* from 1 */
  int32_t next;
} row_cursor;

static void count_writers(const lists *view, row_cursor *cursors, int16_t *n_distinct) {
  for (int32_t e = 0; e < view->n_elements; e++) {
    row_span span = listed_rows(view, e);
    int32_t distinct = 0;
    for (int32_t i = 0; i < span.n; i++)
      if (span.rows[i] >= 0 && cursors[span.rows[i]].last_writer != e + 1) {
        cursors[span.rows[i]] = (row_cursor){e + 1, cursors[span.rows[i]].next + 1};
        distinct++;
      }
    if (n_distinct)
      n_distinct[e] = (int16_t)min32(distinct, INT16_MAX);
  }
}

static void place_writers(const lists *view, row_cursor *cursors, int32_t *members) {
  for (int32_t e = 0; e < view->n_elements; e++) {
    row_span span = listed_rows(view, e);
    for (int32_t i = 0; i < span.n; i++)
      if (span.rows[i] >= 0 && cursors[span.rows[i]].last_writer != e + 1) {
        row_cursor *cursor = &cursors[span.rows[i]];
        members[cursor->next] = e;
        *cursor = (row_cursor){e + 1, cursor->next + 1};
      }
  }
}

bool writers_by_row(const lists *view, pool *owner, grouping *writers, int16_t *n_distinct) {
  int32_t *start = pool_array(owner, (int64_t)view->n_rows + 1, sizeof *start);
  int32_t *members = pool_array(owner, view->n_entries, sizeof *members);
  row_cursor *cursors = pool_zeros(owner, view->n_rows, sizeof *cursors);
  if (!start || !members || !cursors)
    return false;
  count_writers(view, cursors, n_distinct);
  start[0] = 0;
  for (int32_t row = 0; row < view->n_rows; row++) {
    start[row + 1] = start[row] + cursors[row].next;
    cursors[row] = (row_cursor){0, start[row]};
  }
  place_writers(view, cursors, members);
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
         writers_by_row(view, owner, &near->writers, NULL);
}

int32_t find_neighbors(neighborhood *near, int32_t element) {
  int32_t *restrict found = near->found;
  int32_t *restrict shared = near->shared;
  for (int32_t i = 0; i < near->n_found; i++)
    shared[found[i]] = 0;
  shared[element] = 1; /* so that it is not found itself */
  int32_t n = 0;
  row_span span = listed_rows(near->view, element);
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
