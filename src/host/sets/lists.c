#include "sets/lists.h"

#include "backend/locate.h"
#include "sets/faults.h"
#include "sets/input.h"
#include "sets/sort.h"
#include "support/error.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <inttypes.h>
#include <omp.h>

enum { ENTRIES_PER_THREAD = 1 << 18 };

colorsched_status check_count(int64_t count, const char *name, colorsched_error *error) {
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

static colorsched_status check_unused_axes(const colorsched_sets *sets, colorsched_error *error) {
  for (int axis = sets->grid_dims; axis >= 0 && axis < 3; axis++)
    if (sets->periodic[axis] || sets->anchor[axis] || sets->grid[axis] > 1 ||
        sets->extent[axis] > 1)
      return FAIL(error, COLORSCHED_ERROR_INVALID,
                  "axis %d has a `grid`, `extent`, `anchor` or `periodic`, but `grid_dims` is %d",
                  axis, sets->grid_dims);
  return COLORSCHED_OK;
}

/* Also replaces strides of 0 by what they mean. */
static colorsched_status check_fields(colorsched_sets *sets, colorsched_error *error) {
  TRY(check_count(sets->n_elements, "n_elements", error));
  TRY(check_type(sets->index_type, "index_type", error));
  if (sets->device != COLORSCHED_CPU && sets->device != COLORSCHED_CUDA)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "the sets' `device` is %d, which is unknown",
                (int)sets->device);
  if (sets->base != 0 && sets->base != 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`base` is %d, not 0 or 1", sets->base);
  if (sets->points && (sets->point_dims < 1 || sets->point_dims > 3))
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`point_dims` is %d, not 1 to 3",
                sets->point_dims);
  if ((unsigned)sets->on_bad_index > COLORSCHED_ON_BAD_SKIP)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "unknown `on_bad_index` %d",
                (int)sets->on_bad_index);
  if (sets->strict && sets->on_bad_index == COLORSCHED_ON_BAD_SKIP)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`strict` refuses padding, but `on_bad_index` skips every bad index");
  TRY(check_unused_axes(sets, error));
  if (sets->offsets) {
    if (sets->element_stride || (sets->corner_stride && sets->corner_stride != 1))
      return FAIL(error, COLORSCHED_ERROR_INVALID, "sets with `offsets` take no strides");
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
    return fail_first_offset(first, error);
  int64_t end = first;
  int64_t longest = 0;
  for (int32_t e = 0; e < out->n_elements; e++) {
    int64_t begin = end;
    end = index_at(sets->offsets, sets->offset_type, e + 1);
    if (end < begin)
      return fail_offsets_fall(e, begin, end, error);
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

static colorsched_status read_rows(const colorsched_sets *sets, const lists *shape, int32_t begin,
                                   int32_t end, int32_t *rows, colorsched_error *error) {
  const colorsched_sets given = *sets; /* which the stores cannot seem to change */
  rows += lists_first(shape, begin);
  for (int32_t e = begin; e < end; e++) {
    int64_t at = sets->offsets ? lists_first(shape, e) : e * sets->element_stride;
    for (int32_t corner = 0, arity = lists_arity(shape, e); corner < arity;
         corner++, at += sets->corner_stride) {
      int64_t index = index_at(sets->indices, sets->index_type, at);
      int32_t row = row_of_index(&given, index);
      if (row == BAD_ROW)
        return fail_index(e, corner, index, sets->n_rows, sets->base, error);
      *rows++ = row;
    }
  }
  return COLORSCHED_OK;
}

/* After a bad index, one thread reads again, so that the error names the first. */
static colorsched_status read_all_rows(const colorsched_sets *sets, const lists *shape, int threads,
                                       int32_t *rows, colorsched_error *error) {
  int64_t n = shape->n_elements;
  int n_chunks = (int)min64(threads ? threads : omp_get_max_threads(),
                            1 + shape->n_entries / ENTRIES_PER_THREAD);
  bool failed = false;
#pragma omp parallel for num_threads(usable_threads(n_chunks)) reduction(|| : failed)
  for (int c = 0; c < n_chunks; c++)
    failed |= read_rows(sets, shape, (int32_t)(n * c / n_chunks), (int32_t)(n * (c + 1) / n_chunks),
                        rows, NULL) != COLORSCHED_OK;
  return failed ? read_rows(sets, shape, 0, shape->n_elements, rows, error) : COLORSCHED_OK;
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
  if (!rows_are_sparse(sets->n_caller_rows, sets->n_entries))
    return COLORSCHED_OK;
  pool scratch = {0};
  sets->caller_row = renumber_rows(sets, rows, owner, &scratch);
  pool_free(&scratch);
  return sets->caller_row ? COLORSCHED_OK : FAIL_MEMORY(error, "numbering the touched rows");
}

colorsched_status read_sets_fields(const colorsched_sets *given, colorsched_sets *sets,
                                   colorsched_error *error) {
  if (!given)
    return FAIL_NULL(error, "sets");
  *sets = *given;
  TRY(check_fields(sets, error));
  TRY(locate_sets(sets, error));
  if (sets->grid_dims)
    return COLORSCHED_OK;
  TRY(check_count(sets->n_rows, "n_rows", error));
  if (sets->offsets)
    return COLORSCHED_OK;
  TRY(check_count(sets->n_elements * sets->arity, "n_elements * arity", error));
  return sets->n_elements && sets->arity && !sets->indices ? FAIL_NULL(error, "indices")
                                                           : COLORSCHED_OK;
}

static colorsched_status copy_sets(const colorsched_sets *sets, int threads, pool *owner,
                                   lists *out, colorsched_error *error) {
  *out = (lists){.n_elements = (int32_t)sets->n_elements, .base = sets->base};
  if (sets->grid_dims)
    return lists_from_boxes(sets, owner, out, error);
  out->n_caller_rows = (int32_t)sets->n_rows;
  if (sets->offsets) {
    TRY(read_offsets(sets, owner, out, error));
  } else {
    out->max_arity = (int32_t)sets->arity;
    out->n_entries = sets->n_elements * sets->arity;
  }
  if (out->n_entries && !sets->indices)
    return FAIL_NULL(error, "indices");
  int32_t *rows = pool_array(owner, out->n_entries, sizeof *rows);
  if (!rows)
    return FAIL_MEMORY(error, "a copy of the indices");
  TRY(read_all_rows(sets, out, threads, rows, error));
  return lists_adopt_rows(out, rows, owner, error);
}

colorsched_status lists_in_parallel(const colorsched_sets *given, int threads, pool *owner,
                                    lists *out, colorsched_error *error) {
  colorsched_sets sets;
  TRY(read_sets_fields(given, &sets, error));
  pool copies = {0};
  colorsched_status status = download_sets(&sets, &copies, error);
  if (!status)
    status = copy_sets(&sets, threads, owner, out, error);
  pool_free(&copies);
  return status;
}

colorsched_status lists_from_sets(const colorsched_sets *given, pool *owner, lists *out,
                                  colorsched_error *error) {
  return lists_in_parallel(given, 1, owner, out, error);
}

lists lists_of_groups(grouping groups, int32_t n_rows) {
  lists made = {groups.n, groups.start[groups.n], .start = groups.start, .rows = groups.members,
                .n_rows = n_rows};
  for (int32_t group = 0; group < groups.n; group++)
    made.max_arity = max32(made.max_arity, lists_arity(&made, group));
  return made;
}
