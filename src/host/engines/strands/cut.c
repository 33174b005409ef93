#include "engines/strands/strands.h"
#include "support/numbers.h"

typedef struct cutter {
  const int32_t *start; /* of the groups of places, on the host */
  int32_t n_groups;
  int32_t length;
  int32_t most_rows;
  int32_t *first_place;
  int32_t n_tiles;
} cutter;

static void cut_evenly(cutter *cut) {
  int32_t *first = cut->first_place;
  int32_t n = first[0] = 0;
  for (int32_t group = 0; group < cut->n_groups; group++)
    for (; first[n] < cut->start[group + 1]; n++)
      first[n + 1] = first[n] + min32(cut->length, cut->start[group + 1] - first[n]);
  cut->n_tiles = n;
}

/* Of the rounds of a tile that has too many rows; 0 for any other. */
static int32_t first_half(const cutter *cut, const uint32_t *row_start, int32_t t, int32_t end) {
  int32_t n_rounds = (int32_t)divide_up(end - cut->first_place[t], ROUND_ELEMENTS);
  bool halves = n_rounds > 1 && row_start[t + 1] - row_start[t] > (uint32_t)cut->most_rows;
  return halves ? (n_rounds + 1) / 2 * ROUND_ELEMENTS : 0;
}

/* Shortens all tiles if most have too many rows, and otherwise halves those that do. */
static bool shorten(cutter *cut, const uint32_t *row_start) {
  int32_t *first = cut->first_place;
  int32_t n = cut->n_tiles;
  int32_t n_over = 0;
  for (int32_t t = 0; t < n; t++)
    n_over += first_half(cut, row_start, t, first[t + 1]) > 0;
  if (n_over > n / 2) {
    int64_t fitting = (int64_t)first[n] * cut->most_rows / row_start[n] / ROUND_ELEMENTS;
    cut->length = (int32_t)min64(max64(fitting, 1) * ROUND_ELEMENTS, cut->length - ROUND_ELEMENTS);
    cut_evenly(cut);
    return true;
  }
  cut->n_tiles += n_over;
  for (int32_t t = n - 1, to = cut->n_tiles, end = first[n]; t >= 0; t--) {
    int32_t begin = first[t];
    int32_t half = first_half(cut, row_start, t, end);
    first[to--] = end;
    if (half)
      first[to--] = begin + half;
    end = begin;
  }
  return n_over;
}

/* Cuts the groups of `order`, and colors the tiles. */
static bool cut_groups(queue *to, const lists *sets, tile_order order, cutter cut,
                       int32_t most_on_a_row, strands *out) {
  int64_t most_tiles = cut.n_groups + (int64_t)sets->n_elements / min32(cut.length, ROUND_ELEMENTS);
  out->first_place = cut.first_place = pool_array(&to->scratch, most_tiles + 1, sizeof(int32_t));
  if (!cut.start || !queue_check_memory(to, cut.first_place))
    return false;
  cut_evenly(&cut);
  order.cap = (int32_t)min64((int64_t)cut.length * max32(sets->max_arity, 1), INT32_MAX);
  const uint32_t *row_start;
  arena_mark mark = to->work.top;
  do {
    arena_release(&to->work, mark);
    int64_t n = order.n_tiles = cut.n_tiles;
    order.tiles.start = (uint32_t *)queue_borrow(to, cut.first_place, n + 1, sizeof(int32_t));
    tiling tiles = list_tiles(to, sets, order, COLORSCHED_MAX_TILE_ENTRIES, false);
    out->rows = list_tile_rows(to, &tiles, &to->work);
    tile_facts facts = facts_of_tiles(to, &out->rows);
    if (facts.most_tiles > (uint32_t)most_on_a_row)
      return false;
    row_start = facts.most_rows > (uint32_t)cut.most_rows
                    ? queue_download(to, out->rows.start, n + 1, sizeof *row_start)
                    : NULL;
  } while (row_start && shorten(&cut, row_start));
  return color_for_relay(to, &out->rows, &out->colored);
}

bool cut_strands(const table_input *from, const lists *sets, strand_limits most, strands *out) {
  queue *to = from->to;
  int32_t n = sets->n_elements;
  bool needs_runs = most.other_elements == 1 || sets->max_arity <= 1 || !n;
  arena_mark mark = to->work.top;
  if (cut_groups(to, sets, (tile_order){0},
                 (cutter){(int32_t[]){0, n}, 1, most.run_elements, .most_rows = most.rows},
                 needs_runs ? INT32_MAX : MOST_RUN_COLORS, out) &&
      (needs_runs || out->colored.n_colors <= MOST_RUN_COLORS))
    return true;
  if (!most.other_elements || needs_runs)
    return false;
  arena_release(&to->work, mark);
  /* The plan's own tiles serve where they are no more than a few of these each. */
  int64_t load = max64(divide_up(most.other_elements * sets->n_entries, n), most.other_elements);
  bool is_planned = most.other_elements > ROUND_ELEMENTS && from->source->plan.tiled;
  tile_labels near =
      source_tiles(from->source, is_planned ? 0 : (int32_t)min64(load, PORTABLE_TILE_ENTRIES));
  tile_order order = order_tiles(to, sets, near, to->tables);
  cutter groups = {queue_download(to, order.tiles.start, order.n_tiles + 1LL, sizeof n),
                   order.n_tiles, most.other_elements, .most_rows = most.rows};
  return cut_groups(to, sets, order, groups, INT32_MAX, out);
}
