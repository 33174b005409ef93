/* Options that reach past the local runner: the allocator and an ordered plan. */
#include "harness.h"

enum { N_ROWS = 1000, N_VALUES = 3 * N_ROWS };

typedef struct ledger {
  colorsched_device device;
  size_t held;
} ledger;

static void *allocate(void *context, size_t bytes) {
  ledger *book = context;
  void *memory;
  CHECK(colorsched_device_allocate(book->device, bytes, &memory, &error));
  book->held += bytes;
  return memory;
}

static void release(void *context, void *memory, size_t bytes) {
  ledger *book = context;
  colorsched_device_free(book->device, memory);
  book->held -= bytes;
}

/* The rows are so wide that the exchange's buffers and the rows' arrays outweigh all tables. */
static void check_allocator(world here, const int64_t *ids) {
  ledger book = {here.device, 0};
  colorsched_runner_options how = colorsched_runner_defaults();
  how.device = here.device;
  how.width = 100;
  how.threads = 1;
  how.uses = COLORSCHED_USE_SCATTER;
  how.allocate = allocate;
  how.release = release;
  how.allocator_context = &book;
  const size_t bytes = N_ROWS * how.width * sizeof(double);
  colorsched_sets no_elements = colorsched_sets_fixed_i32(0, 1, NULL, N_ROWS);
  colorsched_mpi_runner *runner = mpi_runner(here, plan_with(&no_elements, NULL), ids, how, 0);
  REQUIRE(here.size == 1 || book.held >= (1 + here.size) * bytes);
  colorsched_mpi_runner_destroy(runner);
  REQUIRE(book.held == 0);
  colorsched_mpi_rows *rows;
  colorsched_order_free_options wide = colorsched_order_free_options_defaults();
  wide.device = here.device;
  wide.width = how.width;
  colorsched_mpi_options options = colorsched_mpi_options_defaults();
  options.allocate = allocate;
  options.release = release;
  options.allocator_context = &book;
  CHECK(colorsched_mpi_rows_create(here.comm, N_ROWS, ids, &wide, &options, &rows, &error));
  REQUIRE(book.held >= 3 * bytes);
  colorsched_mpi_rows_destroy(rows);
  REQUIRE(book.held == 0);
}

static int32_t row_of(int rank, int32_t i) { return (int32_t)(mix(1, rank, i) % N_ROWS); }
static double value_of(int rank, int32_t i) { return rough_real(mix(2, rank, i)); }

/* Each rank's serial loop, and then their sums in rank order. */
static void check_ordered(world here, const int64_t *ids) {
  double expected[N_ROWS] = {0};
  for (int rank = 0; rank < here.size; rank++) {
    double own[N_ROWS] = {0};
    for (int32_t i = 0; i < N_VALUES; i++)
      own[row_of(rank, i)] += value_of(rank, i);
    for (int32_t row = 0; row < N_ROWS; row++)
      expected[row] += own[row];
  }
  int32_t indices[N_VALUES];
  double values[N_VALUES];
  for (int32_t i = 0; i < N_VALUES; i++) {
    indices[i] = row_of(here.rank, i);
    values[i] = value_of(here.rank, i);
  }
  colorsched_sets sets = colorsched_sets_fixed_i32(N_VALUES, 1, indices, N_ROWS);
  colorsched_plan_options planning = colorsched_plan_options_defaults();
  planning.method = COLORSCHED_ORDERED;
  colorsched_mpi_runner *runner =
      mpi_runner(here, plan_with(&sets, &planning), ids, colorsched_runner_defaults(), 0);
  double sums[N_ROWS] = {0};
  void *x = upload(here, values, sizeof values);
  void *out = upload(here, sums, sizeof sums);
  CHECK(colorsched_mpi_scatter(runner, x, out, NULL, &error));
  download(here, sums, out, sizeof sums);
  REQUIRE(same_bits(sums, expected, sizeof sums));
  colorsched_device_free(here.device, x);
  colorsched_mpi_runner_destroy(runner);
}

void test_options(world here) {
  int64_t ids[N_ROWS];
  for (int32_t row = 0; row < N_ROWS; row++)
    ids[row] = sparse_id(row);
  check_allocator(here, ids);
  check_ordered(here, ids);
}
