#include "partition/front.h"

enum { VISITS_PER_ENTRY = 32, ROWS_IN_FLIGHT = 3 };

/* Tuning. Without locality each visit misses the cache, and a tile takes few of a long row's
 * writers. */
enum { VISITS_AHEAD = 32, OFFERS_PER_BATCH = 1024, LONG_ROW = 128 };

/* Bounds the writers that one tile visits. Rows with very many writers are therefore skipped. */
static int32_t most_visits(int32_t cap) { return VISITS_PER_ENTRY * cap + 256; }

bool front_init(front *g, const lists *view, int32_t cap, pool *owner) {
  int32_t n = view->n_elements;
  *g = (front){.view = *view,
               .cap = cap,
               .missing = pool_array(owner, n, sizeof(int16_t)),
               .in_tile = pool_zeros(owner, view->n_rows / 64 + 1, sizeof(uint64_t)),
               .offers = pool_array(owner, RANKS + most_visits(cap), sizeof(offer)),
               .rows = pool_array(owner, cap, sizeof(int32_t)),
               .rim = pool_array(owner, (int64_t)n + 1, sizeof(int32_t)),
               .on_rim = pool_zeros(owner, n / 64 + 1, sizeof(uint64_t))};
  return g->missing && g->in_tile && g->offers && g->rows && g->rim && g->on_rim;
}

void front_seed(front *g, int32_t element) {
  if (set_bit(g->on_rim, element))
    g->rim[g->rim_end++] = element;
}

static void begin_tile(front *g) {
  for (int rank = 0; rank < RANKS; rank++)
    g->last[rank] = g->served[rank] = rank;
  g->n_offers = RANKS;
  g->ranks_in_use = 0;
  g->n_rows = g->n_offered = 0;
  g->visits_left = most_visits(g->cap);
}

/* Whether an element is taken is unpredictable, so this and withdraw_offers avoid branching on it.
 */
static inline void offer_writers(front *g, int32_t row) {
  int32_t degree = row_degree(&g->writers, row);
  if (degree > g->visits_left / 8)
    return;
  g->visits_left -= degree;
  const int32_t *writers = g->writers.members + g->writers.start[row];
  int16_t *missing = g->missing;
  offer *offers = g->offers;
  int32_t end = g->n_offers;
  for (int32_t w = 0; w < min32(degree, VISITS_AHEAD); w++)
    __builtin_prefetch(&missing[writers[w]]);
  for (int32_t w = 0; w < degree; w++) {
    __builtin_prefetch(&missing[writers[min32(w + VISITS_AHEAD, degree - 1)]]);
    offers[end].element = writers[w];
    end += missing[writers[w]] >= 0;
  }
  uint64_t ranks = g->ranks_in_use;
  for (int32_t i = g->n_offers; i < end; i++) {
    int rank = min32(--missing[offers[i].element], RANKS - 1);
    offers[g->last[rank]].next = i;
    g->last[rank] = i;
    ranks |= UINT64_C(1) << rank;
    if (degree < LONG_ROW)
      __builtin_prefetch(rank == 1 ? listed_rows(&g->view, offers[i].element).rows : writers);
  }
  g->ranks_in_use = ranks;
  g->n_offers = end;
}

/* The best offer of the given ranks, or NONE. */
static inline int32_t best_offer(front *g, uint64_t ranks) {
  while (g->ranks_in_use & ranks) {
    int rank = __builtin_ctzll(g->ranks_in_use);
    while (g->served[rank] != g->last[rank]) {
      g->served[rank] = g->offers[g->served[rank]].next;
      int32_t element = g->offers[g->served[rank]].element;
      if (g->missing[element] != TAKEN)
        return element;
    }
    g->ranks_in_use &= g->ranks_in_use - 1;
  }
  return NONE;
}

static void offer_rows(front *g, int32_t in_flight) {
  while (g->n_offered < g->n_rows - in_flight)
    offer_writers(g, g->rows[g->n_offered++]);
}

static int32_t next_seed(front *g) {
  for (; g->rim_begin < g->rim_end; g->rim_begin++)
    if (g->missing[g->rim[g->rim_begin]] != TAKEN)
      return g->rim[g->rim_begin];
  for (; g->unseen < g->view.n_elements; g->unseen++)
    if (g->missing[g->unseen] != TAKEN)
      return g->unseen;
  return NONE;
}

/* The writers of the newest rows are still being prefetched. An element that lacks at most one row
 * is a good choice without seeing them, so their cache misses can overlap. Near the cap the choice
 * must be the best, so all rows are offered first. */
static int32_t next_element(front *g, int32_t room) {
  offer_rows(g, room > g->cap / 8 ? ROWS_IN_FLIGHT : 0);
  int32_t element = best_offer(g, 3);
  if (element != NONE)
    return element;
  offer_rows(g, 0);
  element = best_offer(g, UINT64_MAX);
  return element != NONE ? element : next_seed(g);
}

static void take(front *g, int32_t element) {
  bool brings_rows = g->missing[element] > 0;
  g->missing[element] = TAKEN;
  if (!brings_rows)
    return;
  row_span span = listed_rows(&g->view, element);
  int32_t n_rows = g->n_rows;
  for (int32_t i = 0; i < span.n; i++)
    if (span.rows[i] >= 0) {
      g->rows[n_rows] = span.rows[i];
      n_rows += set_bit(g->in_tile, span.rows[i]);
    }
  /* Prefetches in two stages: where a row's writers lie, and one row later the writers. */
  for (int32_t i = g->n_rows; i < n_rows; i++) {
    __builtin_prefetch(&g->writers.start[g->rows[i]]);
    const int32_t *start = &g->writers.start[g->rows[max32(i - 1, 0)]];
    __builtin_prefetch(g->writers.members + start[0]);
    __builtin_prefetch(g->writers.members + start[1] - 1);
  }
  g->n_rows = n_rows;
}

/* Restores `missing` for the elements that were offered but not taken, and adds them to the rim. */
static void withdraw_offers(front *g, offer *offers, int32_t n) {
  int16_t *missing = g->missing;
  int32_t n_left = 0;
  for (int32_t i = 0; i < n; i++) {
    uint32_t later = offers[min32(i + VISITS_AHEAD, n - 1)].element;
    __builtin_prefetch(&missing[later]);
    __builtin_prefetch(&g->on_rim[later / 64]);
    int32_t element = offers[n_left].element = offers[i].element;
    n_left += missing[element] >= 0;
  }
  int32_t rim_end = g->rim_end;
  for (int32_t i = 0; i < n_left; i++) {
    int32_t element = g->rim[rim_end] = offers[i].element;
    missing[element]++;
    rim_end += set_bit(g->on_rim, element);
  }
  g->rim_end = rim_end;
}

static void end_tile(front *g) {
  for (int32_t first = RANKS; first < g->n_offers; first += OFFERS_PER_BATCH)
    withdraw_offers(g, g->offers + first, min32(OFFERS_PER_BATCH, g->n_offers - first));
  for (int32_t i = 0; i < g->n_rows; i++)
    g->in_tile[g->rows[i] / 64] = 0;
}

bool grow_tile(front *g, int32_t *tile) {
  begin_tile(g);
  int32_t load = 0;
  while (load < g->cap) {
    int32_t element = next_element(g, g->cap - load);
    if (element == NONE || tile_load(&g->view, element) > g->cap - load)
      break;
    load += tile_load(&g->view, element);
    tile[element] = g->n_tiles;
    take(g, element);
  }
  offer_rows(g, 0);
  g->tile_rows += g->n_rows;
  g->n_tiles += load > 0;
  end_tile(g);
  return load > 0;
}
