#include "sets/lists.h"

#include "sets/input.h"
#include "sets/sort.h"
#include "support/error.h"
#include "support/numbers.h"

#include <inttypes.h>

static colorsched_status check_count(int64_t count, const char *name, colorsched_error *error) {
  if (count < 0)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` is negative (%" PRId64 ")", name, count);
  if (count > COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "`%s` is %" PRId64 ", past the limit of %d", name,
                count, COLORSCHED_MAX_COUNT);
  return COLORSCHED_OK;
}

static colorsched_status check_type(colorsched_type type, const char *name,
                                    colorsched_error *error) {
  if (type != COLORSCHED_I32 && type != COLORSCHED_I64)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` must be COLORSCHED_I32 or COLORSCHED_I64",
                name);
  return COLORSCHED_OK;
}

static colorsched_status check_stride(int64_t stride, int64_t count, const char *name,
                                      colorsched_error *error) {
  if (stride < 0 || stride > INT64_MAX / 16 / max64(count, 1))
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` is %" PRId64 ", which is %s", name, stride,
                stride < 0 ? "negative" : "larger than any array");
  return COLORSCHED_OK;
}

/* Also replaces strides of 0 by what they mean. */
static colorsched_status check_fields(colorsched_sets *sets, colorsched_error *error) {
  TRY(check_count(sets->n_elements, "n_elements", error));
  TRY(check_type(sets->index_type, "index_type", error));
  if (sets->base != 0 && sets->base != 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`base` is %d, not 0 or 1", sets->base);
  if (sets->points && (sets->point_dims < 1 || sets->point_dims > 3))
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`point_dims` is %d, not 1 to 3",
                sets->point_dims);
  if (sets->offsets) {
    sets->corner_stride = 1;
    return check_type(sets->offset_type, "offset_type", error);
  }
  TRY(check_count(sets->arity, "arity", error));
  TRY(check_stride(sets->element_stride, sets->n_elements, "element_stride", error));
  TRY(check_stride(sets->corner_stride, sets->arity, "corner_stride", error));
  if (!sets->element_stride)
    sets->element_stride = sets->arity;
  if (!sets->corner_stride)
    sets->corner_stride = 1;
  return COLORSCHED_OK;
}

static colorsched_status read_offsets(const colorsched_sets *sets, pool *owner, lists *out,
                                      colorsched_error *error) {
  int64_t first = index_at(sets->offsets, sets->offset_type, 0);
  if (first != 0 && first != 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "offsets[0] is %" PRId64 ", not 0 or 1", first);
  int64_t end = first;
  int64_t longest = 0;
  for (int32_t e = 0; e < out->n_elements; e++) {
    int64_t begin = end;
    end = index_at(sets->offsets, sets->offset_type, e + 1);
    if (end < begin)
      return FAIL_AT(error, COLORSCHED_ERROR_INVALID, e, -1, -1,
                     "the offsets of element %d fall from %" PRId64 " to %" PRId64, e, begin, end);
    longest = max64(longest, end - begin);
  }
  out->n_entries = end - first;
  TRY(check_count(out->n_entries, "offsets[n_elements]", error));
  out->max_arity = (int32_t)longest;
  if (out->n_entries == longest * out->n_elements)
    return COLORSCHED_OK;
  int32_t *start = pool_array(owner, sets->n_elements + 1, sizeof *start);
  if (!start)
    return FAIL_MEMORY(error, "the offsets");
  for (int64_t e = 0; e <= sets->n_elements; e++)
    start[e] = (int32_t)(index_at(sets->offsets, sets->offset_type, e) - first);
  out->start = start;
  return COLORSCHED_OK;
}

static colorsched_status read_rows(const colorsched_sets *sets, const lists *shape, int32_t *rows,
                                   colorsched_error *error) {
  const int64_t base = sets->base;
  for (int32_t e = 0; e < shape->n_elements; e++) {
    int64_t at = sets->offsets ? lists_first(shape, e) : e * sets->element_stride;
    for (int32_t corner = 0, arity = lists_arity(shape, e); corner < arity;
         corner++, at += sets->corner_stride) {
      int64_t index = index_at(sets->indices, sets->index_type, at);
      if (index >= sets->n_rows + base)
        return FAIL_AT(error, COLORSCHED_ERROR_INVALID, e, -1, index,
                       "element %d lists row %" PRId64 ", but there are %" PRId64
                       " rows, counting from %d",
                       e, index, sets->n_rows, sets->base);
      if (index < base && sets->strict)
        return FAIL_AT(error, COLORSCHED_ERROR_INVALID, e, -1, index,
                       "element %d lists %" PRId64
                       " at corner %d, but `strict` allows no index below %d",
                       e, index, corner, sets->base);
      *rows++ = index < base ? -1 : (int32_t)(index - base);
    }
  }
  return COLORSCHED_OK;
}

/* Returns the old number of each new row, or NULL if memory ran out. */
static int32_t *renumber_rows(lists *sets, int32_t *rows, pool *owner, pool *scratch) {
  int32_t *order = pool_array(scratch, sets->n_entries, sizeof *order);
  int32_t n = 0;
  for (int32_t i = 0; order && i < sets->n_entries; i++)
    if (rows[i] >= 0)
      order[n++] = i;
  if (!order || !sort_by_key(order, n, rows, scratch))
    return NULL;
  sets->n_rows = 0;
  int32_t previous = -1;
  for (int32_t i = 0; i < n; i++) {
    int32_t *row = &rows[order[i]];
    if (*row != previous)
      order[sets->n_rows++] = previous = *row; /* overwrites only what has been read */
    *row = sets->n_rows - 1;
  }
  return pool_copy(owner, order, sets->n_rows, sizeof *order);
}

colorsched_status lists_adopt_rows(lists *sets, int32_t *rows, pool *owner,
                                   colorsched_error *error) {
  sets->rows = rows;
  sets->n_rows = sets->n_caller_rows;
  sets->caller_row = NULL;
  if (sets->n_caller_rows <= 4 * sets->n_entries + 1024)
    return COLORSCHED_OK;
  pool scratch = {0};
  sets->caller_row = renumber_rows(sets, rows, owner, &scratch);
  pool_free(&scratch);
  return sets->caller_row ? COLORSCHED_OK : FAIL_MEMORY(error, "numbering the touched rows");
}

colorsched_status lists_from_sets(const colorsched_sets *sets, pool *owner, lists *out,
                                  colorsched_error *error) {
  colorsched_sets given = colorsched_sets_defaults();
  TRY(struct_read(&given, sets, "sets", error));
  TRY(check_fields(&given, error));
  *out = (lists){.n_elements = (int32_t)given.n_elements, .base = given.base};
  if (given.grid_dims)
    return lists_from_boxes(&given, owner, out, error);
  TRY(check_count(given.n_rows, "n_rows", error));
  out->n_caller_rows = (int32_t)given.n_rows;
  if (given.offsets) {
    TRY(read_offsets(&given, owner, out, error));
  } else {
    out->max_arity = (int32_t)given.arity;
    out->n_entries = given.n_elements * given.arity;
    TRY(check_count(out->n_entries, "n_elements * arity", error));
  }
  if (out->n_entries && !given.indices)
    return FAIL_NULL(error, "indices");
  int32_t *rows = pool_array(owner, out->n_entries, sizeof *rows);
  if (!rows)
    return FAIL_MEMORY(error, "a copy of the indices");
  TRY(read_rows(&given, out, rows, error));
  return lists_adopt_rows(out, rows, owner, error);
}
