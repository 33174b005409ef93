/* What goes to each neighbor, and where its rows arrive. */
#include "runner.h"

/* Stretches of `outbox`. Rows with the same holders lie together, so a neighbor needs few. */
typedef struct stretches {
  int *starts;
  int *lengths;
} stretches;

static colorsched_status add_neighbor(colorsched_mpi_runner *runner, int rank, holdings shared,
                                      int32_t *next, const int32_t *place, stretches parts,
                                      colorsched_error *error) {
  const int32_t first = *next;
  int n_parts = 0;
  for (; *next < shared.n && shared.items[*next].holder == rank; ++*next) {
    int32_t at = place[shared.items[*next].row];
    if (!n_parts || at != parts.starts[n_parts - 1] + parts.lengths[n_parts - 1]) {
      parts.starts[n_parts] = at;
      parts.lengths[n_parts++] = 0;
    }
    parts.lengths[n_parts - 1]++;
  }
  neighbor *added = &runner->neighbors[runner->n_neighbors];
  *added = (neighbor){rank, *next - first, first * row_bytes(runner), MPI_DATATYPE_NULL};
  TRY_MPI(MPI_Type_indexed(n_parts, parts.lengths, parts.starts, runner->row_type, &added->sent),
          error);
  runner->n_neighbors++;
  return from_mpi(MPI_Type_commit(&added->sent), error);
}

colorsched_status build_messages(colorsched_mpi_runner *runner, holdings shared,
                                 const int32_t *place, pool *work, colorsched_error *error) {
  int n = 1;
  for (int32_t i = 1; i < shared.n; i++)
    n += shared.items[i].holder != shared.items[i - 1].holder;
  runner->info.neighbors = n - 1;
  runner->neighbors = pool_array(&runner->host, n, sizeof(neighbor));
  runner->requests = pool_array(&runner->host, 2LL * n, sizeof(MPI_Request));
  runner->statuses = pool_array(&runner->host, 2LL * n, sizeof(MPI_Status));
  stretches parts = {pool_array(work, runner->info.shared_rows, sizeof(int)),
                     pool_array(work, runner->info.shared_rows, sizeof(int))};
  if (runner->host.failed || work->failed)
    return FAIL_MEMORY(error, "the list of neighbors");

  TRY_MPI(MPI_Type_contiguous((int)row_bytes(runner), MPI_BYTE, &runner->row_type), error);
  TRY_MPI(MPI_Type_commit(&runner->row_type), error);
  for (int32_t next = 0; runner->n_neighbors < n;)
    TRY(add_neighbor(runner, shared.n ? shared.items[next].holder : runner->rank, shared, &next,
                     place, parts, error));
  return COLORSCHED_OK;
}

void free_messages(colorsched_mpi_runner *runner) {
  for (int i = 0; i < runner->n_neighbors; i++)
    MPI_Type_free(&runner->neighbors[i].sent);
  if (runner->row_type != MPI_DATATYPE_NULL)
    MPI_Type_free(&runner->row_type);
}
