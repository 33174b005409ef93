#!/bin/sh
# A kernel may start early only if its source was compiled with the wait. Under -dlto a kernel
# can claim a later architecture than that.
[ "${CUDA:-0}" = 1 ] || { echo "skipped: no nvcc"; exit 77; }
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cat >"$folder/main.cu" <<'END'
#include <colorsched/detail/hardware.cuh>
#include <cstdio>

int main() {
  cudaFuncAttributes kernel{};
  for (kernel.ptxVersion = 80; kernel.ptxVersion <= 90; kernel.ptxVersion += 10)
    printf("%d", colorsched::detail::can_await(kernel));
}
END
answers() {
  "$NVCC" -std=c++17 -Iinclude -o "$folder/main" "$folder/main.cu" "$@"
  "$folder/main"
}
[ "$(answers -gencode=arch=compute_80,code=sm_80)" = 00 ]
[ "$(answers -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90)" = 01 ]
