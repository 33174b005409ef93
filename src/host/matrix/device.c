#include "matrix/device.h"

#include "matrix/coupling.h"
#include "matrix/kernels.h"
#include "parallel/kernels.h"
#include "sets/read.h"
#include "support/error.h"
#include "support/numbers.h"

typedef struct builder {
  device_matrix *arrays;
  queue queue;
  pattern_task task;
} builder;

/* Never of 0 bytes, since NULL means that an array is absent. */
static void *allocate_words(builder *build, void **owner, int64_t count) {
  queue *to = &build->queue;
  if (!to->status)
    to->status = to->device->allocate((count + 1) * sizeof(int32_t), owner, to->error);
  return *owner;
}

static colorsched_status count_pairs(builder *build, colorsched_error *error) {
  pattern_task *task = &build->task;
  queue *to = &build->queue;
  int32_t n = task->rows.n_elements;
  int64_t first_too_many = n;
  if (task->rows.start || task->columns.start) {
    task->matrix_start = allocate_words(build, &build->arrays->matrix_start, n + 1LL);
    TRY(to->status);
    task->not_first_too_many = task->matrix_start + n + 1;
    enqueue_clear(to, task->not_first_too_many, sizeof(uint32_t));
    enqueue_size_matrices(to, task, n + 1LL);
    enqueue_starts(to, task->matrix_start, n);
    enqueue_check_matrices(to, task, n);
    first_too_many = ~(uint32_t)queue_read(to, task->not_first_too_many, 0);
    task->n_listed_pairs = (uint32_t)queue_read(to, task->matrix_start + n, 0);
  } else if (n && matrix_entries(task, 0)) {
    first_too_many = (int64_t)((COLORSCHED_MAX_COUNT - 1) / matrix_entries(task, 0));
    task->n_listed_pairs = (uint32_t)(n * matrix_entries(task, 0));
  }
  TRY(to->status);
  if (first_too_many < n)
    return FAIL_AT(error, COLORSCHED_ERROR_LIMIT, first_too_many, -1, -1,
                   "the matrices of elements 0 to %lld have %d entries or more, too many for the "
                   "device: build the pattern on the host, with `pattern_only`",
                   (long long)first_too_many, COLORSCHED_MAX_COUNT);
  return COLORSCHED_OK;
}

/* By column and then by row, so that equal pairs are neighbors and the slots ascend. */
static void sort_pairs(builder *build, int64_t n_columns) {
  pattern_task *task = &build->task;
  queue *to = &build->queue;
  uint32_t n = task->n_pairs;
  struct {
    keyed_items first, second;
  } in;
  TAKE(to, task->column_keys, n);
  TAKE(to, in.first.keys, n + 1LL);
  TAKE(to, in.first.items, n);
  TAKE(to, in.second.keys, n);
  in.second.items = (uint32_t *)queue_numbers(to, &to->work, n);
  enqueue_key_by_column(to, task, n);
  enqueue_sort(to, (keyed_items){task->column_keys, in.second.items}, in.first, n,
               bit_length(n_columns));
  task->pairs = in.first.items;
  task->row_keys = in.first.keys;
  enqueue_key_by_row(to, task, n);
  enqueue_sort(to, in.first, in.second, n, bit_length(task->n_rows));
  task->pairs = in.second.items;
  task->row_keys = in.second.keys;
  group_task groups = {.n = n,
                       .items = task->pairs,
                       .sorted_keys = task->row_keys,
                       .second_keys = task->column_keys,
                       .heads = in.first.keys};
  enqueue_mark_groups(to, &groups, n + 1LL);
  enqueue_starts(to, groups.heads, n);
  task->heads = groups.heads;
}

static colorsched_status read_sides(builder *build, const colorsched_sets *rows,
                                    const colorsched_sets *columns,
                                    const colorsched_matrix_options *options,
                                    colorsched_error *error) {
  pattern_task *task = &build->task;
  task->rows = read_exact_sets(&build->queue, rows).sets;
  task->columns = columns == rows ? task->rows : read_exact_sets(&build->queue, columns).sets;
  TRY(build->queue.status);
  TRY(check_same_elements(rows->n_elements, columns->n_elements, error));
  TRY(check_block(rows->n_rows, task->rows.max_arity, options->row_block, "row", error));
  TRY(check_block(columns->n_rows, task->columns.max_arity, options->column_block, "column",
                  error));
  task->row_block = (uint32_t)options->row_block;
  task->column_block = (uint32_t)options->column_block;
  task->n_rows = (uint32_t)rows->n_rows * task->row_block;
  return COLORSCHED_OK;
}

static colorsched_status build_arrays(builder *build, int64_t n_columns,
                                      const colorsched_matrix_options *options, uint32_t *n_slots,
                                      colorsched_error *error) {
  pattern_task *task = &build->task;
  queue *to = &build->queue;
  TRY(count_pairs(build, error));
  int64_t n_pairs =
      task->n_listed_pairs + (options->full_diagonal ? min64(task->n_rows, n_columns) : 0);
  if (n_pairs >= COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "the element matrices and the diagonal have %d entries or more, too many for the "
                "device",
                COLORSCHED_MAX_COUNT);
  task->n_pairs = (uint32_t)n_pairs;
  sort_pairs(build, n_columns);
  task->offsets = allocate_words(build, &build->arrays->offsets, task->n_rows + 1LL);
  if (!options->pattern_only)
    task->slots = allocate_words(build, &build->arrays->slots, task->n_listed_pairs);
  TRY(to->status);
  enqueue_list_offsets(to, task, task->n_rows + 1LL);
  *n_slots = (uint32_t)queue_read(to, (uint32_t *)task->offsets + task->n_rows, 0);
  task->slot_columns = allocate_words(build, &build->arrays->columns, *n_slots);
  enqueue_list_slots(to, task, n_pairs);
  return to->status;
}

colorsched_status build_device_matrix(const colorsched_sets *rows, const colorsched_sets *columns,
                                      const colorsched_matrix_options *options,
                                      device_matrix *arrays, colorsched_csr *pattern,
                                      colorsched_sets *slots, colorsched_error *error) {
  TRY(find_backend(rows->device, &arrays->device, error));
  if (columns != rows)
    TRY(arrays->device->synchronize(columns->stream, error));
  allocator memory = {.device = arrays->device};
  builder build = {.arrays = arrays, .queue = queue_open(memory, rows->stream, 1, 0, error)};
  const pattern_task *task = &build.task;
  uint32_t n_slots = 0;
  colorsched_status status = read_sides(&build, rows, columns, options, error);
  int64_t n_columns = columns->n_rows * task->column_block;
  if (!status)
    status = build_arrays(&build, n_columns, options, &n_slots, error);
  build.queue.status = status;
  TRY(queue_close(&build.queue));
  *pattern = colorsched_csr_defaults();
  pattern->n_rows = task->n_rows;
  pattern->n_columns = n_columns;
  pattern->offsets = arrays->offsets;
  pattern->columns = arrays->columns;
  int64_t n = rows->n_elements;
  *slots =
      arrays->matrix_start
          ? colorsched_sets_mixed_i32(n, arrays->matrix_start, arrays->slots, n_slots)
          : colorsched_sets_fixed_i32(n, n ? task->n_listed_pairs / n : 0, arrays->slots, n_slots);
  pattern->device = slots->device = rows->device;
  slots->stream = rows->stream;
  return COLORSCHED_OK;
}

void free_device_matrix(const device_matrix *arrays) {
  void *all[] = {arrays->offsets, arrays->columns, arrays->slots, arrays->matrix_start};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    if (all[i])
      arrays->device->release(all[i]);
}
