/* The quick methods, from pairs on the device that change in each step. Every rank holds every row,
 * and the judge is a count over the pairs of all ranks. */
#include "harness.h"

enum { N_ROWS = 50, N_PAIRS = 300, N_ENDS = 2 * N_PAIRS, N_STEPS = 3 };

static int32_t end_of(int rank, int step, int i) { return (int32_t)(mix(rank, step, i) % N_ROWS); }

static colorsched_sets upload_pairs(world here, int step, void *there) {
  int32_t ends[N_ENDS];
  for (int i = 0; i < N_ENDS; i++)
    ends[i] = end_of(here.rank, step, i);
  CHECK(colorsched_device_copy(here.device, there, ends, sizeof ends, NULL, &error));
  colorsched_sets sets = colorsched_sets_fixed_i32(N_PAIRS, 2, there, N_ROWS);
  sets.device = here.device;
  return sets;
}

static void *cleared_rows(world here) {
  return upload(here, (double[N_ROWS]){0}, sizeof(double[N_ROWS]));
}

static void check_counts(world here, int step, void *out) {
  double counts[N_ROWS];
  download(here, counts, out, sizeof counts);
  for (int rank = 0; rank < here.size; rank++)
    for (int i = 0; i < N_ENDS; i++)
      counts[end_of(rank, step, i)]--;
  for (int row = 0; row < N_ROWS; row++)
    REQUIRE(counts[row] == 0);
}

/* Only the last rank asks for a capacity, and all must hear of the refusal. */
static void refuse_capacity(world here, const colorsched_plan *plan, const int64_t *ids) {
  colorsched_runner_options how = colorsched_runner_defaults();
  how.max_elements = here.rank == here.size - 1 ? N_PAIRS : 0;
  colorsched_mpi_runner *runner;
  FAILS(colorsched_mpi_runner_create(here.comm, plan, ids, &how, NULL, &runner, &error),
        COLORSCHED_ERROR_UNSUPPORTED, "an MPI runner takes no `max_elements`");
}

static void check_method(world here, colorsched_method method, const int64_t *ids, const void *ones,
                         void *ends) {
  colorsched_sets sets = upload_pairs(here, 0, ends);
  colorsched_plan_options planning = colorsched_plan_options_defaults();
  planning.method = method;
  const colorsched_plan *plan = plan_with(&sets, &planning);
  refuse_capacity(here, plan, ids);
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_mpi_runner *runner = mpi_runner(here, plan, ids, how, 0);
  void *out = cleared_rows(here);
  CHECK(colorsched_mpi_scatter(runner, ones, out, NULL, &error));
  check_counts(here, 0, out);

  how.device = here.device;
  how.uses = COLORSCHED_USE_SCATTER;
  how.max_elements = N_PAIRS;
  colorsched_runner *changing;
  CHECK(colorsched_runner_create_from_sets(&sets, &planning, &how, &changing, &error));
  for (int step = 1; step <= N_STEPS; step++) {
    sets = upload_pairs(here, step, ends);
    colorsched_array rows = colorsched_array_strided(cleared_rows(here), 0, 0);
    CHECK(colorsched_runner_replan(changing, &sets, NULL, &error));
    CHECK(colorsched_mpi_prepare(runner, &rows, NULL, &error));
    CHECK(colorsched_scatter(changing, ones, rows.data, NULL, &error));
    CHECK(colorsched_mpi_exchange(runner, COLORSCHED_OK, &rows, NULL, &error));
    check_counts(here, step, rows.data);
  }
  colorsched_runner_destroy(changing);
  colorsched_mpi_runner_destroy(runner);
}

void test_quick(world here) {
  int64_t ids[N_ROWS];
  double values[N_ENDS];
  for (int row = 0; row < N_ROWS; row++)
    ids[row] = sparse_id(row);
  for (int i = 0; i < N_ENDS; i++)
    values[i] = 1;
  void *ones = upload(here, values, sizeof values);
  void *ends;
  CHECK(colorsched_device_allocate(here.device, sizeof(int32_t[N_ENDS]), &ends, &error));
  check_method(here, COLORSCHED_QUICK, ids, ones, ends);
  check_method(here, COLORSCHED_QUICK_FLAT, ids, ones, ends);
  colorsched_device_free(here.device, ones);
  colorsched_device_free(here.device, ends);
}
