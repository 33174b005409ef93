/* Making a runner. Each local stage ends in an agreement, so no rank enters a collective alone. */
#include "runner.h"

#include <stdlib.h>

/* PETSc writes the id of a ghost as -1 - id. Taking that for private would lose its values. */
static colorsched_status check_ids(const colorsched_mpi_runner *runner, const int64_t *global_ids,
                                   colorsched_error *error) {
  if (runner->n_rows && !global_ids)
    return FAIL_NULL(error, "global_ids");
  for (int32_t row = 0; row < runner->n_rows && !runner->options.private_rows; row++)
    if (global_ids[row] < 0)
      return FAIL_AT(error, COLORSCHED_ERROR_INVALID, -1, -1, row,
                     "`global_ids` holds %lld in place %d: give the row's own id, or set "
                     "`private_rows` if no other rank holds it",
                     (long long)global_ids[row], row);
  return COLORSCHED_OK;
}

static colorsched_status start(const colorsched_plan *plan, const int64_t *global_ids,
                               const colorsched_runner_options *how,
                               const colorsched_mpi_options *options, colorsched_mpi_runner **made,
                               colorsched_error *error) {
  if (!made)
    return FAIL_NULL(error, "runner");
  colorsched_mpi_runner *runner = *made = malloc(sizeof *runner);
  if (!runner)
    return FAIL_MEMORY(error, "the runner");
  *runner = (colorsched_mpi_runner){.how = colorsched_runner_defaults(),
                                    .options = colorsched_mpi_options_defaults(),
                                    .info = colorsched_mpi_runner_info_defaults(),
                                    .comm = MPI_COMM_NULL,
                                    .row_type = MPI_DATATYPE_NULL};
  if (how)
    runner->how = *how;
  if (runner->how.max_elements)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "an MPI runner takes no `max_elements`: run a runner of your own that has it "
                "between colorsched_mpi_prepare and colorsched_mpi_exchange");
  if (runner->how.op == COLORSCHED_MEAN || colorsched_type_size(runner->how.type) == 2)
    return FAIL(
        error, COLORSCHED_ERROR_UNSUPPORTED,
        "MPI takes neither a mean nor a type of 16 bits, which must be finished in one place");
  if (options)
    runner->options = *options;
  if (runner->options.allocate || runner->options.release) {
    runner->how.allocate = runner->options.allocate;
    runner->how.release = runner->options.release;
    runner->how.allocator_context = runner->options.allocator_context;
  }
  if (runner->how.bounded && runner->options.cuda_aware)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a `bounded` exchange checks its sums in host memory, so it takes no `cuda_aware`");
  colorsched_plan_info planned = colorsched_plan_info_defaults();
  TRY(colorsched_plan_describe(plan, &planned, error));
  runner->n_rows = (int32_t)planned.rows;
  TRY(check_ids(runner, global_ids, error));
  return colorsched_runner_create(plan, &runner->how, &runner->info.local, error);
}

/* Collective, but only the ranks that differ from rank 0 fail. */
static colorsched_status compare_options(MPI_Comm comm, colorsched_mpi_runner *runner,
                                         colorsched_error *error) {
  enum { N = 5 };
  static const char *const names[N] = {"type", "width", "op", "replace", "bounded"};
  const colorsched_runner_options *how = &runner->how;
  const long long ours[N] = {how->type, how->width, how->op, how->replace != 0, how->bounded != 0};
  long long first[N];
  memcpy(first, ours, sizeof first);
  bool has_gpu = how->device != COLORSCHED_CPU;
  TRY_MPI(MPI_Allreduce(&has_gpu, &runner->some_rank_has_gpu, 1, MPI_C_BOOL, MPI_LOR, comm), error);
  TRY_MPI(MPI_Bcast(first, N, MPI_LONG_LONG, 0, comm), error);
  for (int i = 0; i < N; i++)
    if (ours[i] != first[i])
      return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` is %lld, but %lld on rank 0", names[i],
                  ours[i], first[i]);
  return COLORSCHED_OK;
}

static colorsched_status build_exchange(colorsched_mpi_runner *runner, holdings shared, pool *work,
                                        colorsched_error *error) {
  int32_t *owners = pool_array(&runner->host, runner->n_rows, sizeof *owners);
  int32_t *place = pool_array(work, runner->n_rows, sizeof *place);
  runner->is_shared = pool_array(&runner->host, runner->n_rows, sizeof(bool));
  if (!owners || !place || !runner->is_shared)
    return FAIL_MEMORY(error, "the rows' owners");
  for (int32_t row = 0; row < runner->n_rows; row++) {
    owners[row] = runner->rank;
    place[row] = -1;
  }
  int32_t n_shared = 0;
  for (int32_t i = 0; i < shared.n; i++) {
    holding item = shared.items[i];
    if (item.holder < owners[item.row])
      owners[item.row] = item.holder;
    runner->is_shared[item.row] = true;
    if (item.holder == runner->rank)
      place[item.row] = n_shared++;
  }
  runner->info.owners = owners;
  runner->info.shared_rows = n_shared;
  runner->info.sent_bytes = (shared.n - n_shared) * (int64_t)row_bytes(runner);
  TRY(build_moves(runner, shared, place, work, error));
  if (runner->how.bounded)
    TRY(build_exact_check(runner, shared, place, error));
  return build_messages(runner, shared, place, work, error);
}

static colorsched_status connect_ranks(MPI_Comm comm, colorsched_mpi_runner *runner,
                                       const int64_t *global_ids, pool *work,
                                       colorsched_error *error) {
  holdings shared;
  TRY_MPI(MPI_Comm_rank(comm, &runner->rank), error);
  TRY_TOGETHER(comm, compare_options(comm, runner, error), error);
  TRY(find_holders(comm, global_ids, runner->n_rows, work, &shared, error));
  TRY_TOGETHER(comm, build_exchange(runner, shared, work, error), error);
  /* A duplicate could inherit the caller's hints, such as that no receive takes any tag. */
  return from_mpi(MPI_Comm_split(comm, 0, runner->rank, &runner->comm), error);
}

colorsched_status colorsched_mpi_runner_create(MPI_Comm comm, const colorsched_plan *plan,
                                               const int64_t *global_ids,
                                               const colorsched_runner_options *how,
                                               const colorsched_mpi_options *options,
                                               colorsched_mpi_runner **runner,
                                               colorsched_error *error) {
  colorsched_error unread; /* other ranks may want the message */
  error = error ? error : &unread;
  if (runner)
    *runner = NULL;
  TRY(check_communicator(comm, error));
  pool work = {0};
  colorsched_status own = start(plan, global_ids, how, options, runner, error);
  colorsched_status status = colorsched_mpi_agree(comm, own, error);
  if (!status && !own)
    status = connect_ranks(comm, *runner, global_ids, &work, error);
  pool_free(&work);
  if (status && runner) {
    colorsched_mpi_runner_destroy(*runner);
    *runner = NULL;
  }
  return status;
}

void colorsched_mpi_runner_destroy(colorsched_mpi_runner *runner) {
  if (!runner)
    return;
  if (runner->flight.begun)
    wait_for_messages(runner, NULL);
  if (runner->comm != MPI_COMM_NULL)
    MPI_Comm_free(&runner->comm);
  free_messages(runner);
  free_moves(runner);
  colorsched_runner_destroy(runner->info.local);
  pool_free(&runner->host);
  free(runner);
}

colorsched_status colorsched_mpi_runner_describe(const colorsched_mpi_runner *runner,
                                                 colorsched_mpi_runner_info *info,
                                                 colorsched_error *error) {
  if (!runner || !info)
    return FAIL_NULL(error, runner ? "info" : "runner");
  *info = runner->info;
  return COLORSCHED_OK;
}
