/* mpiexec -n N mpi_poisson [--device cpu|cuda] [--shuffle]
 *
 * Poisson's equation on tetrahedra, by conjugate gradients with no matrix. All its sums are
 * order-free, so the solution has one checksum for any number of ranks, order of cells and device.
 * The host computes the cells' values and the vectors, and the device sums them. */
#include "../../examples/support/tets.h"

#include <colorsched_mpi.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SIDE = 12, MOST_STEPS = 200 };

/* One rank's cells. Its rows are their nodes, but for those on the surface, where u is 0. */
typedef struct part {
  tet_mesh mesh;
  int32_t n_rows;
  int32_t *corners; /* 4 rows per cell, with -1 on the surface */
  int64_t *nodes;   /* per row, which makes them its global id */
  double *values;   /* per corner */
  colorsched_device device;
  colorsched_mpi_rows *rows;
  void *on_device[3]; /* for the corners, and for two arrays of reals */
} part;

static double arch(double x) { return 4 * x * (1 - x); }
static double exact(const double *at) { return arch(at[0]) * arch(at[1]) * arch(at[2]); }

static double source(const double *at) {
  return 8 * (arch(at[0]) * arch(at[1]) + arch(at[1]) * arch(at[2]) + arch(at[2]) * arch(at[0]));
}

static void shuffle_cells(tet_mesh mesh) {
  for (int32_t cell = mesh.n_cells - 1; cell > 0; cell--)
    for (int32_t other = random_below(cell + 1), corner = 0; corner < 4; corner++) {
      const int32_t node = mesh.cells[4 * cell + corner];
      mesh.cells[4 * cell + corner] = mesh.cells[4 * other + corner];
      mesh.cells[4 * other + corner] = node;
    }
}

/* Takes a run of the cells, and numbers their nodes as they appear. */
static part take_part(tet_mesh mesh, int rank, int n_ranks) {
  const int32_t first = mesh.n_cells * rank / n_ranks;
  mesh.n_cells = mesh.n_cells * (rank + 1) / n_ranks - first;
  mesh.cells += 4 * first;
  part mine = {.mesh = mesh,
               .corners = zeros(4 * mesh.n_cells + 1, sizeof(int32_t)),
               .nodes = zeros(mesh.n_nodes, sizeof(int64_t)),
               .values = zeros(4 * mesh.n_cells + 1, sizeof(double))};
  int32_t *row_from_1 = zeros(mesh.n_nodes, sizeof *row_from_1);
  for (int32_t i = 0; i < 4 * mesh.n_cells; i++) {
    const int32_t node = mesh.cells[i];
    if (!row_from_1[node] && exact(mesh.xyz + 3 * node) > 0) {
      mine.nodes[mine.n_rows++] = node;
      row_from_1[node] = mine.n_rows;
    }
    mine.corners[i] = row_from_1[node] - 1;
  }
  return mine;
}

static void copy(const part *mine, void *to, const void *from, size_t bytes) {
  CHECK(colorsched_device_copy(mine->device, to, from, bytes, NULL, &error));
}

static void connect_part(MPI_Comm comm, part *mine, colorsched_device device) {
  const size_t n_corners = 4 * (size_t)mine->mesh.n_cells;
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = mine->device = device;
  how.replace = 1;
  CHECK(
      colorsched_mpi_rows_create(comm, mine->n_rows, mine->nodes, &how, NULL, &mine->rows, &error));
  for (int i = 0; i < 3; i++)
    CHECK(colorsched_device_allocate(device, n_corners * sizeof(double), &mine->on_device[i],
                                     &error));
  copy(mine, mine->on_device[0], mine->corners, n_corners * sizeof(int32_t));
}

static void sum_corners(const part *mine, double *sums) {
  void *values = mine->on_device[1];
  void *out = mine->on_device[2];
  colorsched_sets sets =
      colorsched_sets_fixed_i32(mine->mesh.n_cells, 4, mine->on_device[0], mine->n_rows);
  sets.device = mine->device;
  copy(mine, values, mine->values, mine->mesh.n_cells * sizeof(double[4]));
  CHECK(colorsched_mpi_order_free_scatter(mine->rows, &sets, values, out, NULL, &error));
  copy(mine, sums, out, mine->n_rows * sizeof *sums);
}

static const void *staged(const part *mine, int place, const double *vector) {
  copy(mine, mine->on_device[place], vector, mine->n_rows * sizeof *vector);
  return mine->on_device[place];
}

static double dot(const part *mine, const double *a, const double *b) {
  const void *x = staged(mine, 1, a);
  const void *y = a == b ? x : staged(mine, 2, b);
  double result;
  CHECK(colorsched_mpi_dot(mine->rows, x, y, &result, NULL, &error));
  return result;
}

static void find_load(const part *mine, double *load) {
  for (int32_t cell = 0; cell < mine->mesh.n_cells; cell++) {
    double gradient[4][3];
    const double volume = shape_gradients(mine->mesh, cell, gradient);
    for (int32_t i = 4 * cell; i < 4 * cell + 4; i++)
      mine->values[i] = volume / 4 * source(mine->mesh.xyz + 3 * mine->mesh.cells[i]);
  }
  sum_corners(mine, load);
}

static void apply_stiffness(const part *mine, const double *u, double *result) {
  for (int32_t cell = 0; cell < mine->mesh.n_cells; cell++) {
    const int32_t *row = mine->corners + 4 * cell;
    double gradient[4][3];
    double slope[3] = {0};
    const double volume = shape_gradients(mine->mesh, cell, gradient);
    for (int corner = 0; corner < 4; corner++)
      for (int axis = 0; axis < 3 && row[corner] >= 0; axis++)
        slope[axis] += u[row[corner]] * gradient[corner][axis];
    for (int corner = 0; corner < 4; corner++)
      mine->values[4 * cell + corner] = volume * dot3(gradient[corner], slope);
  }
  sum_corners(mine, result);
}

/* Returns the number of steps. */
static int solve(const part *mine, double *u) {
  double *residual = zeros(mine->n_rows + 1, sizeof *residual);
  double *direction = zeros(mine->n_rows + 1, sizeof *direction);
  double *product = zeros(mine->n_rows + 1, sizeof *product);
  find_load(mine, residual);
  const double first = dot(mine, residual, residual);
  double last = first;
  double now = first;
  int step = 0;
  for (; step < MOST_STEPS && now > 1e-16 * first; step++) {
    for (int32_t row = 0; row < mine->n_rows; row++)
      direction[row] = residual[row] + now / last * direction[row];
    apply_stiffness(mine, direction, product);
    const double length = now / dot(mine, direction, product);
    for (int32_t row = 0; row < mine->n_rows; row++) {
      u[row] += length * direction[row];
      residual[row] -= length * product[row];
    }
    last = now;
    now = dot(mine, residual, residual);
  }
  return step;
}

static void solve_and_check(MPI_Comm comm, int rank, const part *mine) {
  double *u = zeros(mine->n_rows + 1, sizeof *u);
  double *errors = zeros(mine->n_rows + 1, sizeof *errors);
  const int n_steps = solve(mine, u);
  uint64_t checksum = 0;
  for (int32_t row = 0; row < mine->n_rows; row++) {
    errors[row] = fabs(u[row] - exact(mine->mesh.xyz + 3 * mine->nodes[row]));
    if (colorsched_mpi_rows_owners(mine->rows)[row] == rank)
      checksum += XXH64(&u[row], sizeof *u, mine->nodes[row]);
  }
  MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, comm);
  const void *x = staged(mine, 1, errors);
  double worst;
  int64_t node;
  CHECK(colorsched_mpi_reduce(mine->rows, COLORSCHED_MAX, x, &worst, &node, NULL, &error));
  if (rank == 0)
    expect(n_steps < MOST_STEPS && worst < 3.0 / (SIDE * SIDE),
           "after %d steps the largest error is %.3g, at node %lld; checksum %016llx", n_steps,
           worst, (long long)node, (unsigned long long)checksum);
}

int main(int argc, char **argv) {
  const char *device = "cpu";
  tet_mesh mesh = mesh_unit_cube(SIDE);
  for (int i = 1; i < argc && *device; i++)
    if (!strcmp(argv[i], "--shuffle"))
      shuffle_cells(mesh);
    else
      device = !strcmp(argv[i], "--device") && i + 1 < argc ? argv[++i] : "";
  if (strcmp(device, "cpu") != 0 && strcmp(device, "cuda") != 0)
    stop(__FILE__, __LINE__, "usage: mpi_poisson [--device cpu|cuda] [--shuffle]");

  int provided;
  int rank;
  int n_ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
  part mine = take_part(mesh, rank, n_ranks);
  connect_part(MPI_COMM_WORLD, &mine, strcmp(device, "cuda") ? COLORSCHED_CPU : COLORSCHED_CUDA);
  solve_and_check(MPI_COMM_WORLD, rank, &mine);
  for (int i = 0; i < 3; i++)
    colorsched_device_free(mine.device, mine.on_device[i]);
  colorsched_mpi_rows_destroy(mine.rows);
  MPI_Finalize();
  return finish();
}
