// Linear elasticity (both Lame constants 1) under gravity, on mixed elements whose matrices are
// 30x30 and 81x81. On a GPU a block of threads shares each; on the CPU one thread stands for it.
#include "../support/device.hpp"
#include "elements.h"

enum {
  N_NODES = LATTICE * LATTICE * LATTICE,
  N_DOFS = 3 * N_NODES,
  N_ELEMENTS = SIDE * SIDE * (1 + 6 * (SIDE - 1)) // the bottom layer is hexahedra
};

// One entry of the element matrix, from the table of `n` shapes at each of `n_points`.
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

struct elastic_element {
  using adder =
      colorsched::matrix_adder<double, 3 * MOST_NODES, 3 * MOST_NODES, colorsched::block_team<128>>;
  static constexpr bool host_device = true; // or under nvcc it would serve the GPU alone
  const int32_t *kind;

  HOST_DEVICE void operator()(int element, adder &add) const {
    TEAM_MEMORY shape table[MOST_POINTS * MOST_NODES];
    const int n = nodes_of(kind[element]);
    const int n_points = points_of(kind[element]);
    add.share(n * n_points, [&](int i) {
      table[i] = kind[element] == HEXAHEDRON ? hexahedron_shape(i % n, i / n)
                                             : tetrahedron_shape(kind[element], i % n, i / n);
    });
    add.sync();
    add.share(9 * n * n, [&](int i) {
      add(i / (3 * n), i % (3 * n), stiffness(table, n, n_points, i / (3 * n), i % (3 * n)));
    });
    add.share(n, [&](int node) {
      for (int point = 0; point < n_points; point++)
        add(3 * node + 2, -table[point * n].weight * table[point * n + node].value);
    });
  }
};

// Also fills in each element's kind.
static colorsched_sets mixed_mesh(int32_t *kinds) {
  auto *first = host_zeros<int32_t>(N_ELEMENTS + 1);
  auto *listed = host_zeros<int32_t>(N_ELEMENTS * MOST_NODES);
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
  return colorsched::mixed_sets(first, listed, N_ELEMENTS, N_NODES);
}

// u = (x^2, xy, yz), which both kinds of element hold exactly.
static double trial_displacement(int dof) {
  const int at[3] = {dof / 3 % LATTICE, dof / 3 / LATTICE % LATTICE, dof / 3 / LATTICE / LATTICE};
  const int product = at[dof % 3 / 2] * at[dof % 3];
  return product / (4.0 * SIDE * SIDE);
}

// By hand, u . K u is the integral of (3x + y)^2 + 10x^2 + 3y^2 + z^2, and u . f that of -yz.
static void check_assembly(const colorsched::matrix &matrix, const double *values,
                           const double *load) {
  const auto [offsets, columns] = matrix.copy_pattern();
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

int main() {
  skip_without_device();
  int32_t kinds[N_ELEMENTS];
  colorsched::matrix matrix(mixed_mesh(kinds), 3);
  double *values = device_zeros<double>(matrix.n_values());
  double *load = device_zeros<double>(matrix.n_rows());
  matrix.assemble({values, load}, elastic_element{to_device(kinds, N_ELEMENTS)});
  check_assembly(matrix, to_host(values, matrix.n_values()), to_host(load, matrix.n_rows()));
  return finish();
}
