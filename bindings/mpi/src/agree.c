/* One rank's failure becomes every rank's. */
#include "agree.h"

#include <limits.h>

colorsched_status from_mpi(int code, colorsched_error *error) {
  if (code == MPI_SUCCESS)
    return COLORSCHED_OK;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length;
  MPI_Error_string(code, text, &length);
  return FAIL(error, COLORSCHED_ERROR_IO, "MPI failed: %s", text);
}

colorsched_status check_communicator(MPI_Comm comm, colorsched_error *error) {
  int started;
  int ended;
  int joins_two_groups;
  TRY_MPI(MPI_Initialized(&started), error);
  TRY_MPI(MPI_Finalized(&ended), error);
  if (!started || ended)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "call this between MPI_Init and MPI_Finalize");
  if (comm == MPI_COMM_NULL)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`comm` is MPI_COMM_NULL");
  TRY_MPI(MPI_Comm_test_inter(comm, &joins_two_groups), error);
  if (joins_two_groups)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "`comm` is an intercommunicator");
  return COLORSCHED_OK;
}

colorsched_error brought_failure(colorsched_status status, const colorsched_error *error) {
  colorsched_error cause = {-1, -1, -1, status, "a call failed, and was given no `error` to fill"};
  if (error)
    cause = *error;
  cause.status = status;
  return cause;
}

colorsched_status colorsched_mpi_agree(MPI_Comm comm, colorsched_status status,
                                       colorsched_error *error) {
  TRY(check_communicator(comm, error));
  int rank;
  TRY_MPI(MPI_Comm_rank(comm, &rank), error);
  int first = status ? rank : INT_MAX;
  TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm), error);
  if (first == INT_MAX)
    return COLORSCHED_OK;

  colorsched_error cause = brought_failure(status, rank == first ? error : NULL);
  TRY_MPI(MPI_Bcast(&cause, sizeof cause, MPI_BYTE, first, comm), error);
  return FAIL_AT(error, cause.status, cause.element, cause.other_element, cause.row,
                 "rank %d: %.*s", first, (int)sizeof cause.message, cause.message);
}
