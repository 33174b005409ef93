/* Reductions. Subtotals join to the same result in any order, so MPI may pick its own. */
#include "rows.h"

/* A failure travels with the subtotal, so that a good call takes one collective. */
typedef struct share {
  colorsched_subtotal subtotal;
  int64_t failed;
} share;

/* MPI need not align an array of bytes. */
static void join_shares(void *from, void *into, int *n, MPI_Datatype *type) {
  (void)type;
  for (size_t at = 0; at < *n * sizeof(share); at += sizeof(share)) {
    share ours;
    share theirs;
    memcpy(&ours, (char *)into + at, sizeof ours);
    memcpy(&theirs, (char *)from + at, sizeof theirs);
    ours.failed = ours.failed || theirs.failed ||
                  colorsched_subtotal_join(&ours.subtotal, &theirs.subtotal, NULL);
    memcpy((char *)into + at, &ours, sizeof ours);
  }
}

colorsched_status build_reductions(colorsched_mpi_rows *rows, const int64_t *global_ids, pool *work,
                                   colorsched_error *error) {
  const int64_t n = count_scalars(rows);
  int64_t *positions = pool_array(work, n, sizeof *positions);
  if (!positions)
    return FAIL_MEMORY(error, "the rows' positions");
  for (int64_t i = 0; i < n; i++) {
    const int64_t row = i / rows->how.width;
    const int64_t id = global_ids[row] < 0 ? -1 - global_ids[row] : global_ids[row];
    positions[i] = rows->of_out->info.owners[row] == rows->of_out->rank ? id : -1;
  }
  const size_t bytes = n * sizeof *positions;
  TRY(device_array_create(&rows->of_out->how, bytes, &rows->positions, error));
  TRY(colorsched_device_copy(rows->how.device, rows->positions.data, positions, bytes, NULL,
                             error));
  TRY_MPI(MPI_Type_contiguous(sizeof(share), MPI_BYTE, &rows->share_type), error);
  TRY_MPI(MPI_Type_commit(&rows->share_type), error);
  return from_mpi(MPI_Op_create(join_shares, true, &rows->join_shares), error);
}

void free_reductions(colorsched_mpi_rows *rows) {
  if (rows->share_type != MPI_DATATYPE_NULL)
    MPI_Type_free(&rows->share_type);
  if (rows->join_shares != MPI_OP_NULL)
    MPI_Op_free(&rows->join_shares);
}

typedef struct reduction_call {
  colorsched_op op;
  bool is_dot;
  const void *values;
  const void *factors;
  void *result;
  int64_t *position;
  void *stream;
} reduction_call;

/* It also refuses what the last step would, when the other ranks could no longer be told. */
static colorsched_status find_subtotal(const colorsched_mpi_rows *rows, reduction_call call,
                                       colorsched_subtotal *subtotal, colorsched_error *error) {
  if (!call.result)
    return FAIL_NULL(error, "result");
  if (call.position && call.op == COLORSCHED_ADD)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "a sum has no `position`");
  if (call.is_dot && rows->n_rows && !call.factors)
    return FAIL_NULL(error, "y");
  colorsched_order_free_options how = rows->how;
  how.op = call.op;
  how.width = 1;
  return colorsched_subtotal_of(&how, count_scalars(rows), call.values, call.factors,
                                rows->positions.data, subtotal, rows->workspace.data, call.stream,
                                error);
}

static colorsched_status reduce(const colorsched_mpi_rows *rows, reduction_call call,
                                colorsched_error *error) {
  if (!rows)
    return FAIL_NULL(error, "rows");
  colorsched_error unread; /* other ranks may want the message */
  error = error ? error : &unread;
  MPI_Comm comm = rows->of_out->comm;
  share total = {0};
  const colorsched_status own = find_subtotal(rows, call, &total.subtotal, error);
  total.failed = own;
  TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &total, 1, rows->share_type, rows->join_shares, comm), error);
  if (!total.failed)
    return colorsched_subtotal_result(&total.subtotal, call.result, call.position, error);
  TRY(colorsched_mpi_agree(comm, own, error));
  return FAIL(error, COLORSCHED_ERROR_INVALID, "the ranks differ in their `op`");
}

colorsched_status colorsched_mpi_reduce(colorsched_mpi_rows *rows, colorsched_op op,
                                        const void *values, void *result, int64_t *position,
                                        void *stream, colorsched_error *error) {
  return reduce(rows, (reduction_call){op, false, values, NULL, result, position, stream}, error);
}

colorsched_status colorsched_mpi_dot(colorsched_mpi_rows *rows, const void *x, const void *y,
                                     void *result, void *stream, colorsched_error *error) {
  return reduce(rows, (reduction_call){COLORSCHED_ADD, true, x, y, result, NULL, stream}, error);
}
