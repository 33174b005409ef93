/* Counts collective calls through MPI's profiling interface. cpu.sh checks that none is missing. */
#include "harness.h"

long n_collectives;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define COUNT(name, parameters, ...)                                                               \
  int MPI_##name parameters {                                                                      \
    n_collectives++;                                                                               \
    return PMPI_##name(__VA_ARGS__);                                                               \
  }

COUNT(Allreduce, (const void *from, void *to, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
      from, to, n, type, op, comm)
COUNT(Bcast, (void *data, int n, MPI_Datatype type, int root, MPI_Comm comm), data, n, type, root,
      comm)
COUNT(Alltoall,
      (const void *from, int n_from, MPI_Datatype from_type, void *to, int n_to,
       MPI_Datatype to_type, MPI_Comm comm),
      from, n_from, from_type, to, n_to, to_type, comm)
COUNT(Alltoallv,
      (const void *from, const int n_from[], const int from_starts[], MPI_Datatype from_type,
       void *to, const int n_to[], const int to_starts[], MPI_Datatype to_type, MPI_Comm comm),
      from, n_from, from_starts, from_type, to, n_to, to_starts, to_type, comm)
COUNT(Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *made), comm, color, key, made)
COUNT(Comm_free, (MPI_Comm * comm), comm)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
