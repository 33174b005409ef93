/* Each tile's local rows: their order, their degrees and where their results go. */
#include "seating/nodes.h"
#include "seating/seats.h"
#include "support/invariant.h"
#include "support/numbers.h"
#include "support/threads.h"
#include "tables/local_rows.h"

#include <omp.h>

typedef union work_space {
  row_sorter sorter;
  struct {
    seat_picker picker;
    node_numberer numberer;
    uint16_t local_row[COLORSCHED_MAX_TILE_ENTRIES]; /* per listed row of the tile */
  };
} work_space;

typedef struct builder {
  const lists *sets;
  const colorsched_detail_seating *out;
  colorsched_detail_tile *tiles;
  /* Each tile's distinct rows in ascending order, and their degrees, from its first_entry on. */
  int32_t *listed_rows;
  uint8_t *listed_degrees;
  uint8_t *listings; /* per row: its local rows in all tiles, capped at 2, which means a seam */
  bool with_partials;
  bool has_pieces; /* some tile lists a row more than once */
  uint16_t *next_piece;
  int32_t first_partial;
  int32_t *seam_rows; /* from first_partial on */
  uint16_t *seats;
  uint16_t *diagonals;
  uint8_t *degrees;
  int32_t *targets;
  bool with_nodes;
  int32_t *node_rows;
  uint16_t *nodes;
} builder;

static void list_rows(const builder *build, colorsched_detail_tile *tile, row_sorter *sorter) {
  const colorsched_detail_seating *out = build->out;
  int32_t size = out->unit_size;
  int32_t end = (tile->first_entry + tile->n_entries) / size;
  INVARIANT(tile->n_entries <= COLORSCHED_MAX_TILE_ENTRIES);
  sorter->n_keys = 0;
  for (int32_t unit = tile->first_entry / size; unit < end; unit++)
    row_sorter_add(sorter, build->sets->rows + (out->units ? out->units[unit] : unit) * size, size);
  tile->n_rows = (uint16_t)row_sorter_number(sorter, build->seats + tile->first_entry,
                                             build->listed_rows + tile->first_entry,
                                             build->listed_degrees + tile->first_entry);
}

static bool is_seam(const builder *build, int32_t listing) {
  return build->with_partials && build->listings[build->listed_rows[listing]] > 1;
}

/* By falling degree. Among rows of one degree the seams come last, since seams at the end of a tile
 * need no stored targets. */
static int32_t sort_key(const builder *build, int32_t listing) {
  return 2 * (MAX_DEGREE - build->listed_degrees[listing]) + is_seam(build, listing);
}

/* Returns how many seams the tile has, and leaves in `start` where each key's rows begin. */
static int32_t count_keys(const builder *build, colorsched_detail_tile *tile, int32_t *start) {
  memset(start, 0, 2 * sizeof *start * MAX_DEGREE);
  for (int32_t row = 0; row < tile->n_rows; row++)
    start[sort_key(build, tile->first_entry + row)]++;
  counts_to_starts(start, 2 * MAX_DEGREE);
  int32_t n_seams = 0;
  for (int32_t key = 0; key < 2 * MAX_DEGREE; key += 2) {
    if (start[key + 1] > start[key])
      tile->n_targets = (uint16_t)start[key + 1];
    n_seams += start[key + 2] - start[key + 1];
  }
  return n_seams;
}

/* Gives each tile its ranges of local rows, targets and partials. Returns their totals in the same
 * fields, and in n_rows the most that any tile has. */
static colorsched_detail_tile lay_out(builder *build) {
  for (int32_t t = 0; t < build->out->n_tiles; t++) {
    const int32_t *rows = build->listed_rows + build->tiles[t].first_entry;
    for (int32_t row = 0; row < build->tiles[t].n_rows; row++) {
      build->listings[rows[row]] += build->listings[rows[row]] < 2;
      build->has_pieces |= row && rows[row] == rows[row - 1];
    }
  }
  colorsched_detail_tile end = {.partial_end = build->first_partial};
  for (int32_t t = 0; t < build->out->n_tiles; t++) {
    colorsched_detail_tile *tile = &build->tiles[t];
    int32_t start[2 * MAX_DEGREE + 1];
    end.partial_end += count_keys(build, tile, start);
    tile->partial_end = end.partial_end;
    tile->first_row = end.first_row;
    tile->first_target = end.first_target;
    end.n_rows = (uint16_t)max32(end.n_rows, tile->n_rows);
    end.first_row += tile->n_rows;
    end.first_target += tile->n_targets;
  }
  return end;
}

/* While the seats still hold local rows. */
static void list_nodes(const builder *build, const colorsched_detail_tile *tile,
                       work_space *space) {
  number_nodes(&space->numberer, tile, build->degrees + tile->first_row, build->out->unit_size,
               build->seats + tile->first_entry, build->nodes + tile->first_entry);
  for (int32_t i = 0; i < tile->n_rows; i++)
    build->node_rows[tile->first_row + space->numberer.node[space->local_row[i]]] =
        lists_caller_row(build->sets, build->listed_rows[tile->first_entry + i]);
}

static void sort_rows(const builder *build, int32_t t, work_space *space) {
  colorsched_detail_tile tile = build->tiles[t];
  int32_t next[2 * MAX_DEGREE + 1];
  int32_t partial = tile.partial_end - count_keys(build, &tile, next);
  int32_t next_partial[MAX_DEGREE];
  for (int32_t key = 1; key < 2 * MAX_DEGREE; key += 2) {
    next_partial[key / 2] = partial;
    partial += next[key + 1] - next[key];
  }
  for (int32_t i = 0; i < tile.n_rows; i++) {
    int32_t listing = tile.first_entry + i;
    int32_t key = sort_key(build, listing);
    int32_t local_row = space->local_row[i] = (uint16_t)next[key]++;
    int32_t row = lists_caller_row(build->sets, build->listed_rows[listing]);
    int32_t target = row;
    if (is_seam(build, listing)) {
      target = partial_target(next_partial[key / 2]++);
      build->seam_rows[~target - build->first_partial] = build->listed_rows[listing];
    }
    if (build->next_piece) {
      build->next_piece[tile.first_row + local_row] = SKIP;
      if (i && build->listed_rows[listing] == build->listed_rows[listing - 1]) {
        build->next_piece[tile.first_row + space->local_row[i - 1]] = (uint16_t)local_row;
        target = -1;
      }
    }
    if (local_row < tile.n_targets)
      build->targets[tile.first_target + local_row] = target;
    INVARIANT(row >= 0 && colorsched_detail_target(build->out, &tile, local_row) == target);
    build->degrees[tile.first_row + local_row] = build->listed_degrees[listing];
  }
  uint16_t *seats = build->seats + tile.first_entry;
  for (int32_t i = 0; i < tile.n_entries; i++)
    seats[i] = seats[i] == SKIP ? SKIP : space->local_row[seats[i]];
  if (build->with_nodes)
    list_nodes(build, &tile, space);
  pick_seats(&space->picker, &tile, build->degrees + tile.first_row, build->out->unit_size,
             build->diagonals + (int64_t)t * MAX_DEGREE, seats);
}

static bool fill_tiles(builder *build, table_store *store, pool *work,
                       colorsched_detail_seating *out) {
  int64_t n_entries = build->sets->n_entries;
  int threads = (int)min64(store->threads, divide_up(out->n_tiles + 1LL, 16));
  work_space *spaces = pool_array(work, threads, sizeof *spaces);
  build->listed_rows = pool_array(work, n_entries, sizeof(int32_t));
  build->listed_degrees = pool_array(work, n_entries, 1);
  build->listings = pool_zeros(work, build->sets->n_rows, 1);
  build->seats = STORE_TABLE(store, out->seats, n_entries);
  build->diagonals = STORE_TABLE(store, out->diagonals, (int64_t)out->n_tiles * MAX_DEGREE);
  if (work->failed || store->memory.failed)
    return false;
#pragma omp parallel for num_threads(usable_threads(threads)) schedule(dynamic, 16)
  for (int32_t t = 0; t < out->n_tiles; t++)
    list_rows(build, &build->tiles[t], &spaces[omp_get_thread_num()].sorter);

  colorsched_detail_tile end = lay_out(build);
  build->seam_rows = pool_array(work, end.partial_end - build->first_partial, sizeof(int32_t));
  build->degrees = STORE_TABLE(store, out->degrees, end.first_row);
  build->targets = STORE_TABLE(store, out->targets, end.first_target);
  out->max_rows = end.n_rows;
  if (build->has_pieces && !build->with_partials)
    build->next_piece = STORE_TABLE(store, out->next_piece, end.first_row);
  if (build->with_nodes) {
    build->node_rows = STORE_TABLE(store, out->node_rows, end.first_row);
    build->nodes = STORE_TABLE(store, out->nodes, n_entries);
  }
  if (work->failed || store->memory.failed)
    return false;
#pragma omp parallel for num_threads(usable_threads(threads)) schedule(dynamic, 16)
  for (int32_t t = 0; t < out->n_tiles; t++)
    sort_rows(build, t, &spaces[omp_get_thread_num()]);

  pool_drop(work, build->listed_rows);
  pool_drop(work, build->listed_degrees);
  take_partials(store, end.partial_end - build->first_partial);
  return true;
}

bool seat_entries(seating_task task, table_store *store, pool *work, colorsched_detail_seating *out,
                  source_rows *seams) {
  builder build = {.sets = task.sets,
                   .out = out,
                   .tiles = task.tiles,
                   .with_nodes = task.with_nodes,
                   .with_partials = seams != NULL,
                   .first_partial = (int32_t)store->n_partials};
  if (!task.tiles || !fill_tiles(&build, store, work, out))
    return false;
  if (seams)
    *seams = (source_rows){build.seam_rows, build.first_partial,
                           (int32_t)store->n_partials - build.first_partial};
  store->most_seats = max32(store->most_seats, out->max_entries);
  return true;
}
