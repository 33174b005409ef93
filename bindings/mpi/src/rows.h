/* Rows for the order-free calls. Each kind of exchange is an MPI runner with no elements. */
#ifndef COLORSCHED_MPI_ROWS_H
#define COLORSCHED_MPI_ROWS_H

#include "runner.h"

struct colorsched_mpi_rows {
  colorsched_order_free_options how;
  int64_t n_rows;
  colorsched_mpi_runner *of_out;    /* combines as `how` says */
  colorsched_mpi_runner *of_scales; /* NULL unless `how` has stages */
  colorsched_mpi_runner *of_limbs;  /* likewise */
  MPI_Datatype share_type;
  MPI_Op join_shares;

  /* These come from the allocator of `of_out`. */
  device_array scales;
  device_array limbs;
  device_array positions; /* per scalar: its row's id, or -1 if another rank owns that */
  device_array workspace;
};

/* A reduction needs the most. A scatter keeps only its report there. */
enum { WORKSPACE_BYTES = COLORSCHED_REDUCE_BYTES };

static inline bool has_stages(const colorsched_order_free_options *how) {
  return how->op == COLORSCHED_ADD && (how->type == COLORSCHED_F64 || how->type == COLORSCHED_F32);
}

static inline int64_t count_scalars(const colorsched_mpi_rows *rows) {
  return rows->n_rows * rows->how.width;
}

/* Both are local. */
colorsched_status build_reductions(colorsched_mpi_rows *rows, const int64_t *global_ids, pool *work,
                                   colorsched_error *error);
void free_reductions(colorsched_mpi_rows *rows);

#endif
