/* Which tiles each tile waits for, and the order in which they start. Near numbers lie near each
 * other, so the lowest tile that need not wait goes next, and finds its rows still in the cache. */
#include "relay/relay.h"
#include "support/numbers.h"

/* The pairs of a tile and a predecessor, grouped by both. */
typedef struct precedence {
  int32_t *tile;
  int32_t *predecessor;
  int32_t *first_pair; /* per tile */
  int32_t *n_pairs;
  grouping by_predecessor;
} precedence;

static bool find_precedence(const colored_tiles *all, pool *work, precedence *out) {
  int32_t n = all->tiles.n;
  *out = (precedence){.tile = pool_array(work, all->rows.n_entries, sizeof(int32_t)),
                      .predecessor = pool_array(work, all->rows.n_entries, sizeof(int32_t)),
                      .first_pair = pool_array(work, n, sizeof(int32_t)),
                      .n_pairs = pool_array(work, n, sizeof(int32_t))};
  int32_t *last_writer = pool_filled(work, all->rows.n_rows, -1);
  int32_t *last_successor = pool_filled(work, n, -1);
  grouping colors;
  if (work->failed || !group_by_label(all->color, n, all->n_colors, work, &colors))
    return false;
  int32_t n_pairs = 0;
  for (int32_t i = 0; i < n; i++) {
    int32_t tile = colors.members[i];
    row_span span = listed_rows(&all->rows, tile);
    out->first_pair[tile] = n_pairs;
    for (int32_t r = 0; r < span.n; r++) {
      int32_t before = last_writer[span.rows[r]];
      last_writer[span.rows[r]] = tile;
      if (before >= 0 && last_successor[before] != tile) {
        last_successor[before] = out->tile[n_pairs] = tile;
        out->predecessor[n_pairs++] = before;
      }
    }
    out->n_pairs[tile] = n_pairs - out->first_pair[tile];
  }
  return group_by_label(out->predecessor, n_pairs, n, work, &out->by_predecessor);
}

/* A binary heap, with the least key on top. */
typedef struct heap {
  uint64_t *keys;
  int64_t n;
} heap;

static void push(heap *onto, uint64_t key) {
  int64_t at = onto->n++;
  for (; at && onto->keys[(at - 1) / 2] > key; at = (at - 1) / 2)
    onto->keys[at] = onto->keys[(at - 1) / 2];
  onto->keys[at] = key;
}

static uint64_t pop(heap *from) {
  uint64_t *keys = from->keys;
  uint64_t top = keys[0];
  uint64_t last = keys[--from->n];
  int64_t at = 0;
  for (int64_t child = 1; child < from->n; at = child, child = 2 * at + 1) {
    child += child + 1 < from->n && keys[child + 1] < keys[child];
    if (last <= keys[child])
      break;
    keys[at] = keys[child];
  }
  keys[at] = last;
  return top;
}

/* The last tiles go color by color, or the run would end in long chains of few tiles. */
static uint64_t urgency(const colored_tiles *all, int32_t lag, int32_t tile) {
  bool is_late = all->tiles.n - tile <= (int64_t)lag * all->n_colors;
  return (uint64_t)(is_late ? all->color[tile] : 0) << 32 | (uint64_t)tile;
}

static int32_t *order_by_urgency(const colored_tiles *all, const precedence *pairs, int32_t lag,
                                 pool *work) {
  int32_t n = all->tiles.n;
  int32_t *order = pool_array(work, n, sizeof *order);
  int32_t *waits_for = pool_copy(work, pairs->n_pairs, n, sizeof *waits_for);
  heap ready = {pool_array(work, n, sizeof(uint64_t)), 0};
  if (work->failed)
    return NULL;
  for (int32_t tile = 0; tile < n; tile++)
    if (!waits_for[tile])
      push(&ready, urgency(all, lag, tile));
  const grouping *successors = &pairs->by_predecessor;
  for (int32_t place = 0, n_done = 0; place < n; place++) {
    for (; n_done < place && (place - n_done >= lag || !ready.n); n_done++)
      for (int32_t i = successors->start[order[n_done]]; i < successors->start[order[n_done] + 1];
           i++) {
        int32_t tile = pairs->tile[successors->members[i]];
        if (!--waits_for[tile])
          push(&ready, urgency(all, lag, tile));
      }
    order[place] = (int32_t)(pop(&ready) & UINT32_MAX);
  }
  return order;
}

const int32_t *build_relay(const colored_tiles *all, int32_t lag, table_store *store, pool *work,
                           colorsched_detail_relay *out) {
  int32_t n = out->n_tiles = all->tiles.n;
  precedence pairs;
  if (!find_precedence(all, work, &pairs))
    return NULL;
  const int32_t *order = order_by_urgency(all, &pairs, lag, work);
  int32_t *place_of = pool_array(work, n, sizeof *place_of);
  int32_t *start = STORE_TABLE(store, out->start, n + 1LL);
  int32_t *predecessors = STORE_TABLE(store, out->predecessors, pairs.by_predecessor.start[n]);
  if (!order || !place_of || !start || !predecessors)
    return NULL;
  start[0] = 0;
  for (int32_t place = 0; place < n; place++) {
    int32_t tile = order[place];
    place_of[tile] = place;
    start[place + 1] = start[place] + pairs.n_pairs[tile];
    for (int32_t i = 0; i < pairs.n_pairs[tile]; i++)
      predecessors[start[place] + i] = place_of[pairs.predecessor[pairs.first_pair[tile] + i]];
  }
  take_partials(store, n);
  return order;
}
