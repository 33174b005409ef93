/* An exchange packs the shared rows into `outbox`, sends each holder its part of them, and combines
 * `inbox` back into the rows. A rank is its own neighbor, so `inbox` is simply in rank order. */
#ifndef COLORSCHED_MPI_RUNNER_H
#define COLORSCHED_MPI_RUNNER_H

#include "holders.h"

#include <stdbool.h>

typedef struct buffer {
  device_array on_device;
  void *for_mpi; /* `on_device` itself, or its copy in host memory */
} buffer;

/* A row of `inbox`. */
typedef struct arrival {
  int32_t row;
  int32_t place; /* in `outbox` */
} arrival;

typedef struct neighbor {
  int rank;
  int n_rows;
  size_t inbox_offset;
  MPI_Datatype sent; /* picks its rows from `outbox` */
} neighbor;

/* An exchange between its two halves. */
typedef struct flight {
  bool begun;
  bool delivered; /* the requests are complete, and the statuses filled */
  colorsched_array out;
  colorsched_error failure; /* this rank's own, if its status is not 0 */
} flight;

struct colorsched_mpi_runner {
  colorsched_runner_options how;
  colorsched_mpi_options options;
  colorsched_mpi_runner_info info;
  bool some_rank_has_gpu;
  int rank;
  int32_t n_rows;
  bool *is_shared; /* per row */
  pool host;

  colorsched_runner *reset; /* `identities` to the rows */
  colorsched_runner *pack;  /* the rows to `outbox` */
  colorsched_runner *merge; /* `inbox` to the rows */
  device_array identities;
  buffer outbox;
  buffer inbox;
  arrival *arrivals; /* for bounded sums only */

  MPI_Comm comm; /* the runner's own, so that no message of the caller's can match */
  MPI_Datatype row_type;
  int n_neighbors; /* those whose `sent` exists */
  neighbor *neighbors;
  MPI_Request *requests; /* a receive per neighbor, then a send per neighbor */
  MPI_Status *statuses;
  flight flight;
};

static inline size_t row_bytes(const colorsched_mpi_runner *runner) {
  return runner->how.width * colorsched_type_size(runner->how.type);
}

/* These are local. `place` is each row's place in `outbox`, or -1. */
colorsched_status build_moves(colorsched_mpi_runner *runner, holdings shared, const int32_t *place,
                              pool *work, colorsched_error *error);
colorsched_status build_messages(colorsched_mpi_runner *runner, holdings shared,
                                 const int32_t *place, pool *work, colorsched_error *error);
colorsched_status build_exact_check(colorsched_mpi_runner *runner, holdings shared,
                                    const int32_t *place, colorsched_error *error);
void free_moves(colorsched_mpi_runner *runner);
void free_messages(colorsched_mpi_runner *runner);

/* Starts the receives and the sends. With a `failure`, the neighbors get that and no rows. */
colorsched_status post_messages(colorsched_mpi_runner *runner, colorsched_status failure,
                                colorsched_error *error);

/* Both set `flight.delivered` once all messages are through. */
colorsched_status test_messages(colorsched_mpi_runner *runner, colorsched_error *error);
colorsched_status wait_for_messages(colorsched_mpi_runner *runner, colorsched_error *error);

/* After delivery: fails as the lowest neighbor did that sent a failure. */
colorsched_status check_neighbors(const colorsched_mpi_runner *runner, colorsched_error *error);

/* After delivery: fails if merging `inbox` would round a sum. It overwrites `outbox`. */
colorsched_status check_exact(const colorsched_mpi_runner *runner, colorsched_error *error);

#endif
