/* Making rows. Each local stage ends in an agreement, so no rank enters a collective alone. */
#include "rows.h"

#include <stdlib.h>

static colorsched_status start(int64_t n_rows, const colorsched_order_free_options *how,
                               colorsched_mpi_rows **made, colorsched_plan **no_elements,
                               colorsched_error *error) {
  if (!made)
    return FAIL_NULL(error, "rows");
  colorsched_mpi_rows *rows = *made = malloc(sizeof *rows);
  if (!rows)
    return FAIL_MEMORY(error, "the rows");
  *rows = (colorsched_mpi_rows){.how = colorsched_order_free_options_defaults(),
                                .n_rows = n_rows,
                                .share_type = MPI_DATATYPE_NULL,
                                .join_shares = MPI_OP_NULL};
  if (how)
    rows->how = *how;
  if (rows->how.type > COLORSCHED_I64)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "the rows take f64, f32, i32 or i64; give a complex scalar as two components");

  colorsched_sets sets = colorsched_sets_fixed_i32(0, 1, NULL, n_rows);
  size_t unused;
  sets.device = rows->how.device;
  TRY(colorsched_order_free_workspace(&sets, &rows->how, &unused, error)); /* validates both */
  if (count_scalars(rows) > COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT, "the rows have %lld scalars; the limit is 2^31 - 1",
                (long long)count_scalars(rows));
  sets.device = COLORSCHED_CPU;
  return colorsched_plan_create(&sets, NULL, no_elements, error);
}

static colorsched_status allocate_arrays(colorsched_mpi_rows *rows, colorsched_error *error) {
  const size_t n = has_stages(&rows->how) ? count_scalars(rows) : 0;
  TRY(device_array_create(&rows->of_out->how, n * sizeof(int32_t), &rows->scales, error));
  TRY(device_array_create(&rows->of_out->how, n * sizeof(int64_t[2]), &rows->limbs, error));
  return device_array_create(&rows->of_out->how, WORKSPACE_BYTES, &rows->workspace, error);
}

static colorsched_status connect_ranks(MPI_Comm comm, colorsched_mpi_rows *rows,
                                       const colorsched_plan *plan, const int64_t *ids,
                                       const colorsched_mpi_options *options, pool *work,
                                       colorsched_error *error) {
  colorsched_runner_options how = colorsched_runner_defaults();
  how.device = rows->how.device;
  how.type = rows->how.type;
  how.width = rows->how.width;
  how.op = rows->how.op;
  how.replace = rows->how.replace;
  how.threads = rows->how.threads;
  how.uses = COLORSCHED_USE_SCATTER;
  /* This one comes first, since it checks that all ranks take the same branch. */
  TRY(colorsched_mpi_runner_create(comm, plan, ids, &how, options, &rows->of_out, error));
  if (has_stages(&rows->how)) {
    how.type = COLORSCHED_I32;
    how.op = COLORSCHED_MAX;
    TRY(colorsched_mpi_runner_create(comm, plan, ids, &how, options, &rows->of_scales, error));
    how.type = COLORSCHED_I64;
    how.op = COLORSCHED_ADD;
    how.width *= 2;
    TRY(colorsched_mpi_runner_create(comm, plan, ids, &how, options, &rows->of_limbs, error));
  }
  TRY_TOGETHER(comm, allocate_arrays(rows, error), error);
  return colorsched_mpi_agree(comm, build_reductions(rows, ids, work, error), error);
}

colorsched_status colorsched_mpi_rows_create(MPI_Comm comm, int64_t n_rows,
                                             const int64_t *global_ids,
                                             const colorsched_order_free_options *how,
                                             const colorsched_mpi_options *options,
                                             colorsched_mpi_rows **rows, colorsched_error *error) {
  colorsched_error unread; /* other ranks may want the message */
  error = error ? error : &unread;
  if (rows)
    *rows = NULL;
  TRY(check_communicator(comm, error));
  pool work = {0};
  colorsched_plan *no_elements = NULL;
  colorsched_status own = start(n_rows, how, rows, &no_elements, error);
  colorsched_status status = colorsched_mpi_agree(comm, own, error);
  if (!status && !own)
    status = connect_ranks(comm, *rows, no_elements, global_ids, options, &work, error);
  colorsched_plan_destroy(no_elements);
  pool_free(&work);
  if (status && rows) {
    colorsched_mpi_rows_destroy(*rows);
    *rows = NULL;
  }
  return status;
}

void colorsched_mpi_rows_destroy(colorsched_mpi_rows *rows) {
  if (!rows)
    return;
  free_reductions(rows);
  const device_array arrays[] = {rows->scales, rows->limbs, rows->positions, rows->workspace};
  for (size_t i = 0; rows->of_out && i < sizeof arrays / sizeof *arrays; i++)
    device_array_free(&rows->of_out->how, arrays[i]);
  colorsched_mpi_runner_destroy(rows->of_out);
  colorsched_mpi_runner_destroy(rows->of_scales);
  colorsched_mpi_runner_destroy(rows->of_limbs);
  free(rows);
}

const int32_t *colorsched_mpi_rows_owners(const colorsched_mpi_rows *rows) {
  return rows ? rows->of_out->info.owners : NULL;
}
