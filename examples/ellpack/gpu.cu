// Assembly by a runner on the GPU, with a thread per cell.
#include "problem.h"

int main() {
  skip_without_gpu();
  const model made = set_up(COLORSCHED_CUDA);
  const assemble_cell &host = made.code;
  colorsched_runner *runner = made.runner;
  const int n = host.mesh.n_nodes;
  const int n_values = made.width * n;
  assemble_cell code{to_gpu(host.mesh), to_gpu(host.row_start, n + 1),
                     to_gpu(host.columns, host.row_start[n]), gpu_zeros<double>(n_values),
                     gpu_zeros<double>(n)};
  verify(made, code, [&](colorsched_error *error) {
    return colorsched::assemble(runner, code, nullptr, error);
  });
  CHECK(colorsched::assemble(runner, code, nullptr, &error));
  check_assembly(host, to_host(code.values, n_values), to_host(code.load, n));
  return finish();
}
