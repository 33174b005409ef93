/* Planning again, and keeping runs from tables that are not the ones they were made for.
 *
 * The host chooses a run's kernels and their arguments by the last replan that it has seen. A CUDA
 * graph keeps that choice, and can also replan behind the host's back. So each replan stamps the
 * tables on the device, and a run that may be out of step compares the stamp with its own. */
#include "runner/replanner.h"

static queue queue_in(const colorsched_runner *runner, void *stream, colorsched_error *error) {
  return (queue){.device = runner->memory.device,
                 .stream = stream,
                 .threads = runner->info.threads,
                 .error = error,
                 .uses_bounds = true};
}

colorsched_status begin_after_replans(const colorsched_detail_run *run, colorsched_error *error) {
  const replanner *own = run->runner->replans;
  const colorsched_detail_call *call = run->call;
  queue to = queue_in(run->runner, run->stream, error);
  stamp_task demand = {own->held_stamp, own->stamp, NULL};
  if (!builder_waits(engines[call->engine]))
    demand.stamp.serial = 0;
  table_stamp held = own->stamp;
  if (to.device->is_capturing(run->stream))
    enqueue_demand_stamp(&to, &demand, 1);
  else if (own->replays_may_differ)
    queue_copy(&to, &held, demand.held, sizeof held);
  if (held.shape != own->stamp.shape)
    return FAIL(
        error, COLORSCHED_ERROR_STALE,
        "the runner's tables have other counts than its last replan, since a CUDA graph that "
        "replans has been replayed, or has only been captured: replan before this run");
  clear_task clear = {run->rows, call->n_cleared, call->width,
                      (int32_t)colorsched_type_size(call->stored)};
  enqueue_clear_rows(&to, &clear, clear.n_rows);
  return to.status;
}

colorsched_status check_last_replan(const replanner *own, colorsched_error *error) {
  const colorsched_error *cause = &own->failure;
  if (cause->status)
    return FAIL_AT(error, cause->status, cause->element, -1, cause->row,
                   "the runner cannot run until a replan succeeds; its last one failed: %s",
                   cause->message);
  return COLORSCHED_OK;
}

void freeze_replans(replanner *own) { own->is_frozen = true; }

static colorsched_status check_replans(const colorsched_runner *runner, colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  if (!runner->options.max_elements)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "this runner cannot plan again: make it from sets, with `max_elements`");
  return check_current_device(runner, error);
}

static colorsched_status replan(colorsched_runner *runner, const colorsched_sets *given,
                                void *stream, colorsched_error *error) {
  replanner *own = runner->replans;
  if (own->is_frozen)
    return FAIL(
        error, COLORSCHED_ERROR_INVALID,
        "a replan would outdate the copy that colorsched_runner_schedule has lent: take the "
        "schedule from colorsched_runner_live_schedules instead");
  colorsched_sets sets;
  TRY(read_sets_fields(given, &sets, error));
  TRY(check_replanned_sets(runner, &sets, error));
  TRY(check_capacity(&sets, own->most, error));
  bool is_captured = runner->memory.device->is_capturing(stream);
  if (is_captured && own->waits)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "this runner needs colors or strands, for which the host must wait, so a graph "
                "cannot capture its planning: name only sums in its `uses`");
  own->was_captured |= is_captured;
  own->replays_may_differ |= is_captured && own->failure.status; /* only a replay mends them */
  colorsched_on_bad_index reaction = reaction_to_faults(&sets, runner->memory.device, stream);
  if (reaction == COLORSCHED_ON_BAD_ASSERT && own->waits)
    reaction = COLORSCHED_ON_BAD_FAIL; /* it has waited anyway */
  return plan_again(runner, &sets, stream, reaction, error);
}

/* After a failed replan nothing may run, be it a call, a graph or a loop of the caller's. */
static void void_tables(colorsched_runner *runner, void *stream) {
  replanner *own = runner->replans;
  queue to = queue_in(runner, stream, NULL);
  enqueue_clear(&to, own->held_stamp, sizeof(table_stamp));
  runner->lent = (schedules){0};
}

colorsched_status colorsched_runner_replan(colorsched_runner *runner, const colorsched_sets *sets,
                                           void *stream, colorsched_error *error) {
  TRY(check_replans(runner, error));
  replanner *own = runner->replans;
  own->failure.status = replan(runner, sets, stream, &own->failure);
  if (own->failure.status)
    void_tables(runner, stream);
  if (own->failure.status && error)
    *error = own->failure;
  return own->failure.status;
}

colorsched_status colorsched_runner_replan_status(colorsched_runner *runner, void *stream,
                                                  colorsched_error *error) {
  TRY(check_replans(runner, error));
  TRY(check_last_replan(runner->replans, error));
  queue to = queue_in(runner, stream, error);
  report_fault(&to, runner->replans->fault);
  return to.status;
}
