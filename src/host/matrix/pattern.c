/* Building a pattern: one walk counts each row's columns, and a second lists them. Both visit an
 * index once for all the rows of its block. */
#include "matrix/coupling.h"

#include "support/error.h"
#include "support/numbers.h"
#include "support/sort.h"
#include "support/threads.h"

#include <omp.h>
#include <stdatomic.h>

enum { SHORT_ROW = 96, LOOK_AHEAD = 16, CHUNK_INDICES = 256 };

/* Each thread takes a table per column, so there are few of them, and none for little work. */
enum { MOST_THREADS = 16, ENTRIES_PER_THREAD = 4096 };

/* One thread's means to find the columns' indices that go with an index of the rows. */
typedef struct collector {
  const coupling *pairs;
  int32_t n_diagonal; /* the rows below this keep their diagonal */
  int32_t *seen_in;   /* per index of the columns' lists, the mark of the last visit that had it */
  uint64_t *found;    /* as the caller numbers them, then as much room again for sorting them */
} collector;

/* Each visit needs a `mark` of its own, other than 0. */
static int32_t collect(const collector *walk, int32_t index, int32_t mark) {
  const coupling *pairs = walk->pairs;
  const int32_t *start = pairs->writers.start + index;
  int32_t n = 0;
  for (int32_t writer = start[0], previous = -1; writer < start[1]; writer++) {
    if (writer < pairs->rows.n_entries - LOOK_AHEAD)
      __builtin_prefetch(
          listed_rows(&pairs->columns, element_of_writer(pairs, writer + LOOK_AHEAD)).rows);
    int32_t element = element_of_writer(pairs, writer);
    if (element == previous)
      continue;
    previous = element;
    row_span listed = listed_rows(&pairs->columns, element);
    for (int32_t j = 0; j < listed.n; j++)
      if (listed.rows[j] >= 0 && walk->seen_in[listed.rows[j]] != mark) {
        walk->seen_in[listed.rows[j]] = mark;
        walk->found[n++] = (uint64_t)lists_caller_row(&pairs->columns, listed.rows[j]);
      }
  }
  return n;
}

/* Whether the row keeps a diagonal entry that the visit with `mark` did not find. */
static bool needs_diagonal(const collector *walk, int32_t row, int32_t mark) {
  if (row >= walk->n_diagonal)
    return false;
  int32_t key = key_of_column(walk->pairs, row);
  return key < 0 || walk->seen_in[key / walk->pairs->column_block] != mark;
}

/* Writes the lengths of the rows of the indices from `first` to before `end`, and adds them to
 * `total`. Stops once that is past the limit. */
static void count_rows(const collector *walk, int32_t first, int32_t end, int32_t *lengths,
                       _Atomic int64_t *total) {
  const int32_t block = walk->pairs->row_block;
  int64_t room = COLORSCHED_MAX_COUNT - *total;
  int64_t counted = 0;
  for (int32_t index = first; index < end && counted < room; index++) {
    int32_t shared = collect(walk, index, index + 1) * walk->pairs->column_block;
    for (int32_t row = index * block; row < (index + 1) * block; row++)
      counted += lengths[row] = shared + needs_diagonal(walk, row, index + 1);
  }
  *total += counted;
}

static const uint64_t *sort_found(uint64_t *found, int32_t n) {
  if (n > SHORT_ROW)
    return sort_keys(found, found + n, n, 0);
  for (int32_t i = 1; i < n; i++) {
    uint64_t moved = found[i];
    int32_t at = i;
    for (; at > 0 && found[at - 1] > moved; at--)
      found[at] = found[at - 1];
    found[at] = moved;
  }
  return found;
}

static void list_rows(const collector *walk, int32_t index, const int32_t *offsets,
                      int32_t *columns) {
  const int32_t down = walk->pairs->row_block;
  const int32_t across = walk->pairs->column_block;
  int32_t n = collect(walk, index, ~index);
  const uint64_t *sorted = sort_found(walk->found, n);
  for (int32_t row = index * down; row < (index + 1) * down; row++) {
    int32_t at = offsets[row];
    for (int32_t j = 0; j < n; j++)
      for (int32_t part = 0; part < across; part++)
        columns[at++] = (int32_t)sorted[j] * across + part;
    if (at == offsets[row + 1])
      continue;
    /* The slot that is left over was counted for the diagonal. */
    for (; at > offsets[row] && columns[at - 1] > row; at--)
      columns[at] = columns[at - 1];
    columns[at] = row;
  }
}

colorsched_status build_pattern(const coupling *pairs, const colorsched_matrix_options *options,
                                pool *owner, pool *scratch, colorsched_csr *out,
                                colorsched_error *error) {
  int threads = (int)min64(options->threads ? options->threads : omp_get_max_threads(),
                           min64(MOST_THREADS, 1 + pairs->rows.n_entries / ENTRIES_PER_THREAD));
  collector walks[MOST_THREADS];
  for (int t = 0; t < threads; t++)
    walks[t] = (collector){pairs, options->full_diagonal ? pairs->n_columns : 0,
                           pool_zeros(scratch, pairs->columns.n_rows, sizeof(int32_t)),
                           pool_array(scratch, 2LL * pairs->columns.n_rows, sizeof(uint64_t))};
  int32_t *offsets = pool_array(owner, (int64_t)pairs->n_rows + 1, sizeof *offsets);
  if (!offsets || scratch->failed)
    return FAIL_MEMORY(error, "the pattern's rows");
  const int32_t n_indices = pairs->rows.n_caller_rows;
  _Atomic int64_t n_slots = 0;
#pragma omp parallel for num_threads(usable_threads(threads)) schedule(dynamic)
  for (int64_t first = 0; first < n_indices; first += CHUNK_INDICES)
    count_rows(&walks[omp_get_thread_num()], (int32_t)first,
               (int32_t)min64(first + CHUNK_INDICES, n_indices), offsets, &n_slots);
  if (n_slots >= COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "the pattern has %d slots or more",
                COLORSCHED_MAX_COUNT);
  counts_to_starts(offsets, pairs->n_rows);
  int32_t *columns = pool_array(owner, n_slots, sizeof *columns);
  if (!columns)
    return FAIL_MEMORY(error, "the pattern's columns");
#pragma omp parallel for num_threads(usable_threads(threads)) schedule(guided, CHUNK_INDICES)
  for (int32_t index = 0; index < n_indices; index++)
    list_rows(&walks[omp_get_thread_num()], index, offsets, columns);
  *out = colorsched_csr_defaults();
  out->n_rows = pairs->n_rows;
  out->n_columns = pairs->n_columns;
  out->offsets = offsets;
  out->columns = columns;
  return COLORSCHED_OK;
}
