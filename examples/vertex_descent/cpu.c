/* Vertex block descent on an elastic cube: each vertex in turn moves to where the energy of its
 * cells is least, while its neighbors stand still. */
#include "../support/tets.h"

enum { SOLVED_SIDE = 6, COUNTED_SIDE = 20, SWEEPS = 100 };

typedef struct body {
  tet_mesh mesh;
  int32_t *first_cell; /* per vertex, and one more */
  int32_t *cells_of;
  double *shift; /* 3 per vertex */
} body;

static body meshed_cube(int32_t side) {
  tet_mesh mesh = mesh_unit_cube(side);
  body made = {mesh, zeros(mesh.n_nodes + 1, sizeof(int32_t)),
               zeros(4 * mesh.n_cells, sizeof(int32_t)), NULL};
  for (int32_t i = 0; i < 4 * mesh.n_cells; i++)
    made.first_cell[mesh.cells[i]]++;
  for (int32_t vertex = 0; vertex < mesh.n_nodes; vertex++)
    made.first_cell[vertex + 1] += made.first_cell[vertex];
  for (int32_t i = 4 * mesh.n_cells - 1; i >= 0; i--)
    made.cells_of[--made.first_cell[mesh.cells[i]]] = i / 4;
  return made;
}

static colorsched_plan *plan_by_cells(const body *cube) {
  colorsched_sets sets = colorsched_sets_mixed_i32(cube->mesh.n_nodes, cube->first_cell,
                                                   cube->cells_of, cube->mesh.n_cells);
  return plan_by(sets, COLORSCHED_GREEDY);
}

/* For comparison: each vertex lists itself and its neighbors, once for each cell that has them. */
static colorsched_plan *plan_by_neighbors(const body *cube) {
  const tet_mesh mesh = cube->mesh;
  int32_t *first = zeros(mesh.n_nodes + 1, sizeof *first);
  int32_t *neighbors = zeros(16 * mesh.n_cells, sizeof *neighbors);
  for (int32_t vertex = 0; vertex <= mesh.n_nodes; vertex++)
    first[vertex] = 4 * cube->first_cell[vertex];
  for (int32_t i = 0; i < 16 * mesh.n_cells; i++)
    neighbors[i] = mesh.cells[4 * cube->cells_of[i / 4] + i % 4];
  colorsched_sets sets = colorsched_sets_mixed_i32(mesh.n_nodes, first, neighbors, mesh.n_nodes);
  return plan_by(sets, COLORSCHED_GREEDY);
}

static int count_colors(const colorsched_plan *plan) { return (int)schedule_of(plan).n_colors; }

static bool is_on_surface(const body *cube, int32_t vertex) {
  const double *at = cube->mesh.xyz + 3 * vertex;
  return fmin(fmin(at[0], at[1]), at[2]) == 0 || fmax(fmax(at[0], at[1]), at[2]) == 1;
}

/* Adds a cell's force on a vertex, and its 3x3 stiffness there. Both Lame constants are 1. */
static void add_cell(const body *cube, int32_t cell, int32_t vertex, double force[3],
                     double stiffness[3][3]) {
  double gradient[4][3];
  const double volume = shape_gradients(cube->mesh, cell, gradient);
  const int32_t *node = cube->mesh.cells + 4 * cell;
  const double *own =
      gradient[(node[1] == vertex) + 2 * (node[2] == vertex) + 3 * (node[3] == vertex)];
  for (int i = 0; i < 3; i++) {
    for (int corner = 0; corner < 4; corner++) {
      const double *shift = cube->shift + 3 * node[corner];
      const double *other = gradient[corner];
      force[i] -= volume * (shift[i] * dot3(other, own) + other[i] * dot3(shift, own) +
                            own[i] * dot3(shift, other));
    }
    for (int j = 0; j < 3; j++)
      stiffness[i][j] += volume * ((i == j) * dot3(own, own) + 2 * own[i] * own[j]);
  }
}

static double determinant(const double *a, const double *b, const double *c) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
         a[2] * (b[0] * c[1] - b[1] * c[0]);
}

static void descend(const body *cube, int32_t vertex) {
  double force[3] = {0};
  double k[3][3] = {{0}};
  for (int32_t i = cube->first_cell[vertex]; i < cube->first_cell[vertex + 1]; i++)
    add_cell(cube, cube->cells_of[i], vertex, force, k);
  for (int i = 0; i < 3; i++)
    cube->shift[3 * vertex + i] +=
        determinant(force, k[(i + 1) % 3], k[(i + 2) % 3]) / determinant(k[0], k[1], k[2]);
}

static int descend_batch(void *cube, const int32_t *vertices, int32_t n, int thread) {
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    if (!is_on_surface(cube, vertices[i]))
      descend(cube, vertices[i]);
  return 0;
}

/* A uniform strain is in balance, so the inside must follow a surface that is held to one. */
static double *uniform_strain(const body *cube, bool surface_only) {
  static const double strain[3][3] = {{0.1, 0.02, 0}, {-0.03, 0.05, 0.04}, {0.01, 0, -0.08}};
  double *shift = zeros(3 * cube->mesh.n_nodes, sizeof *shift);
  for (int32_t vertex = 0; vertex < cube->mesh.n_nodes; vertex++)
    for (int i = 0; i < 3 && (!surface_only || is_on_surface(cube, vertex)); i++)
      shift[3 * vertex + i] = dot3(strain[i], cube->mesh.xyz + 3 * vertex);
  return shift;
}

int main(void) {
  body cube = meshed_cube(SOLVED_SIDE);
  body serial = cube;
  cube.shift = uniform_strain(&cube, true);
  serial.shift = uniform_strain(&cube, true);
  colorsched_plan *plan = plan_by_cells(&cube);
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    CHECK(colorsched_plan_update(plan, descend_batch, &cube, &error));

  const int32_t n = cube.mesh.n_nodes;
  double distance = largest_difference(cube.shift, uniform_strain(&cube, false), 3 * n);
  expect(distance < 1e-9, "the inside takes the surface's strain, to within %.0e", distance);
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    descend_batch(&serial, schedule_of(plan).elements, n, 0);
  expect(same_bits(cube.shift, serial.shift, sizeof(double[3]) * n),
         "it has the bits of a serial loop in the plan's order");

  body large = meshed_cube(COUNTED_SIDE);
  int by_cells = count_colors(plan_by_cells(&large));
  int by_neighbors = count_colors(plan_by_neighbors(&large));
  expect(2 * by_cells < by_neighbors,
         "%d vertices of %d tetrahedra take %d colors by their cells, and %d by their neighbors",
         large.mesh.n_nodes, large.mesh.n_cells, by_cells, by_neighbors);
  return finish();
}
