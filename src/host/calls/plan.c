/* A plan's own calls from C: values in memory, and callbacks. */
#include "backend/locate.h"
#include "support/error.h"

typedef struct job {
  colorsched_detail_request request;
  const colorsched_array *values;
  colorsched_fill_fn *fill;
  colorsched_batch_fn *update;
  void *context;
} job;

static colorsched_status run(void *context, colorsched_error *error) {
  const job *own = context;
  const colorsched_detail_request *request = &own->request;
  if (request->uses == COLORSCHED_USE_SCATTER)
    return colorsched_scatter_strided(request->runner, own->values, &request->out.rows,
                                      request->stream, error);
  if (request->uses == COLORSCHED_USE_ACCUMULATE)
    return colorsched_accumulate(request->runner, own->fill, own->context, &request->out.rows,
                                 error);
  return colorsched_for_each(request->runner, own->update, own->context, error);
}

static colorsched_status serve(colorsched_plan *plan, job *own, const colorsched_output *out,
                               colorsched_error *error) {
  if (!out)
    return FAIL_NULL(error, "out");
  colorsched_detail_request *request = &own->request;
  bool is_scatter = request->uses == COLORSCHED_USE_SCATTER;
  location where = {.reach = is_scatter && !out->on_cpu ? COLORSCHED_DETAIL_ON_EITHER
                                                        : COLORSCHED_DETAIL_ON_CPU,
                    .stream = request->stream};
  request->out = *out;
  TRY(locate_array(&where, "out", &out->rows, error));
  if (is_scatter)
    TRY(locate_array(&where, "values", own->values, error));
  for (int64_t i = 0; request->arrays && i < request->n_arrays; i++)
    TRY(locate(&where, "arrays", request->arrays[i].data, error));
  TRY(settle(where, &request->device, error));
  return colorsched_detail_serve(COLORSCHED_DETAIL_VERSION, plan, request, run, own, error);
}

colorsched_status colorsched_plan_scatter_strided(colorsched_plan *plan,
                                                  const colorsched_array *values,
                                                  const colorsched_output *out, void *stream,
                                                  colorsched_error *error) {
  job own = {{.uses = COLORSCHED_USE_SCATTER, .stream = stream}, .values = values};
  return serve(plan, &own, out, error);
}

colorsched_status colorsched_plan_scatter(colorsched_plan *plan, const void *values,
                                          const colorsched_output *out, void *stream,
                                          colorsched_error *error) {
  colorsched_array packed = colorsched_array_strided(values, 0, 0);
  return colorsched_plan_scatter_strided(plan, &packed, out, stream, error);
}

colorsched_status colorsched_plan_accumulate(colorsched_plan *plan, const colorsched_output *out,
                                             colorsched_fill_fn *fill, void *context,
                                             colorsched_error *error) {
  job own = {{.uses = COLORSCHED_USE_ACCUMULATE}, .fill = fill, .context = context};
  return serve(plan, &own, out, error);
}

colorsched_status colorsched_plan_verify_accumulate(colorsched_plan *plan,
                                                    const colorsched_output *out,
                                                    colorsched_fill_fn *fill, void *context,
                                                    colorsched_error *error) {
  job own = {{.uses = COLORSCHED_USE_ACCUMULATE, .verifies = 1}, .fill = fill, .context = context};
  return serve(plan, &own, out, error);
}

/* Such a callback finds its arrays itself. */
static const colorsched_output no_output = {.width = 1};

colorsched_status colorsched_plan_update(colorsched_plan *plan, colorsched_batch_fn *update,
                                         void *context, colorsched_error *error) {
  job own = {{.uses = COLORSCHED_USE_EXCLUSIVE}, .update = update, .context = context};
  return serve(plan, &own, &no_output, error);
}

colorsched_status colorsched_plan_verify_update(colorsched_plan *plan,
                                                const colorsched_written *arrays, int64_t n_arrays,
                                                colorsched_batch_fn *update, void *context,
                                                colorsched_error *error) {
  job own = {
      {.uses = COLORSCHED_USE_EXCLUSIVE, .verifies = 1, .arrays = arrays, .n_arrays = n_arrays},
      .update = update,
      .context = context};
  return serve(plan, &own, &no_output, error);
}
