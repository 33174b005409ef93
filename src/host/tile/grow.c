/* A tile takes next the element that brings it the fewest new rows, the longest waiting first. The
 * next tile starts on the rim that earlier ones left, so tile numbers follow space. */
#include "graph/neighbors.h"
#include "support/error.h"
#include "tile/tile.h"

enum {
  RANKS = 64,
  TAKEN = -1,
  NONE = -1,
  VISITS_PER_ENTRY = 32, /* bounds a tile's work, which leaves hubs out */
  ROWS_IN_FLIGHT = 3,
  PROBE_TILES = 8,
  PROBE_SHARE = 16
};

typedef struct offer {
  int32_t element;
  int32_t next; /* in the same rank */
} offer;

typedef struct grower {
  lists view;
  grouping writers;
  int32_t cap;
  int16_t *missing;  /* per element: its rows outside the growing tile, or TAKEN */
  uint64_t *in_tile; /* a bit per row, so that it stays in the cache */
  int32_t *row_run;  /* per row, for runs_suffice */
  /* A queue of offers per count of missing rows. offers[r] for r < RANKS heads rank r. */
  offer *offers;
  int32_t n_offers;
  int32_t last[RANKS];
  int32_t served[RANKS];
  uint64_t ranks_in_use;
  int32_t visits_left;
  int32_t *rows; /* of the growing tile; the writers of those from n_offered on are being fetched */
  int32_t n_rows;
  int32_t n_offered;
  int32_t *rim;     /* elements beside finished tiles, oldest first */
  uint64_t *on_rim; /* a bit per element */
  int32_t rim_begin;
  int32_t rim_end;
  int32_t unseen;    /* every element before this one is taken */
  int64_t tile_rows; /* summed over the tiles so far */
} grower;

/* Returns whether the bit was clear. */
static inline bool set_bit(uint64_t *bits, uint32_t index) {
  uint64_t before = bits[index / 64];
  bits[index / 64] = before | UINT64_C(1) << index % 64;
  return !(before >> index % 64 & 1);
}

static int32_t most_visits(int32_t cap) { return VISITS_PER_ENTRY * cap + 256; }

static bool grower_init(grower *g, const lists *view, int32_t cap, int threads, pool *scratch) {
  int32_t n = view->n_elements;
  *g = (grower){.view = *view,
                .cap = cap,
                .missing = pool_array(scratch, n, sizeof(int16_t)),
                .in_tile = pool_zeros(scratch, view->n_rows / 64 + 1, sizeof(uint64_t)),
                .row_run = pool_zeros(scratch, view->n_rows, sizeof(int32_t)),
                .offers = pool_array(scratch, RANKS + most_visits(cap), sizeof(offer)),
                .rows = pool_array(scratch, cap, sizeof(int32_t)),
                .rim = pool_array(scratch, (int64_t)n + 1, sizeof(int32_t)),
                .on_rim = pool_zeros(scratch, n / 64 + 1, sizeof(uint64_t))};
  return g->missing && g->in_tile && g->row_run && g->offers && g->rows && g->rim && g->on_rim &&
         writers_by_row(view, threads, scratch, &g->writers, g->missing);
}

static void begin_tile(grower *g) {
  for (int rank = 0; rank < RANKS; rank++)
    g->last[rank] = g->served[rank] = rank;
  g->n_offers = RANKS;
  g->ranks_in_use = 0;
  g->n_rows = g->n_offered = 0;
  g->visits_left = most_visits(g->cap);
}

/* Whether an element is taken is a coin toss, so no branch here or in end_tile asks. */
static inline void offer_writers(grower *g, int32_t row) {
  int32_t degree = row_degree(&g->writers, row);
  if (degree > g->visits_left / 8)
    return;
  g->visits_left -= degree;
  const int32_t *writers = g->writers.members + g->writers.start[row];
  int16_t *missing = g->missing;
  offer *offers = g->offers;
  int32_t end = g->n_offers;
  for (int32_t w = 0; w < degree; w++) {
    offers[end].element = writers[w];
    end += missing[writers[w]] >= 0;
  }
  uint64_t ranks = g->ranks_in_use;
  for (int32_t i = g->n_offers; i < end; i++) {
    int rank = min32(--missing[offers[i].element], RANKS - 1);
    offers[g->last[rank]].next = i;
    g->last[rank] = i;
    ranks |= UINT64_C(1) << rank;
    __builtin_prefetch(rank == 1 ? listed_rows(&g->view, offers[i].element).rows : writers);
  }
  g->ranks_in_use = ranks;
  g->n_offers = end;
}

/* The best offer of the given ranks, or NONE. */
static inline int32_t best_offer(grower *g, uint64_t ranks) {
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

static void offer_rows(grower *g, int32_t in_flight) {
  while (g->n_offered < g->n_rows - in_flight)
    offer_writers(g, g->rows[g->n_offered++]);
}

static int32_t next_seed(grower *g) {
  for (; g->rim_begin < g->rim_end; g->rim_begin++)
    if (g->missing[g->rim[g->rim_begin]] != TAKEN)
      return g->rim[g->rim_begin];
  for (; g->unseen < g->view.n_elements; g->unseen++)
    if (g->missing[g->unseen] != TAKEN)
      return g->unseen;
  return NONE;
}

/* An element that lacks one row at most is a good choice whatever the rows in flight will offer, so
 * their cache misses can overlap. Near the cap, only the best choice will do. */
static int32_t next_element(grower *g, int32_t room) {
  offer_rows(g, room > g->cap / 8 ? ROWS_IN_FLIGHT : 0);
  int32_t element = best_offer(g, 3);
  if (element != NONE)
    return element;
  offer_rows(g, 0);
  element = best_offer(g, UINT64_MAX);
  return element != NONE ? element : next_seed(g);
}

static void take(grower *g, int32_t element) {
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
  /* In two stages: where a row's writers lie, and one row later the writers. */
  for (int32_t i = g->n_rows; i < n_rows; i++) {
    __builtin_prefetch(&g->writers.start[g->rows[i]]);
    const int32_t *start = &g->writers.start[g->rows[max32(i - 1, 0)]];
    __builtin_prefetch(g->writers.members + start[0]);
    __builtin_prefetch(g->writers.members + start[1] - 1);
  }
  g->n_rows = n_rows;
}

/* Gives the elements that were offered in vain their rows back, and a place on the rim. */
static void end_tile(grower *g) {
  int16_t *missing = g->missing;
  offer *offers = g->offers;
  int32_t n_left = RANKS;
  for (int32_t i = RANKS, end = g->n_offers; i < end; i++) {
    int32_t element = offers[n_left].element = offers[i].element;
    n_left += missing[element] >= 0;
  }
  int32_t rim_end = g->rim_end;
  for (int32_t i = RANKS; i < n_left; i++) {
    int32_t element = g->rim[rim_end] = offers[i].element;
    missing[element]++;
    rim_end += set_bit(g->on_rim, element);
  }
  g->rim_end = rim_end;
  for (int32_t i = 0; i < g->n_rows; i++)
    g->in_tile[g->rows[i] / 64] = 0;
}

/* Returns the tile's load, which is 0 once every element is taken. */
static int32_t grow_tile(grower *g, int32_t number, int32_t *tile) {
  begin_tile(g);
  int32_t load = 0;
  while (load < g->cap) {
    int32_t element = next_element(g, g->cap - load);
    if (element == NONE || tile_load(&g->view, element) > g->cap - load)
      break;
    load += tile_load(&g->view, element);
    tile[element] = number;
    take(g, element);
  }
  offer_rows(g, 0);
  g->tile_rows += g->n_rows;
  end_tile(g);
  return load;
}

/* Tiles of a mesh merge some nine tenths of the entries that could merge, and those of random sets
 * half or less. A tile of few elements is mostly surface, so less is asked of it. */
static bool lacks_locality(const grower *g, const int32_t *tile, int32_t n_tiles) {
  double elements = 0;
  double entries = 0;
  double fewest_rows = 0; /* if each row lay in one tile */
  for (int32_t e = 0; e < g->view.n_elements; e++) {
    if (tile[e] == NONE)
      continue;
    elements++;
    row_span span = listed_rows(&g->view, e);
    for (int32_t i = 0; i < span.n; i++)
      if (span.rows[i] >= 0) {
        entries++;
        fewest_rows += 1.0 / row_degree(&g->writers, span.rows[i]);
      }
  }
  double merged = entries - (double)g->tile_rows;
  return merged < (elements >= 100.0 * n_tiles ? 0.75 : 0.3) * (entries - fewest_rows);
}

/* Whether runs of the input order have hardly more rows than the grown tiles. */
static bool runs_suffice(grower *g) {
  int64_t rows_left = g->tile_rows + g->tile_rows / 32;
  int32_t run = 0;
  for (int32_t e = 0, room = 0; e < g->view.n_elements && rows_left >= 0; e++) {
    int32_t load = tile_load(&g->view, e);
    if (load > room) {
      run++;
      room = g->cap;
    }
    room -= load;
    row_span span = listed_rows(&g->view, e);
    for (int32_t i = 0; load <= g->cap && i < span.n; i++)
      if (span.rows[i] >= 0) {
        rows_left -= g->row_run[span.rows[i]] != run;
        g->row_run[span.rows[i]] = run;
      }
  }
  return rows_left >= 0;
}

/* The row with the fewest writers tends to be a corner, and tiles that start there leave no slivers
 * along the boundary. */
static void start_in_a_corner(grower *g) {
  int32_t fewest = INT32_MAX;
  for (int32_t row = 0; row < g->view.n_rows && fewest > 1; row++) {
    int32_t degree = row_degree(&g->writers, row);
    if (degree > 0 && degree < fewest) {
      fewest = degree;
      g->rim[0] = g->writers.members[g->writers.start[row]];
      g->rim_end = 1;
    }
  }
  if (g->rim_end)
    set_bit(g->on_rim, g->rim[0]);
}

/* Gives up early, and returns false, on sets without locality. */
static bool grow_tiles(grower *g, int32_t *tile) {
  const lists *view = &g->view;
  for (int32_t e = 0; e < view->n_elements; e++) {
    tile[e] = NONE;
    if (tile_load(view, e) > g->cap)
      g->missing[e] = TAKEN;
  }
  start_in_a_corner(g);
  int64_t probe = max64(PROBE_TILES, view->n_entries / g->cap / PROBE_SHARE);
  int32_t n_tiles = 0;
  while (grow_tile(g, n_tiles, tile)) {
    n_tiles++;
    if (n_tiles == probe && lacks_locality(g, tile, n_tiles))
      return false;
  }
  for (int32_t e = 0; view->max_arity > g->cap && e < view->n_elements; e++)
    if (tile[e] == NONE)
      tile[e] = n_tiles++;
  return true;
}

colorsched_status tile_by_growth(const lists *view, int32_t cap, int threads, int32_t *tile,
                                 bool *has_locality, colorsched_error *error) {
  pool scratch = {0};
  grower g;
  bool ready = grower_init(&g, view, cap, threads, &scratch);
  *has_locality = ready && grow_tiles(&g, tile);
  if (ready && (!*has_locality || runs_suffice(&g)))
    tile_runs(view, NULL, view->n_elements, cap, 0, tile);
  pool_free(&scratch);
  return ready ? COLORSCHED_OK : FAIL_MEMORY(error, "growing the tiles");
}
