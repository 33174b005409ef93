#!/bin/sh
# embed.sh TARBALL: builds the library inside a user's CMake project, by FetchContent and by
# add_subdirectory. The cases share one unoptimized build for the CPU. The CUDA back end is only
# configured, unless EMBED_CUDA=1.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
tarball=$(realpath "$1")
# shellcheck source=tests/install/common.sh
. "$here/common.sh"
build=$work/build
library=$build/_deps/colorsched-build

configure() {
  quietly cmake -S "$here/parent" -B "$build" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
}

# Takes how the programs should answer the method `metis`.
build_and_run() {
  quietly cmake --build "$build" -j "$(nproc)"
  check_exports "$library"
  check_programs "$build"
  for program in "$build/cpu_colorsched" "$build/cpu_static"; do
    quietly "$program"
    grep -q "status $1" "$work/log" || fail "$program said: $(cat "$work/log")"
    [ -f "$library/libcolorsched.so.$(cut -d : -f 1 "$work/log")" ] || fail "the versions differ"
  done
}

# Takes the end of a source's path, and a pattern for its command.
compiles() {
  grep "\"command\".*$1\"" "$build/compile_commands.json" | grep -q -- "$2"
}

configure -DLANGUAGES=CXX -DTARBALL="$tarball" -DCOLORSCHED_CUDA=OFF -DCOLORSCHED_METIS=OFF
build_and_run '3: .*built without METIS'
! needs "$library/libcolorsched.so" metis || fail "COLORSCHED_METIS=OFF links METIS"
echo "ok      FetchContent in a C++ project, without METIS"

configure -DLANGUAGES=C -DTARBALL= -DCOLORSCHED_METIS=ON
build_and_run '0: planned'
for flag in '-ffast-math.* -fno-fast-math -ffp-contract=off' -std=c11 -fvisibility=hidden; do
  compiles plan/create.c "$flag" || fail "the library is compiled without $flag"
done
! compiles 'app\.c[^"]*' 'contract\|openmp\|XOPEN\|src/host' || fail "our flags reach the parent"
echo "ok      add_subdirectory in a C project"

[ -n "$nvcc" ] || exit 0
configure -DLANGUAGES='C;CUDA' -UCOLORSCHED_CUDA -DCMAKE_CUDA_COMPILER="$nvcc" \
  -DCMAKE_CUDA_ARCHITECTURES="$arch"
compiles 'scatter\.cu[^"]*' "sm_$arch" || fail "the parent's architecture is not used"
for flag in --ftz=false -fno-exceptions -fno-gnu-unique -fvisibility=hidden; do
  compiles 'scatter\.cu[^"]*' "$flag" || fail "the kernels are compiled without $flag"
done
compiles 'gpu\.cu[^"]*' --extended-lambda || fail "the parent's kernels lack --extended-lambda"
if [ "${EMBED_CUDA:-0}" = 1 ]; then
  build_and_run '0: planned'
  configure -DLANGUAGES=C
  rm "$build"/cpu_* "$build"/gpu_*
  build_and_run '0: planned'
fi
echo "ok      add_subdirectory in a CUDA project"
