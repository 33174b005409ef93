/* One rank fails, and every rank must hear of it. A hang ends in the script's timeout. */
#include "harness.h"

#include <stdatomic.h>

enum { N_ROWS = 3 };
static const int32_t cell[N_ROWS] = {0, 1, 2};
static const int64_t ids[N_ROWS] = {70, 80, 90};

/* The linker sends the libraries' allocations here; the one that counts down to 0 fails. */
static atomic_long countdown;
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__wrap_malloc(size_t size) { return --countdown == 0 ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) {
  return --countdown == 0 ? NULL : __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

static bool blames(const colorsched_error *error, int rank, const char *cause) {
  char prefix[32];
  snprintf(prefix, sizeof prefix, "rank %d: ", rank);
  return strstr(error->message, prefix) == error->message && strstr(error->message, cause);
}

/* The culprit passes the given arguments and no `error`; the other ranks pass good ones. */
static void refuse_creation(world here, int culprit, const colorsched_plan *good,
                            const colorsched_plan *plan, const int64_t *given_ids,
                            const colorsched_runner_options *how, const char *cause) {
  colorsched_error error;
  colorsched_mpi_runner *runner;
  if (here.rank == culprit) {
    REQUIRE(colorsched_mpi_runner_create(here.comm, plan, given_ids, how, NULL, &runner, NULL) ==
            COLORSCHED_ERROR_INVALID);
  } else {
    REQUIRE(colorsched_mpi_runner_create(here.comm, good, ids, NULL, NULL, &runner, &error) ==
            COLORSCHED_ERROR_INVALID);
    REQUIRE(blames(&error, culprit, cause));
  }
  REQUIRE(!runner);
}

static void check_bad_creations(world here, int culprit, const colorsched_plan *plan) {
  const int64_t twice[N_ROWS] = {70, 80, 70};
  refuse_creation(here, culprit, plan, NULL, ids, NULL, "`plan` is NULL");
  refuse_creation(here, culprit, plan, plan, NULL, NULL, "`global_ids` is NULL");
  refuse_creation(here, culprit, plan, plan, twice, NULL, "70 twice, in places 0 and 2");
  refuse_creation(here, culprit, plan, plan, (int64_t[]){70, -81, 90}, NULL, "-81 in place 1");
  colorsched_runner_options how = colorsched_runner_defaults();
  how.bounded = 1;
  if (culprit)
    refuse_creation(here, culprit, plan, plan, ids, &how, "`bounded` is 1, but 0 on rank 0");
  how.bounded = 0;
  how.width = 0;
  refuse_creation(here, culprit, plan, plan, ids, &how, "`width` is 0");
  how.width = 2;
  if (culprit)
    refuse_creation(here, culprit, plan, plan, ids, &how, "`width` is 2, but 1 on rank 0");
}

static void check_bad_plan(world here, int culprit) {
  colorsched_sets sets =
      colorsched_sets_fixed_i32(1, N_ROWS, cell, N_ROWS - (here.rank >= culprit));
  colorsched_error error;
  colorsched_plan *plan = NULL;
  colorsched_status status = colorsched_plan_create(&sets, NULL, &plan, &error);
  REQUIRE(colorsched_mpi_agree(here.comm, status, &error) == COLORSCHED_ERROR_INVALID);
  REQUIRE(blames(&error, culprit, "") && error.element == 0 && error.row == 2);
  colorsched_plan_destroy(plan);
}

/* Failed exchanges write nothing, and the runner still works afterwards. */
static void check_bad_runs(world here, int culprit, const colorsched_plan *plan) {
  const bool guilty = here.rank == culprit;
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_mpi_runner *runner = mpi_runner(here, plan, ids, how, 0);
  double rows[N_ROWS] = {1, 2, 3};
  double *x = upload(here, rows, sizeof rows);
  double *y = upload(here, rows, sizeof rows);
  colorsched_error error;
  REQUIRE(colorsched_mpi_scatter(runner, guilty ? NULL : x, y, NULL, &error));
  REQUIRE(blames(&error, culprit, "`values` is NULL"));

  colorsched_array out = colorsched_array_strided(guilty ? NULL : x, 0, 0);
  REQUIRE(colorsched_mpi_exchange(runner, COLORSCHED_OK, &out, NULL, &error));
  REQUIRE(blames(&error, culprit, "`out` is NULL"));
  out.data = x;
  out.element_stride = guilty;
  REQUIRE(colorsched_mpi_exchange(runner, COLORSCHED_OK, &out, NULL, &error));
  REQUIRE(blames(&error, culprit, "element_stride"));
  out.element_stride = 0;
  out.stride = guilty ? COLORSCHED_BROADCAST : 0;
  REQUIRE(colorsched_mpi_exchange(runner, COLORSCHED_OK, &out, NULL, &error));
  REQUIRE(blames(&error, culprit, "broadcast"));
  out.stride = 0;
  REQUIRE(colorsched_mpi_exchange(runner, guilty ? COLORSCHED_ERROR_CALLBACK : COLORSCHED_OK, &out,
                                  NULL, NULL) == COLORSCHED_ERROR_CALLBACK);

  REQUIRE(!colorsched_mpi_exchange(runner, COLORSCHED_OK, &out, NULL, &error));
  download(here, rows, x, sizeof rows);
  for (int row = 0; row < N_ROWS; row++)
    REQUIRE(rows[row] == (row + 1) * here.size);
  colorsched_device_free(here.device, y);
  colorsched_mpi_runner_destroy(runner);
}

/* As refuse_creation. */
static void refuse_rows(world here, int culprit, int64_t n_rows, const int64_t *given_ids,
                        const colorsched_order_free_options *how, const char *cause) {
  const bool guilty = here.rank == culprit;
  colorsched_error error;
  colorsched_mpi_rows *rows;
  REQUIRE(guilty ? colorsched_mpi_rows_create(here.comm, n_rows, given_ids, how, NULL, &rows, NULL)
                 : colorsched_mpi_rows_create(here.comm, N_ROWS, ids, NULL, NULL, &rows, &error));
  REQUIRE(!rows && (guilty || blames(&error, culprit, cause)));
}

static void check_bad_rows(world here, int culprit) {
  refuse_rows(here, culprit, -1, ids, NULL, "`n_rows`");
  refuse_rows(here, culprit, N_ROWS, NULL, NULL, "`global_ids` is NULL");
  refuse_rows(here, culprit, N_ROWS, (int64_t[]){70, 80, 70}, NULL, "70 twice");
  refuse_rows(here, culprit, N_ROWS, (int64_t[]){70, -81, 90}, NULL, "`private_rows`");
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.width = 0;
  refuse_rows(here, culprit, N_ROWS, ids, &how, "`width` is 0");
  how.width = 2;
  refuse_rows(here, culprit, 1 << 30, ids, &how, "2147483648 scalars");
  how.width = 1;
  how.type = COLORSCHED_I64; /* it has no stages, and so fewer exchanges */
  if (culprit)
    refuse_rows(here, culprit, N_ROWS, ids, &how, "`type` is 3, but 0 on rank 0");
}

/* Twice, since the others must get the message also if the culprit takes none. */
static void refuse_scatter(world here, int culprit, colorsched_mpi_rows *rows,
                           const colorsched_sets *sets, const void *values, void *out,
                           const char *cause) {
  colorsched_error error;
  REQUIRE(colorsched_mpi_order_free_scatter(rows, sets, values, out, NULL, &error) ==
          COLORSCHED_ERROR_INVALID);
  REQUIRE(blames(&error, culprit, cause) && error.status == COLORSCHED_ERROR_INVALID);
  REQUIRE(colorsched_mpi_order_free_scatter(rows, sets, values, out, NULL,
                                            here.rank == culprit ? NULL : &error));
  REQUIRE(here.rank == culprit || blames(&error, culprit, cause));
}

/* The sum at the end shows that the failures and the skipped indices added nothing. */
static void check_bad_scatters(world here, int culprit, colorsched_mpi_rows *rows, colorsched_op op,
                               const void *x) {
  const bool guilty = here.rank == culprit;
  double held[N_ROWS] = {0.5, 0.5, 0.5};
  double *out = upload(here, held, sizeof held);
  int32_t *indices = upload(here, (int32_t[]){0, 1, 2, 7, -1, -2}, sizeof(int32_t[6]));
  colorsched_sets good = colorsched_sets_fixed_i32(N_ROWS, 1, indices, N_ROWS);
  good.device = here.device;
  colorsched_sets bad = good;
  refuse_scatter(here, culprit, rows, guilty ? NULL : &good, x, out, "`sets` is NULL");
  refuse_scatter(here, culprit, rows, &good, guilty ? NULL : x, out, "`values` is NULL");
  refuse_scatter(here, culprit, rows, &good, x, guilty ? NULL : out, "`out` is NULL");
  bad.n_rows += guilty;
  refuse_scatter(here, culprit, rows, &bad, x, out, "`sets` has 4 rows");
  bad = good;
  bad.indices = indices + guilty;
  for (int reaction = COLORSCHED_ON_BAD_FAIL; reaction <= COLORSCHED_ON_BAD_DEFER; reaction++) {
    bad.on_bad_index = (colorsched_on_bad_index)reaction;
    refuse_scatter(here, culprit, rows, &bad, x, out, "element 2 lists row 7");
  }
  bad = good;
  bad.n_elements = 2;
  bad.indices = guilty ? indices + 4 : indices;
  refuse_scatter(here, culprit, rows, &bad, x, out, "element 1 lists -2");
  bad.strict = 1;
  refuse_scatter(here, culprit, rows, &bad, x, out, "element 0 lists -1");
  bad = good;
  bad.indices = indices + 3;
  bad.on_bad_index = COLORSCHED_ON_BAD_SKIP;
  CHECK(colorsched_mpi_order_free_scatter(rows, &bad, x, out, NULL, &error));

  CHECK(colorsched_mpi_order_free_scatter(rows, &good, x, out, NULL, &error));
  download(here, held, out, sizeof held);
  for (int row = 0; row < N_ROWS; row++)
    REQUIRE(op != COLORSCHED_ADD || held[row] == 0.5 + (row + 1) * here.size);
  colorsched_device_free(here.device, indices);
}

static void check_bad_reductions(world here, int culprit, colorsched_mpi_rows *rows,
                                 const void *x) {
  const bool guilty = here.rank == culprit;
  const colorsched_op add = COLORSCHED_ADD;
  colorsched_error error;
  double result = -1;
  int64_t position;
  REQUIRE(colorsched_mpi_dot(rows, x, guilty ? NULL : x, &result, NULL, &error));
  REQUIRE(blames(&error, culprit, "`y` is NULL"));
  REQUIRE(colorsched_mpi_dot(rows, x, x, guilty ? NULL : &result, NULL, &error));
  REQUIRE(blames(&error, culprit, "`result` is NULL"));
  REQUIRE(colorsched_mpi_reduce(rows, add, guilty ? NULL : x, &result, NULL, NULL, &error));
  REQUIRE(blames(&error, culprit, "`values` is NULL"));
  REQUIRE(colorsched_mpi_reduce(rows, add, x, &result, guilty ? &position : NULL, NULL, &error));
  REQUIRE(blames(&error, culprit, "no `position`"));
  if (here.size > 1) {
    REQUIRE(colorsched_mpi_reduce(rows, guilty ? COLORSCHED_MIN : add, x, &result, NULL, NULL,
                                  &error) == COLORSCHED_ERROR_INVALID);
    REQUIRE(strstr(error.message, "differ in their `op`"));
  }
  REQUIRE(result == -1 && !colorsched_mpi_dot(rows, x, x, &result, NULL, NULL) && result == 14);
}

static void check_bad_order_free_calls(world here, colorsched_op op) {
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = here.device;
  how.op = op;
  colorsched_mpi_rows *rows;
  CHECK(colorsched_mpi_rows_create(here.comm, N_ROWS, ids, &how, NULL, &rows, &error));
  void *x = upload(here, (double[]){1, 2, 3}, sizeof(double[N_ROWS]));
  for (int culprit = 0; culprit < here.size; culprit++) {
    check_bad_scatters(here, culprit, rows, op, x);
    check_bad_reductions(here, culprit, rows, x);
  }
  colorsched_device_free(here.device, x);
  colorsched_mpi_rows_destroy(rows);
}

/* Fails each of the culprit's allocations in turn, for a runner or, with no plan, for rows. */
static void check_lack_of_memory(world here, int culprit, const colorsched_plan *plan) {
  long n_failed = 0;
  colorsched_mpi_runner *runner = NULL;
  colorsched_mpi_rows *rows = NULL;
  while (!runner && !rows) {
    colorsched_error error;
    countdown = here.rank == culprit ? n_failed + 1 : 0;
    colorsched_status status =
        plan ? colorsched_mpi_runner_create(here.comm, plan, ids, NULL, NULL, &runner, &error)
             : colorsched_mpi_rows_create(here.comm, N_ROWS, ids, NULL, NULL, &rows, &error);
    REQUIRE(here.rank != culprit || (countdown <= 0) == (status != COLORSCHED_OK));
    countdown = 0;
    REQUIRE(runner || rows ||
            (status == COLORSCHED_ERROR_MEMORY && blames(&error, culprit, "memory")));
    n_failed += !runner && !rows;
  }
  REQUIRE(n_failed > 20);
  colorsched_mpi_rows_destroy(rows);
  colorsched_mpi_runner_destroy(runner);
}

void test_failures(world here) {
  colorsched_sets sets = colorsched_sets_fixed_i32(1, N_ROWS, cell, N_ROWS);
  const colorsched_plan *plan = plan_with(&sets, NULL);
  for (int culprit = 0; culprit < here.size; culprit++) {
    check_bad_creations(here, culprit, plan);
    check_bad_plan(here, culprit);
    check_bad_runs(here, culprit, plan);
    check_bad_rows(here, culprit);
  }
  check_bad_order_free_calls(here, COLORSCHED_ADD);
  check_bad_order_free_calls(here, COLORSCHED_MAX);
  check_lack_of_memory(here, here.size / 2, plan);
  check_lack_of_memory(here, here.size / 2, NULL);
  REFUSED(colorsched_mpi_order_free_scatter(NULL, &sets, NULL, NULL, NULL, &error), "`rows`");
  REFUSED(colorsched_mpi_dot(NULL, NULL, NULL, NULL, NULL, &error), "`rows`");
  REFUSED(colorsched_mpi_rows_create(here.comm, 0, NULL, NULL, NULL, NULL, &error), "`rows`");
  REQUIRE(colorsched_mpi_agree(MPI_COMM_NULL, COLORSCHED_OK, NULL) == COLORSCHED_ERROR_INVALID);
  REQUIRE(colorsched_mpi_scatter(NULL, NULL, NULL, NULL, NULL) == COLORSCHED_ERROR_INVALID);
}
