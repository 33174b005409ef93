/* Linear elasticity (both Lame constants 1) under gravity, on mixed elements whose matrices are
 * 30x30 and 81x81. An element that has its nodes to itself also has their matrix rows and loads, so
 * one plan, made on the nodes, covers both. */
#include "elements.h"

enum {
  N_NODES = LATTICE * LATTICE * LATTICE,
  N_DOFS = 3 * N_NODES,
  N_ELEMENTS = SIDE * SIDE * (1 + 6 * (SIDE - 1)) /* the bottom layer is hexahedra */
};

typedef struct assembly {
  const int32_t *kind;
  const int32_t *first_node, *nodes;
  const int32_t *first_slot, *slots;
  double *values, *load;
} assembly;

/* These two give thread `rank` of `size` its share of an element's work. */
HOST_DEVICE static inline void tabulate(int kind, shape *table, int rank, int size) {
  const int n = nodes_of(kind);
  for (int i = rank; i < n * points_of(kind); i += size)
    table[i] =
        kind == HEXAHEDRON ? hexahedron_shape(i % n, i / n) : tetrahedron_shape(kind, i % n, i / n);
}

HOST_DEVICE static inline void add_element(const assembly *job, int element, const shape *table,
                                           int rank, int size) {
  const int n = nodes_of(job->kind[element]);
  const shape *end = table + n * points_of(job->kind[element]);
  for (int entry = rank; entry < 9 * n * n; entry += size) {
    const int row = entry / (3 * n);
    const int column = entry % (3 * n);
    double sum = 0;
    for (const shape *at = table; at < end; at += n) {
      const double *a = at[row / 3].gradient;
      const double *b = at[column / 3].gradient;
      double shear = row % 3 == column % 3 ? a[0] * b[0] + a[1] * b[1] + a[2] * b[2] : 0;
      sum += at->weight * (a[row % 3] * b[column % 3] + a[column % 3] * b[row % 3] + shear);
    }
    job->values[job->slots[job->first_slot[element] + entry]] += sum;
  }
  for (int node = rank; node < n; node += size)
    for (const shape *at = table; at < end; at += n)
      job->load[3 * job->nodes[job->first_node[element] + node] + 2] -= at->weight * at[node].value;
}

typedef struct model {
  colorsched_sets nodes, slots;
  colorsched_matrix *matrix;
  assembly job;
} model;

static inline model mixed_model(void) {
  int32_t *kinds = (int32_t *)zeros(N_ELEMENTS, sizeof(int32_t));
  int32_t *first = (int32_t *)zeros(N_ELEMENTS + 1, sizeof(int32_t));
  int32_t *listed = (int32_t *)zeros(N_ELEMENTS * MOST_NODES, sizeof(int32_t));
  for (int cube = 0, element = 0; cube < SIDE * SIDE * SIDE; cube++) {
    const int layer = cube / (SIDE * SIDE);
    const int corner = 2 * (cube % SIDE + LATTICE * (cube / SIDE % SIDE + LATTICE * layer));
    for (int part = 0; part < (layer ? 6 : 1); part++, element++) {
      const int kind = kinds[element] = layer ? part : (int)HEXAHEDRON;
      first[element + 1] = first[element] + nodes_of(kind);
      for (int node = 0; node < nodes_of(kind); node++)
        listed[first[element] + node] = corner + node_offset(kind, node);
    }
  }
  colorsched_sets nodes = colorsched_sets_mixed_i32(N_ELEMENTS, first, listed, N_NODES);
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.row_block = options.column_block = 3;
  colorsched_matrix *matrix;
  colorsched_sets slots = colorsched_sets_defaults();
  CHECK(colorsched_matrix_create(&nodes, NULL, &options, &matrix, &error));
  CHECK(colorsched_matrix_slots(matrix, &slots, &error));
  model made = {nodes,
                slots,
                matrix,
                {kinds, first, listed, (const int32_t *)slots.offsets,
                 (const int32_t *)slots.indices, (double *)zeros(slots.n_rows, sizeof(double)),
                 (double *)zeros(N_DOFS, sizeof(double))}};
  return made;
}

/* u = (x^2, xy, yz), which both kinds of element hold exactly. */
static inline double trial_displacement(int dof) {
  const int at[3] = {dof / 3 % LATTICE, dof / 3 / LATTICE % LATTICE, dof / 3 / LATTICE / LATTICE};
  return at[dof % 3 / 2] * at[dof % 3] / (4.0 * SIDE * SIDE);
}

/* By hand, u . K u is the integral of (3x + y)^2 + 10x^2 + 3y^2 + z^2, and u . f that of -yz. */
static inline void check_assembly(const model *made, const double *values, const double *load) {
  colorsched_csr pattern = colorsched_csr_defaults();
  CHECK(colorsched_matrix_pattern(made->matrix, &pattern, &error));
  const int32_t *offsets = (const int32_t *)pattern.offsets;
  const int32_t *columns = (const int32_t *)pattern.columns;
  double energy = 0;
  double work = 0;
  for (int row = 0; row < N_DOFS; row++) {
    work += trial_displacement(row) * load[row];
    for (int slot = offsets[row]; slot < offsets[row + 1]; slot++)
      energy += trial_displacement(row) * values[slot] * trial_displacement(columns[slot]);
  }
  expect(fabs(energy - 9.5) < 1e-10, "u . K u is %.10f, of 9.5", energy);
  expect(fabs(work + 0.25) < 1e-10, "u . f is %.10f, of -0.25", work);
}
