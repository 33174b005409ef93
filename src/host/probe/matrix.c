/* colorsched_verify_matrix_code. No element has a row to itself there, so to the search for strays
 * they all list none, and are one color. */
#include "probe/probe.h"

#include "plan/sketch.h"
#include "support/numbers.h"
#include "support/threads.h"

static void make_call(probe *own, int how) {
  matrix_observer *observer = own->matrix->observer;
  colorsched_detail_slip slip = {0};
  observer->how = how;
  observer->n_runs = 0;
  call_once(own, &observer->n_runs, &observer->stream);
  queue_copy(&own->queue, &slip, observer->slip, sizeof slip);
  if (!own->queue.status)
    own->queue.status = matrix_slip_status(slip, own->queue.error);
}

static void run_apart(probe *own, const int32_t *elements, int32_t n) {
  matrix_observer *observer = own->matrix->observer;
  queue_copy(&own->queue, (void *)observer->chosen, elements, n * sizeof *elements);
  observer->n_chosen = n;
  make_call(own, ONLY_CHOSEN);
}

static colorsched_status check_side(probe *own, bool is_columns, const colorsched_sets *given,
                                    lists *sets) {
  colorsched_error *error = own->queue.error;
  colorsched_sets held = sets_of_side(own->matrix, is_columns);
  held.stream = own->queue.stream;
  TRY(lists_from_sets(given ? given : &held, &own->memory, sets, error));
  return given ? check_same_sets(&held, sets, "matrix", error) : COLORSCHED_OK;
}

/* Code that may run again must leave all the caller's arrays as they are. */
static colorsched_status check_unchanged(probe *own, const int32_t *elements, int32_t n) {
  put_originals_back(own);
  fetch_results(own);
  run_apart(own, elements, n);
  fetch_results(own);
  TRY(own->queue.status);
  wrong_scalar changed = find_difference(own, true);
  if (!changed.array)
    return COLORSCHED_OK;
  int32_t element = changed.array->owner[changed.number];
  return FAIL_AT(own->queue.error, COLORSCHED_ERROR_INVALID, element, -1, -1,
                 "the code of element %d changes %s, so it must not be wrapped in may_rerun",
                 element, changed.array->name);
}

static void watch_outputs(probe *own, const colorsched_assembly *into) {
  const colorsched_matrix_info *info = &own->matrix->info;
  colorsched_written values =
      colorsched_written_rows(into->values, into->type, own->matrix->tables.placement.values_by[0]);
  colorsched_written rhs = colorsched_written_rows(into->rhs, into->type, 1);
  values.n_items = own->matrix->n_slots;
  rhs.n_items = into->rhs ? info->n_rows : 0;
  if (values.n_items)
    watch_output(own, values, "the matrix's values");
  if (rhs.n_items)
    watch_output(own, rhs, "the right-hand side");
}

static colorsched_status compare_with(probe *own, const char *earlier_run, bool is_exact) {
  put_originals_back(own);
  make_call(own, AS_ASKED);
  fetch_results(own);
  TRY(own->queue.status);
  wrong_scalar wrong = find_difference(own, is_exact);
  const watched *array = wrong.array;
  if (!array)
    return COLORSCHED_OK;
  int32_t item = array->owner[wrong.number];
  return FAIL_AT(own->queue.error, COLORSCHED_ERROR_MISMATCH, array->by_element ? item : -1, -1, -1,
                 "at item %d of %s, the assembly gives %.17g, but %s gave %.17g: the code may read "
                 "what others write, keep a state, or need a larger `tolerance` (see verify.h)",
                 item, array->name, value_in(array, array->latest, wrong.number), earlier_run,
                 value_in(array, array->earlier, wrong.number));
}

static colorsched_status inspect(probe *own, const colorsched_sets *rows,
                                 const colorsched_sets *columns, const colorsched_written *arrays,
                                 int64_t n_arrays) {
  colorsched_matrix *matrix = own->matrix;
  matrix_observer *observer = matrix->observer;
  int32_t n = matrix->tables.n_elements;
  lists listed;
  colorsched_sets_info counts;
  colorsched_sets held = sets_of_side(matrix, false);
  TRY(check_side(own, true, columns ? columns : rows, &listed));
  TRY(check_side(own, false, rows, &listed));
  TRY(colorsched_sets_describe(&held, &counts, own->queue.error));
  own->max_degree = counts.max_row_degree;
  own->sets = (lists){.n_elements = n, .rows = listed.rows, .n_caller_rows = listed.n_caller_rows};
  int32_t *elements = probe_zeros(own, n, sizeof *elements);
  TRY(own->queue.status);
  observer->chosen = probe_upload(own, count_from(0, n, elements), n, sizeof *elements);
  observer->slip = probe_upload(own, &(colorsched_detail_slip){0}, 1, sizeof *observer->slip);
  watch_all(own, arrays, n_arrays);
  run_apart(own, elements, 0);
  TRY(own->queue.status);
  if (observer->into.engine == COLORSCHED_ENGINE_ATOMIC)
    return FAIL(own->queue.error, COLORSCHED_ERROR_UNSUPPORTED,
                "the atomic engine is what an assembly is compared with: verify one on AUTO");
  watch_outputs(own, &observer->into);
  const int32_t color_start[] = {0, n};
  search_for_strays(
      own, &(colorsched_schedule){.n_colors = 1, .color_start = color_start, .elements = elements});
  if (observer->may_rerun)
    TRY(check_unchanged(own, elements, n));
  put_originals_back(own);
  make_call(own, ON_ATOMICS);
  fetch_results(own);
  TRY(compare_with(own, own->queue.device->is_host ? "the serial loop" : "a run on atomics",
                   false));
  return compare_with(own, "its run before", true);
}

colorsched_status colorsched_verify_matrix_code(colorsched_matrix *matrix,
                                                const colorsched_sets *rows,
                                                const colorsched_sets *columns,
                                                const colorsched_written *arrays, int64_t n_arrays,
                                                colorsched_call_fn *call, void *context,
                                                void *stream, colorsched_error *error) {
  TRY(check_usable(matrix, error));
  TRY(check_probe(arrays, n_arrays, call, matrix->observer || matrix->device->is_capturing(stream),
                  error));
  TRY(matrix->device->synchronize(stream, error));
  probe own = {.matrix = matrix,
               .run_apart = run_apart,
               .call = call,
               .context = context,
               .queue = {matrix->device, stream, threads_or_default(matrix->options.threads),
                         .error = error},
               .granule = 1};
  matrix_observer observer = {0};
  matrix->observer = &observer;
  colorsched_status status = inspect(&own, rows, columns, arrays, n_arrays);
  matrix->observer = NULL;
  return close_probe(&own, status);
}
