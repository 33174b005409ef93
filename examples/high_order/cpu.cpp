// Matrix and right-hand side in one pass. On the CPU, one thread stands for an element's team.
#include "problem.h"

#include <colorsched.hpp>

int main() {
  model mixed = mixed_model();
  CHECK(colorsched::cpu::assemble(team_runner(mixed, COLORSCHED_CPU), mixed.code, &error));
  check_assembly(mixed, mixed.code.values, mixed.code.load);
  colorsched_matrix_destroy(mixed.matrix);
  return finish();
}
