/* The order-free scatter. Each local step hands its status to the exchange that follows, so all
 * ranks leave at the same one. */
#include "rows.h"

typedef struct scatter_call {
  colorsched_mpi_rows *rows;
  const colorsched_sets *sets;
  const void *values;
  void *out;
  void *stream;
  colorsched_error *error;
} scatter_call;

static colorsched_status check_sets(scatter_call call) {
  if (!call.sets)
    return FAIL_NULL(call.error, "sets");
  if (call.sets->n_rows != call.rows->n_rows)
    return FAIL(call.error, COLORSCHED_ERROR_INVALID, "`sets` has %lld rows, but `rows` has %lld",
                (long long)call.sets->n_rows, (long long)call.rows->n_rows);
  return COLORSCHED_OK;
}

static colorsched_status prepare(scatter_call call) {
  colorsched_array out = colorsched_array_strided(call.out, 0, 0);
  return colorsched_mpi_prepare(call.rows->of_out, &out, call.stream, call.error);
}

static colorsched_status exchange(scatter_call call, colorsched_status status,
                                  colorsched_mpi_runner *runner, void *data) {
  colorsched_array array = colorsched_array_strided(data, 0, 0);
  return colorsched_mpi_exchange(runner, status, &array, call.stream, call.error);
}

static colorsched_status run_stage(scatter_call call, colorsched_stage stage) {
  const colorsched_mpi_rows *rows = call.rows;
  return colorsched_order_free_stage(stage, call.sets, &rows->how, call.values, call.out,
                                     rows->scales.data, rows->limbs.data, rows->workspace.data,
                                     call.stream, call.error);
}

static colorsched_status find_scales(scatter_call call) {
  TRY(check_sets(call));
  return run_stage(call, COLORSCHED_STAGE_SCALES);
}

static colorsched_status sum_in_stages(scatter_call call) {
  const colorsched_mpi_rows *rows = call.rows;
  /* The other holders bring -0, so each gets just what the owner holds. */
  if (!rows->how.replace)
    TRY(exchange(call, prepare(call), rows->of_out, call.out));
  TRY(exchange(call, find_scales(call), rows->of_scales, rows->scales.data));
  TRY(exchange(call, run_stage(call, COLORSCHED_STAGE_TICKS), rows->of_limbs, rows->limbs.data));
  /* The arguments have passed, so only a GPU can still fail. */
  colorsched_status status = run_stage(call, COLORSCHED_STAGE_ROUND);
  return rows->of_out->some_rank_has_gpu
             ? colorsched_mpi_agree(rows->of_out->comm, status, call.error)
             : status;
}

static colorsched_status combine_own_values(scatter_call call) {
  TRY(check_sets(call));
  TRY(prepare(call));
  return colorsched_order_free_scatter(call.sets, &call.rows->how, call.values, call.out,
                                       call.rows->workspace.data, WORKSPACE_BYTES, call.stream,
                                       call.error);
}

colorsched_status colorsched_mpi_order_free_scatter(colorsched_mpi_rows *rows,
                                                    const colorsched_sets *sets, const void *values,
                                                    void *out, void *stream,
                                                    colorsched_error *error) {
  if (!rows)
    return FAIL_NULL(error, "rows");
  colorsched_error unread; /* other ranks may want the message */
  scatter_call call = {rows, sets, values, out, stream, error ? error : &unread};
  /* The exchange waits anyway, and must tell the other ranks of a bad index. */
  colorsched_sets waiting;
  if (sets && (sets->on_bad_index == COLORSCHED_ON_BAD_ASSERT ||
               sets->on_bad_index == COLORSCHED_ON_BAD_DEFER)) {
    waiting = *sets;
    waiting.on_bad_index = COLORSCHED_ON_BAD_FAIL;
    call.sets = &waiting;
  }
  return has_stages(&rows->how) ? sum_in_stages(call)
                                : exchange(call, combine_own_values(call), rows->of_out, out);
}
