// A matrix in a format of one's own, ELLPACK, and its load, with one body for both devices. A row's
// k-th value lies at k * n_nodes + row.
#include "../support/tets.h"

#include <algorithm>
#include <colorsched/verify.hpp>
#include <colorsched/views.hpp>

struct assemble_cell {
  tet_mesh mesh;
  const int32_t *row_start, *columns;
  double *values, *load;

  HOST_DEVICE void operator()(int cell, colorsched::assembler<4> &mine) const {
    const int32_t *node = mesh.cells + 4 * cell;
    double gradient[4][3];
    double volume = shape_gradients(mesh, cell, gradient);
    int32_t place[4][4];
    for (int i = 0; i < 16; i++)
      place[i / 4][i % 4] = colorsched_csr_find(row_start, columns, node[i / 4], node[i % 4]) -
                            row_start[node[i / 4]];
    mine.each_corner([&](int row) {
      for (int column = 0; column < 4; column++)
        mine.add(values[place[row][column] * mesh.n_nodes + node[row]],
                 volume * dot3(gradient[row], gradient[column]));
      mine.add(load[node[row]], volume / 4);
    });
  }
};

struct model {
  assemble_cell code;
  colorsched_sets nodes;
  int32_t width; // of the longest row
  colorsched_runner *runner;
};

// Its arrays are on the host.
inline model set_up(colorsched_device device) {
  tet_mesh mesh = mesh_unit_cube(16);
  colorsched_sets nodes = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, mesh.n_nodes);
  colorsched_runner_options how = colorsched_runner_defaults();
  how.device = device;
  colorsched_matrix *matrix;
  colorsched_runner *runner;
  colorsched_csr pattern = colorsched_csr_defaults();

  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.pattern_only = 1;
  CHECK(colorsched_matrix_create(&nodes, nullptr, &options, &matrix, &error));
  CHECK(colorsched_matrix_pattern(matrix, &pattern, &error));
  how.uses = COLORSCHED_USE_ASSEMBLE;
  CHECK(colorsched_runner_create_from_sets(&nodes, nullptr, &how, &runner, &error));

  release_at_finish(
      [](void *held) { colorsched_matrix_destroy(static_cast<colorsched_matrix *>(held)); },
      matrix);
  release_at_finish(
      [](void *held) { colorsched_runner_destroy(static_cast<colorsched_runner *>(held)); },
      runner);
  const auto *row_start = static_cast<const int32_t *>(pattern.offsets);
  int32_t width = 0;
  for (int row = 0; row < mesh.n_nodes; row++)
    width = std::max(width, row_start[row + 1] - row_start[row]);
  return {{mesh, row_start, static_cast<const int32_t *>(pattern.columns),
           static_cast<double *>(zeros(width * mesh.n_nodes, sizeof(double))),
           static_cast<double *>(zeros(mesh.n_nodes, sizeof(double)))},
          nodes,
          width,
          runner};
}

// Checks that `code` writes nothing but the rows of its cell's nodes. `run` hands it to the runner.
template <class Run> void verify(const model &made, const assemble_cell &code, const Run &run) {
  colorsched_written values = colorsched_written_rows(code.values, COLORSCHED_F64, made.width);
  values.component_stride = code.mesh.n_nodes;
  colorsched_written load = colorsched_written_rows(code.load, COLORSCHED_F64, 1);
  CHECK(colorsched::verify_code(made.runner, made.nodes, {values, load}, run, nullptr, &error));
}

// The elements hold u = x + 2y + 3z exactly. So u . K u is its gradient squared, and u . f its
// mean.
inline void check_assembly(const assemble_cell &host, const double *values, const double *load) {
  const double slope[3] = {1, 2, 3};
  auto u = [&](int node) { return dot3(slope, host.mesh.xyz + 3 * node); };
  double energy = 0;
  double mean = 0;
  for (int row = 0; row < host.mesh.n_nodes; row++) {
    mean += u(row) * load[row];
    for (int slot = host.row_start[row]; slot < host.row_start[row + 1]; slot++)
      energy += u(row) * values[(slot - host.row_start[row]) * host.mesh.n_nodes + row] *
                u(host.columns[slot]);
  }
  expect(fabs(energy - 14) < 1e-9, "u . K u is %.9f, of 14", energy);
  expect(fabs(mean - 3) < 1e-9, "u . f is %.9f, of 3", mean);
}
