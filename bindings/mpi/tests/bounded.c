/* Bounded sums on an MPI runner. Every rank holds every row and takes a random part of the values.
 * The judge adds all of them as whole numbers of ticks. */
#include "harness.h"

enum { N_ROWS = 20, N_VALUES = 600 };
static const double largest = 128;

static int32_t row_of(int32_t value) { return (int32_t)(mix(1, value, 0) % N_ROWS); }
static double value_of(int32_t value) { return rough_real(mix(2, value, 0)); }
static double held_in(int32_t row) { return rough_real(mix(3, row, 0)); }

static void check_sums(const double *sums, double tick) {
  for (int32_t row = 0; row < N_ROWS; row++) {
    int64_t ticks = llrint(held_in(row) / tick);
    for (int32_t value = 0; value < N_VALUES; value++)
      ticks += row_of(value) == row ? llrint(value_of(value) / tick) : 0;
    REQUIRE(sums[row] == (double)ticks * tick);
  }
}

static colorsched_mpi_runner *bounded_runner(world here, int64_t n_rows, const int64_t *ids,
                                             int64_t width) {
  colorsched_sets no_elements = colorsched_sets_fixed_i32(0, 1, NULL, n_rows);
  colorsched_runner_options how = colorsched_runner_defaults();
  how.bounded = 1;
  how.width = width;
  return mpi_runner(here, plan_with(&no_elements, NULL), ids, how, 0);
}

/* A scatter of rounded values stands in for the fused code, which needs C++. */
static void check_exact_sums(world here) {
  int64_t ids[N_ROWS];
  double sums[N_ROWS];
  for (int32_t row = 0; row < N_ROWS; row++) {
    ids[row] = row;
    sums[row] = held_in(row);
  }
  int32_t n = 0;
  int32_t indices[N_VALUES];
  double values[N_VALUES];
  for (int32_t value = 0; value < N_VALUES; value++)
    if ((int)(mix(4, value, 0) % here.size) == here.rank) {
      indices[n] = row_of(value);
      values[n++] = value_of(value);
    }

  colorsched_sets sets = colorsched_sets_fixed_i32(n, 1, indices, N_ROWS);
  colorsched_runner *own = plain_runner(here.device, plan_with(&sets, NULL));
  colorsched_mpi_runner *runner = bounded_runner(here, N_ROWS, ids, 1);
  colorsched_bound bound;
  double *x = upload(here, values, n * sizeof *values);
  double *out = upload(here, sums, sizeof sums);
  CHECK(colorsched_bound_create(here.device, largest, N_VALUES, &bound, &error));
  CHECK(colorsched_bound_round_values(&bound, n, x, NULL, &error));
  CHECK(colorsched_bound_round_sums(&bound, N_ROWS, out, NULL, &error));
  colorsched_array rows = colorsched_array_strided(out, 0, 0);
  CHECK(colorsched_mpi_prepare(runner, &rows, NULL, &error));
  CHECK(colorsched_scatter(own, x, out, NULL, &error));
  CHECK(colorsched_mpi_exchange(runner, colorsched_bound_status(&bound, NULL, NULL, &error), &rows,
                                NULL, &error));
  FAILS(colorsched_mpi_scatter(runner, x, x, NULL, &error), COLORSCHED_ERROR_UNSUPPORTED,
        "`bounded`");
  download(here, sums, out, sizeof sums);
  check_sums(sums, bound.tick);
  colorsched_device_free(here.device, x);
  colorsched_bound_destroy(&bound);
  colorsched_mpi_runner_destroy(runner);
}

/* The first `n_holders` ranks share row 1, and each has its term in the second component. */
static void refuse_terms(world here, int n_holders, const double *terms) {
  if (here.size < n_holders)
    return;
  const bool holds = here.rank < n_holders;
  const int64_t ids[] = {0, holds ? 1 : 2 + here.rank};
  const double held[] = {1, 2, 3, holds ? terms[here.rank] : 0};
  colorsched_mpi_runner *runner = bounded_runner(here, 2, ids, 2);
  colorsched_array out = colorsched_array_strided(upload(here, held, sizeof held), 0, 0);
  FAILS(colorsched_mpi_exchange(runner, COLORSCHED_OK, &out, NULL, &error), COLORSCHED_ERROR_LIMIT,
        "rank 0: the bounded sum in row 1 is not exact");
  CHECK(colorsched_mpi_exchange_begin(runner, COLORSCHED_OK, &out, NULL, &error));
  REQUIRE(colorsched_mpi_exchange_end(runner, NULL, NULL) ==
          (holds ? COLORSCHED_ERROR_LIMIT : COLORSCHED_OK));
  double after[4];
  download(here, after, out.data, sizeof after);
  REQUIRE(!holds || same_bits(after, held, sizeof held));
  colorsched_mpi_runner_destroy(runner);
}

static void refuse_cuda_aware(world here) {
  colorsched_sets nothing = colorsched_sets_fixed_i32(0, 1, NULL, 0);
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_mpi_options options = colorsched_mpi_options_defaults();
  how.bounded = options.cuda_aware = 1;
  colorsched_mpi_runner *runner;
  FAILS(colorsched_mpi_runner_create(here.comm, plan_with(&nothing, NULL), NULL, &how, &options,
                                     &runner, &error),
        COLORSCHED_ERROR_UNSUPPORTED, "`cuda_aware`");
}

/* With a tick of 1, each rank's own sum is within the exact range. */
void test_bounded(world here) {
  check_exact_sums(here);
  refuse_terms(here, 2, (double[]){0x1p53 - 1, 2});
  refuse_terms(here, 3, (double[]){0x1p53 - 1, 2, 1 - 0x1p53}); /* only on the way */
  refuse_terms(here, 2, (double[]){0.1, 1024});                 /* a start off the grid */
  refuse_terms(here, 2, (double[]){1, NAN});                    /* a fault on one rank */
  refuse_terms(here, 2, (double[]){INFINITY, 1});
  refuse_cuda_aware(here);
}
