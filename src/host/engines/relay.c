/* On a GPU, a block waits for blocks of lower numbers alone, and relies on their starting first.
 * Tickets would not. But on an H200 they cost 3 to 6% of the speed of large tiled jobs, up to 8%
 * in `assemble`, and up to 31% in sums on the strands engine.
 *
 * Each row has one writer at a time, so the order stays fixed although f64 totals are added by
 * an atomic, which saves a load. Under `replace` a row's first writer stores. For bounded code
 * on a GPU, no block waits. */
#include "engines/relay.h"

#include "color/first_fit.h"
#include "support/numbers.h"

#include <sched.h>

/* Returns each run's first row and one more, or NULL. */
static int32_t *download_runs(queue *to, const listed_tiles *rows, colored_tiles *out) {
  int32_t n_tiles = rows->of.n_tiles;
  int64_t n_rows = rows->of.sets.n_rows;
  int64_t n_listed = queue_read(to, rows->start + n_tiles, 0);
  pack_task packed = {.from = *rows};
  run_task task = {.n_rows = (uint32_t)n_rows};
  out->n_runs = TAKE(to, task.n_runs, n_rows + 1);
  arena_mark mark = to->work.top;
  TAKE(to, packed.rows, n_listed);
  task.tile = TAKE(to, packed.tile, n_listed);
  TAKE(to, task.by_row.start, n_rows + 1);
  TAKE(to, task.by_row.members, n_listed);
  TAKE(to, task.n_pairs, n_rows + 1);
  enqueue_pack_rows(to, &packed, n_tiles, 0);
  enqueue_group(to, packed.rows, n_listed, n_rows, task.by_row);
  enqueue_mark_runs(to, &task, n_rows);
  enqueue_starts(to, task.n_runs, n_rows);
  enqueue_starts(to, task.n_pairs, n_rows);
  int32_t n_runs = (int32_t)queue_read(to, task.n_runs + n_rows, 0);
  int32_t n_pairs = (int32_t)queue_read(to, task.n_pairs + n_rows, 0);
  TAKE(to, task.first_row, n_runs + 1LL);
  TAKE(to, task.pair_run, n_pairs);
  TAKE(to, task.pair_tile, n_pairs);
  enqueue_list_runs(to, &task, n_rows);
  int32_t *first_row = queue_download(to, task.first_row, n_runs + 1LL, sizeof(int32_t));
  const int32_t *run = queue_download(to, task.pair_run, n_pairs, sizeof *run);
  const int32_t *tile = queue_download(to, task.pair_tile, n_pairs, sizeof *tile);
  arena_release(&to->work, mark);
  grouping pairs;
  if (!first_row || !run || !tile ||
      !queue_check_memory(to, group_by_label(tile, n_pairs, n_tiles, &to->scratch, &pairs)))
    return NULL;
  for (int32_t i = 0; i < n_pairs; i++)
    pairs.members[i] = run[pairs.members[i]];
  first_row[n_runs] = (int32_t)n_rows;
  out->tiles = lists_of_groups(pairs, n_runs);
  pool_drop(&to->scratch, run);
  pool_drop(&to->scratch, tile);
  return first_row;
}

/* Renumbers a few colors, so that those with the most rows in common follow each other. Their tiles
 * then run close together in time, while those rows are in the cache. */
static void chain_colors(colored_tiles *all, const int32_t *first_row, int32_t *last_color) {
  int64_t shared[MOST_RUN_COLORS][MOST_RUN_COLORS] = {0};
  memset(last_color, 0xff, (size_t)all->tiles.n_rows * sizeof *last_color);
  for (int32_t tile = 0; tile < all->tiles.n_elements; tile++) {
    row_span span = listed_rows(&all->tiles, tile);
    for (int32_t i = 0; i < span.n; i++) {
      if (last_color[span.rows[i]] >= 0)
        shared[all->color[tile]][last_color[span.rows[i]]] +=
            first_row[span.rows[i] + 1] - first_row[span.rows[i]];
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
  for (int32_t tile = 0; tile < all->tiles.n_elements; tile++)
    all->color[tile] = place[all->color[tile]];
}

bool color_for_relay(queue *to, const listed_tiles *rows, colored_tiles *out) {
  const int32_t *first_row = download_runs(to, rows, out);
  if (!first_row)
    return false;
  fitter masks;
  int32_t *last_color = pool_array(&to->scratch, out->tiles.n_rows, sizeof *last_color);
  out->color = pool_array(&to->scratch, out->tiles.n_elements, sizeof *out->color);
  if (!last_color || !out->color || !fitter_init(&masks, &out->tiles, 0, &to->scratch))
    return queue_check_memory(to, false);
  out->n_colors = first_fit(&out->tiles, NULL, &masks, out->color);
  if (out->n_colors <= MOST_RUN_COLORS)
    chain_colors(out, first_row, last_color);
  return true;
}

/* The pairs of a tile and a predecessor, grouped by both. */
typedef struct precedence {
  int32_t *tile;
  int32_t *predecessor;
  int32_t *first_pair; /* per tile */
  int32_t *n_pairs;
  int32_t *first_writer; /* per run of rows */
  grouping by_predecessor;
} precedence;

static bool find_precedence(const colored_tiles *all, pool *work, precedence *out) {
  int32_t n = all->tiles.n_elements;
  *out = (precedence){.tile = pool_array(work, all->tiles.n_entries, sizeof(int32_t)),
                      .predecessor = pool_array(work, all->tiles.n_entries, sizeof(int32_t)),
                      .first_pair = pool_array(work, n, sizeof(int32_t)),
                      .n_pairs = pool_array(work, n, sizeof(int32_t)),
                      .first_writer = pool_filled(work, all->tiles.n_rows, -1)};
  int32_t *last_writer = pool_filled(work, all->tiles.n_rows, -1);
  int32_t *last_successor = pool_filled(work, n, -1);
  grouping colors;
  if (work->failed || !group_by_label(all->color, n, all->n_colors, work, &colors))
    return false;
  int32_t n_pairs = 0;
  for (int32_t i = 0; i < n; i++) {
    int32_t tile = colors.members[i];
    row_span span = listed_rows(&all->tiles, tile);
    out->first_pair[tile] = n_pairs;
    for (int32_t r = 0; r < span.n; r++) {
      int32_t before = last_writer[span.rows[r]];
      last_writer[span.rows[r]] = tile;
      if (before < 0)
        out->first_writer[span.rows[r]] = tile;
      if (before >= 0 && before != tile && last_successor[before] != tile) {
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

/* Near numbers lie near each other, so the lowest tile that need not wait goes next, and finds its
 * rows still in the cache. But the last tiles go color by color, or the run would end in long
 * chains of few tiles. */
static uint64_t urgency(const colored_tiles *all, int32_t distance, int32_t tile) {
  bool is_late = all->tiles.n_elements - tile <= (int64_t)distance * all->n_colors;
  return (uint64_t)(is_late ? all->color[tile] : 0) << 32 | (uint64_t)tile;
}

static int32_t *order_by_urgency(const colored_tiles *all, const precedence *pairs,
                                 int32_t distance, pool *work) {
  int32_t n = all->tiles.n_elements;
  int32_t *order = pool_array(work, n, sizeof *order);
  int32_t *waits_for = pool_copy(work, pairs->n_pairs, n, sizeof *waits_for);
  heap ready = {pool_array(work, n, sizeof(uint64_t)), 0};
  if (work->failed)
    return NULL;
  for (int32_t tile = 0; tile < n; tile++)
    if (!waits_for[tile])
      push(&ready, urgency(all, distance, tile));
  const grouping *successors = &pairs->by_predecessor;
  for (int32_t place = 0, n_done = 0; place < n; place++) {
    for (; n_done < place && (place - n_done >= distance || !ready.n); n_done++)
      for (int32_t i = successors->start[order[n_done]]; i < successors->start[order[n_done] + 1];
           i++) {
        int32_t tile = pairs->tile[successors->members[i]];
        if (!--waits_for[tile])
          push(&ready, urgency(all, distance, tile));
      }
    order[place] = (int32_t)(pop(&ready) & UINT32_MAX);
  }
  return order;
}

const int32_t *build_relay(queue *to, const colored_tiles *all, int32_t distance,
                           colorsched_detail_relay *out, first_writers *first) {
  pool *work = &to->scratch;
  int32_t n = all->tiles.n_elements;
  precedence pairs;
  const int32_t *order =
      find_precedence(all, work, &pairs) ? order_by_urgency(all, &pairs, distance, work) : NULL;
  int32_t *place_of = pool_array(work, n, sizeof *place_of);
  int32_t *start = pool_zeros(work, n + 1LL, sizeof *start);
  int32_t *predecessors =
      order ? pool_array(work, pairs.by_predecessor.start[n], sizeof *predecessors) : NULL;
  if (!place_of || !start || !predecessors) {
    queue_check_memory(to, false);
    return NULL;
  }
  for (int32_t place = 0; place < n; place++) {
    int32_t tile = order[place];
    place_of[tile] = place;
    start[place + 1] = start[place] + pairs.n_pairs[tile];
    for (int32_t i = 0; i < pairs.n_pairs[tile]; i++)
      predecessors[start[place] + i] = place_of[pairs.predecessor[pairs.first_pair[tile] + i]];
  }
  *out = (colorsched_detail_relay){
      n, queue_upload(to, to->tables, start, n + 1LL, sizeof *start),
      queue_upload(to, to->tables, predecessors, start[n], sizeof *start)};
  *first = (first_writers){all->n_runs,
                           queue_borrow(to, pairs.first_writer, all->tiles.n_rows, sizeof *start)};
  return order;
}

void run_relay(cpu_run *run, const colorsched_detail_relay *relay, tile_runner *run_tile,
               const void *tables) {
  atomic_int *done = run->operands.call->scratch;
#pragma omp for schedule(static)
  for (int32_t tile = 0; tile < relay->n_tiles; tile++)
    atomic_init(&done[tile], 0);
  /* Tiles are handed out in order, so each predecessor has a thread already. */
  for (int64_t tile; (tile = atomic_fetch_add(&run->next_tile, 1)) < relay->n_tiles;) {
    for (int32_t i = relay->start[tile]; i < relay->start[tile + 1]; i++)
      while (!atomic_load_explicit(&done[relay->predecessors[i]], memory_order_acquire))
        sched_yield();
    run_tile(run, tables, (int32_t)tile);
    atomic_store_explicit(&done[tile], 1, memory_order_release);
  }
}
