/* colorsched_verify_code, from its arguments to its verdict. */
#include "probe/probe.h"

#include "sets/view.h"
#include "support/numbers.h"

#include <inttypes.h>

static colorsched_status check_runner_has_sets(probe *own) {
  const colorsched_runner *runner = own->runner;
  colorsched_error *error = own->queue.error;
  if (runner->sketch)
    return check_sketch(runner->sketch, &own->sets, "runner", error);
  if (!runner->listed_rows)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "this runner shares the tables of a scatter, and so knows too little of its sets: "
                "make it with the plan");
  const colorsched_detail_sets *shape = &runner->calls[own->kind].prepared.call.sets;
  colorsched_sets held = colorsched_sets_fixed_i32(
      shape->n_elements, shape->max_arity, runner->listed_rows->rows, runner->plan.n_caller_rows);
  held.offsets = shape->start;
  held.device = runner->options.device;
  held.stream = own->queue.stream;
  return check_same_sets(&held, &own->sets, "runner", error);
}

static bool runs_exclusively(const probe *own) {
  return is_exclusive(&(engine_request){.kind = own->kind});
}

/* Exclusive updates must see each other's results in the runner's order. Sums take few colors. */
static colorsched_status find_colors(probe *own, const colorsched_sets *sets,
                                     colorsched_plan **plan, colorsched_schedule *schedule) {
  if (!runs_exclusively(own)) {
    colorsched_plan_options options = colorsched_plan_options_defaults();
    options.method = COLORSCHED_GREEDY;
    options.granule = own->granule;
    TRY(colorsched_plan_create(sets, &options, plan, own->queue.error));
    return colorsched_plan_schedule(*plan, schedule, own->queue.error);
  }
  *schedule = own->runner->lent.flat;
  int32_t *elements = probe_zeros(own, schedule->n_elements, sizeof *elements);
  queue_copy(&own->queue, elements, schedule->elements, schedule->n_elements * sizeof *elements);
  schedule->elements = elements;
  return own->queue.status;
}

/* Returns what to call that run. */
static const char *run_independently(probe *own, const colorsched_schedule *schedule) {
  int32_t n = own->sets.n_elements;
  if ((int)own->kind < N_FUSED_KINDS) {
    run_on_atomics(own);
    return own->queue.device->is_host ? "the serial loop" : "a run on atomics";
  }
  const int32_t *order =
      runs_exclusively(own) ? schedule->elements : identity_order(&own->memory, n);
  if (!order && !own->queue.status)
    own->queue.status = FAIL_MEMORY(own->queue.error, "the serial loop");
  run_elements(own, order, n, true);
  return "the serial loop";
}

/* -1 if there is none. */
static int32_t first_to_list(probe *own, int32_t granule) {
  int32_t *cells = probe_zeros(own, most_box_cells(&own->sets), sizeof *cells);
  for (int32_t e = 0; cells && e < own->sets.n_elements; e++) {
    row_span span = rows_of(&own->sets, e, cells);
    for (int32_t i = 0; i < span.n; i++)
      if (span.rows[i] >= 0 && lists_caller_row(&own->sets, span.rows[i]) / own->granule == granule)
        return e;
  }
  return -1;
}

/* Runs as planned, and holds the result against the one before. */
static colorsched_status compare_with(probe *own, const char *earlier_run, bool is_exact) {
  put_originals_back(own);
  run_as_planned(own);
  fetch_results(own);
  TRY(own->queue.status);
  wrong_scalar wrong = find_difference(own, is_exact);
  const watched *array = wrong.array;
  if (!array)
    return COLORSCHED_OK;
  int32_t owner = array->owner[wrong.number];
  int32_t element = array->by_element ? owner : first_to_list(own, owner / array->task.granule);
  int64_t row = array->by_element ? -1 : row_of_scalar(own, wrong);
  char where[80] = "";
  if (!array->by_element)
    snprintf(where, sizeof where, "row %" PRId64 ", first listed by ", row);
  return FAIL_AT(
      own->queue.error, COLORSCHED_ERROR_MISMATCH, element, -1, row,
      "in %s, at %selement %d, the call gives %.17g, but %s gave %.17g: the code may touch "
      "the output by itself, read what others write, keep a state, or need a larger `tolerance` "
      "(see verify.h)",
      array->name, where, element, value_in(array, array->latest, wrong.number), earlier_run,
      value_in(array, array->earlier, wrong.number));
}

static colorsched_status inspect(probe *own, const colorsched_sets *sets,
                                 const colorsched_written *arrays, int64_t n_arrays,
                                 colorsched_plan **plan) {
  TRY(lists_from_sets(sets, &own->memory, &own->sets, own->queue.error));
  watch_all(own, arrays, n_arrays);
  run_nothing(own);
  TRY(own->queue.status);
  TRY(check_runner_has_sets(own));
  if (!own->sets.n_elements)
    return COLORSCHED_OK;
  bool has_rows = (int)own->kind < N_FUSED_KINDS || own->kind == COLORSCHED_DETAIL_UPDATE;
  if (has_rows && (own->sets.n_entries || own->runner->calls[own->kind].prepared.call.n_cleared))
    watch_rows_of_run(own, &own->observer.last);
  if (!has_rows && !n_arrays)
    return FAIL(own->queue.error, COLORSCHED_ERROR_INVALID,
                "there are no `arrays`, so nothing that the code writes can be verified");
  colorsched_sets_info counts;
  TRY(own->queue.status);
  TRY(colorsched_sets_describe(sets, &counts, own->queue.error));
  own->max_degree = counts.max_row_degree;
  build_stand_ins(own, sets);
  TRY(own->queue.status);
  colorsched_schedule schedule;
  TRY(find_colors(own, sets, plan, &schedule));
  search_for_strays(own, &schedule);
  put_originals_back(own);
  const char *reference = run_independently(own, &schedule);
  fetch_results(own);
  TRY(compare_with(own, reference, false));
  return compare_with(own, "its run before", true);
}

static colorsched_status check_arguments(const colorsched_runner *runner,
                                         const colorsched_written *arrays, int64_t n_arrays,
                                         colorsched_call_fn *call, void *stream,
                                         colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  TRY(check_current_device(runner, error));
  if (runner->options.engine == COLORSCHED_ENGINE_ATOMIC)
    return FAIL(
        error, COLORSCHED_ERROR_UNSUPPORTED,
        "the atomic engine is what a runner is compared with: verify one on another engine");
  return check_probe(arrays, n_arrays, call,
                     runner->observer || runner->memory.device->is_capturing(stream), error);
}

static void run_apart(probe *own, const int32_t *elements, int32_t n) {
  run_elements(own, elements, n, false);
}

colorsched_status colorsched_verify_code(colorsched_runner *runner, const colorsched_sets *sets,
                                         const colorsched_written *arrays, int64_t n_arrays,
                                         colorsched_call_fn *call, void *context, void *stream,
                                         colorsched_error *error) {
  TRY(check_arguments(runner, arrays, n_arrays, call, stream, error));
  probe own = {.runner = runner,
               .run_apart = run_apart,
               .call = call,
               .context = context,
               .queue = {runner->memory.device, stream, runner->info.threads, .error = error},
               .granule = (int32_t)min64(runner->plan.granule, INT32_MAX)};
  TRY(own.queue.device->synchronize(stream, error));
  const char *last_engine_name = runner->info.last_engine_name;
  colorsched_plan *plan = NULL;
  colorsched_status status = inspect(&own, sets, arrays, n_arrays, &plan);
  runner->info.last_engine_name = last_engine_name;
  colorsched_plan_destroy(plan);
  colorsched_runner_destroy(own.atomic);
  return close_probe(&own, status);
}
