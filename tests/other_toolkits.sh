#!/bin/sh
# Compiles with the oldest and the newest CUDA toolkit that we support, from conda-forge. The files
# are those on which toolkits differ: the one with CUB, two whose kernels assert, the one that asks
# the driver, and the test of how nvcc spells a lambda.
set -eu
cd "$(dirname "$0")/.."
if ! command -v micromamba >/dev/null; then
  echo "SKIPPED other CUDA toolkits: no micromamba"
  exit
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
with_cub=$(grep -l '<cub/' src/device/*.cu)

for version in 12.1 13.2; do
  toolkit=$work/$version
  micromamba create -q -y -p "$toolkit" --override-channels -c conda-forge \
    "cuda-nvcc=$version" "cuda-cudart-dev=$version" "cuda-cccl=$version" "cuda-version=$version"
  make -s -j"$(nproc)" BUILD="$toolkit/build" NVCC="$toolkit/bin/nvcc" CUDA_ARCHS=90 \
    "$toolkit/build/obj/$with_cub.o" "$toolkit/build/obj/src/device/fetch.cu.o" \
    "$toolkit/build/obj/tests/gpu/assertions_test.cu.o" \
    "$toolkit/build/obj/src/device/backend.cu.o" "$toolkit/build/obj/tests/reach_test.cu.o"
  rm -rf "$toolkit"
  echo "ok      CUDA $version"
done
