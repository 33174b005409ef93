#!/bin/sh
# Rebuilds the examples of release 1.1.0 on today's headers and library, and runs them. They come
# from git history, and take the place of today's in a copy of the tree. Only the breaks that
# CHANGELOG.md lists may be mended.
set -eu
cd "$(dirname "$0")/.."
commit=0c26df1
library=$(realpath "${BUILD:-build}/libcolorsched.a")

if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
  if [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" = false ]; then
    echo "FAILED  this full clone lacks commit $commit"
    exit 1
  fi
  echo "SKIPPED the examples of $commit: this is no full clone"
  exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R Makefile mk include bindings "$work"
mkdir "$work/src" && cp src/sources.txt "$work/src"
git archive "$commit" examples bindings/mpi/example.c bindings/mpi/poisson.c \
  bindings/petsc/poisson.c bindings/fortran/explicit_dynamics.f90 | tar -x -C "$work"
# The upgrade step of CHANGELOG.md for the options of calls with no plan.
sed -i 's/colorsched_runner_options/colorsched_order_free_options/
  s/colorsched_runner_defaults/colorsched_order_free_options_defaults/' "$work/bindings/mpi/poisson.c"
make -s -j"$(nproc)" -C "$work" BUILD=build STATIC_LIB="$library" --assume-old="$library" examples

for example in "$work"/build/examples/* "$work"/build/bindings/*; do
  case ${example##*/} in
  mpi_example | *_poisson) set -- bindings/mpi/tests/launch.sh 2 "$example" ;;
  *_test | '*') continue ;;
  *) set -- "$example" ;;
  esac
  status=0
  OMP_WAIT_POLICY=passive "$@" >"$work/log" 2>&1 || status=$?
  case $status in
  0) echo "ok      ${example##*/}" ;;
  77) echo "SKIPPED ${example##*/}: it builds, but needs a GPU to run" ;;
  *)
    cat "$work/log"
    echo "FAILED  ${example##*/}"
    exit 1
    ;;
  esac
done
