/* The messages of one exchange. Each has its sender's status for a tag, so a failure reaches the
 * neighbors at no cost. MPI keeps the messages from one rank in order whatever their tags, so one
 * that runs an exchange ahead cannot be mistaken. */
#include "runner.h"

enum { LARGEST_PORTABLE_TAG = 32767 };

colorsched_status post_messages(colorsched_mpi_runner *runner, colorsched_status failure,
                                colorsched_error *error) {
  const int n = runner->n_neighbors;
  const int tag =
      (unsigned)failure <= LARGEST_PORTABLE_TAG ? (int)failure : COLORSCHED_ERROR_INVALID;
  runner->flight.delivered = false;
  for (int i = 0; i < 2 * n; i++)
    runner->requests[i] = MPI_REQUEST_NULL;
  for (int i = 0; i < n; i++) {
    const neighbor *from = &runner->neighbors[i];
    char *rows = from->n_rows ? (char *)runner->inbox.for_mpi + from->inbox_offset : NULL;
    TRY_MPI(MPI_Irecv(rows, from->n_rows, runner->row_type, from->rank, MPI_ANY_TAG, runner->comm,
                      &runner->requests[i]),
            error);
  }
  for (int i = 0; i < n; i++) {
    const neighbor *to = &runner->neighbors[i];
    TRY_MPI(MPI_Isend(runner->outbox.for_mpi, !failure && to->n_rows, to->sent, to->rank, tag,
                      runner->comm, &runner->requests[n + i]),
            error);
  }
  return COLORSCHED_OK;
}

/* Asking MPI about complete requests would wipe their statuses. */
colorsched_status test_messages(colorsched_mpi_runner *runner, colorsched_error *error) {
  int done = runner->flight.delivered;
  if (!done)
    TRY_MPI(MPI_Testall(2 * runner->n_neighbors, runner->requests, &done, runner->statuses), error);
  runner->flight.delivered = done;
  return COLORSCHED_OK;
}

colorsched_status wait_for_messages(colorsched_mpi_runner *runner, colorsched_error *error) {
  if (!runner->flight.delivered)
    TRY_MPI(MPI_Waitall(2 * runner->n_neighbors, runner->requests, runner->statuses), error);
  runner->flight.delivered = true;
  return COLORSCHED_OK;
}

colorsched_status check_neighbors(const colorsched_mpi_runner *runner, colorsched_error *error) {
  for (int i = 0; i < runner->n_neighbors; i++) {
    const colorsched_status theirs = (colorsched_status)runner->statuses[i].MPI_TAG;
    if (theirs)
      return FAIL(error, theirs, "rank %d failed with status %d, and sent no rows",
                  runner->neighbors[i].rank, (int)theirs);
  }
  return COLORSCHED_OK;
}
