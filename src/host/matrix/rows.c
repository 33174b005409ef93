/* From the elements' indices to each row's blocks, and the terms that they sum.
 *
 * The entries are sorted by row, which keeps each row's in the order of their elements, and the
 * rows are cut into tiles. A team then hashes a tile's columns twice: to count its blocks, and
 * to list them with their terms. For example, row 1 of the bars `0 1` and `1 2` has two strips:
 *
 *     plane   f1 a10 a11   g0 b00 b01     a strip has its part of the element vector first
 *     place    0   1   2    3   4   5
 *     terms   1 | 2 4 | 5                 for the columns 0, 1 and 2
 *
 * A row that fits no tile is long. Its columns are hashed in global memory, and its sums list
 * their terms and read them from memory. */
#include "matrix/long_kernels.h"
#include "matrix/matrix.h"
#include "support/numbers.h"

/* Tuning, on an H200. */
enum { TILE_STRIPS = 256, LEAST_PLANE_SCALARS = 1920 };

/* A GPU copies the tables 16 bytes at a time, and reads up to eight blocks' worth of entries. */
enum { SPARE_ITEMS = 8, SPARE_ENTRIES = 2048 };

static int32_t plane_for(const colorsched_detail_matrix *matrix) {
  int64_t pitch = colorsched_detail_pitch(matrix->columns.arity * matrix->columns.block);
  /* Larger tiles take 13% longer to collect, but suit the small elements that may run again. */
  int64_t most = matrix->rows.arity <= 4 ? COLORSCHED_DETAIL_MOST_TILE_SCALARS
                                         : COLORSCHED_DETAIL_MOST_PLANE_SCALARS;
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

/* Counts their blocks, and leaves their sums sorted by row and column. */
static void find_long_columns(queue *to, long_row_task *task) {
  int64_t n_rows = task->rows.n_rows;
  TAKE_ZEROS(to, task->sizes, n_rows);
  TAKE_ZEROS(to, task->lengths, n_rows);
  TAKE(to, task->cell_start, n_rows + 1);
  TAKE(to, task->sum_start, n_rows + 1);
  TAKE(to, task->count, 1);
  for (arena_mark mark = to->work.top;;) {
    enqueue_clear(to, task->count, sizeof *task->count);
    enqueue_size_long_rows(to, task, n_rows);
    task->n_cells = (uint32_t)queue_total(to, task->cell_start, n_rows);
    if (task->n_cells == COLORSCHED_MAX_COUNT)
      fail_limit(to, "the longest rows need tables of");
    if (!queue_read(to, task->count, 0))
      break;
    arena_release(&to->work, mark);
    TAKE_ZEROS(to, task->cells, task->n_cells);
    enqueue_clear(to, task->lengths, n_rows * sizeof *task->lengths);
    enqueue_hash_long_columns(to, task, (int64_t)WARP_THREADS * task->rows.matrix.n_entries);
  }
  int32_t n = task->rows.matrix.long_rows.n_sums = queue_total(to, task->sum_start, n_rows);
  keyed_items by_column;
  TAKE(to, task->sums.keys, n);
  TAKE(to, task->sums.items, n);
  enqueue_note_long_lengths(to, task, n_rows);
  enqueue_gather_long_columns(to, task, task->n_cells);
  arena_mark mark = to->work.top;
  TAKE(to, by_column.keys, n);
  TAKE(to, by_column.items, n);
  enqueue_sort(to, task->sums, by_column, n, bit_length(task->n_columns));
  enqueue_sort(to, (keyed_items){by_column.items, by_column.keys},
               (keyed_items){task->sums.items, task->sums.keys}, n, bit_length(n_rows));
  arena_release(&to->work, mark);
}

/* Grouping keeps each sum's terms in the order of their strips. */
static void list_long_sums(queue *to, long_row_task *task) {
  colorsched_detail_long_rows *out = &task->rows.matrix.long_rows;
  int32_t n_strips = task->rows.matrix.n_entries;
  TAKE(to, task->strip_terms, n_strips + 1LL);
  enqueue_count_long_terms(to, task, n_strips);
  int32_t n = out->n_terms = queue_total(to, task->strip_terms, n_strips);
  if (n == COLORSCHED_MAX_COUNT)
    fail_limit(to, "the blocks that elements add to the longest rows number");
  device_groups sums;
  out->start = (int32_t *)KEEP(to, sums.start, out->n_sums + 1LL);
  TAKE(to, sums.members, n);
  arena_mark mark = to->work.top;
  TAKE(to, task->term_sums, n);
  enqueue_key_long_terms(to, task, (int64_t)WARP_THREADS * n_strips);
  enqueue_group(to, task->term_sums, n, out->n_sums, sums);
  arena_release(&to->work, mark);
  task->term_sums = sums.members;
  KEEP(to, out->terms, n);
  KEEP(to, out->long_sums, n / COLORSCHED_DETAIL_SHORT_SUM);
  enqueue_list_long_terms(to, task, n);
  out->n_long_sums = (int32_t)queue_read(to, task->count, 0);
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
    find_long_columns(to, &task);
  matrix->n_blocks = queue_total(to, lengths, n_rows);
  if (matrix->n_blocks == COLORSCHED_MAX_COUNT)
    fail_limit(to, "the pattern's slots number");
  enqueue_place_row_tiles(to, &task.rows, tiles->n_tiles);
  tiles->most_blocks = max32(1, (int32_t)queue_read(to, &task.rows.facts->most_blocks, 0));
  out->block_columns = queue_take(to, blocks, matrix->n_blocks, sizeof(int32_t));
  if (!matrix->options.pattern_only) {
    int64_t n_terms = queue_read(to, task.rows.row_terms + n_rows, 0);
    KEEP(to, tiles->tables, n_terms + matrix->n_blocks + 2 * n_rows + SPARE_ITEMS);
    if (out->columns.start)
      KEEP(to, tiles->strip_offsets, out->n_entries);
  }
  enqueue_list_blocks(to, &task.rows, tiles->n_tiles, tile_workspace_bytes(tiles));
  if (has_long_rows) {
    KEEP(to, out->long_rows.targets, out->long_rows.n_sums);
    enqueue_list_long_blocks(to, &task, out->long_rows.n_sums);
  }
  if (has_long_rows && !matrix->options.pattern_only)
    list_long_sums(to, &task);
  matrix->tables = *out;
}
