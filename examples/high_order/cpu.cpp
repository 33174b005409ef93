// Matrix and right-hand side in one pass. On the CPU, one thread stands for an element's team.
#include "problem.h"

#include <colorsched.hpp>

int main() {
  model mixed = mixed_model(false);
  auto *values = static_cast<double *>(zeros(mixed.info.n_values, sizeof(double)));
  auto *load = static_cast<double *>(zeros(N_DOFS, sizeof(double)));
  CHECK(colorsched::cpu::assemble(mixed.matrix, {values, load}, elastic_element{mixed.kinds},
                                  &error));
  check_assembly(static_cast<const int32_t *>(mixed.pattern.offsets),
                 static_cast<const int32_t *>(mixed.pattern.columns), values, load);
  colorsched_matrix_destroy(mixed.matrix);
  return finish();
}
