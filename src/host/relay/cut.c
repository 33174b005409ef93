/* The tiles of a relay, with their rows and colors. */
#include "color/first_fit.h"
#include "relay/relay.h"
#include "tile/tile.h"

/* Tuning. Runs on a grid take up to 12 colors, and those of a mesher's order take hundreds. */
enum { MOST_RUN_COLORS = 16 };

typedef struct cutter {
  const lists *sets;
  const grouping *groups;
  int32_t *last_tile; /* per row */
  int32_t *rows;
  int32_t n_rows;
} cutter;

static void list_new_rows(cutter *cut, int32_t first, int32_t end, int32_t tile) {
  for (int32_t place = first; place < end; place++) {
    if (cut->groups->members)
      prefetch_rows(cut->sets, cut->groups->members, place, cut->sets->n_elements, cut->last_tile,
                    sizeof *cut->last_tile);
    row_span span = listed_rows(cut->sets, member_at(cut->groups, place));
    for (int32_t i = 0; i < span.n; i++)
      if (span.rows[i] >= 0) {
        cut->rows[cut->n_rows] = span.rows[i];
        cut->n_rows += cut->last_tile[span.rows[i]] != tile;
        cut->last_tile[span.rows[i]] = tile;
      }
  }
}

/* Takes rounds from `first` on while they fit, and returns where the tile ends. */
static int32_t fill_tile(cutter *cut, int32_t first, int32_t end, int32_t most_rows, int32_t tile) {
  int32_t first_row = cut->n_rows;
  for (int32_t place = first, next; place < end; place = next) {
    int32_t rows_before = cut->n_rows;
    next = place + min32(ROUND_ELEMENTS, end - place);
    list_new_rows(cut, place, next, tile);
    if (place > first && cut->n_rows - first_row > most_rows) {
      cut->n_rows = rows_before;
      return place;
    }
  }
  return end;
}

/* Renumbers a few colors, so that those with the most rows in common follow each other. Their tiles
 * then run close together in time, while those rows are in the cache. */
static void chain_colors(colored_tiles *all, int32_t *last_color) {
  int64_t shared[MOST_RUN_COLORS][MOST_RUN_COLORS] = {0};
  memset(last_color, 0xff, (size_t)all->rows.n_rows * sizeof *last_color);
  for (int32_t tile = 0; tile < all->tiles.n; tile++) {
    row_span span = listed_rows(&all->rows, tile);
    for (int32_t i = 0; i < span.n; i++) {
      if (last_color[span.rows[i]] >= 0)
        shared[all->color[tile]][last_color[span.rows[i]]]++;
      last_color[span.rows[i]] = all->color[tile];
    }
  }
  int32_t place[MOST_RUN_COLORS] = {0}; /* 0 until a color is chained; color 0 stays first */
  for (int32_t n = 1, last = 0; n < all->n_colors; n++) {
    int32_t best = 0;
    for (int32_t c = 1; c < all->n_colors; c++)
      if (!place[c] &&
          (!best || shared[last][c] + shared[c][last] > shared[last][best] + shared[best][last]))
        best = c;
    place[last = best] = n;
  }
  for (int32_t tile = 0; tile < all->tiles.n; tile++)
    all->color[tile] = place[all->color[tile]];
}

bool cut_tiles(const lists *sets, const grouping *groups, tile_limits most, pool *work,
               colored_tiles *out) {
  int64_t most_tiles = groups->n + (int64_t)sets->n_elements / min32(most.elements, ROUND_ELEMENTS);
  cutter cut = {sets, groups, pool_filled(work, sets->n_rows, -1),
                pool_array(work, sets->n_entries, sizeof(int32_t)), 0};
  int32_t *start = pool_array(work, most_tiles + 1, sizeof *start);
  int32_t *row_start = pool_array(work, most_tiles + 1, sizeof *row_start);
  if (work->failed)
    return false;
  int32_t n = 0;
  int32_t most_rows = 0;
  start[0] = row_start[0] = 0;
  for (int32_t g = 0; g < groups->n; g++)
    for (; start[n] < groups->start[g + 1]; n++) {
      int32_t end = start[n] + min32(most.elements, groups->start[g + 1] - start[n]);
      start[n + 1] = fill_tile(&cut, start[n], end, most.rows, n);
      row_start[n + 1] = cut.n_rows;
      most_rows = max32(most_rows, cut.n_rows - row_start[n]);
    }
  *out = (colored_tiles){.tiles = {n, start, groups->members},
                         .rows = {.n_elements = n,
                                  .n_entries = cut.n_rows,
                                  .max_arity = most_rows,
                                  .start = row_start,
                                  .rows = cut.rows,
                                  .n_rows = sets->n_rows},
                         .color = pool_array(work, n, sizeof(int32_t))};
  pool masks = {0};
  fitter scratch;
  bool ready = out->color && fitter_init(&scratch, &out->rows, 0, &masks);
  if (ready)
    out->n_colors = first_fit(&out->rows, NULL, &scratch, out->color);
  if (ready && out->n_colors <= MOST_RUN_COLORS)
    chain_colors(out, cut.last_tile);
  pool_drop(work, cut.last_tile);
  pool_free(&masks);
  return ready;
}

/* The plan's own tiles serve where they are no more than a few strands each. */
static colorsched_status group_nearby(const table_input *from, const lists *sets,
                                      int32_t most_elements, pool *work, grouping *groups,
                                      colorsched_error *error) {
  sum_tiles near;
  if (most_elements > ROUND_ELEMENTS && from->plan->info.tiled) {
    TRY(draft_sum_tiles(from->draft, from->threads, &near, error));
  } else {
    int64_t load = divide_up(most_elements * sets->n_entries, sets->n_elements);
    int32_t cap = (int32_t)min64(max64(load, most_elements), COLORSCHED_MAX_TILE_ENTRIES);
    int32_t *tile = pool_array(work, sets->n_elements, sizeof *tile);
    bool has_locality;
    TRY(BUILT(tile, error));
    TRY(tile_by_growth(sets, cap, from->threads, tile, &has_locality, error));
    near = (sum_tiles){.tile = tile, .n_tiles = count_labels(tile, sets->n_elements)};
  }
  return BUILT(group_by_label(near.tile, sets->n_elements, near.n_tiles, work, groups), error);
}

colorsched_status cut_strands(const table_input *from, const lists *sets, tile_limits runs,
                              tile_limits grown, pool *work, colored_tiles *out,
                              colorsched_error *error) {
  grouping groups = {.n = 1, .start = (int32_t[]){0, sets->n_elements}};
  TRY(BUILT(cut_tiles(sets, &groups, runs, work, out), error));
  if (out->n_colors <= MOST_RUN_COLORS || grown.elements == 1 || sets->max_arity == 1)
    return COLORSCHED_OK;
  pool_drop(work, out->rows.rows);
  TRY(group_nearby(from, sets, grown.elements, work, &groups, error));
  return BUILT(cut_tiles(sets, &groups, grown, work, out), error);
}
