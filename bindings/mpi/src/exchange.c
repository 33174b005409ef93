/* The calls that run. */
#include "runner.h"

static colorsched_status check_idle(const colorsched_mpi_runner *runner, colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  if (runner->flight.begun)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "an exchange has begun: call colorsched_mpi_exchange_end first");
  return COLORSCHED_OK;
}

static colorsched_status check_begun(const colorsched_mpi_runner *runner, colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  if (!runner->flight.begun)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "no exchange has begun: call colorsched_mpi_exchange_begin first");
  return COLORSCHED_OK;
}

colorsched_status colorsched_mpi_prepare(colorsched_mpi_runner *runner, const colorsched_array *out,
                                         void *stream, colorsched_error *error) {
  TRY(check_idle(runner, error));
  colorsched_array identities = colorsched_array_strided(runner->identities.data, 0, 0);
  return colorsched_scatter_strided(runner->reset, &identities, out, stream, error);
}

/* The caller's rows are the values of the packing scatter, which would misname their faults. */
static colorsched_status take_rows(colorsched_mpi_runner *runner, const colorsched_array *out,
                                   colorsched_error *error) {
  if (!out)
    return FAIL_NULL(error, "out");
  colorsched_array rows = *out;
  if (rows.element_stride)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`out` may not have an element_stride");
  if (rows.stride == COLORSCHED_BROADCAST || rows.component_stride == COLORSCHED_BROADCAST)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`out` may not be a broadcast");
  for (int64_t w = 0; runner->n_rows && !rows.data && w < runner->how.width; w++)
    if (w == COLORSCHED_MAX_SEPARATE || !rows.separate[w])
      return FAIL(error, COLORSCHED_ERROR_INVALID, "`out` is NULL for component %d", (int)w);
  if (!rows.data && runner->how.width < COLORSCHED_MAX_SEPARATE && rows.separate[runner->how.width])
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`out` has more separate arrays than the width");
  runner->flight.out = rows;
  return COLORSCHED_OK;
}

static colorsched_status fill_outbox(colorsched_mpi_runner *runner, const colorsched_array *out,
                                     void *stream, colorsched_error *error) {
  const buffer *box = &runner->outbox;
  colorsched_array packed = colorsched_array_strided(box->on_device.data, 0, 0);
  TRY(check_idle(runner, error));
  TRY(take_rows(runner, out, error));
  TRY(colorsched_scatter_strided(runner->pack, out, &packed, stream, error));
  if (runner->options.cuda_aware)
    return colorsched_device_synchronize(runner->how.device, stream, error);
  return colorsched_device_copy(runner->how.device, box->for_mpi, box->on_device.data,
                                box->on_device.bytes, stream, error);
}

static colorsched_status merge_inbox(colorsched_mpi_runner *runner, void *stream,
                                     colorsched_error *error) {
  const buffer *box = &runner->inbox;
  colorsched_array arrived = colorsched_array_strided(box->on_device.data, 0, 0);
  if (runner->how.bounded)
    TRY(check_exact(runner, error));
  if (!runner->options.cuda_aware)
    TRY(colorsched_device_copy(runner->how.device, box->on_device.data, box->for_mpi,
                               box->on_device.bytes, stream, error));
  return colorsched_scatter_strided(runner->merge, &arrived, &runner->flight.out, stream, error);
}

colorsched_status colorsched_mpi_exchange(colorsched_mpi_runner *runner, colorsched_status status,
                                          const colorsched_array *out, void *stream,
                                          colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  colorsched_error unread; /* other ranks may want the message */
  if (!error && !status)
    error = &unread;
  TRY_TOGETHER(runner->comm, status ? status : fill_outbox(runner, out, stream, error), error);
  TRY(post_messages(runner, COLORSCHED_OK, error));
  TRY(wait_for_messages(runner, error));
  /* The arguments have passed, so only a GPU or a bounded sum can still fail. */
  status = merge_inbox(runner, stream, error);
  return runner->some_rank_has_gpu || runner->how.bounded
             ? colorsched_mpi_agree(runner->comm, status, error)
             : status;
}

static colorsched_status own_failure(const colorsched_mpi_runner *runner, colorsched_error *error) {
  if (runner->flight.failure.status && error)
    *error = runner->flight.failure;
  return runner->flight.failure.status;
}

colorsched_status colorsched_mpi_exchange_begin(colorsched_mpi_runner *runner,
                                                colorsched_status status,
                                                const colorsched_array *out, void *stream,
                                                colorsched_error *error) {
  TRY(check_idle(runner, error));
  colorsched_error *failure = &runner->flight.failure;
  if (status)
    *failure = brought_failure(status, error);
  else
    failure->status = fill_outbox(runner, out, stream, failure);
  /* The last exchange's merge may still be queued, and MPI is about to write what it reads. */
  if (failure->status)
    colorsched_device_synchronize(runner->how.device, stream, NULL);
  runner->flight.begun = true;
  post_messages(runner, failure->status, failure);
  return own_failure(runner, error);
}

colorsched_status colorsched_mpi_exchange_test(colorsched_mpi_runner *runner, int *done,
                                               colorsched_error *error) {
  TRY(check_begun(runner, error));
  TRY(test_messages(runner, error));
  if (done)
    *done = runner->flight.delivered;
  return COLORSCHED_OK;
}

colorsched_status colorsched_mpi_exchange_end(colorsched_mpi_runner *runner, void *stream,
                                              colorsched_error *error) {
  TRY(check_begun(runner, error));
  runner->flight.begun = false;
  TRY(wait_for_messages(runner, error));
  TRY(own_failure(runner, error));
  TRY(check_neighbors(runner, error));
  return merge_inbox(runner, stream, error);
}

colorsched_status colorsched_mpi_scatter_strided(colorsched_mpi_runner *runner,
                                                 const colorsched_array *values,
                                                 const colorsched_array *out, void *stream,
                                                 colorsched_error *error) {
  if (!runner)
    return FAIL_NULL(error, "runner");
  colorsched_error unread;
  error = error ? error : &unread;
  colorsched_status status = colorsched_mpi_prepare(runner, out, stream, error);
  if (!status)
    status = colorsched_scatter_strided(runner->info.local, values, out, stream, error);
  return colorsched_mpi_exchange(runner, status, out, stream, error);
}

colorsched_status colorsched_mpi_scatter(colorsched_mpi_runner *runner, const void *values,
                                         void *out, void *stream, colorsched_error *error) {
  colorsched_array from = colorsched_array_strided(values, 0, 0);
  colorsched_array to = colorsched_array_strided(out, 0, 0);
  return colorsched_mpi_scatter_strided(runner, &from, &to, stream, error);
}
