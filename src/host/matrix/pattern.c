/* Building a pattern: one walk counts each row's columns, and a second lists them. */
#include "matrix/coupling.h"

#include "support/error.h"
#include "support/numbers.h"
#include "support/sort.h"

enum { SHORT_ROW = 96, LOOK_AHEAD = 16 };

typedef struct collector {
  const coupling *pairs;
  bool full_diagonal;
  int32_t *seen_in; /* per key, the last row that had it */
  uint64_t *found;  /* one row's columns, then as much room again for sorting them */
} collector;

static int32_t collect_row(const collector *walk, int32_t row) {
  const coupling *pairs = walk->pairs;
  const int32_t block = pairs->column_block;
  const int32_t *start = pairs->writers.start + row / pairs->row_block;
  int32_t n = 0;
  for (int32_t writer = start[0]; writer < start[1]; writer++) {
    if (writer < pairs->rows.n_entries - LOOK_AHEAD)
      __builtin_prefetch(
          listed_rows(&pairs->columns, element_of_writer(pairs, writer + LOOK_AHEAD)).rows);
    row_span listed = listed_rows(&pairs->columns, element_of_writer(pairs, writer));
    for (int32_t j = 0; j < listed.n; j++) {
      if (listed.rows[j] < 0 || walk->seen_in[listed.rows[j] * block] == row)
        continue;
      for (int32_t key = listed.rows[j] * block, left = block; left > 0; left--, key++) {
        walk->seen_in[key] = row;
        walk->found[n++] = (uint64_t)column_of_key(pairs, key);
      }
    }
  }
  if (walk->full_diagonal && row < pairs->n_columns) {
    int32_t key = key_of_column(pairs, row);
    if (key < 0 || walk->seen_in[key] != row)
      walk->found[n++] = (uint64_t)row;
  }
  return n;
}

static void store_sorted(uint64_t *found, int32_t n, int32_t *columns) {
  const uint64_t *from = n > SHORT_ROW ? sort_keys(found, found + n, n, 0) : found;
  for (int32_t i = 0; i < n; i++) {
    int32_t at = i;
    for (; at > 0 && columns[at - 1] > (int32_t)from[i]; at--)
      columns[at] = columns[at - 1];
    columns[at] = (int32_t)from[i];
  }
}

colorsched_status build_pattern(const coupling *pairs, bool full_diagonal, pool *owner,
                                pool *scratch, colorsched_csr *out, colorsched_error *error) {
  collector walk = {pairs, full_diagonal, pool_filled(scratch, pairs->n_keys, -1),
                    pool_array(scratch, 2 * ((int64_t)pairs->n_keys + 1), sizeof *walk.found)};
  int32_t *offsets = pool_zeros(owner, (int64_t)pairs->n_rows + 1, sizeof *offsets);
  if (!offsets || !walk.seen_in || !walk.found)
    return FAIL_MEMORY(error, "the pattern's rows");
  for (int32_t row = 0; row < pairs->n_rows; row++) {
    int64_t end = (int64_t)offsets[row] + collect_row(&walk, row);
    if (end >= COLORSCHED_MAX_COUNT)
      return FAIL(error, COLORSCHED_ERROR_LIMIT, "the pattern has %d slots or more",
                  COLORSCHED_MAX_COUNT);
    offsets[row + 1] = (int32_t)end;
  }
  int32_t *columns = pool_array(owner, offsets[pairs->n_rows], sizeof *columns);
  if (!columns)
    return FAIL_MEMORY(error, "the pattern's columns");
  memset(walk.seen_in, -1, (size_t)pairs->n_keys * sizeof *walk.seen_in);
  for (int32_t row = 0; row < pairs->n_rows; row++)
    store_sorted(walk.found, collect_row(&walk, row), columns + offsets[row]);
  *out = colorsched_csr_defaults();
  out->n_rows = pairs->n_rows;
  out->n_columns = pairs->n_columns;
  out->offsets = offsets;
  out->columns = columns;
  return COLORSCHED_OK;
}
