// A Laplace matrix and its load in one call, with one body for both devices.
#include "../support/tets.h"

#include <colorsched/verify.hpp>
#include <colorsched/views.hpp>

struct laplace_cell {
  tet_mesh mesh;

  HOST_DEVICE void operator()(int cell, colorsched::matrix_adder<double, 4> &add) const {
    double gradient[4][3];
    double volume = shape_gradients(mesh, cell, gradient);
    for (int i = 0; i < 4; i++) {
      for (int j = 0; j < 4; j++)
        add(i, j, volume * dot3(gradient[i], gradient[j]));
      add(i, volume / 4); // to the right-hand side
    }
  }
};

// The loop that this replaces gives the very same bytes. All arrays are on the host.
inline void compare_with_loop(tet_mesh mesh, const int32_t *row_start, const int32_t *columns,
                              const double *values, const double *load) {
  const int n_values = row_start[mesh.n_nodes];
  auto *own_values = static_cast<double *>(zeros(n_values, sizeof(double)));
  auto *own_load = static_cast<double *>(zeros(mesh.n_nodes, sizeof(double)));
  for (int cell = 0; cell < mesh.n_cells; cell++) {
    const int32_t *node = mesh.cells + 4 * cell;
    double gradient[4][3];
    double volume = shape_gradients(mesh, cell, gradient);
    for (int i = 0; i < 4; i++) {
      for (int j = 0; j < 4; j++)
        own_values[colorsched_csr_find(row_start, columns, node[i], node[j])] +=
            volume * dot3(gradient[i], gradient[j]);
      own_load[node[i]] += volume / 4;
    }
  }
  expect(same_bits(values, own_values, n_values * sizeof(double)),
         "all %d values have the serial loop's bits", n_values);
  expect(same_bits(load, own_load, mesh.n_nodes * sizeof(double)), "so has the load");
}
