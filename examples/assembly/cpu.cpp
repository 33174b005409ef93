// Assembly on the CPU's threads, with no nvcc.
#include "problem.h"

#include <colorsched.hpp>
#include <vector>

int main() {
  const tet_mesh mesh = mesh_unit_cube(16);
  colorsched_sets nodes = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, mesh.n_nodes);
  colorsched_matrix *matrix;
  colorsched_matrix_info info;
  colorsched_csr pattern;
  CHECK(colorsched_matrix_create(&nodes, nullptr, nullptr, &matrix, &error));
  CHECK(colorsched_matrix_describe(matrix, &info, &error));
  CHECK(colorsched_matrix_pattern(matrix, &pattern, &error));

  std::vector<double> values(info.n_values);
  std::vector<double> load(info.n_rows);
  CHECK(
      colorsched::cpu::assemble(matrix, {values.data(), load.data()}, laplace_cell{mesh}, &error));

  compare_with_loop(mesh, static_cast<const int32_t *>(pattern.offsets),
                    static_cast<const int32_t *>(pattern.columns), values.data(), load.data());
  colorsched_matrix_destroy(matrix);
  return finish();
}
