/* The slots of the element matrices' entries, as write sets. */
#include "matrix/matrix.h"
#include "matrix/slot_kernels.h"
#include "support/numbers.h"
#include "support/threads.h"

static colorsched_status build_slots(colorsched_matrix *matrix, colorsched_error *error) {
  const colorsched_detail_matrix *tables = &matrix->tables;
  int64_t n = tables->n_elements;
  int64_t n_listed = matrix->n_terms * min64((int64_t)matrix->down * matrix->across, INT32_MAX);
  if (n_listed >= COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "the element matrices have %d entries or more, too many to list their slots",
                COLORSCHED_MAX_COUNT);
  queue to = queue_open(matrix->memory.memory, NULL, threads_or_default(matrix->options.threads), 0,
                        error);
  to.tables = &matrix->memory;
  slot_task task = {*tables, .down = matrix->down, .across = matrix->across};
  KEEP(&to, task.slots, n_listed);
  if (tables->term_start)
    KEEP(&to, task.start, n + 1);
  enqueue_list_slots(&to, &task, max64(tables->n_entries, n + 1));
  TRY(queue_close(&to));
  TRY(matrix->device->synchronize(NULL, error));
  void *stream = matrix->slots.stream;
  matrix->slots =
      task.start ? colorsched_sets_mixed_i32(n, task.start, task.slots, matrix->n_slots)
                 : colorsched_sets_fixed_i32(n, n ? n_listed / n : 0, task.slots, matrix->n_slots);
  matrix->slots.device = matrix->info.device;
  matrix->slots.stream = stream;
  return COLORSCHED_OK;
}

colorsched_status colorsched_matrix_slots(const colorsched_matrix *matrix, colorsched_sets *slots,
                                          colorsched_error *error) {
  TRY(check_usable(matrix, error));
  colorsched_matrix *own = (colorsched_matrix *)matrix; /* nothing that was lent changes */
  pthread_mutex_lock(&own->lock);
  colorsched_status status = own->slots.indices ? COLORSCHED_OK : build_slots(own, error);
  pthread_mutex_unlock(&own->lock);
  return status ? status : GIVE(slots, matrix->slots, error);
}
