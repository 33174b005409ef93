/* Growing all the tiles: where to start, how many fronts to use, and when runs are better.
 *
 * Growth starts in a corner, with a front for each shell. The tiles are runs of the input
 * instead, which reads values in order, if the first sixteenth of each shell's tiles shows no
 * locality, or if runs have at most 3% more rows than the grown tiles. */
#include "partition/front.h"
#include "partition/shells.h"
#include "support/error.h"
#include "support/threads.h"

enum { PROBE_TILES = 8, PROBE_SHARE = 16 };

/* A front per shell. Each numbers its own tiles from 0. */
typedef struct growth {
  front fronts[MOST_SHELLS];
  shells cut;
  int threads;
  int32_t *tile;
} growth;

static int64_t rows_of_tiles(const growth *all) {
  int64_t rows = 0;
  for (int s = 0; s < all->cut.n; s++)
    rows += all->fronts[s].tile_rows;
  return rows;
}

/* Compares the entries that the tiles merge (those on a row that the tile has already) with the
 * most that could merge. Meshes reach about nine tenths, and random sets half or less. In a tile of
 * few elements most rows are on the boundary, so the threshold is lower there. */
static bool lacks_locality(const growth *all, int64_t n_tiles) {
  const front *g = all->fronts;
  const int64_t one = 1 << 30; /* sums of integers do not depend on the threads */
  int64_t elements = 0;
  int64_t entries = 0;
  int64_t fewest_rows = 0; /* if each row lay in one tile */
#pragma omp parallel for num_threads(all->threads) reduction(+ : elements, entries, fewest_rows)
  for (int32_t e = 0; e < g->view.n_elements; e++) {
    if (all->tile[e] == NONE)
      continue;
    elements++;
    row_span span = listed_rows(&g->view, e);
    for (int32_t i = 0; i < span.n; i++)
      if (span.rows[i] >= 0) {
        entries++;
        fewest_rows += (int32_t)one / max32(row_degree(&g->writers, span.rows[i]), 1);
      }
  }
  int64_t merged = entries - rows_of_tiles(all);
  return 100 * merged < (elements >= 100 * n_tiles ? 75 : 30) * (entries - fewest_rows / one);
}

/* Whether runs of the input order have hardly more rows than the grown tiles. It gives up once the
 * runs are a sixteenth of all rows behind. */
static bool runs_suffice(const front *g, int64_t tile_rows, int32_t *row_run) {
  int64_t most_rows = tile_rows + tile_rows / 32;
  int64_t rows = 0;
  int64_t load_so_far = 0;
  int32_t run = 0;
  for (int32_t e = 0, room = 0; e < g->view.n_elements; e++) {
    int32_t load = tile_load(&g->view, e);
    if (load > room) {
      if (rows >
          most_rows * load_so_far / max64(g->view.n_entries, 1) + most_rows / PROBE_SHARE + g->cap)
        return false;
      run++;
      room = g->cap;
    }
    room -= load;
    row_span span = listed_rows(&g->view, e);
    load_so_far += span.n;
    for (int32_t i = 0; load <= g->cap && i < span.n; i++)
      if (span.rows[i] >= 0) {
        rows += row_run[span.rows[i]] != run;
        row_run[span.rows[i]] = run;
      }
  }
  return rows <= most_rows;
}

/* The row with the fewest writers tends to be a corner, and tiles that start there leave no slivers
 * along the boundary. NONE if no row has a writer. */
static int32_t corner_row(const grouping *writers) {
  int32_t corner = NONE;
  for (int32_t row = 0, fewest = INT32_MAX; row < writers->n && fewest > 1; row++) {
    int32_t degree = row_degree(writers, row);
    if (degree > 0 && degree < fewest) {
      fewest = degree;
      corner = row;
    }
  }
  return corner;
}

static bool begin_first_front(growth *all, const lists *view, int32_t cap, pool *scratch) {
  front *g = all->fronts;
  if (!front_init(g, view, cap, scratch))
    return false;
#pragma omp parallel for num_threads(all->threads)
  for (int32_t e = 0; e < view->n_elements; e++) {
    row_span span = listed_rows(view, e);
    int32_t n = 0;
    for (int32_t i = 0; i < span.n; i++)
      n += span.rows[i] >= 0;
    g->missing[e] = (int16_t)(span.n > cap ? TAKEN : n);
    all->tile[e] = NONE;
  }
  return writers_by_row(view, all->threads, scratch, &g->writers, g->missing);
}

/* Front `s` sees the elements of other shells as taken. */
static void confine(growth *all, int s) {
  const int16_t *missing = all->fronts->missing;
  const uint8_t *outside = all->cut.outside;
  int16_t *own = all->fronts[s].missing;
  uint8_t n_outside = (uint8_t)(all->cut.n - 1 - s);
  int32_t n = all->fronts->view.n_elements;
#pragma omp simd
  for (int32_t e = 0; e < n; e++)
    own[e] = (int16_t)(missing[e] | (outside[e] == n_outside ? 0 : TAKEN));
}

static bool begin_other_fronts(growth *all, pool *scratch) {
  front *g = all->fronts;
  int32_t corner = corner_row(&g->writers);
  shell_task task = {&g->view, &g->writers, max32(corner, 0), g->cap, all->threads};
  if (!cut_shells(task, scratch, &all->cut))
    return false;
  for (int s = 1; s < all->cut.n; s++) {
    if (!front_init(&all->fronts[s], &g->view, g->cap, scratch))
      return false;
    all->fronts[s].writers = g->writers;
  }
#pragma omp parallel for num_threads(all->threads)
  for (int s = 1; s < all->cut.n; s++)
    confine(all, s);
  confine(all, 0);
  if (corner != NONE)
    front_seed(g, g->writers.members[g->writers.start[corner]]);
  return true;
}

/* Until each front has `most` tiles, or no elements left. Returns how many tiles there are. */
static int64_t grow_up_to(growth *all, int64_t most) {
  int64_t n_tiles = 0;
#pragma omp parallel for num_threads(all->threads) schedule(dynamic) reduction(+ : n_tiles)
  for (int s = 0; s < all->cut.n; s++) {
    front *g = &all->fronts[s];
    while (g->n_tiles < most && grow_tile(g, all->tile))
      continue;
    n_tiles += g->n_tiles;
  }
  return n_tiles;
}

/* Shell by shell, and then the elements that are too large for a tile. */
static void number_tiles(growth *all) {
  const front *g = all->fronts;
  int n = all->cut.n;
  int32_t first[MOST_SHELLS + 1];
  for (int s = 0; s < n; s++)
    first[s] = all->fronts[s].n_tiles;
  counts_to_starts(first, n);
#pragma omp parallel for num_threads(all->threads)
  for (int32_t e = 0; e < g->view.n_elements; e++)
    if (all->tile[e] != NONE)
      all->tile[e] += first[n - 1 - all->cut.outside[e]];
  for (int32_t e = 0; g->view.max_arity > g->cap && e < g->view.n_elements; e++)
    if (all->tile[e] == NONE)
      all->tile[e] = first[n]++;
}

static bool grow_or_run(const lists *view, int32_t cap, int threads, int32_t *tile,
                        bool *has_locality, census *writers, pool *scratch) {
  growth all = {.threads = usable_threads(threads), .tile = tile};
  int32_t *row_run = pool_zeros(scratch, view->n_rows, sizeof *row_run);
  if (!row_run || !begin_first_front(&all, view, cap, scratch) ||
      !begin_other_fronts(&all, scratch))
    return false;
  census rows = {0};
  for (int32_t row = 0; row < view->n_rows; row++)
    count_row(&rows, row_degree(&all.fronts->writers, row));
  *writers = rows;
  int64_t probe = max64(PROBE_TILES, view->n_entries / cap / PROBE_SHARE / all.cut.n);
  int64_t n_probed = grow_up_to(&all, probe);
  *has_locality = n_probed < probe || !lacks_locality(&all, n_probed);
  if (*has_locality)
    grow_up_to(&all, INT32_MAX);
  if (!*has_locality || runs_suffice(all.fronts, rows_of_tiles(&all), row_run))
    tile_runs(view, NULL, view->n_elements, cap, 0, tile);
  else
    number_tiles(&all);
  return true;
}

colorsched_status grow_and_count(const lists *view, int32_t cap, int threads, int32_t *tile,
                                 bool *has_locality, census *writers, colorsched_error *error) {
  pool scratch = {0};
  bool done = grow_or_run(view, cap, threads, tile, has_locality, writers, &scratch);
  pool_free(&scratch);
  return done ? COLORSCHED_OK : FAIL_MEMORY(error, "growing the tiles");
}

colorsched_status tile_by_growth(const lists *view, int32_t cap, int threads, int32_t *tile,
                                 bool *has_locality, colorsched_error *error) {
  return grow_and_count(view, cap, threads, tile, has_locality, &(census){0}, error);
}
