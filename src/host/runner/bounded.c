/* What a bound adds to a runner's run. */
#include "order_free/jobs.h"
#include "runner/runner.h"

colorsched_status check_bound_of_run(const colorsched_detail_run *run, colorsched_error *error) {
  const colorsched_bound *bound = run->bound;
  if (!bound != !run->call->bounded)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                bound ? "the call has a bound, but the runner was made without `bounded`"
                      : "the runner was made with `bounded`, but the call has no bound");
  if (!bound)
    return COLORSCHED_OK;
  const backend *device;
  TRY(check_bound(bound, &device, error));
  if (bound->device != run->runner->options.device)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "the bound's device is not the runner's");
  return COLORSCHED_OK;
}

colorsched_status round_rows_of_run(const colorsched_detail_run *run, rounding_kind kind,
                                    colorsched_error *error) {
  const colorsched_detail_call *call = run->call;
  rounding_job job = {*run->bound,   kind,        call->n_touched,
                      call->touched, call->width, run->runner->info.threads,
                      run->rows};
  return run->runner->memory.device->order_free->round(&job, run->stream, error);
}
