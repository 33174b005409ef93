/* colorsched over MPI: each rank plans and runs its own elements, and the rows that ranks share are
 * then combined in rank order. For one partition the bits repeat on every run, and agree on every
 * rank that holds a row. The calls on colorsched_mpi_rows need no plan, and give the same bits for
 * every partition. An ordered plan gives the bits of each rank's own serial loop, and not those of
 * one loop over all ranks' elements. The owner of a row is the lowest rank that holds it.
 *
 * A collective call returns the same status and error on every rank: those of the lowest rank that
 * failed, which the message names, and whose own `element` and `row` it has. A handle stays usable
 * after a bad argument. Only a NULL handle or an unusable communicator is refused by one rank
 * alone. A failure of MPI itself goes to the communicator's error handler, and is
 * COLORSCHED_ERROR_IO if that returns. MPI is called from the calling thread only. */
#ifndef COLORSCHED_MPI_H
#define COLORSCHED_MPI_H

#include <colorsched.h>
#include <mpi.h>

/* A rank's own runner, and what it takes to combine its shared rows. One run at a time. */
typedef struct colorsched_mpi_runner colorsched_mpi_runner;

typedef struct colorsched_mpi_options {
  /* Non-zero hands device memory to MPI; otherwise shared rows go through host memory. Check that
   * your MPI takes it: the tests run this path on CPU memory only. */
  int32_t cuda_aware;
  /* Non-zero lets a negative global id keep a row private, and out of the search for shared rows.
   * Nothing then checks that no other rank holds it. */
  int32_t private_rows;
  /* As in colorsched_runner_options, for all device memory. If set, they take the place of those in
   * a runner's `how`. */
  colorsched_allocate_fn *allocate;
  colorsched_release_fn *release;
  void *allocator_context;
} colorsched_mpi_options;

static inline colorsched_mpi_options colorsched_mpi_options_defaults(void) {
  colorsched_mpi_options options;
  memset(&options, 0, sizeof options);
  return options;
}

/* Collective: spreads the outcome of a local call, such as colorsched_plan_create, to all ranks.
 * Where `status` is not 0, `error` is the one that the call filled. */
COLORSCHED_API colorsched_status colorsched_mpi_agree(MPI_Comm comm, colorsched_status status,
                                                      colorsched_error *error);

/* Collective. `global_ids` names each of the plan's rows, in host memory: ranks that give the same
 * id share that row. Ids may be sparse, one rank gives each at most once, and a negative one needs
 * `private_rows`. A rank may have no rows or no elements.
 *
 * The ranks agree on the type, width, op, replace and `bounded` of `how`; the rest is each rank's
 * own, but it takes no capacity. Its engine, uses and `caller_scratch` are for the local runner,
 * and its allocator also serves the exchange. `bounded` takes no `cuda_aware`. NULL for `how` or
 * `options` means the defaults. The plan, the ids and `comm` may be freed afterwards.
 *
 * Each id goes to the rank that its hash picks, which tells the holders about each other: two
 * MPI_Alltoallv calls, with 24 bytes per row out and 24 per pair of holders back. So a rank's
 * memory follows its own rows, the mean rows per rank and the number of ranks, never the whole mesh
 * or the largest id. A row with k holders makes k^2 replies on one rank, where at most 2^31 - 1
 * fit: give a quantity that thousands of ranks share to MPI_Allreduce instead. */
COLORSCHED_API colorsched_status colorsched_mpi_runner_create(
    MPI_Comm comm, const colorsched_plan *plan, const int64_t *global_ids,
    const colorsched_runner_options *how, const colorsched_mpi_options *options,
    colorsched_mpi_runner **runner, colorsched_error *error);

/* Collective, before MPI_Finalize. Takes NULL too. It waits for the messages of an exchange that
 * has begun, and drops them. */
COLORSCHED_API void colorsched_mpi_runner_destroy(colorsched_mpi_runner *runner);

typedef struct colorsched_mpi_runner_info {
  colorsched_runner *local; /* lent: runs this rank's elements, with no communication */
  const int32_t *owners;    /* lent, in host memory: the owner of each row */
  int64_t shared_rows;
  int64_t neighbors;  /* other ranks that hold one of them */
  int64_t sent_bytes; /* to all neighbors in one exchange; as many arrive */
} colorsched_mpi_runner_info;

static inline colorsched_mpi_runner_info colorsched_mpi_runner_info_defaults(void) {
  colorsched_mpi_runner_info info;
  memset(&info, 0, sizeof info);
  return info;
}

/* Local. */
COLORSCHED_API colorsched_status colorsched_mpi_runner_describe(const colorsched_mpi_runner *runner,
                                                                colorsched_mpi_runner_info *info,
                                                                colorsched_error *error);

/* Collective: colorsched_mpi_prepare, colorsched_scatter on this rank's values, and
 * colorsched_mpi_exchange. What a shared row held on its owner counts once, or not at all with
 * `replace`; what it held elsewhere is dropped. After a failure `out` is partly done. */
COLORSCHED_API colorsched_status colorsched_mpi_scatter(colorsched_mpi_runner *runner,
                                                        const void *values, void *out, void *stream,
                                                        colorsched_error *error);

/* Collective: the same for any layout. */
COLORSCHED_API colorsched_status colorsched_mpi_scatter_strided(colorsched_mpi_runner *runner,
                                                                const colorsched_array *values,
                                                                const colorsched_array *out,
                                                                void *stream,
                                                                colorsched_error *error);

/* Local, before this rank's own run: sets to the operation's identity the shared rows that another
 * rank owns or, with `replace`, all shared rows.
 *
 * That run may be a call of any plan on these rows, or of any runner, such as one that plans again
 * (without `replace`). If none uses the local runner, `plan` needs the rows but no elements. */
COLORSCHED_API colorsched_status colorsched_mpi_prepare(colorsched_mpi_runner *runner,
                                                        const colorsched_array *out, void *stream,
                                                        colorsched_error *error);

/* Collective: replaces each shared row by what it holds on all its ranks, combined from the lowest
 * rank to the highest. `status` and `error` bring the outcome of this rank's own run; if any rank
 * brings a failure or a bad argument, no row is written. Without colorsched_mpi_prepare, a value
 * that every holder has is added once per holder. With it and `replace`, a shared row that no rank
 * lists becomes the identity.
 *
 * It sends one message to each neighbor, with the rows that both hold, and takes an MPI_Allreduce
 * of an integer for errors: two if any rank uses a GPU, or with `bounded`.
 *
 * With `bounded`, a shared row that is not finite, or whose sum over the ranks would round, is
 * COLORSCHED_ERROR_LIMIT, and `out` is then partly done. For faults in the other rows, bring the
 * outcome of colorsched_bound_status. Give all ranks one `largest`, and a `count` that covers the
 * values of them all; colorsched_bound_used knows only its own rank's sums. Rows that do not start
 * from zero need colorsched_bound_round_sums. colorsched_mpi_scatter takes no bound, and is
 * refused.
 *
 * On a GPU it waits for the work in `stream`, so a CUDA graph cannot capture it, and leaves the
 * writing of the rows queued there: finish that before using the runner in another stream. */
COLORSCHED_API colorsched_status colorsched_mpi_exchange(colorsched_mpi_runner *runner,
                                                         colorsched_status status,
                                                         const colorsched_array *out, void *stream,
                                                         colorsched_error *error);

/* Local. Writes the numbers of all the elements of `sets` to `order`: first the `n_boundary` that
 * list a shared row, then the interior ones, which list none. Both parts ascend. The sets have the
 * runner's rows, but need not be those of its plan. Sets on a GPU are copied to the host, where
 * `order` lies. */
COLORSCHED_API colorsched_status colorsched_mpi_split_elements(const colorsched_mpi_runner *runner,
                                                               const colorsched_sets *sets,
                                                               int32_t *order, int64_t *n_boundary,
                                                               colorsched_error *error);

/* colorsched_mpi_exchange in two halves, with the same bits and no collective call. All ranks make
 * the same sequence of exchanges, each in the same form, but a rank waits only for its neighbors,
 * and only at the end. Two arrays that travel at once need a runner each.
 *
 * This half sends the shared rows as they are now; on a GPU it first waits for the work in
 * `stream`. Until the end, the caller may use any other row of `out`, so launch the interior's
 * kernels after this call. A prepare, a scatter or another exchange is refused meanwhile.
 *
 * A failure, brought in `status` and `error` or found here, is sent in place of the rows. So the
 * exchange has begun whatever this returns, and the end returns that failure again. Only a call
 * with a NULL runner, or with one whose exchange has not ended, does nothing. */
COLORSCHED_API colorsched_status colorsched_mpi_exchange_begin(colorsched_mpi_runner *runner,
                                                               colorsched_status status,
                                                               const colorsched_array *out,
                                                               void *stream,
                                                               colorsched_error *error);

/* Local, between the halves, and optional: lets MPI move the messages, which it need not do outside
 * its own calls. `done`, unless NULL, becomes non-zero once the end will not wait for them. */
COLORSCHED_API colorsched_status colorsched_mpi_exchange_test(colorsched_mpi_runner *runner,
                                                              int *done, colorsched_error *error);

/* Waits for the messages, and writes the shared rows of the `out` that the exchange began with. On
 * a GPU the writing is left queued in `stream`.
 *
 * If this rank or a neighbor began with a failure, it returns that status and writes no row. Other
 * ranks do not hear of it, and their rows are right. Likewise only its holders hear of a bounded
 * sum that fails. Either way the exchange has ended. Ranks further away wait at their next one, so
 * call MPI_Abort, or bring the failure to each begin until all meet in colorsched_mpi_agree. */
COLORSCHED_API colorsched_status colorsched_mpi_exchange_end(colorsched_mpi_runner *runner,
                                                             void *stream, colorsched_error *error);

/* A rank's rows, for order-free scatters and reductions. Their bits are those of one call on the
 * values of all ranks, whatever the partition and the number of ranks. One call at a time. */
typedef struct colorsched_mpi_rows colorsched_mpi_rows;

/* Collective. `global_ids` and `options` are those of colorsched_mpi_runner_create. The ranks
 * agree on the type, width, op and replace of `how`. A rank's rows have at most
 * COLORSCHED_MAX_COUNT scalars. The type is f64, f32, i32 or i64, and there is no mean.
 *
 * For sums of reals the set-up is three times a runner's, and a scalar takes 28 bytes on the device
 * besides those of the exchanges. A scatter then makes three of those: what the rows held (not with
 * `replace`), and 4 and 16 bytes per shared scalar. Anything else takes 8 bytes and one exchange.
 */
COLORSCHED_API colorsched_status colorsched_mpi_rows_create(
    MPI_Comm comm, int64_t n_rows, const int64_t *global_ids,
    const colorsched_order_free_options *how, const colorsched_mpi_options *options,
    colorsched_mpi_rows **rows, colorsched_error *error);

/* Collective, before MPI_Finalize. Takes NULL too. */
COLORSCHED_API void colorsched_mpi_rows_destroy(colorsched_mpi_rows *rows);

/* Local. Lends the owner of each row, in host memory. NULL for NULL. */
COLORSCHED_API const int32_t *colorsched_mpi_rows_owners(const colorsched_mpi_rows *rows);

/* Collective: colorsched_order_free_scatter over the sets of all ranks, which may change from call
 * to call. What a shared row held on its owner counts once, and what it held elsewhere is dropped.
 * With `replace`, a row that no rank lists is left alone; but if it is shared, then a minimum, a
 * maximum or a sum of integers sets it to the identity.
 *
 * On a GPU the call waits for the work in `stream`, and leaves the writing of `out` queued there.
 * So a bad index fails it at once, for every `on_bad_index` but COLORSCHED_ON_BAD_SKIP. After a bad
 * index or argument, a sum of reals has changed no row on its owner; anything else is partly done.
 */
COLORSCHED_API colorsched_status colorsched_mpi_order_free_scatter(colorsched_mpi_rows *rows,
                                                                   const colorsched_sets *sets,
                                                                   const void *values, void *out,
                                                                   void *stream,
                                                                   colorsched_error *error);

/* Collective: colorsched_reduce over all scalars of the rows, each as its owner has it. `values` is
 * laid out as `out` is, and all ranks give the same `op`. The call waits for `stream`, and every
 * rank gets `result` and `position` in host memory. It takes f64 or f32, and one MPI_Allreduce of
 * 648 bytes.
 *
 * The position is the lowest global id of a row that has the result, or -1 if there are no rows. A
 * private row stands there as -1 - id, so give a private row 7 the id -8. */
COLORSCHED_API colorsched_status colorsched_mpi_reduce(colorsched_mpi_rows *rows, colorsched_op op,
                                                       const void *values, void *result,
                                                       int64_t *position, void *stream,
                                                       colorsched_error *error);

/* Collective: colorsched_dot, likewise. */
COLORSCHED_API colorsched_status colorsched_mpi_dot(colorsched_mpi_rows *rows, const void *x,
                                                    const void *y, void *result, void *stream,
                                                    colorsched_error *error);

#endif
