#!/bin/sh
# The README's first C++ block is a whole program of at most 30 lines, and prints what it says. It is
# built by the README's own command. With no GPU, Thrust keeps its vectors on the host.
set -eu
if [ "${CUDA:-0}" != 1 ]; then
  echo "skipped: the README's program needs nvcc"
  exit 77
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
awk '/^```$/ && inside { exit } inside; /^```cpp$/ { inside = 1 }' README.md >"$folder/first.cu"
[ "$(wc -l <"$folder/first.cu")" -le 30 ]
ln -s "$PWD/include" "$folder/include"
ln -s "$(realpath "${BUILD:-build}")" "$folder/build"

arguments=$(sed -n 's/^nvcc //p' README.md)
if ! "$folder/build/colorsched" run datasets/springs.ws --device cuda >/dev/null 2>&1; then
  echo "the README's program runs on the CPU here, since there is no GPU"
  arguments="$(echo "$arguments" | sed s/=native/=sm_80/) -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP"
fi
[ "${METIS:-1}" = 1 ] || arguments=$(echo "$arguments" | sed 's/ -lmetis//')
cd "$folder"
# shellcheck disable=SC2086 # a list of words
"${NVCC:-nvcc}" $arguments
[ "$(./first)" = "$(sed -n 's|.*// prints ||p' first.cu)" ]
