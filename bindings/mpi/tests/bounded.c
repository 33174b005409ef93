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

void test_bounded(world here) {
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
  colorsched_runner_options how = colorsched_runner_defaults();
  how.bounded = 1;
  colorsched_mpi_runner *runner = mpi_runner(here, plan_with(&sets, NULL), ids, how, 0);
  colorsched_bound bound;
  double *x = upload(here, values, n * sizeof *values);
  double *out = upload(here, sums, sizeof sums);
  CHECK(colorsched_bound_create(here.device, largest, N_VALUES, &bound, &error));
  CHECK(colorsched_bound_round_values(&bound, n, x, NULL, &error));
  CHECK(colorsched_bound_round_sums(&bound, N_ROWS, out, NULL, &error));
  CHECK(colorsched_mpi_scatter(runner, x, out, NULL, &error));
  CHECK(colorsched_bound_status(&bound, NULL, NULL, &error));
  download(here, sums, out, sizeof sums);
  check_sums(sums, bound.tick);
  colorsched_device_free(here.device, x);
  colorsched_bound_destroy(&bound);
  colorsched_mpi_runner_destroy(runner);
}
