/* The lumped mass of a cube of hexahedra, cut into a slab per rank. Each rank makes only its own
 * slab, and computes its cells' contributions as they are needed: once with the exchange after all
 * the cells, and once with the interior cells running while the messages travel. */
#include "../../examples/support/example.h"

#include <colorsched_mpi.h>

enum { SIDE = 24, LINE = SIDE + 1, LAYER = LINE * LINE };

typedef struct slab {
  int32_t n_cells;
  int32_t n_nodes;
  int32_t *cells;
  int64_t *global_ids;
} slab;

static slab make_slab(int rank, int n_ranks) {
  const int32_t bottom = SIDE * rank / n_ranks;
  const int32_t height = SIDE * (rank + 1) / n_ranks - bottom;
  slab mine = {SIDE * SIDE * height, LAYER * (height + 1), NULL, NULL};
  mine.cells = zeros(8 * mine.n_cells + 1, sizeof *mine.cells);
  mine.global_ids = zeros(mine.n_nodes, sizeof *mine.global_ids);
  for (int32_t cell = 0; cell < mine.n_cells; cell++)
    for (int corner = 0; corner < 8; corner++)
      mine.cells[8 * cell + corner] = cell % SIDE + corner % 2 +
                                      LINE * (cell / SIDE % SIDE + corner / 2 % 2) +
                                      LAYER * (cell / SIDE / SIDE + corner / 4);
  for (int32_t node = 0; node < mine.n_nodes; node++)
    mine.global_ids[node] = (int64_t)LAYER * bottom + node;
  return mine;
}

static int fill_masses(void *context, const int32_t *cells, int32_t n, void *values, int thread) {
  (void)context, (void)cells, (void)thread;
  for (int32_t i = 0; i < 8 * n; i++)
    ((double *)values)[i] = 1.0 / 8;
  return 0;
}

static double exact_mass(int64_t id) {
  return (id % LINE % SIDE ? 1 : 0.5) * (id / LINE % LINE % SIDE ? 1 : 0.5) *
         (id / LAYER % SIDE ? 1 : 0.5);
}

static void add_then_exchange(colorsched_mpi_runner *runner, colorsched_mpi_runner_info info,
                              colorsched_array out) {
  colorsched_error failure;
  colorsched_status status = colorsched_mpi_prepare(runner, &out, NULL, &failure);
  if (!status)
    status = colorsched_accumulate(info.local, fill_masses, NULL, &out, &failure);
  if (colorsched_mpi_exchange(runner, status, &out, NULL, &failure))
    stop(__FILE__, __LINE__, failure.message);
}

/* A plan for some of the slab's cells, on all of its nodes. */
static colorsched_plan *plan_for(slab mine, const int32_t *chosen, int64_t n) {
  int32_t *cells = zeros(8 * n + 1, sizeof *cells);
  for (int64_t i = 0; i < 8 * n; i++)
    cells[i] = mine.cells[8 * chosen[i / 8] + i % 8];
  colorsched_sets sets = colorsched_sets_fixed_i32(n, 8, cells, mine.n_nodes);
  colorsched_plan *plan;
  CHECK(colorsched_plan_create(&sets, NULL, &plan, &error));
  return plan;
}

static void add_while_exchanging(colorsched_mpi_runner *runner, slab mine, colorsched_sets sets,
                                 colorsched_output out) {
  int32_t *order = zeros(mine.n_cells + 1, sizeof *order);
  int64_t n_boundary;
  CHECK(colorsched_mpi_split_elements(runner, &sets, order, &n_boundary, &error));
  colorsched_plan *boundary = plan_for(mine, order, n_boundary);
  colorsched_plan *interior = plan_for(mine, order + n_boundary, mine.n_cells - n_boundary);

  /* A solver would do this much in each step. */
  CHECK(colorsched_mpi_prepare(runner, &out.rows, NULL, &error));
  CHECK(colorsched_plan_accumulate(boundary, &out, fill_masses, NULL, &error));
  CHECK(colorsched_mpi_exchange_begin(runner, COLORSCHED_OK, &out.rows, NULL, &error));
  CHECK(colorsched_plan_accumulate(interior, &out, fill_masses, NULL, &error));
  CHECK(colorsched_mpi_exchange_end(runner, NULL, &error));

  colorsched_plan_destroy(boundary);
  colorsched_plan_destroy(interior);
}

static void lump_masses(MPI_Comm comm, int rank, slab mine) {
  colorsched_sets sets = colorsched_sets_fixed_i32(mine.n_cells, 8, mine.cells, mine.n_nodes);
  colorsched_plan *plan;
  colorsched_mpi_runner *runner;
  colorsched_mpi_runner_info info = colorsched_mpi_runner_info_defaults();
  CHECK(colorsched_mpi_agree(comm, colorsched_plan_create(&sets, NULL, &plan, &error), &error));
  CHECK(colorsched_mpi_runner_create(comm, plan, mine.global_ids, NULL, NULL, &runner, &error));
  CHECK(colorsched_mpi_runner_describe(runner, &info, &error));

  double *mass = zeros(mine.n_nodes, sizeof *mass);
  double *overlapped = zeros(mine.n_nodes, sizeof *overlapped);
  add_then_exchange(runner, info, colorsched_array_strided(mass, 0, 0));
  add_while_exchanging(runner, mine, sets, colorsched_output_f64(overlapped, 1));

  double total = 0;
  int n_wrong = 0;
  for (int32_t node = 0; node < mine.n_nodes; node++) {
    total += info.owners[node] == rank ? mass[node] : 0;
    n_wrong += mass[node] != exact_mass(mine.global_ids[node]) || overlapped[node] != mass[node];
  }
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, comm);
  expect(!n_wrong && total == SIDE * SIDE * SIDE,
         "rank %d has its nodes' masses both ways, of %g in all; it sent %lld bytes", rank, total,
         (long long)info.sent_bytes);
  colorsched_mpi_runner_destroy(runner);
  colorsched_plan_destroy(plan);
}

int main(int argc, char **argv) {
  int provided;
  int rank;
  int n_ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
  lump_masses(MPI_COMM_WORLD, rank, make_slab(rank, n_ranks));
  MPI_Finalize();
  return finish();
}
