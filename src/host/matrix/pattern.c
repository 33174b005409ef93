/* The pattern that the caller sees, ours or their own, and where each block lies in it. */
#include "matrix/matrix.h"
#include "matrix/pattern_kernels.h"
#include "support/numbers.h"

#include <inttypes.h>

static pattern_task task_for(queue *to, const colorsched_matrix *matrix, colorsched_csr pattern,
                             bool full_diagonal) {
  pattern_task task = {matrix->tables,
                       (uint32_t)matrix->n_row_indices,
                       (uint32_t)matrix->n_blocks,
                       (uint32_t)matrix->down,
                       (uint32_t)matrix->across,
                       full_diagonal ? (uint32_t)min64(pattern.n_rows, pattern.n_columns) : 0,
                       .pattern = pattern};
  TAKE_ZEROS(to, task.facts, 1);
  TAKE(to, task.offsets, pattern.n_rows + 1);
  return task;
}

static colorsched_status check_slots(int64_t n_slots, colorsched_error *error) {
  if (n_slots >= COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "the pattern's slots number %d or more",
                COLORSCHED_MAX_COUNT);
  return COLORSCHED_OK;
}

static int64_t needed_slots(const colorsched_matrix *matrix) {
  return min64((int64_t)matrix->down * matrix->across, COLORSCHED_MAX_COUNT) * matrix->n_blocks;
}

void build_pattern(queue *to, colorsched_matrix *matrix, bool full_diagonal) {
  colorsched_csr *out = &matrix->pattern;
  colorsched_detail_placement *placement = &matrix->tables.placement;
  *out = (colorsched_csr){(int64_t)matrix->n_row_indices * matrix->down,
                          (int64_t)matrix->n_column_indices * matrix->across,
                          matrix->tables.block_start,
                          matrix->tables.block_columns,
                          COLORSCHED_I32,
                          COLORSCHED_I32,
                          .device = matrix->info.device};
  matrix->n_slots = matrix->n_blocks;
  bool has_blocks = matrix->down > 1 || matrix->across > 1;
  if (!to->status)
    to->status = check_slots(needed_slots(matrix), to->error);
  if (!has_blocks && !full_diagonal)
    return;
  pattern_task task = task_for(to, matrix, *out, full_diagonal);
  enqueue_size_rows(to, &task, out->n_rows);
  placement->n_unwritten = (int32_t)queue_read(to, &task.facts->n_unwritten, 0);
  if (!has_blocks && !placement->n_unwritten)
    return;
  matrix->n_slots = queue_total(to, task.offsets, out->n_rows);
  if (!to->status)
    to->status = check_slots(matrix->n_slots, to->error);
  if (!matrix->options.pattern_only)
    placement->slots = (int32_t *)KEEP(to, task.slots, (int64_t)matrix->n_blocks * matrix->down);
  placement->unwritten = KEEP(to, task.unwritten, placement->n_unwritten);
  to->tables = &matrix->memory;
  out->offsets = queue_keep_copy(to, task.offsets, out->n_rows + 1, sizeof(int32_t));
  out->columns = task.pattern.columns =
      queue_take(to, to->tables, matrix->n_slots, sizeof(int32_t));
  enqueue_clear(to, task.facts, sizeof *task.facts);
  enqueue_list_columns(to, &task, max64(matrix->n_blocks, task.n_diagonal));
  placement->slots_by[0] = matrix->down;
  placement->slots_by[1] = matrix->down > 1;
  if (has_blocks)
    placement->values_by[2] = 1;
}

static bool is_index_type(colorsched_type type) {
  return type == COLORSCHED_I32 || type == COLORSCHED_I64;
}

static colorsched_status check_fields(const colorsched_matrix *matrix,
                                      const colorsched_csr *pattern, colorsched_error *error) {
  int32_t n_rows = matrix->n_row_indices * matrix->down;
  int32_t n_columns = matrix->n_column_indices * matrix->across;
  const backend *device;
  TRY(find_backend(pattern->device, &device, error));
  if (!is_index_type(pattern->offset_type) || !is_index_type(pattern->column_type))
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the pattern's types must be COLORSCHED_I32 or COLORSCHED_I64");
  if (pattern->base != 0 && pattern->base != 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "the pattern's `base` is %" PRId64 ", not 0 or 1",
                pattern->base);
  if (pattern->n_rows < n_rows || pattern->n_columns < n_columns)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the pattern is %" PRId64 " by %" PRId64 ", but the sets need %d by %d",
                pattern->n_rows, pattern->n_columns, n_rows, n_columns);
  if (pattern->n_rows >= COLORSCHED_MAX_COUNT || pattern->n_columns >= COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "the pattern has %d rows or columns, or more",
                COLORSCHED_MAX_COUNT);
  TRY(check_slots(needed_slots(matrix), error));
  return pattern->offsets ? COLORSCHED_OK : FAIL_NULL(error, "offsets");
}

/* To the queue's device. */
static const void *bring(queue *to, colorsched_device from, const void *array, int64_t count,
                         colorsched_type type) {
  size_t size = colorsched_type_size(type);
  if (from == COLORSCHED_CPU)
    return queue_borrow(to, array, count, size);
  if (!to->device->is_host)
    return array;
  void *copy = queue_take(to, &to->work, count, size);
  if (!to->status)
    to->status = colorsched_device_copy(from, copy, array, count * size, to->stream, to->error);
  return copy;
}

static int64_t read_index(queue *to, const void *array, colorsched_type type, int64_t at) {
  union {
    int32_t narrow;
    int64_t wide;
  } held = {.wide = 0};
  size_t size = colorsched_type_size(type);
  queue_copy(to, &held, (const char *)array + at * size, size);
  return type == COLORSCHED_I32 ? held.narrow : held.wide;
}

static colorsched_status read_offsets(queue *to, pattern_task *task) {
  colorsched_csr *given = &task->pattern;
  given->offsets = bring(to, given->device, given->offsets, given->n_rows + 1, given->offset_type);
  enqueue_read_pattern_offsets(to, task, given->n_rows + 1);
  uint32_t not_falling = (uint32_t)queue_read(to, &task->facts->not_falling_row, 0);
  int64_t row = not_falling ? ~not_falling : 0;
  int64_t first = read_index(to, given->offsets, given->offset_type, 0);
  int64_t begin = read_index(to, given->offsets, given->offset_type, row);
  int64_t end =
      read_index(to, given->offsets, given->offset_type, not_falling ? row + 1 : given->n_rows);
  TRY(to->status);
  if (first != given->base)
    return FAIL(to->error, COLORSCHED_ERROR_INVALID,
                "the pattern's offsets[0] is %" PRId64 ", but its `base` is %" PRId64, first,
                given->base);
  if (not_falling)
    return FAIL_AT(to->error, COLORSCHED_ERROR_INVALID, -1, -1, row + given->base,
                   "the offsets of the pattern's row %" PRId64 " fall from %" PRId64 " to %" PRId64,
                   row + given->base, begin, end);
  TRY(check_slots(end - first, to->error));
  task->n_slots = (uint32_t)(end - first);
  return task->n_slots && !given->columns ? FAIL_NULL(to->error, "columns") : COLORSCHED_OK;
}

static int64_t row_at(queue *to, const void *start, int64_t n_rows, uint32_t place) {
  const uint32_t *copy = queue_download(to, start, n_rows + 1, sizeof *copy);
  return copy ? group_at(copy, (uint32_t)n_rows, place) : 0;
}

static colorsched_status fail_bad_column(queue *to, const pattern_task *task, uint32_t slot) {
  const colorsched_csr *given = &task->pattern;
  int64_t row = row_at(to, task->offsets, given->n_rows, slot) + given->base;
  int64_t column = read_index(to, given->columns, given->column_type, slot);
  TRY(to->status);
  return FAIL_AT(to->error, COLORSCHED_ERROR_INVALID, -1, -1, row,
                 "the pattern's row %" PRId64 " lists column %" PRId64 ", but there are %" PRId64
                 " columns, counting from %" PRId64,
                 row, column, given->n_columns, given->base);
}

static colorsched_status fail_missing(queue *to, pattern_task *task, uint32_t place) {
  uint32_t block = place / task->across / task->down;
  task->row = (int32_t)row_at(to, task->matrix.block_start, task->n_row_indices, block);
  task->column = (int32_t)read_index(to, task->matrix.block_columns, COLORSCHED_I32, block);
  enqueue_find_needy_element(to, task, task->matrix.n_entries);
  int32_t element = (int32_t)~queue_read(to, &task->facts->not_needy_element, 0);
  int64_t row =
      (int64_t)task->row * task->down + place / task->across % task->down + task->pattern.base;
  int64_t column = (int64_t)task->column * task->across + place % task->across + task->pattern.base;
  TRY(to->status);
  return FAIL_AT(to->error, COLORSCHED_ERROR_INVALID, element, -1, row,
                 "element %d couples row %" PRId64 ", column %" PRId64
                 ", which the pattern lacks: list -1 for a dof that the matrix leaves out",
                 element, row, column);
}

static colorsched_status match_pattern(queue *to, colorsched_matrix *matrix,
                                       const colorsched_csr *pattern, bool full_diagonal) {
  TRY(check_fields(matrix, pattern, to->error));
  pattern_task task = task_for(to, matrix, *pattern, full_diagonal);
  TRY(read_offsets(to, &task));
  int64_t n_needed = needed_slots(matrix);
  task.pattern.columns =
      bring(to, pattern->device, pattern->columns, task.n_slots, pattern->column_type);
  TAKE_ZEROS(to, task.slots, n_needed);
  TAKE_ZEROS(to, task.has_diagonal, task.n_diagonal);
  enqueue_match_slots(to, &task, task.n_slots);
  enqueue_check_matches(to, &task, max64(n_needed / 16 + 1, task.n_diagonal));
  pattern_facts facts = {0};
  queue_copy(to, &facts, task.facts, sizeof facts);
  if (facts.not_bad_slot)
    return fail_bad_column(to, &task, ~facts.not_bad_slot);
  if (facts.not_bare_row)
    return FAIL_AT(to->error, COLORSCHED_ERROR_INVALID, -1, -1, ~facts.not_bare_row + pattern->base,
                   "`full_diagonal` is set, but the pattern's row %" PRId64 " lacks its diagonal",
                   ~facts.not_bare_row + pattern->base);
  if (facts.not_missing)
    return fail_missing(to, &task, ~facts.not_missing);
  TRY(to->status);
  colorsched_detail_placement *out = &matrix->tables.placement;
  matrix->n_slots = (int32_t)task.n_slots;
  out->n_unwritten = (int32_t)(task.n_slots - n_needed);
  out->unwritten = KEEP(to, task.unwritten, out->n_unwritten);
  enqueue_match_slots(to, &task, out->n_unwritten ? task.n_slots : 0);
  if (facts.is_moved || n_needed > matrix->n_blocks)
    out->slots = queue_keep_copy(to, task.slots, n_needed, sizeof *task.slots);
  out->slots_by[0] = (int32_t)(n_needed / max32(matrix->n_blocks, 1));
  out->slots_by[1] = matrix->down > 1 ? matrix->across : 0;
  out->slots_by[2] = matrix->across > 1;
  return to->status;
}

void adopt_pattern(queue *to, colorsched_matrix *matrix, const colorsched_csr *pattern,
                   bool full_diagonal) {
  if (!to->status)
    to->status = match_pattern(to, matrix, pattern, full_diagonal);
}
