/* The transposed map: for each row, where its values lie. */
#include "engines/gather/gather.h"
#include "support/numbers.h"
#include "support/threads.h"

/* Pieces are sorted by length within a window: enough to make slices even, while the rows that
 * run together stay neighbors. */
enum { WINDOW = 256 };

/* Up to MAX_DEGREE of one row's sources. */
typedef struct piece {
  int32_t first;
  int32_t length;
  int32_t target;
  int32_t degree; /* of the whole row */
} piece;

/* A row's sources are source[first] and those after it. Past the first tier `source` is NULL, and
 * they are the partial `first` and those after it. */
typedef struct tier_input {
  const piece *rows;
  int32_t n_rows;
  const int32_t *source;
} tier_input;

static void sort_window(piece *pieces, int32_t n) {
  int32_t start[MAX_DEGREE + 1] = {0};
  piece unsorted[WINDOW];
  memcpy(unsorted, pieces, n * sizeof *pieces);
  for (int32_t i = 0; i < n; i++)
    start[MAX_DEGREE - unsorted[i].length]++;
  counts_to_starts(start, MAX_DEGREE);
  for (int32_t i = 0; i < n; i++)
    pieces[start[MAX_DEGREE - unsorted[i].length]++] = unsorted[i];
}

/* Cuts long rows, whose partials become the `longer` rows of the next tier. */
static int32_t cut_rows(tier_input input, table_store *store, piece *pieces, piece *longer) {
  int32_t n_longer = 0;
  for (int32_t r = 0; r < input.n_rows; r++) {
    piece row = input.rows[r];
    if (row.length <= MAX_DEGREE) {
      *pieces++ = row;
      continue;
    }
    int32_t n_pieces = (int32_t)divide_up(row.length, MAX_DEGREE);
    int32_t first_partial = take_partials(store, n_pieces);
    longer[n_longer++] = (piece){first_partial, n_pieces, row.target, row.degree};
    for (int32_t p = 0; p < n_pieces; p++)
      *pieces++ =
          (piece){row.first + p * MAX_DEGREE, min32(MAX_DEGREE, row.length - p * MAX_DEGREE),
                  partial_target(first_partial + p), row.degree};
  }
  return n_longer;
}

static bool store_tier(piece *pieces, const int32_t *source, table_store *store,
                       colorsched_detail_tier *tier) {
  int32_t n = tier->n_rows;
  int64_t n_slices = divide_up(n, SLICE);
  int32_t *targets = STORE_TABLE(store, tier->targets, n);
  int32_t *slice_start = STORE_TABLE(store, tier->slice_start, n_slices + 1);
  int32_t *degrees = source ? NULL : STORE_TABLE(store, tier->degrees, n);
  if (!targets || !slice_start || (!source && !degrees))
    return false;
  for (int64_t first = 0; first < n; first += WINDOW)
    sort_window(pieces + first, (int32_t)min64(WINDOW, n - first));
  for (int64_t slice = 0; slice < n_slices; slice++)
    slice_start[slice] = pieces[slice * SLICE].length;
  counts_to_starts(slice_start, n_slices);
  tier->mean_length = (int32_t)divide_up(slice_start[n_slices], n_slices);

  int32_t *sources = STORE_TABLE(store, tier->sources, (int64_t)slice_start[n_slices] * SLICE);
  if (!sources)
    return false;
#pragma omp parallel for num_threads(usable_threads(store->threads)) if (n_slices > 1000)
  for (int64_t slice = 0; slice < n_slices; slice++) {
    int32_t *block = sources + (int64_t)slice_start[slice] * SLICE;
    memset(block, -1, sizeof *block * SLICE * (slice_start[slice + 1] - slice_start[slice]));
    for (int64_t r = slice * SLICE; r < min64(n, (slice + 1) * SLICE); r++) {
      targets[r] = pieces[r].target;
      if (degrees)
        degrees[r] = pieces[r].degree;
      for (int32_t j = 0, at = pieces[r].first; j < pieces[r].length; j++, at++)
        block[j * SLICE + r % SLICE] = source ? source[at] : at;
    }
  }
  return true;
}

static bool build_tiers(tier_input input, table_store *store, pool *work,
                        colorsched_detail_gather *out) {
  while (input.n_rows) {
    colorsched_detail_tier *tier = &out->tiers[out->n_tiers++];
    int32_t n_long = 0;
    for (int32_t r = 0; r < input.n_rows; r++) {
      tier->n_rows += (int32_t)divide_up(input.rows[r].length, MAX_DEGREE);
      n_long += input.rows[r].length > MAX_DEGREE;
    }
    piece *pieces = pool_array(work, tier->n_rows, sizeof *pieces);
    piece *longer = pool_array(work, n_long, sizeof *longer);
    if (!pieces || !longer)
      return false;
    n_long = cut_rows(input, store, pieces, longer);
    pool_drop(work, input.rows);
    if (!store_tier(pieces, input.source, store, tier))
      return false;
    input = (tier_input){longer, n_long, NULL};
  }
  return true;
}

static tier_input transpose(const lists *sets, source_rows sources, pool *work) {
  const int32_t *row_of = sources.row_of;
  int32_t *next = pool_zeros(work, sets->n_rows + 1LL, sizeof *next);
  int32_t *source = pool_array(work, sources.count, sizeof *source);
  if (!next || !source)
    return (tier_input){0};
  int32_t n_touched = 0;
  for (int32_t i = 0; i < sources.count; i++)
    if (row_of[i] >= 0)
      n_touched += next[row_of[i]]++ == 0;
  piece *rows = pool_array(work, n_touched, sizeof *rows);
  if (!rows)
    return (tier_input){0};
  counts_to_starts(next, sets->n_rows);
  for (int32_t row = 0, n = 0; row < sets->n_rows; row++)
    if (next[row + 1] > next[row])
      rows[n++] = (piece){next[row], next[row + 1] - next[row], lists_caller_row(sets, row),
                          next[row + 1] - next[row]};
  for (int32_t i = 0; i < sources.count; i++)
    if (row_of[i] >= 0)
      source[next[row_of[i]]++] = sources.first + i;
  pool_drop(work, next);
  return (tier_input){rows, n_touched, source};
}

bool build_gather(const lists *sets, source_rows sources, table_store *store,
                  colorsched_detail_gather *out) {
  pool work = {0};
  tier_input input = transpose(sets, sources, &work);
  bool built = !work.failed && build_tiers(input, store, &work, out);
  pool_free(&work);
  return built;
}
