// A Laplace matrix and its load in one call, with the bits of the serial loop on either device.
#include "../support/tets.h"

#include <algorithm>
#include <colorsched.hpp>
#include <vector>

// `mesh` and `pattern` lie on the host, and the other two on the device.
static void compare_with_loop(const char *way, tet_mesh mesh,
                              const colorsched::matrix::host_pattern &pattern, const double *values,
                              const double *load) {
  const int32_t *offsets = pattern.offsets.data(), *columns = pattern.columns.data();
  const int n_values = offsets[mesh.n_nodes];
  std::vector<double> serial(n_values), serial_load(mesh.n_nodes);
  for (int cell = 0; cell < mesh.n_cells; cell++) {
    const int32_t *node = mesh.cells + 4 * cell;
    double gradient[4][3];
    double volume = shape_gradients(mesh, cell, gradient);
    for (int i = 0; i < 4; i++) {
      for (int j = 0; j < 4; j++)
        serial[colorsched_csr_find(offsets, columns, node[i], node[j])] +=
            volume * dot3(gradient[i], gradient[j]);
      serial_load[node[i]] += volume / 4;
    }
  }
  bool same = memcmp(to_host(values, n_values), serial.data(), n_values * sizeof(double)) == 0;
  expect(same, "%s: all %d values have the serial loop's bits", way, n_values);
  expect(same_bits(to_host(load, mesh.n_nodes), serial_load.data(), mesh.n_nodes * sizeof(double)),
         "%s: so has the load", way);
}

// With a linear field fixed on the boundary and no load, that same field solves the system.
static void fix_the_boundary(tet_mesh host, tet_mesh mesh) {
  const double slope[3] = {1, 2, 3};
  std::vector<double> field(host.n_nodes);
  std::vector<int32_t> free_nodes(host.cells, host.cells + 4 * host.n_cells);
  for (int32_t &node : free_nodes) {
    const double *point = host.xyz + 3 * node;
    field[node] = dot3(slope, point);
    if (std::any_of(point, point + 3, [](double x) { return fmod(x, 1) == 0; }))
      node = -1;
  }
  const int32_t *dofs = to_device(free_nodes.data(), 4 * host.n_cells);
  const double *fixed_value = to_device(field.data(), host.n_nodes);
  colorsched::matrix matrix(dofs, mesh.n_cells, 4, mesh.n_nodes);
  double *values = device_zeros<double>(matrix.n_values());
  double *load = device_zeros<double>(matrix.n_rows());
  auto code = [=] HOST_DEVICE(int cell, colorsched::matrix_adder<double, 4> &add) {
    double gradient[4][3];
    double volume = shape_gradients(mesh, cell, gradient);
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) {
        double entry = volume * dot3(gradient[i], gradient[j]);
        add(i, j, entry);
        if (dofs[4 * cell + j] < 0)
          add(i, -entry * fixed_value[mesh.cells[4 * cell + j]]);
      }
  };
  matrix.assemble({values, load}, code);

  const auto pattern = matrix.copy_pattern();
  const double *entries = to_host(values, matrix.n_values());
  std::vector<double> product(host.n_nodes);
  for (int row = 0; row < host.n_nodes; row++)
    for (int slot = pattern.offsets[row]; slot < pattern.offsets[row + 1]; slot++)
      product[row] += entries[slot] * field[pattern.columns[slot]];
  double residual = largest_difference(product.data(), to_host(load, host.n_nodes), host.n_nodes);
  expect(residual < 1e-13, "with the boundary fixed, the linear field's residual is %.1e",
         residual);
}

int main() {
  skip_without_device();
  const tet_mesh host = mesh_unit_cube(16);
  const tet_mesh mesh = to_device(host);

  colorsched::matrix matrix(mesh.cells, mesh.n_cells, 4, mesh.n_nodes);
  double *values = device_zeros<double>(matrix.n_values());
  double *load = device_zeros<double>(matrix.n_rows());
  auto code = [=] HOST_DEVICE(int cell, colorsched::matrix_adder<double, 4> &add) {
    double gradient[4][3];
    double volume = shape_gradients(mesh, cell, gradient);
    for (int i = 0; i < 4; i++) {
      for (int j = 0; j < 4; j++)
        add(i, j, volume * dot3(gradient[i], gradient[j]));
      add(i, volume / 4); // to the load
    }
  };
  matrix.assemble({values, load}, code);

  matrix.verify({values, load}, code); // throws on a fault, and leaves the arrays as they were

  auto pattern = matrix.copy_pattern(); // `offsets` and `columns`, as vectors on the host
  compare_with_loop("assembled", host, pattern, values, load);

  values = device_zeros<double>(matrix.n_values());
  load = device_zeros<double>(matrix.n_rows());
  matrix.verify({values, load}, colorsched::may_rerun(code));
  matrix.assemble({values, load}, colorsched::may_rerun(code));
  compare_with_loop("with may_rerun", host, pattern, values, load);
  colorsched_matrix_info info;
  if (device == COLORSCHED_CUDA)
    expect(!colorsched_matrix_describe(matrix.get(), &info, nullptr) && info.recomputed,
           "the light code ran again for each corner, and stored nothing");

  // A pattern of one's own need not be sorted. In this one the columns descend.
  for (int row = 0; row < mesh.n_nodes; row++)
    std::reverse(pattern.columns.begin() + pattern.offsets[row],
                 pattern.columns.begin() + pattern.offsets[row + 1]);
  const int32_t *offsets = to_device(pattern.offsets.data(), mesh.n_nodes + 1);
  const int32_t *columns = to_device(pattern.columns.data(), matrix.n_values());

  colorsched::matrix own(mesh.cells, mesh.n_cells, 4,
                         colorsched::csr(offsets, columns, mesh.n_nodes));
  own.assemble({values, load}, code);
  compare_with_loop("on our own pattern", host, pattern, values, load);

  fix_the_boundary(host, mesh);
  return finish();
}
