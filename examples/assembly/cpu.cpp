// Assembly on the CPU's threads, with no nvcc.
#include "problem.h"

#include <colorsched.hpp>

int main() {
  auto [code, n_values, runner] = set_up(COLORSCHED_CPU);
  CHECK(colorsched::cpu::assemble(runner, code, &error));
  check_assembly(code, code.values, code.load);
  return finish();
}
