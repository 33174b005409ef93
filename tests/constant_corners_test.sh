#!/bin/sh
# The check of an adder's corner and component must vanish where they are constants.
[ "${CUDA:-0}" = 1 ] || { echo "skipped: no nvcc"; exit 77; }
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cat >"$folder/code.cu" <<'END'
#include <colorsched.cuh>

colorsched_status run(colorsched_runner *runner, const int *corners, double *out) {
  auto code = [=] __device__(int element, colorsched::adder<double, 4, 3> &add) {
    for (int corner = 0; corner < 4; corner++)
      for (int axis = 0; axis < 3; axis++)
        add(CORNER, axis, corners[element]);
  };
  return colorsched::accumulate(runner, out, code);
}
END
checks_with() {
  "$NVCC" -std=c++17 --extended-lambda -Iinclude -DCORNER="$1" -ptx -o - "$folder/code.cu" |
    grep -c 'vprintf' || true
}
[ "$(checks_with corner)" = 0 ] && [ "$(checks_with 'corners[corner]')" != 0 ]
