/* An exchange packs the shared rows into `outbox`, sends each holder its part of them, and combines
 * `inbox` back into the rows. A rank is its own neighbor, so `inbox` is simply in rank order. */
#ifndef COLORSCHED_MPI_RUNNER_H
#define COLORSCHED_MPI_RUNNER_H

#include "holders.h"

#include <stdbool.h>

typedef struct buffer {
  void *on_device;
  void *for_mpi; /* `on_device` itself, or its copy in host memory */
  size_t bytes;
} buffer;

/* The arguments of MPI_Neighbor_alltoallw, one of each per neighbor. */
typedef struct messages {
  int *counts;
  MPI_Aint *offsets;
  MPI_Datatype *types;
} messages;

struct colorsched_mpi_runner {
  colorsched_runner_options how;
  colorsched_mpi_options options;
  colorsched_mpi_runner_info info;
  bool some_rank_has_gpu;
  int rank;
  int32_t n_rows;
  pool host;

  colorsched_runner *reset; /* `identities` to the rows */
  colorsched_runner *pack;  /* the rows to `outbox` */
  colorsched_runner *merge; /* `inbox` to the rows */
  void *identities;
  buffer outbox;
  buffer inbox;

  MPI_Comm graph;
  MPI_Datatype row_type;
  int n_neighbors; /* those whose `sent.types` exist */
  int *neighbors;
  messages sent;
  messages received;
};

static inline size_t row_bytes(const colorsched_mpi_runner *runner) {
  return runner->how.width * colorsched_type_size(runner->how.type);
}

/* Both are local. `place` is each row's place in `outbox`, or -1. */
colorsched_status build_moves(colorsched_mpi_runner *runner, holdings shared, const int32_t *place,
                              pool *work, colorsched_error *error);
colorsched_status build_messages(colorsched_mpi_runner *runner, holdings shared,
                                 const int32_t *place, pool *work, colorsched_error *error);
void free_moves(colorsched_mpi_runner *runner);
void free_messages(colorsched_mpi_runner *runner);

#endif
