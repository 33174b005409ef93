/* The exchange in two halves, on a chain of ranks that share their ends with the next. */
#include "harness.h"

/* An end is too long for MPI to send before its receive is posted. */
enum { END = 20000, N_ROWS = 3 * END, N_PAIRS = N_ROWS - 1 };
#define BYTES (N_ROWS * sizeof(double))

/* Element e lists the rows e and e + 1. */
typedef struct chain {
  world here;
  colorsched_mpi_runner *runner;
  colorsched_runner *boundary;
  colorsched_runner *interior;
  double *values;
  colorsched_array out;
} chain;

static colorsched_runner *runner_for(world here, const int32_t *chosen, int64_t n) {
  int32_t *rows = zeros(2 * n + 1, sizeof *rows);
  for (int64_t i = 0; i < 2 * n; i++)
    rows[i] = chosen[i / 2] + (int32_t)(i % 2);
  colorsched_sets sets = colorsched_sets_fixed_i32(n, 2, rows, N_ROWS);
  return plain_runner(here.device, plan_with(&sets, NULL));
}

static colorsched_mpi_runner *link_ranks(world here, int variant) {
  int64_t *ids = zeros(N_ROWS, sizeof *ids);
  for (int32_t row = 0; row < N_ROWS; row++)
    ids[row] = 2 * END * here.rank + row;
  colorsched_sets no_elements = colorsched_sets_fixed_i32(0, 1, NULL, N_ROWS);
  return mpi_runner(here, plan_with(&no_elements, NULL), ids, colorsched_runner_defaults(),
                    variant);
}

static chain make_chain(world here, int variant) {
  int32_t *rows = zeros(2 * N_PAIRS, sizeof *rows);
  double *values = zeros(2 * N_PAIRS, sizeof *values);
  for (int32_t i = 0; i < 2 * N_PAIRS; i++) {
    rows[i] = (i + 1) / 2;
    values[i] = rough_real(mix(3, here.rank, i));
  }
  colorsched_mpi_runner *runner = link_ranks(here, variant);
  colorsched_sets sets = colorsched_sets_fixed_i32(N_PAIRS, 2, rows, N_ROWS);
  int32_t *order = zeros(N_PAIRS, sizeof *order);
  int64_t n;
  CHECK(colorsched_mpi_split_elements(runner, &sets, order, &n, &error));
  REQUIRE(n == END * described(runner).neighbors);
  return (chain){here,
                 runner,
                 runner_for(here, order, n),
                 runner_for(here, order + n, N_PAIRS - n),
                 upload(here, values, sizeof *values * 2 * N_PAIRS),
                 colorsched_array_strided(upload(here, values, BYTES), 0, 0)};
}

static double *read_rows(const chain *c) {
  double *rows = zeros(N_ROWS, sizeof *rows);
  CHECK(colorsched_device_copy(c->here.device, rows, c->out.data, BYTES, NULL, &error));
  return rows;
}

static void reset_rows(const chain *c) {
  CHECK(colorsched_device_copy(c->here.device, c->out.data, c->values, BYTES, NULL, &error));
}

static void run_boundary(const chain *c) {
  CHECK(colorsched_mpi_prepare(c->runner, &c->out, NULL, &error));
  CHECK(colorsched_scatter(c->boundary, c->values, c->out.data, NULL, &error));
}

static void run_interior(const chain *c) {
  CHECK(colorsched_scatter(c->interior, c->values, c->out.data, NULL, &error));
}

static void begin(const chain *c) {
  CHECK(colorsched_mpi_exchange_begin(c->runner, COLORSCHED_OK, &c->out, NULL, &error));
}

static void end(const chain *c) { CHECK(colorsched_mpi_exchange_end(c->runner, NULL, &error)); }

static void test_until_done(const chain *c) {
  for (int done = 0; !done;)
    CHECK(colorsched_mpi_exchange_test(c->runner, &done, &error));
  CHECK(colorsched_mpi_exchange_test(c->runner, NULL, &error));
}

/* Leaves the rows reset. */
static double *rows_by_one_call(const chain *c, int n_steps) {
  reset_rows(c);
  for (int step = 0; step < n_steps; step++) {
    run_boundary(c);
    run_interior(c);
    CHECK(colorsched_mpi_exchange(c->runner, COLORSCHED_OK, &c->out, NULL, &error));
  }
  double *rows = read_rows(c);
  reset_rows(c);
  return rows;
}

/* Nothing keeps the ranks in step here. */
static void check_steps(const chain *c) {
  enum { N_STEPS = 8 };
  const double *expected = rows_by_one_call(c, N_STEPS);
  const long before = n_collectives;
  for (int step = 0; step < N_STEPS; step++) {
    run_boundary(c);
    begin(c);
    run_interior(c);
    if ((step + c->here.rank) % 3 == 0)
      test_until_done(c);
    end(c);
  }
  REQUIRE(n_collectives == before);
  REQUIRE(same_bits(read_rows(c), expected, BYTES));
}

/* A rank begins only once the one below has, and rank 3 only once rank 0 has ended. */
static void check_who_waits(const chain *c) {
  const world here = c->here;
  if (here.rank > 0)
    MPI_Recv(NULL, 0, MPI_INT, here.rank - 1, 0, here.comm, MPI_STATUS_IGNORE);
  if (here.rank == 3)
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, here.comm, MPI_STATUS_IGNORE);
  begin(c);
  if (here.rank + 1 < here.size) {
    int done;
    CHECK(colorsched_mpi_exchange_test(c->runner, &done, &error));
    REQUIRE(!done);
    MPI_Send(NULL, 0, MPI_INT, here.rank + 1, 0, here.comm);
  }
  end(c);
  if (here.rank == 0 && here.size > 3)
    MPI_Send(NULL, 0, MPI_INT, 3, 0, here.comm);
}

/* No refused call disturbs the exchange that is under way. */
static void check_misuse(const chain *c) {
  const double *expected = rows_by_one_call(c, 1);
  const colorsched_array other = colorsched_array_strided(c->values, 0, 0);
  REFUSED(colorsched_mpi_exchange_end(c->runner, NULL, &error), "no exchange has begun");
  REFUSED(colorsched_mpi_exchange_test(c->runner, NULL, &error), "no exchange has begun");
  run_boundary(c);
  begin(c);
  REFUSED(colorsched_mpi_exchange_begin(c->runner, COLORSCHED_OK, &other, NULL, &error),
          "_end first");
  REFUSED(colorsched_mpi_exchange(c->runner, COLORSCHED_OK, &other, NULL, &error), "_end first");
  REFUSED(colorsched_mpi_scatter(c->runner, c->values, c->out.data, NULL, &error), "_end first");
  REFUSED(colorsched_mpi_prepare(c->runner, &c->out, NULL, &error), "_end first");
  run_interior(c);
  end(c);
  REFUSED(colorsched_mpi_exchange_end(c->runner, NULL, &error), "no exchange has begun");
  REQUIRE(same_bits(read_rows(c), expected, BYTES));

  REFUSED(colorsched_mpi_exchange_begin(NULL, COLORSCHED_OK, &other, NULL, &error), "`runner`");
  REFUSED(colorsched_mpi_exchange_test(NULL, NULL, &error), "`runner`");
  REFUSED(colorsched_mpi_exchange_end(NULL, NULL, &error), "`runner`");
}

/* The culprit brings a failure, or else a bad argument. Only its neighbors hear of it. */
static void check_failure(const chain *c, int culprit, bool brought) {
  const colorsched_status status = brought ? COLORSCHED_ERROR_CALLBACK : COLORSCHED_ERROR_INVALID;
  const int distance = abs(c->here.rank - culprit);
  const double *expected = rows_by_one_call(c, 1);
  const long before = n_collectives;
  run_boundary(c);
  run_interior(c);
  if (distance <= 1)
    expected = read_rows(c);
  colorsched_error cause = {-1, -1, -1, status, "my own words"};
  if (distance)
    begin(c);
  else
    REQUIRE(status == colorsched_mpi_exchange_begin(c->runner, brought ? status : COLORSCHED_OK,
                                                    brought ? &c->out : NULL, NULL, &cause));
  if (brought)
    test_until_done(c);
  char blame[32];
  snprintf(blame, sizeof blame, "rank %d failed", culprit);
  if (distance <= 1)
    FAILS(colorsched_mpi_exchange_end(c->runner, NULL, &error), status,
          distance  ? blame
          : brought ? "my own words"
                    : "`out` is NULL");
  else
    end(c);
  REQUIRE(n_collectives == before);
  REQUIRE(same_bits(read_rows(c), expected, BYTES));
}

/* The odd ranks end their exchange, and must get the rows of those that do not. */
static void check_destroy_in_flight(const chain *c) {
  const double *expected = rows_by_one_call(c, 1);
  run_boundary(c);
  run_interior(c);
  begin(c);
  if (c->here.rank % 2)
    end(c);
  else
    expected = read_rows(c);
  colorsched_mpi_runner_destroy(c->runner);
  REQUIRE(same_bits(read_rows(c), expected, BYTES));
}

void test_overlap(world here) {
  for (int variant = 0; variant < 2; variant++) {
    const chain c = make_chain(here, variant);
    check_steps(&c);
    check_who_waits(&c);
    check_misuse(&c);
    for (int culprit = 0; culprit < here.size; culprit++)
      check_failure(&c, culprit, (culprit + variant) % 2);
    check_destroy_in_flight(&c);
    colorsched_device_free(here.device, c.values);
    colorsched_device_free(here.device, c.out.data);
  }
}
