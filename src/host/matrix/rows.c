/* From the elements' indices to each row's blocks, and the terms that they sum. */
#include "matrix/long_kernels.h"
#include "matrix/matrix.h"
#include "parallel/kernels.h"
#include "support/numbers.h"

/* Tuning, on an H200. */
enum { TILE_STRIPS = 256, LEAST_PLANE_SCALARS = 1920 };

/* A GPU copies the tables 16 bytes at a time, and reads up to eight blocks' worth of entries. */
enum { SPARE_ITEMS = 8, SPARE_ENTRIES = 2048 };

static int32_t plane_for(const colorsched_detail_matrix *matrix) {
  int64_t pitch = colorsched_detail_pitch(matrix->columns.arity * matrix->columns.block);
  int64_t most = COLORSCHED_DETAIL_MOST_TILE_SCALARS;
  return (int32_t)min64(max64(TILE_STRIPS * pitch, LEAST_PLANE_SCALARS),
                        min64(most / matrix->rows.block, COLORSCHED_DETAIL_MOST_PLANE_SCALARS));
}

static void fail_limit(queue *to, const char *what) {
  if (!to->status)
    to->status =
        FAIL(to->error, COLORSCHED_ERROR_LIMIT, "%s %d or more", what, COLORSCHED_MAX_COUNT);
}

static row_facts cut_tiles(queue *to, row_tile_task *task) {
  colorsched_detail_matrix *matrix = &task->matrix;
  colorsched_detail_row_tiles *out = &matrix->tiles;
  int64_t n = task->n_rows;
  device_groups strips;
  task->strip_start = (int32_t *)TAKE(to, strips.start, n + 1);
  out->entries = KEEP(to, strips.members, (int64_t)matrix->n_entries + SPARE_ENTRIES);
  enqueue_group(to, matrix->rows.indices, matrix->n_entries, n, strips);
  out->plane = plane_for(matrix);
  TAKE_ZEROS(to, task->facts, 1);
  TAKE(to, task->weights, n + 1);
  TAKE(to, task->row_terms, n + 1);
  TAKE(to, task->heads, n + 1);
  enqueue_weigh_rows(to, task, n);
  enqueue_cut_rows(to, task, divide_up(n, STRETCH_ROWS));
  enqueue_starts(to, task->weights, n);
  enqueue_starts(to, task->row_terms, n);
  enqueue_starts(to, task->heads, n);
  out->n_tiles = (int32_t)queue_read(to, task->heads + n, 0);
  TAKE(to, task->first_row, out->n_tiles + 1LL);
  KEEP(to, out->tiles, out->n_tiles);
  enqueue_find_first_rows(to, task, n + 1);
  enqueue_outline_row_tiles(to, task, out->n_tiles);
  row_facts facts = {0};
  queue_copy(to, &facts, task->facts, sizeof facts);
  out->most_rows = (int32_t)facts.most_rows;
  out->most_strips = (int32_t)facts.most_strips;
  out->most_terms = (int32_t)facts.most_terms;
  return facts;
}

/* By column and then by row, so that each sum keeps its terms in the order of their entries. */
static void sort_long_terms(queue *to, long_row_task *task) {
  colorsched_detail_long_rows *out = &task->rows.matrix.long_rows;
  int32_t n_strips = task->rows.matrix.n_entries;
  TAKE(to, task->strip_terms, n_strips + 1LL);
  enqueue_count_long_terms(to, task, n_strips);
  int32_t n = out->n_terms = queue_total(to, task->strip_terms, n_strips);
  if (n == COLORSCHED_MAX_COUNT)
    fail_limit(to, "the blocks that elements add to the longest rows number");
  keyed_items first, second;
  TAKE(to, task->listed, n);
  TAKE(to, task->row_keys, n);
  TAKE(to, task->column_keys, n);
  TAKE(to, first.keys, n + 1LL);
  TAKE(to, first.items, n + 1LL);
  TAKE(to, second.keys, n);
  task->order = TAKE(to, second.items, n);
  enqueue_list_long_terms(to, task, n);
  enqueue_sort(to, (keyed_items){task->column_keys, NULL}, first, n,
               bit_length(task->n_columns + 1));
  enqueue_look_up(to, &(look_up_task){(uint32_t)n, first.items, NULL, task->row_keys, first.keys},
                  n);
  enqueue_sort(to, first, second, n, bit_length(task->rows.n_rows));
  group_task sums = {(uint32_t)n,       second.items, second.keys,
                     task->column_keys, first.keys,   .group_start = (int32_t *)first.items};
  enqueue_mark_groups(to, &sums, n + 1LL);
  out->n_sums = queue_total(to, sums.heads, n);
  enqueue_list_groups(to, &sums, n + 1LL);
  task->heads = sums.heads;
  out->start = queue_keep_copy(to, sums.group_start, out->n_sums + 1LL, sizeof(int32_t));
  enqueue_count_long_blocks(to, task, out->n_sums);
}

static void list_long_rows(queue *to, long_row_task *task) {
  colorsched_detail_long_rows *out = &task->rows.matrix.long_rows;
  KEEP(to, out->targets, out->n_sums);
  KEEP(to, out->terms, out->n_terms);
  KEEP(to, out->long_sums, out->n_terms / COLORSCHED_DETAIL_SHORT_SUM);
  TAKE_ZEROS(to, task->n_long_sums, 1);
  enqueue_list_long_blocks(to, task, out->n_terms);
  out->n_long_sums = (int32_t)queue_read(to, task->n_long_sums, 0);
}

void build_rows(queue *to, colorsched_matrix *matrix, arena *blocks) {
  long_row_task task = {.rows = {matrix->tables, .n_rows = (uint32_t)matrix->n_row_indices},
                        .n_columns = (uint32_t)matrix->n_column_indices};
  colorsched_detail_matrix *out = &task.rows.matrix;
  colorsched_detail_row_tiles *tiles = &out->tiles;
  int64_t n_rows = matrix->n_row_indices;
  bool has_long_rows = cut_tiles(to, &task.rows).has_long_rows;
  uint32_t *lengths = queue_take(to, blocks, n_rows + 1, sizeof *lengths);
  out->block_start = (int32_t *)lengths;
  enqueue_count_blocks(to, &task.rows, tiles->n_tiles, tile_workspace_bytes(tiles));
  if (has_long_rows)
    sort_long_terms(to, &task);
  matrix->n_blocks = queue_total(to, lengths, n_rows);
  if (matrix->n_blocks == COLORSCHED_MAX_COUNT)
    fail_limit(to, "the pattern's slots number");
  enqueue_place_row_tiles(to, &task.rows, tiles->n_tiles);
  tiles->most_blocks = max32(1, (int32_t)queue_read(to, &task.rows.facts->most_blocks, 0));
  out->block_columns = queue_take(to, blocks, matrix->n_blocks, sizeof(int32_t));
  if (!matrix->pattern_only) {
    int64_t n_terms = queue_read(to, task.rows.row_terms + n_rows, 0);
    KEEP(to, tiles->tables, n_terms + matrix->n_blocks + 2 * n_rows + SPARE_ITEMS);
    if (out->columns.start)
      KEEP(to, tiles->strip_offsets, out->n_entries);
  }
  enqueue_list_blocks(to, &task.rows, tiles->n_tiles, tile_workspace_bytes(tiles));
  if (has_long_rows)
    list_long_rows(to, &task);
  matrix->tables = *out;
}
