// Assembly by a runner on the CPU's threads, with no nvcc.
#include "problem.h"

#include <colorsched.hpp>

int main() {
  const model made = set_up(COLORSCHED_CPU);
  auto run = [&](colorsched_error *error) {
    return colorsched::cpu::assemble(made.runner, made.code, error);
  };
  verify(made, made.code, run);
  CHECK(run(&error));
  check_assembly(made.code, made.code.values, made.code.load);
  return finish();
}
