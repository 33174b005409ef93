/* Verifying the caller's own scatter. */
#include "verify/trial.h"

#include "support/error.h"

typedef struct callback {
  colorsched_scatter_fn *scatter;
  void *context;
} callback;

static colorsched_status call_back(void *context, const void *values, void *out,
                                   colorsched_error *error) {
  const callback *theirs = context;
  int returned = theirs->scatter(theirs->context, values, out);
  if (returned)
    return FAIL(error, COLORSCHED_ERROR_CALLBACK, "the scatter returned %d", returned);
  return COLORSCHED_OK;
}

colorsched_status colorsched_verify_scatter(const colorsched_sets *sets,
                                            const colorsched_runner_options *how,
                                            const colorsched_verify_options *options,
                                            colorsched_scatter_fn *scatter, void *context,
                                            colorsched_error *error) {
  if (!scatter)
    return FAIL_NULL(error, "scatter");
  trial t = {0};
  colorsched_status status = trial_open(&t, sets, how, options, error);
  if (!status)
    status = trial_allocate(&t, error);
  callback theirs = {scatter, context};
  subject judged = {"the scatter", call_back, &theirs, t.options.repeats, t.options.in_order, NULL};
  if (!status)
    status = trial_judge(&t, &judged, 1, error);
  pool_free(&t.memory);
  return status;
}
