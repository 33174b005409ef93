// A runner assembles a matrix in a format of one's own, ELLPACK, and its load. A row's k-th value
// lies at k * n_nodes + row.
#include "../support/tets.h"

#include <algorithm>

// The elements hold u = x + 2y + 3z exactly. So u . K u is its gradient squared, and u . f its
// mean.
static void check_assembly(tet_mesh mesh, const colorsched::matrix::host_pattern &pattern,
                           const double *values, const double *load) {
  const double slope[3] = {1, 2, 3};
  auto u = [&](int node) { return dot3(slope, mesh.xyz + 3 * node); };
  double energy = 0;
  double mean = 0;
  for (int row = 0; row < mesh.n_nodes; row++) {
    mean += u(row) * load[row];
    for (int k = 0, first = pattern.offsets[row]; first + k < pattern.offsets[row + 1]; k++)
      energy += u(row) * values[k * mesh.n_nodes + row] * u(pattern.columns[first + k]);
  }
  expect(fabs(energy - 14) < 1e-9, "u . K u is %.9f, of 14", energy);
  expect(fabs(mean - 3) < 1e-9, "u . f is %.9f, of 3", mean);
}

int main() {
  skip_without_device();
  const tet_mesh host = mesh_unit_cube(16);
  const tet_mesh mesh = to_device(host);
  const int n = mesh.n_nodes;
  colorsched_sets nodes = colorsched::fixed_sets(host.cells, mesh.n_cells, 4, n);
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.pattern_only = 1;
  const auto pattern = colorsched::matrix(nodes, options).copy_pattern();
  int width = 0; // of the longest row
  for (int row = 0; row < n; row++)
    width = std::max(width, pattern.offsets[row + 1] - pattern.offsets[row]);
  const int32_t *offsets = to_device(pattern.offsets.data(), n + 1);
  const int32_t *columns = to_device(pattern.columns.data(), pattern.offsets[n]);
  double *values = device_zeros<double>(width * n);
  double *load = device_zeros<double>(n);

  colorsched_runner_options how = colorsched_runner_defaults();
  how.device = device;
  how.uses = COLORSCHED_USE_ASSEMBLE;
  colorsched_runner *runner;
  CHECK(colorsched_runner_create_from_sets(&nodes, nullptr, &how, &runner, &error));

  auto code = [=] HOST_DEVICE(int cell, colorsched::assembler<4> &mine) {
    const int32_t *node = mesh.cells + 4 * cell;
    double gradient[4][3];
    double volume = shape_gradients(mesh, cell, gradient);
    int32_t place[4][4];
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++)
        place[i][j] = colorsched_csr_find(offsets, columns, node[i], node[j]) - offsets[node[i]];
    mine.each_corner([&](int i) {
      for (int j = 0; j < 4; j++)
        mine.add(values[place[i][j] * n + node[i]], volume * dot3(gradient[i], gradient[j]));
      mine.add(load[node[i]], volume / 4);
    });
  };
  auto assemble = [&](colorsched_error *error) {
#ifdef __CUDACC__
    return colorsched::assemble(runner, code, nullptr, error);
#else
    return colorsched::cpu::assemble(runner, code, error);
#endif
  };

  // Checks that the code writes nothing but the rows of its cell's nodes.
  colorsched_written rows = colorsched_written_rows(values, COLORSCHED_F64, width);
  rows.component_stride = n;
  colorsched_written rhs = colorsched_written_rows(load, COLORSCHED_F64, 1);
  CHECK(colorsched::verify_code(runner, nodes, {rows, rhs}, assemble, nullptr, &error));

  CHECK(assemble(&error));
  check_assembly(host, pattern, to_host(values, width * n), to_host(load, n));
  colorsched_runner_destroy(runner);
  return finish();
}
