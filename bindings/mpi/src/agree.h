#ifndef COLORSCHED_MPI_AGREE_H
#define COLORSCHED_MPI_AGREE_H

#include "colorsched_mpi.h"
#include "support.h"

/* Turns what an MPI call returned into a status. */
colorsched_status from_mpi(int code, colorsched_error *error);
#define TRY_MPI(call, error) TRY(from_mpi(call, error))

/* Refuses a communicator on which the ranks could not agree. */
colorsched_status check_communicator(MPI_Comm comm, colorsched_error *error);

/* The failure that a caller reports, who may have no `error` to go with it. */
colorsched_error brought_failure(colorsched_status status, const colorsched_error *error);

/* Leaves on every rank if one has failed. Testing `own` too is for the analyzer. */
#define TRY_TOGETHER(comm, call, error)                                                            \
  do {                                                                                             \
    colorsched_status own = (call);                                                                \
    colorsched_status agreed = colorsched_mpi_agree(comm, own, error);                             \
    if (agreed || own)                                                                             \
      return agreed ? agreed : own;                                                                \
  } while (0)

#endif
