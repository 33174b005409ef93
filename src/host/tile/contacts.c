/* Neighboring tiles share dozens of rows, where one would say as much about their colors. */
#include "graph/neighbors.h"
#include "tile/tile.h"

/* Numbers each pair at its lower tile, and enters it in the lists of both. */
static void list_contacts(neighborhood *near, int32_t *end, int32_t *rows) {
  for (int32_t t = 0, pair = 0; t < near->view->n_elements; t++)
    for (int32_t i = 0, n = find_neighbors(near, t); i < n; i++)
      if (near->found[i] > t) {
        rows[--end[t]] = pair;
        rows[--end[near->found[i]]] = pair++;
      }
}

static bool condense(const lists *tile_rows, pool *owner, pool *scratch, lists *contacts) {
  int32_t n = tile_rows->n_elements;
  int32_t *start = pool_array(owner, (int64_t)n + 1, sizeof *start);
  neighborhood near;
  if (!start || !neighborhood_init(&near, tile_rows, scratch))
    return false;
  int64_t ends = 0;
  int32_t most = 0;
  for (int32_t t = 0; t < n; t++) {
    most = max32(most, find_neighbors(&near, t));
    ends += near.n_found;
    if (ends > tile_rows->n_entries)
      return true;
    start[t] = (int32_t)ends;
  }
  start[n] = (int32_t)ends;
  int32_t *rows = pool_array(owner, ends, sizeof *rows);
  if (!rows)
    return false;
  list_contacts(&near, start, rows);
  *contacts = (lists){.n_elements = n,
                      .n_entries = ends,
                      .max_arity = most,
                      .start = start,
                      .rows = rows,
                      .n_rows = (int32_t)(ends / 2)};
  return true;
}

bool tile_contacts(const lists *tile_rows, pool *owner, lists *contacts) {
  pool scratch = {0};
  *contacts = *tile_rows;
  bool done = condense(tile_rows, owner, &scratch, contacts);
  pool_free(&scratch);
  return done;
}
