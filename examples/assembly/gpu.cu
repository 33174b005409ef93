// Assembly on the GPU, with a thread per cell.
#include "problem.h"

int main() {
  skip_without_gpu();
  const tet_mesh host = mesh_unit_cube(16);
  const tet_mesh mesh = to_gpu(host);

  colorsched_sets nodes = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, mesh.n_nodes);
  nodes.device = COLORSCHED_CUDA;
  colorsched_matrix *matrix;
  colorsched_matrix_info info;
  colorsched_csr pattern;
  CHECK(colorsched_matrix_create(&nodes, nullptr, nullptr, &matrix, &error));
  CHECK(colorsched_matrix_describe(matrix, &info, &error));
  CHECK(colorsched_matrix_pattern(matrix, &pattern, &error));

  const int32_t *row_start =
      to_host(static_cast<const int32_t *>(pattern.offsets), info.n_rows + 1);
  const int32_t *columns = to_host(static_cast<const int32_t *>(pattern.columns), info.n_values);
  double *values = gpu_zeros<double>(info.n_values);
  double *load = gpu_zeros<double>(info.n_rows);
  const laplace_cell code{mesh};
  CHECK(colorsched::assemble(matrix, {values, load}, code, nullptr, &error));
  compare_with_loop(host, row_start, columns, to_host(values, info.n_values),
                    to_host(load, info.n_rows));

  auto run = [&](colorsched_error *error) {
    return colorsched::assemble(matrix, {values, load}, colorsched::may_rerun(code), nullptr,
                                error);
  };
  CHECK(colorsched::verify_code(matrix, nodes, {}, run, nullptr, &error));
  CHECK(run(&error));
  compare_with_loop(host, row_start, columns, to_host(values, info.n_values),
                    to_host(load, info.n_rows));
  CHECK(colorsched_matrix_describe(matrix, &info, &error));
  expect(info.recomputed, "the light code ran again for each corner, and stored nothing");
  colorsched_matrix_destroy(matrix);
  return finish();
}
