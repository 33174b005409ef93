/* A free elastic cube rings for 1,000 explicit steps. With density 1, Young's modulus 1 and
 * Poisson's ratio 0, the displacement along x is cos(pi x) cos(pi t). */
#include "../support/tets.h"

enum { SIDE = 8 };
#define TIME_STEP 0.00225

/* TEST_SEEDS shortens the tests for compute-sanitizer, which takes long over each step. */
static inline int n_steps(void) { return getenv("TEST_SEEDS") ? 25 : 1000; }

typedef struct body {
  tet_mesh mesh;
  double *mass;
  double *displacement, *velocity; /* 3 per node */
  double *force[3];                /* fx, fy and fz are arrays of their own */
} body;

static inline body stretched_body(tet_mesh mesh) {
  body made = {mesh, NULL, NULL, NULL, {NULL, NULL, NULL}};
  made.mass = (double *)zeros(mesh.n_nodes, sizeof(double));
  made.displacement = (double *)zeros(3 * mesh.n_nodes, sizeof(double));
  made.velocity = (double *)zeros(3 * mesh.n_nodes, sizeof(double));
  for (int axis = 0; axis < 3; axis++)
    made.force[axis] = (double *)zeros(mesh.n_nodes, sizeof(double));
  for (int node = 0; node < mesh.n_nodes; node++)
    made.displacement[3 * node] = cos(PI * mesh.xyz[3 * node]);
  double gradient[4][3];
  for (int i = 0; i < 4 * mesh.n_cells; i++)
    made.mass[mesh.cells[i]] += shape_gradients(mesh, i / 4, gradient) / 4;
  return made;
}

HOST_DEVICE static inline void cell_forces(const body *solid, int cell, double force[4][3]) {
  double gradient[4][3];
  double volume = shape_gradients(solid->mesh, cell, gradient);
  double stress[3][3] = {{0}};
  for (int corner = 0; corner < 4; corner++) {
    const double *u = solid->displacement + 3 * solid->mesh.cells[4 * cell + corner];
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++)
        stress[i][j] += (u[i] * gradient[corner][j] + u[j] * gradient[corner][i]) / 2;
  }
  for (int corner = 0; corner < 4; corner++)
    for (int axis = 0; axis < 3; axis++)
      force[corner][axis] = -volume * dot3(stress[axis], gradient[corner]);
}

HOST_DEVICE static inline void move_node(const body *solid, int node) {
  for (int axis = 0; axis < 3; axis++) {
    solid->velocity[3 * node + axis] += TIME_STEP * solid->force[axis][node] / solid->mass[node];
    solid->displacement[3 * node + axis] += TIME_STEP * solid->velocity[3 * node + axis];
  }
}

static inline double distance_from_wave(tet_mesh mesh, const double *displacement) {
  double *wave = (double *)zeros(3 * mesh.n_nodes, sizeof *wave);
  for (int node = 0; node < mesh.n_nodes; node++)
    wave[3 * node] = cos(PI * mesh.xyz[3 * node]) * cos(PI * n_steps() * TIME_STEP);
  return largest_difference(displacement, wave, 3 * mesh.n_nodes);
}

/* Takes the last displacements of two runs, and of two more with atomics, all on the host. */
static inline void check_runs(tet_mesh mesh, const double *const last[4]) {
  const int n = 3 * mesh.n_nodes;
  double distance = distance_from_wave(mesh, last[0]);
  expect(distance < 0.1, "after %d steps, within %.3f of the exact wave", n_steps(), distance);
  expect(same_bits(last[0], last[1], n * sizeof(double)), "a second run ends with the same bits");
  expect(largest_difference(last[0], last[2], n) < 1e-10, "atomics agree");
  printf("two atomic runs drift %.1e apart\n", largest_difference(last[2], last[3], n));
}
