// Matrix and right-hand side in one pass, with a block per element.
#include "../support/gpu.cuh"
#include "problem.h"

int main() {
  skip_without_gpu();
  model mixed = mixed_model(true);
  const int64_t n_values = mixed.info.n_values;
  double *values = gpu_zeros<double>(n_values);
  double *load = gpu_zeros<double>(N_DOFS);
  const elastic_element code{to_gpu(mixed.kinds, N_ELEMENTS)};
  CHECK(colorsched::assemble(mixed.matrix, {values, load}, code, nullptr, &error));
  check_assembly(to_host(static_cast<const int32_t *>(mixed.pattern.offsets), N_DOFS + 1),
                 to_host(static_cast<const int32_t *>(mixed.pattern.columns), n_values),
                 to_host(values, n_values), to_host(load, N_DOFS));
  colorsched_matrix_destroy(mixed.matrix);
  return finish();
}
