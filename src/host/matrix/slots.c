/* Mapping element matrices onto a pattern, ours or the caller's. */
#include "matrix/coupling.h"

#include "sets/input.h"
#include "support/error.h"

#include <inttypes.h>

enum { LOOK_AHEAD = 16 };

static bool is_index_type(colorsched_type type) {
  return type == COLORSCHED_I32 || type == COLORSCHED_I64;
}

static colorsched_status check_fields(const colorsched_csr *pattern, const coupling *pairs,
                                      colorsched_error *error) {
  if (!is_index_type(pattern->offset_type) || !is_index_type(pattern->column_type))
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the pattern's types must be COLORSCHED_I32 or COLORSCHED_I64");
  if (pattern->base != 0 && pattern->base != 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "the pattern's `base` is %" PRId64 ", not 0 or 1",
                pattern->base);
  if (pattern->n_rows < pairs->n_rows || pattern->n_columns < pairs->n_columns)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the pattern is %" PRId64 " by %" PRId64 ", but the sets need %d by %d",
                pattern->n_rows, pattern->n_columns, pairs->n_rows, pairs->n_columns);
  if (pattern->n_rows >= COLORSCHED_MAX_COUNT || pattern->n_columns >= COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "the pattern has %d rows or columns, or more",
                COLORSCHED_MAX_COUNT);
  return pattern->offsets ? COLORSCHED_OK : FAIL_NULL(error, "offsets");
}

static colorsched_status check_offsets(const colorsched_csr *pattern, int64_t *n_slots,
                                       colorsched_error *error) {
  int64_t end = index_at(pattern->offsets, pattern->offset_type, 0);
  if (end != pattern->base)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the pattern's offsets[0] is %" PRId64 ", but its `base` is %" PRId64, end,
                pattern->base);
  for (int64_t row = 0; row < pattern->n_rows; row++) {
    int64_t begin = end;
    end = index_at(pattern->offsets, pattern->offset_type, row + 1);
    if (end < begin)
      return FAIL_AT(error, COLORSCHED_ERROR_INVALID, -1, -1, row + pattern->base,
                     "the offsets of the pattern's row %" PRId64 " fall from %" PRId64
                     " to %" PRId64,
                     row + pattern->base, begin, end);
  }
  *n_slots = end - pattern->base;
  if (*n_slots >= COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "the pattern has %d slots or more",
                COLORSCHED_MAX_COUNT);
  return *n_slots && !pattern->columns ? FAIL_NULL(error, "columns") : COLORSCHED_OK;
}

static int32_t first_slot(const colorsched_csr *pattern, int64_t row) {
  return (int32_t)(index_at(pattern->offsets, pattern->offset_type, row) - pattern->base);
}

colorsched_status check_pattern(const colorsched_csr *pattern, const coupling *pairs,
                                int64_t *n_slots, colorsched_error *error) {
  TRY(check_fields(pattern, pairs, error));
  TRY(check_offsets(pattern, n_slots, error));
  for (int64_t row = 0; row < pattern->n_rows; row++)
    for (int32_t slot = first_slot(pattern, row); slot < first_slot(pattern, row + 1); slot++) {
      int64_t column = index_at(pattern->columns, pattern->column_type, slot);
      if (column < pattern->base || column >= pattern->n_columns + pattern->base)
        return FAIL_AT(error, COLORSCHED_ERROR_INVALID, -1, -1, row + pattern->base,
                       "the pattern's row %" PRId64 " lists column %" PRId64
                       ", but there are %" PRId64 " columns, counting from %" PRId64,
                       row + pattern->base, column, pattern->n_columns, pattern->base);
    }
  return COLORSCHED_OK;
}

colorsched_status check_diagonal(const colorsched_csr *pattern, colorsched_error *error) {
  for (int64_t row = 0; row < pattern->n_rows && row < pattern->n_columns; row++) {
    bool is_there = false;
    for (int32_t slot = first_slot(pattern, row); slot < first_slot(pattern, row + 1); slot++)
      is_there |= index_at(pattern->columns, pattern->column_type, slot) == row + pattern->base;
    if (!is_there)
      return FAIL_AT(error, COLORSCHED_ERROR_INVALID, -1, -1, row + pattern->base,
                     "`full_diagonal` is set, but the pattern's row %" PRId64 " lacks its diagonal",
                     row + pattern->base);
  }
  return COLORSCHED_OK;
}

/* Slots ascend from row to row, so `slot_of` needs no clearing: what an earlier row left in it is
 * below this row's slots. */
static void index_row(const coupling *pairs, const colorsched_csr *pattern, int32_t row,
                      int32_t *slot_of) {
  for (int32_t slot = first_slot(pattern, row + 1) - 1; slot >= first_slot(pattern, row); slot--) {
    int64_t column = index_at(pattern->columns, pattern->column_type, slot) - pattern->base;
    int32_t key = key_of_column(pairs, (int32_t)column);
    if (key >= 0)
      slot_of[key] = slot;
  }
}

static colorsched_status map_row(const coupling *pairs, const colorsched_csr *pattern, int32_t row,
                                 const int32_t *slot_of, int32_t *slots, colorsched_error *error) {
  const int32_t block = pairs->column_block;
  const int32_t lowest = first_slot(pattern, row);
  const int32_t *start = pairs->writers.start + row / pairs->row_block;
  for (int32_t writer = start[0]; writer < start[1]; writer++) {
    if (writer < pairs->rows.n_entries - LOOK_AHEAD) {
      int32_t later = element_of_writer(pairs, writer + LOOK_AHEAD);
      __builtin_prefetch(listed_rows(&pairs->columns, later).rows);
      __builtin_prefetch(slots + matrix_first(pairs, later), 1);
    }
    int32_t element = element_of_writer(pairs, writer);
    row_span listed = listed_rows(&pairs->columns, element);
    int64_t corner = pairs->writers.members[writer] - lists_first(&pairs->rows, element);
    int64_t local_row = corner * pairs->row_block + row % pairs->row_block;
    int32_t *to = slots + matrix_first(pairs, element) + local_row * listed.n * block;
    for (int32_t j = 0; j < listed.n; j++)
      for (int32_t part = 0; listed.rows[j] >= 0 && part < block; part++) {
        int32_t key = listed.rows[j] * block + part;
        if (slot_of[key] < lowest)
          return FAIL_AT(error, COLORSCHED_ERROR_INVALID, element, -1, row + pattern->base,
                         "element %d adds to row %" PRId64 ", column %" PRId64
                         ", which the pattern lacks",
                         element, row + pattern->base, column_of_key(pairs, key) + pattern->base);
        to[j * block + part] = slot_of[key];
      }
  }
  return COLORSCHED_OK;
}

colorsched_status find_slots(const coupling *pairs, const colorsched_csr *pattern, int32_t *slots,
                             pool *scratch, colorsched_error *error) {
  int32_t *slot_of = pool_filled(scratch, pairs->n_keys, -1);
  if (!slot_of)
    return FAIL_MEMORY(error, "an index of the columns");
  for (int32_t row = 0; row < pairs->n_rows; row++) {
    index_row(pairs, pattern, row, slot_of);
    TRY(map_row(pairs, pattern, row, slot_of, slots, error));
  }
  return COLORSCHED_OK;
}
