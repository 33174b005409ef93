/* One assembly: from values in memory, or from element code, batch by batch.
 *
 * A block of threads fills a tile's planes, and then a thread per block adds its terms in turn
 * and writes it once. So there are no colors, waits or clearing. The strips come from memory,
 * where element code has stored them in a kernel of its own, or from running the code again. A
 * later batch adds to what the earlier ones left, with -0 for the strips that it lacks. */
#include "backend/locate.h"
#include "matrix/matrix.h"
#include "support/arithmetic.h"
#include "support/numbers.h"
#include "support/threads.h"

#include <inttypes.h>
#include <stdatomic.h>

/* A thread on the CPU takes at most this many elements at a time. */
enum { CPU_ELEMENTS = 256 };

typedef struct run {
  colorsched_matrix *matrix;
  colorsched_detail_assembly job;
  bool is_atomic;
  int threads;
  void *stream;
  colorsched_error *error;
} run;

static const char *type_name(colorsched_type type) {
  return type == COLORSCHED_COMPLEX_F64   ? "complex f64"
         : type == COLORSCHED_COMPLEX_F32 ? "complex f32"
                                          : colorsched_detail_type_name(type);
}

static int64_t scalar_bytes(const run *own) { return scalar_size(own->job.type) * own->job.parts; }

typedef struct span {
  const char *name;
  const void *data;
  int64_t count;
} span;

/* The first two are written. */
static colorsched_status check_arrays(const run *own, const span *arrays, int n) {
  for (int i = 0; i < n; i++) {
    uintptr_t first = (uintptr_t)arrays[i].data;
    if (!first && arrays[i].count)
      return FAIL_NULL(own->error, arrays[i].name);
    for (int j = 0; j < min32(i, 2); j++) {
      uintptr_t other = (uintptr_t)arrays[j].data;
      if (arrays[i].count && arrays[j].count &&
          first < other + arrays[j].count * scalar_bytes(own) &&
          other < first + arrays[i].count * scalar_bytes(own))
        return FAIL(own->error, COLORSCHED_ERROR_INVALID, "`%s` and `%s` overlap", arrays[j].name,
                    arrays[i].name);
    }
  }
  return COLORSCHED_OK;
}

/* `where` is what the element code, or the arrays that the call reads, leave open. */
static colorsched_status open_run(colorsched_matrix *matrix, const colorsched_assembly *into,
                                  location where, run *own, colorsched_error *error) {
  if (!matrix || !into)
    return FAIL_NULL(error, matrix ? "into" : "matrix");
  colorsched_device device = matrix->info.device;
  TRY(locate(&where, "values", into->values, error));
  TRY(locate(&where, "rhs", into->rhs, error));
  TRY(settle(where, &device, error));
  TRY(matrix_on(matrix, device, where.stream, &matrix, error));
  TRY(check_usable(matrix, error));
  TRY(check_threads(into->threads, error));
  colorsched_type part = part_of(into->type);
  if (part != COLORSCHED_F64 && part != COLORSCHED_F32)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a matrix's `type` is f64, f32, or complex of either");
  if (into->engine != COLORSCHED_ENGINE_AUTO && into->engine != COLORSCHED_ENGINE_ATOMIC)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "a matrix's `engine` is AUTO or ATOMIC");
  *own = (run){matrix,
               {.matrix = matrix->tables,
                .batch = {.end = matrix->tables.n_elements, .column_major = into->column_major},
                .type = part,
                .parts = part == into->type ? 1 : 2,
                .add = into->add,
                .values = into->values,
                .rhs = into->rhs,
                .shared_bytes = matrix->facts.shared_bytes},
               into->engine == COLORSCHED_ENGINE_ATOMIC,
               threads_or_default(into->threads ? into->threads : matrix->options.threads),
               where.stream,
               error};
  return COLORSCHED_OK;
}

static colorsched_status check_operands(const run *own, bool are_in_memory) {
  const colorsched_matrix_info *info = &own->matrix->info;
  const colorsched_detail_assembly *job = &own->job;
  span arrays[] = {
      {"values", job->values, info->n_values},
      {"rhs", job->rhs, job->rhs ? info->n_rows : 0},
      {"element_matrices", job->batch.matrices, info->element_matrix_values},
      {"element_vectors", job->batch.vectors, job->rhs ? info->element_vector_values : 0}};
  if (job->batch.vectors && !job->rhs && info->n_rows)
    return FAIL(own->error, COLORSCHED_ERROR_INVALID, "there are `element_vectors`, but no `rhs`");
  return check_arrays(own, arrays, are_in_memory ? 4 : 2);
}

static colorsched_status take_step(const run *own, matrix_step step) {
  return own->matrix->device->assemble(&own->job, step, own->threads, own->stream, own->error);
}

/* What the sums themselves will not replace. */
static colorsched_status clear(run *own) {
  const colorsched_matrix_info *info = &own->matrix->info;
  if (own->job.add)
    return COLORSCHED_OK;
  if (!own->is_atomic)
    return own->job.matrix.placement.n_unwritten ? take_step(own, CLEAR_UNWRITTEN) : COLORSCHED_OK;
  queue to = {own->matrix->device, own->stream, .error = own->error};
  enqueue_clear(&to, own->job.values, info->n_values * scalar_bytes(own));
  enqueue_clear(&to, own->job.rhs, own->job.rhs ? info->n_rows * scalar_bytes(own) : 0);
  return to.status;
}

static colorsched_status add_batch(run *own) {
  TRY(take_step(own, own->is_atomic ? ADD_ATOMICALLY : COLLECT));
  own->job.add = 1;
  return COLORSCHED_OK;
}

colorsched_status colorsched_matrix_assemble(colorsched_matrix *matrix,
                                             const colorsched_assembly *into,
                                             const void *element_matrices,
                                             const void *element_vectors, void *stream,
                                             colorsched_error *error) {
  run own;
  location where = {.reach = COLORSCHED_DETAIL_ON_EITHER, .stream = stream};
  TRY(locate(&where, "element_matrices", element_matrices, error));
  TRY(locate(&where, "element_vectors", element_vectors, error));
  TRY(open_run(matrix, into, where, &own, error));
  own.job.batch.matrices = (void *)element_matrices;
  own.job.batch.vectors = (void *)element_vectors;
  TRY(check_operands(&own, true));
  TRY(clear(&own));
  return add_batch(&own);
}

static colorsched_status check_code(const run *own, const colorsched_assembly *into,
                                    const colorsched_detail_matrix_code *code) {
  const colorsched_detail_matrix *tables = &own->job.matrix;
  int32_t rows = tables->rows.arity * tables->rows.block;
  int32_t columns = tables->columns.arity * tables->columns.block;
  if (code->type != into->type)
    return FAIL(own->error, COLORSCHED_ERROR_INVALID,
                "the element code adds %s, but the values are %s", type_name(code->type),
                type_name(into->type));
  if (code->rows < rows || code->columns < columns)
    return FAIL(own->error, COLORSCHED_ERROR_INVALID,
                "the element code is for matrices of %d by %d, but elements have up to %d by %d",
                code->rows, code->columns, rows, columns);
  if (code->rerun_block && code->rerun_block != tables->rows.block)
    return FAIL(own->error, COLORSCHED_ERROR_INVALID,
                "the matrix's `row_block` is %d, so write may_rerun<%d>(code)", tables->rows.block,
                tables->rows.block);
  if (into->column_major)
    return FAIL(own->error, COLORSCHED_ERROR_INVALID,
                "`column_major` is for element matrices in memory");
  return check_operands(own, false);
}

colorsched_status matrix_slip_status(colorsched_detail_slip slip, colorsched_error *error) {
  int32_t element = (int32_t)~(slip.corner >> 32);
  if (slip.corner)
    return FAIL_AT(error, COLORSCHED_ERROR_INVALID, element, -1, -1,
                   COLORSCHED_DETAIL_MATRIX_SLIP_WORDS, element, (int32_t)slip.corner,
                   (int32_t)slip.component);
  return COLORSCHED_OK;
}

/* Says how many elements a batch has room for. */
static colorsched_status reserve_store(run *own, const colorsched_detail_matrix_code *code,
                                       bool is_capturing, int64_t *n_elements) {
  colorsched_matrix *matrix = own->matrix;
  element_store *store = &matrix->store;
  atomic_llong *bytes = &store->bytes;
  int64_t matrix_bytes = (int64_t)code->rows * code->columns * scalar_bytes(own);
  int64_t each = matrix_bytes + (own->job.rhs ? code->rows * scalar_bytes(own) : 0);
  int64_t wanted = min64(store->most_bytes / each, max32(own->job.matrix.n_elements, 1)) * each;
  if (wanted > *bytes && !(store->memory && (store->is_captured || is_capturing))) {
    if (store->memory)
      matrix->device->release(store->memory);
    store->memory = NULL;
    *bytes = 0;
    TRY(matrix->device->allocate((size_t)wanted, &store->memory, own->error));
    *bytes = wanted;
  }
  store->is_captured |= is_capturing;
  *n_elements = *bytes / each;
  if (!*n_elements)
    return FAIL(own->error, COLORSCHED_ERROR_LIMIT,
                "one element's values take %" PRId64 " bytes, more than %s", each,
                wanted ? "the matrix stored when a graph captured it" : "`max_stored_bytes`");
  own->job.batch =
      (colorsched_detail_batch){store->memory, (char *)store->memory + *n_elements * matrix_bytes,
                                .rows = code->rows, .columns = code->columns};
  return COLORSCHED_OK;
}

typedef struct cpu_store {
  const colorsched_detail_assembly *job;
  const colorsched_detail_matrix_code *code;
  int64_t each;
  atomic_int status;
} cpu_store;

static void store_on_thread(void *context) {
  cpu_store *own = context;
  const colorsched_detail_batch *batch = &own->job->batch;
#pragma omp for schedule(dynamic)
  for (int64_t first = batch->first; first < batch->end; first += own->each) {
    int32_t end = (int32_t)min64(first + own->each, batch->end);
    colorsched_status status = own->status ? COLORSCHED_OK
                                           : own->code->store(own->code->context, own->job,
                                                              (int32_t)first, end, NULL, NULL);
    if (status)
      own->status = (int)status;
  }
}

static colorsched_status store_batch(run *own, const colorsched_detail_matrix_code *code) {
  const colorsched_detail_batch *batch = &own->job.batch;
  if (!own->matrix->device->is_host)
    return code->store(code->context, &own->job, batch->first, batch->end, own->stream, own->error);
  int32_t n = batch->end - batch->first;
  cpu_store shared = {&own->job, code, min64(n / (8 * own->threads) + 1, CPU_ELEMENTS), 0};
  run_as_callers_loop(min32(own->threads, max32(n, 1)), store_on_thread, &shared);
  if (shared.status)
    return FAIL(own->error, (colorsched_status)shared.status,
                "the element code threw an exception");
  return matrix_slip_status(*own->job.slip, own->error);
}

static colorsched_status run_batches(run *own, const colorsched_detail_matrix_code *code, int32_t n,
                                     int64_t each) {
  colorsched_detail_batch *batch = &own->job.batch;
  if (!own->job.chosen)
    TRY(clear(own));
  do {
    batch->first = batch->end;
    batch->end = (int32_t)min64(batch->first + each, n);
    TRY(store_batch(own, code));
    if (!own->job.chosen)
      TRY(add_batch(own));
  } while (batch->end < n);
  return COLORSCHED_OK;
}

static colorsched_status run_through_store(run *own, const colorsched_detail_matrix_code *code,
                                           int32_t n) {
  const backend *device = own->matrix->device;
  stream_turns *turns = &own->matrix->store.turns;
  int64_t each;
  TRY(reserve_store(own, code, device->is_capturing(own->stream), &each));
  TRY(begin_turn(device, turns, own->stream, own->error));
  return end_turn(device, turns, own->stream, run_batches(own, code, n, each), own->error);
}

/* A long row runs an element for each of its scalars, which repays only if there are few. */
static bool recomputes(const run *own, const colorsched_detail_matrix_code *code) {
  const colorsched_detail_matrix *tables = &own->job.matrix;
  int64_t long_runs =
      (int64_t)tables->long_rows.n_terms * tables->rows.block * tables->columns.block;
  return code->recompute &&
         colorsched_detail_row_tile_bytes(&own->job) + colorsched_detail_corner_list_bytes(tables) <
             own->job.shared_bytes - 1024 &&
         !own->is_atomic && !own->job.chosen && long_runs <= 2LL * tables->n_entries;
}

static colorsched_status run_code(run *own, const colorsched_assembly *into,
                                  const colorsched_detail_matrix_code *code) {
  matrix_observer *observer = own->matrix->observer;
  colorsched_detail_slip slip = {0};
  int32_t n = own->job.matrix.n_elements;
  own->job.slip = observer ? observer->slip : own->matrix->device->is_host ? &slip : NULL;
  if (observer) {
    observer->n_runs++;
    observer->stream = own->stream;
    observer->into = *into;
    observer->may_rerun = code->rerun_block;
    own->is_atomic |= observer->how == ON_ATOMICS;
    own->threads = observer->how == AS_ASKED ? own->threads : 1;
    own->job.chosen = observer->how == ONLY_CHOSEN ? observer->chosen : NULL;
    n = own->job.chosen ? observer->n_chosen : n;
  }
  own->matrix->store.was_spared = recomputes(own, code);
  if (!own->matrix->store.was_spared)
    return run_through_store(own, code, n);
  TRY(clear(own));
  return code->recompute(code->context, &own->job, own->stream, own->error);
}

colorsched_status colorsched_detail_assemble(int version, colorsched_matrix *matrix,
                                             const colorsched_assembly *into,
                                             const colorsched_detail_matrix_code *code,
                                             void *stream, colorsched_error *error) {
  TRY(check_headers(version, error));
  run own;
  location where = {.reach = code->device == COLORSCHED_CPU ? COLORSCHED_DETAIL_ON_CPU
                                                            : COLORSCHED_DETAIL_ON_GPU,
                    .stream = stream};
  TRY(open_run(matrix, into, where, &own, error));
  TRY(check_code(&own, into, code));
  pthread_mutex_lock(&own.matrix->store.lock);
  colorsched_status status = run_code(&own, into, code);
  pthread_mutex_unlock(&own.matrix->store.lock);
  return status;
}
