/* A mesh split into wedges, against a serial loop over all of it. Every cell also lists one hub
 * row, and a rank with cells holds some ghost rows that they do not touch. */
#include "harness.h"

enum { SIDE = 6, ARITY = 5, WIDTH = 3, GHOST_SPACING = 17, JUNK = 1000 };

typedef struct part {
  int32_t n_cells;
  int32_t n_rows;
  int32_t *cell; /* the global number of each */
  int32_t *node; /* likewise; the hub follows the mesh's nodes */
  int64_t *ids;
  colorsched_plan *plan;
} part;

static int32_t node_at(tet_mesh mesh, int32_t cell, int corner) {
  return corner < 4 ? mesh.cells[4 * cell + corner] : mesh.n_nodes;
}

/* The wedges meet at the cube's axis, and their faces are as ragged as the cells. */
static int32_t *split(tet_mesh mesh, int n_parts) {
  int32_t *part_of = zeros(mesh.n_cells, sizeof *part_of);
  for (int32_t cell = 0; cell < mesh.n_cells; cell++) {
    const double *at = mesh.xyz + 3 * node_at(mesh, cell, 0);
    part_of[cell] = (int32_t)((atan2(at[1] - 0.5, at[0] - 0.5) / (2 * PI) + 1) * n_parts) % n_parts;
  }
  return part_of;
}

static int32_t local_row(part *mine, int32_t *row_of, int32_t node) {
  if (!row_of[node]) {
    mine->node[mine->n_rows] = node;
    mine->ids[mine->n_rows] = sparse_id(node);
    row_of[node] = ++mine->n_rows;
  }
  return row_of[node] - 1;
}

static part take_part(tet_mesh mesh, const int32_t *part_of, int which) {
  part mine = {.cell = zeros(mesh.n_cells, sizeof(int32_t)),
               .node = zeros(mesh.n_nodes + 1, sizeof(int32_t)),
               .ids = zeros(mesh.n_nodes + 1, sizeof(int64_t))};
  int32_t *row_of = zeros(mesh.n_nodes + 1, sizeof *row_of);
  int32_t *rows = zeros(ARITY * mesh.n_cells, sizeof *rows);
  for (int32_t cell = 0; cell < mesh.n_cells; cell++) {
    if (part_of[cell] != which)
      continue;
    for (int corner = 0; corner < ARITY; corner++)
      rows[ARITY * mine.n_cells + corner] = local_row(&mine, row_of, node_at(mesh, cell, corner));
    mine.cell[mine.n_cells++] = cell;
  }
  for (int32_t node = which; mine.n_cells && node < mesh.n_nodes; node += GHOST_SPACING)
    local_row(&mine, row_of, node);
  colorsched_sets sets = colorsched_sets_fixed_i32(mine.n_cells, ARITY, rows, mine.n_rows);
  mine.plan = plan_with(&sets, NULL);
  return mine;
}

static void store(colorsched_type type, void *array, int64_t i, double value) {
  if (type == COLORSCHED_F64)
    ((double *)array)[i] = value;
  else if (type == COLORSCHED_F32)
    ((float *)array)[i] = (float)value;
  else if (type == COLORSCHED_I32)
    ((int32_t *)array)[i] = (int32_t)value;
  else
    ((int64_t *)array)[i] = (int64_t)value;
}

/* Odd and small, so sums are exact. The first two components keep one sign, so that a wrong
 * identity would win a minimum or a maximum. */
static double whole_value(int64_t entry, int w) {
  double size = (double)(mix(1, entry, w) % 100 * 2 + 1);
  return w == 0 || (w == 2 && entry % 2) ? size : -size;
}

static double held_before(int32_t node, int w) { return whole_value(-1 - node, w); }

static double *serial_loop(tet_mesh mesh, colorsched_runner_options how,
                           double value_of(int64_t entry, int w)) {
  double *out = zeros(WIDTH * (mesh.n_nodes + 1), sizeof *out);
  bool *begun = zeros(mesh.n_nodes + 1, sizeof *begun);
  for (int32_t entry = 0; entry < ARITY * mesh.n_cells; entry++) {
    int32_t node = node_at(mesh, entry / ARITY, entry % ARITY);
    for (int w = 0; w < WIDTH; w++) {
      double value = value_of(entry, w);
      double so_far = begun[node] ? out[WIDTH * node + w] : held_before(node, w);
      out[WIDTH * node + w] = how.replace && !begun[node] ? value
                              : how.op == COLORSCHED_ADD  ? so_far + value
                              : how.op == COLORSCHED_MIN  ? fmin(so_far, value)
                                                          : fmax(so_far, value);
    }
    begun[node] = true;
  }
  return out;
}

/* Returns the rows, packed. Those that other ranks own start as junk. */
static void *scatter(world here, const part *mine, colorsched_runner_options how, int variant,
                     double value_of(int64_t entry, int w)) {
  colorsched_mpi_runner *runner = mpi_runner(here, mine->plan, mine->ids, how, variant);
  const int32_t *owners = described(runner).owners;
  const size_t size = colorsched_type_size(how.type);
  const int32_t n_values = WIDTH * ARITY * mine->n_cells;
  void *values = zeros(n_values + 1, size);
  void *out = zeros(WIDTH * mine->n_rows + 1, size);
  for (int32_t i = 0; i < n_values; i++)
    store(how.type, values, i,
          value_of(ARITY * mine->cell[i / WIDTH / ARITY] + i / WIDTH % ARITY, i % WIDTH));
  for (int32_t i = 0; i < WIDTH * mine->n_rows; i++)
    store(how.type, out, i,
          owners[i / WIDTH] == here.rank ? held_before(mine->node[i / WIDTH], i % WIDTH) : JUNK);

  void *from = upload(here, values, n_values * size);
  void *to = upload(here, out, WIDTH * mine->n_rows * size);
  CHECK(colorsched_mpi_scatter(runner, mine->n_cells ? from : NULL, mine->n_rows ? to : NULL, NULL,
                               &error));
  download(here, out, to, WIDTH * mine->n_rows * size);
  colorsched_device_free(here.device, from);
  colorsched_mpi_runner_destroy(runner);
  return out;
}

static void check_whole_numbers(world here, tet_mesh mesh, const part *mine) {
  colorsched_runner_options how = colorsched_runner_defaults();
  how.width = WIDTH;
  for (int choice = 0; choice < 4 * 3 * 2; choice++) {
    how.type = (colorsched_type)(choice % 4);
    how.op = (colorsched_op)(choice / 4 % 3);
    how.replace = choice / 12;
    how.engine = (colorsched_engine)((choice / 2 + here.rank) % (COLORSCHED_ENGINE_ATOMIC + 1));
    const double *serial = serial_loop(mesh, how, whole_value);
    void *expected = zeros(WIDTH * mine->n_rows + 1, sizeof(double));
    for (int32_t i = 0; i < WIDTH * mine->n_rows; i++)
      store(how.type, expected, i, serial[WIDTH * mine->node[i / WIDTH] + i % WIDTH]);
    REQUIRE(same_bits(scatter(here, mine, how, choice / 3, whole_value), expected,
                      WIDTH * mine->n_rows * colorsched_type_size(how.type)));
  }
}

static double real_value(int64_t entry, int w) { return rough_real(mix(2, entry, w)); }
static double real_size(int64_t entry, int w) { return fabs(real_value(entry, w)); }

static void check_real_numbers(world here, tet_mesh mesh, const part *mine) {
  colorsched_runner_options how = colorsched_runner_defaults();
  how.width = WIDTH;
  how.replace = 1;
  how.threads = 1;
  const double *out = scatter(here, mine, how, 0, real_value);
  world on_cpu = here;
  on_cpu.device = COLORSCHED_CPU;
  how.threads = 2;
  REQUIRE(same_bits(out, scatter(on_cpu, mine, how, 1, real_value),
                    WIDTH * mine->n_rows * sizeof *out));

  const double *serial = serial_loop(mesh, how, real_value);
  const double *sizes = serial_loop(mesh, how, real_size);
  const int n = WIDTH * (mesh.n_nodes + 1);
  double *highest = zeros(n, sizeof *highest);
  for (int i = 0; i < n; i++)
    highest[i] = -INFINITY;
  for (int32_t i = 0; i < WIDTH * mine->n_rows; i++)
    highest[WIDTH * mine->node[i / WIDTH] + i % WIDTH] = out[i];
  MPI_Allreduce(MPI_IN_PLACE, highest, n, MPI_DOUBLE, MPI_MAX, here.comm);
  for (int32_t i = 0; i < WIDTH * mine->n_rows; i++) {
    int32_t at = WIDTH * mine->node[i / WIDTH] + i % WIDTH;
    REQUIRE(fabs(out[i] - serial[at]) <= mesh.n_cells * 0x1p-53 * sizes[at]);
    REQUIRE(out[i] == highest[at]);
  }
}

void test_meshes(world here) {
  tet_mesh mesh = mesh_unit_cube(SIDE);
  for (int n_empty = 0; n_empty < 2 && n_empty < here.size; n_empty++) {
    part mine = take_part(mesh, split(mesh, here.size - n_empty), here.rank - n_empty);
    REQUIRE((mine.n_rows == 0) == (here.rank < n_empty));
    check_whole_numbers(here, mesh, &mine);
    check_real_numbers(here, mesh, &mine);
  }
}
