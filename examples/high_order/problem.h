/* Linear elasticity (both Lame constants 1) under gravity, on mixed elements whose matrices are
 * 30x30 and 81x81. A team that has a node to itself also has its three matrix rows and its load. */
#include "elements.h"

#include <colorsched/views.hpp>

enum {
  N_NODES = LATTICE * LATTICE * LATTICE,
  N_DOFS = 3 * N_NODES,
  N_ELEMENTS = SIDE * SIDE * (1 + 6 * (SIDE - 1)) /* the bottom layer is hexahedra */
};

/* One entry of the element matrix, from the table of `n` shapes at each of `n_points`. */
HOST_DEVICE inline double stiffness(const shape *table, int n, int n_points, int row, int column) {
  double sum = 0;
  for (const shape *at = table; at < table + n * n_points; at += n) {
    const double *a = at[row / 3].gradient;
    const double *b = at[column / 3].gradient;
    double shear = row % 3 == column % 3 ? a[0] * b[0] + a[1] * b[1] + a[2] * b[2] : 0;
    sum += at->weight * (a[row % 3] * b[column % 3] + a[column % 3] * b[row % 3] + shear);
  }
  return sum;
}

#ifdef __CUDA_ARCH__
#define TEAM_MEMORY __shared__
#else
#define TEAM_MEMORY
#endif

struct assemble_element {
  using assembler = colorsched::assembler<MOST_NODES, colorsched::block_team<128>>;
  const int32_t *kind;
  const int32_t *first_node, *nodes;
  const int32_t *row_start, *columns;
  double *values, *load;

  HOST_DEVICE void operator()(int element, assembler &mine) const {
    TEAM_MEMORY shape table[MOST_POINTS * MOST_NODES];
    const int32_t *node = nodes + first_node[element];
    const int n = nodes_of(kind[element]);
    const int n_points = points_of(kind[element]);
    mine.share(n * n_points, [&](int i) {
      table[i] = kind[element] == HEXAHEDRON ? hexahedron_shape(i % n, i / n)
                                             : tetrahedron_shape(kind[element], i % n, i / n);
    });
    mine.sync();
    mine.each_corner([&](int corner) {
      mine.share(9 * n, [&](int i) {
        const int axis = i / (3 * n);
        const int column = i % (3 * n);
        int slot = colorsched_csr_find(row_start, columns, 3 * node[corner] + axis,
                                       3 * node[column / 3] + column % 3);
        mine.add(values[slot], stiffness(table, n, n_points, 3 * corner + axis, column));
      });
      for (int point = 0; mine.rank() == 0 && point < n_points; point++)
        load[3 * node[corner] + 2] -= table[point * n].weight * table[point * n + corner].value;
    });
  }
};

struct model {
  colorsched_sets nodes;
  colorsched_matrix *matrix;
  assemble_element code;
};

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
  options.pattern_only = 1;
  colorsched_matrix *matrix;
  colorsched_csr pattern = colorsched_csr_defaults();
  CHECK(colorsched_matrix_create(&nodes, nullptr, &options, &matrix, &error));
  CHECK(colorsched_matrix_pattern(matrix, &pattern, &error));
  const int32_t *row_start = (const int32_t *)pattern.offsets;
  return {nodes,
          matrix,
          {kinds, first, listed, row_start, (const int32_t *)pattern.columns,
           (double *)zeros(row_start[N_DOFS], sizeof(double)),
           (double *)zeros(N_DOFS, sizeof(double))}};
}

static inline colorsched_runner *team_runner(const model &made, colorsched_device device) {
  colorsched_runner_options how = colorsched_runner_defaults();
  how.device = device;
  how.uses = COLORSCHED_USE_TEAM_ASSEMBLE;
  return runner_with(plan_with(&made.nodes, nullptr), &how);
}

/* u = (x^2, xy, yz), which both kinds of element hold exactly. */
static inline double trial_displacement(int dof) {
  const int at[3] = {dof / 3 % LATTICE, dof / 3 / LATTICE % LATTICE, dof / 3 / LATTICE / LATTICE};
  return at[dof % 3 / 2] * at[dof % 3] / (4.0 * SIDE * SIDE);
}

/* By hand, u . K u is the integral of (3x + y)^2 + 10x^2 + 3y^2 + z^2, and u . f that of -yz. */
static inline void check_assembly(const model &made, const double *values, const double *load) {
  const int32_t *offsets = made.code.row_start;
  const int32_t *columns = made.code.columns;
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
