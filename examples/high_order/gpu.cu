// Matrix and right-hand side in one pass, with a block per element.
#include "../support/gpu.cuh"
#include "problem.h"

int main() {
  skip_without_gpu();
  model mixed = mixed_model();
  const assemble_element &host = mixed.code;
  const int n_values = host.row_start[N_DOFS];
  const assemble_element code = {to_gpu(host.kind, N_ELEMENTS),
                                 to_gpu(host.first_node, N_ELEMENTS + 1),
                                 to_gpu(host.nodes, host.first_node[N_ELEMENTS]),
                                 to_gpu(host.row_start, N_DOFS + 1),
                                 to_gpu(host.columns, n_values),
                                 gpu_zeros<double>(n_values),
                                 gpu_zeros<double>(N_DOFS)};
  CHECK(colorsched::assemble(team_runner(mixed, COLORSCHED_CUDA), code, nullptr, &error));
  check_assembly(mixed, to_host(code.values, n_values), to_host(code.load, N_DOFS));
  colorsched_matrix_destroy(mixed.matrix);
  return finish();
}
