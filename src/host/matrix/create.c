/* Making a matrix, and what it tells of itself. */
#include "matrix/matrix.h"
#include "matrix/slot_kernels.h"
#include "sets/read.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <inttypes.h>
#include <stdlib.h>

static colorsched_status check_options(const colorsched_matrix_options *options,
                                       colorsched_error *error) {
  if (options->pattern_only && options->pattern)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`pattern_only` builds a pattern, so `pattern` must be NULL");
  if ((unsigned)options->storage > COLORSCHED_STORAGE_BSR_BY_COLUMNS)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "unknown `storage` %d", (int)options->storage);
  if (options->max_stored_bytes < 0)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`max_stored_bytes` is negative");
  return check_threads(options->threads, error);
}

static colorsched_status check_sides(const colorsched_sets *rows, const colorsched_sets *columns,
                                     colorsched_error *error) {
  if (rows->device != columns->device)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`rows` and `columns` lie on different devices");
  if (rows->grid_dims || columns->grid_dims)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "a matrix needs listed dofs, not boxes");
  if (rows->n_elements != columns->n_elements)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`rows` has %" PRId64 " elements, but `columns` has %" PRId64, rows->n_elements,
                columns->n_elements);
  return COLORSCHED_OK;
}

/* `name` is "row" or "column". */
static colorsched_status check_block(const lists *sets, int64_t block, const char *name,
                                     colorsched_error *error) {
  if (block < 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s_block` is %" PRId64 ", not 1 or more", name,
                block);
  if (block > (COLORSCHED_MAX_COUNT - 1) / max32(1, max32(sets->n_rows, sets->max_arity)))
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "with `%s_block` %" PRId64 ", the matrix or an element has %d %ss or more", name,
                block, COLORSCHED_MAX_COUNT, name);
  return COLORSCHED_OK;
}

/* Validates the sets where they lie, and copies them to the tables. */
static lists keep_sets(queue *to, const colorsched_sets *given) {
  queue host = queue_open((allocator){.device = &cpu_backend}, NULL, to->threads, 0, to->error);
  queue *reader = given->device == COLORSCHED_CPU ? &host : to;
  arena_mark mark = to->work.top;
  host.status = to->status;
  lists sets = read_exact_sets(reader, given).sets;
  to->status = reader->status;
  if (sets.start)
    sets.start = queue_upload(to, to->tables, sets.start, sets.n_elements + 1LL, sizeof(int32_t));
  sets.rows = queue_upload(to, to->tables, sets.rows, sets.n_entries, sizeof(int32_t));
  queue_close(&host);
  if (to->tables != &to->work)
    arena_release(&to->work, mark);
  return sets;
}

static colorsched_status count_terms(queue *to, colorsched_matrix *matrix) {
  colorsched_detail_matrix *tables = &matrix->tables;
  bool is_mixed = tables->rows.start || tables->columns.start;
  if (tables->rows.start)
    KEEP(to, tables->element_of, tables->n_entries);
  if (is_mixed && !matrix->options.pattern_only)
    KEEP(to, tables->term_start, tables->n_elements + 1LL);
  enqueue_measure_elements(to, tables, is_mixed ? tables->n_elements : 0);
  if (matrix->options.pattern_only)
    return to->status;
  matrix->n_terms = is_mixed ? queue_total(to, (uint32_t *)tables->term_start, tables->n_elements)
                             : (int64_t)tables->n_entries * tables->columns.arity;
  TRY(to->status);
  if (matrix->n_terms >= COLORSCHED_MAX_COUNT)
    return FAIL(to->error, COLORSCHED_ERROR_LIMIT,
                "the element matrices have %d blocks or more, too many for one matrix: divide the "
                "elements among several, or set `pattern_only`",
                COLORSCHED_MAX_COUNT);
  return COLORSCHED_OK;
}

static colorsched_status read_sides(queue *to, colorsched_matrix *matrix,
                                    const colorsched_sets *rows, const colorsched_sets *columns,
                                    const colorsched_matrix_options *options) {
  if (columns != rows && columns->device != COLORSCHED_CPU)
    TRY(to->device->synchronize(columns->stream, to->error));
  lists down = keep_sets(to, rows);
  lists across = columns == rows ? down : keep_sets(to, columns);
  TRY(to->status);
  TRY(check_block(&down, options->row_block, "row", to->error));
  TRY(check_block(&across, options->column_block, "column", to->error));
  if (options->row_block * options->column_block >= COLORSCHED_MAX_COUNT / 2)
    return FAIL(to->error, COLORSCHED_ERROR_LIMIT, "a block has 2^30 scalars or more");
  matrix->n_row_indices = down.n_rows;
  matrix->n_column_indices = across.n_rows;
  matrix->tables = (colorsched_detail_matrix){
      .n_elements = down.n_elements,
      .n_entries = (int32_t)down.n_entries,
      .rows = {down.start, down.rows, down.max_arity, (int32_t)options->row_block},
      .columns = {across.start, across.rows, across.max_arity, (int32_t)options->column_block}};
  return count_terms(to, matrix);
}

static void choose_storage(colorsched_matrix *matrix, colorsched_storage storage) {
  int32_t down = matrix->tables.rows.block;
  int32_t across = matrix->tables.columns.block;
  int32_t *by = matrix->tables.placement.values_by;
  matrix->down = storage == COLORSCHED_STORAGE_CSR ? down : 1;
  matrix->across = storage == COLORSCHED_STORAGE_CSR ? across : 1;
  by[0] = storage == COLORSCHED_STORAGE_CSR ? 1 : down * across;
  by[1] = storage == COLORSCHED_STORAGE_BSR ? across : storage == COLORSCHED_STORAGE_BSR_BY_COLUMNS;
  by[2] = storage == COLORSCHED_STORAGE_BSR_BY_COLUMNS ? down : storage == COLORSCHED_STORAGE_BSR;
}

static void take_counts(colorsched_matrix *matrix) {
  const colorsched_detail_matrix *tables = &matrix->tables;
  colorsched_matrix_info *info = &matrix->info;
  info->n_elements = tables->n_elements;
  info->n_rows = (int64_t)matrix->n_row_indices * tables->rows.block;
  info->n_columns = (int64_t)matrix->n_column_indices * tables->columns.block;
  info->n_values = (int64_t)matrix->n_slots * tables->placement.values_by[0];
  info->element_matrix_values = matrix->n_terms * tables->rows.block * tables->columns.block;
  info->element_vector_values = (int64_t)tables->n_entries * tables->rows.block;
}

static colorsched_status build(colorsched_matrix *matrix, const colorsched_sets *rows,
                               const colorsched_sets *columns,
                               const colorsched_matrix_options *options, colorsched_error *error) {
  TRY(find_backend(matrix->info.device, &matrix->device, error));
  TRY(matrix->device->query(&matrix->facts, error));
  matrix->memory.memory.device = matrix->device;
  int64_t n_entries = rows->offsets ? rows->n_elements : rows->n_elements * rows->arity;
  queue to = queue_open(matrix->memory.memory, rows->stream,
                        threads_or_default(matrix->options.threads), n_entries, error);
  to.tables = matrix->options.pattern_only ? &to.work : &matrix->memory;
  to.status = read_sides(&to, matrix, rows, columns, options);
  if (!to.status) {
    choose_storage(matrix, options->storage);
    bool is_lent = matrix->down == 1 && matrix->across == 1;
    build_rows(&to, matrix, is_lent ? &matrix->memory : to.tables);
    if (options->pattern)
      adopt_pattern(&to, matrix, options->pattern, options->full_diagonal);
    else
      build_pattern(&to, matrix, options->full_diagonal);
    take_counts(matrix);
  }
  return queue_close(&to);
}

colorsched_status colorsched_matrix_create(const colorsched_sets *rows,
                                           const colorsched_sets *columns,
                                           const colorsched_matrix_options *options,
                                           colorsched_matrix **matrix, colorsched_error *error) {
  if (!matrix)
    return FAIL_NULL(error, "matrix");
  *matrix = NULL;
  if (!rows)
    return FAIL_NULL(error, "rows");
  colorsched_matrix_options chosen = options ? *options : colorsched_matrix_options_defaults();
  colorsched_sets sides[2];
  TRY(check_options(&chosen, error));
  TRY(read_sets_fields(rows, &sides[0], error));
  TRY(read_sets_fields(columns ? columns : rows, &sides[1], error));
  TRY(check_sides(sides, sides + 1, error));
  colorsched_matrix *made = malloc(sizeof *made);
  if (!made)
    return FAIL_MEMORY(error, "the matrix");
  *made = (colorsched_matrix){.options = chosen,
                              .first_twin = made,
                              .info.device = chosen.on_gpu ? COLORSCHED_CUDA : sides->device,
                              .slots.stream = rows->stream,
                              .store.most_bytes = chosen.max_stored_bytes ? chosen.max_stored_bytes
                                                                          : INT64_C(1) << 30};
  made->options.pattern = NULL;
  pthread_mutex_init(&made->lock, NULL);
  pthread_mutex_init(&made->store.lock, NULL);
  colorsched_status status =
      build(made, sides, sides + (columns && columns != rows), &chosen, error);
  if (status)
    colorsched_matrix_destroy(made);
  else
    *matrix = made;
  return status;
}

void colorsched_matrix_destroy(colorsched_matrix *matrix) {
  while (matrix) {
    colorsched_matrix *next = matrix->next_twin;
    arena_free(&matrix->memory);
    if (matrix->store.memory)
      matrix->device->release(matrix->store.memory);
    release_turns(matrix->device, &matrix->store.turns);
    pthread_mutex_destroy(&matrix->lock);
    pthread_mutex_destroy(&matrix->store.lock);
    free(matrix);
    matrix = next;
  }
}

colorsched_status check_usable(const colorsched_matrix *matrix, colorsched_error *error) {
  if (!matrix)
    return FAIL_NULL(error, "matrix");
  if (matrix->options.pattern_only)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "this matrix was made with `pattern_only`, and has nothing but its pattern");
  int current;
  TRY(matrix->device->current(&current, error));
  if (current != matrix->facts.ordinal)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "this matrix belongs to CUDA device %d, but device %d is current",
                matrix->facts.ordinal, current);
  return COLORSCHED_OK;
}

colorsched_status colorsched_matrix_describe(const colorsched_matrix *matrix,
                                             colorsched_matrix_info *info,
                                             colorsched_error *error) {
  if (!matrix)
    return FAIL_NULL(error, "matrix");
  pthread_mutex_lock((pthread_mutex_t *)&matrix->lock);
  colorsched_matrix_info now = matrix->info;
  now.stored_bytes = matrix->store.bytes;
  now.recomputed = matrix->store.was_spared;
  now.table_bytes = (int64_t)matrix->memory.top.total;
  pthread_mutex_unlock((pthread_mutex_t *)&matrix->lock);
  return GIVE(info, now, error);
}

colorsched_status colorsched_matrix_pattern(const colorsched_matrix *matrix,
                                            colorsched_csr *pattern, colorsched_error *error) {
  if (!matrix)
    return FAIL_NULL(error, "matrix");
  if (!matrix->pattern.offsets)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "this matrix lies on the caller's pattern, and kept no copy of it");
  return GIVE(pattern, matrix->pattern, error);
}
