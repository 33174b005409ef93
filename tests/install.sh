#!/bin/sh
# Installs the last commit from the tarball and from a git clone, and uses each copy from outside
# the checkout: C and CUDA, pkg-config and CMake, shared and static. The clone is built without
# METIS. CUDA=0 leaves CUDA out, and CUDA_ARCHS=90 saves minutes.
# shellcheck disable=SC2086  # compiler flags are meant to be split
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tests/install/common.sh
. "$root/tests/install/common.sh"

make_in() {
  quietly make -j"$(nproc)" -C "$@"
}

check_files() {
  check_exports "$lib"
  "$prefix/bin/colorsched" --version | grep -qF "$(pkg-config --modversion colorsched)" ||
    fail "the command and colorsched.pc disagree on the version"
  [ -s "$prefix/share/man/man1/colorsched.1" ] || fail "no man page"
}

build_with_pkg_config() {
  cflags=$(pkg-config --cflags colorsched)
  shared=$(pkg-config --libs colorsched)
  static=$(pkg-config --static --libs colorsched | sed 's/-lcolorsched/-l:libcolorsched.a/')
  core=$(pkg-config --libs colorsched-core)
  core_static=$(pkg-config --static --libs colorsched-core | sed 's/-lcolorsched/-l:libcolorsched.a/')
  quietly cc -c $cflags support/example.c support/tets.c laplace/cpu.c
  quietly cc -o cpu_shared cpu.o example.o tets.o $shared -lm
  quietly cc -o cpu_static cpu.o example.o tets.o $static
  quietly cc -o cpu_reader_shared $cflags reader.c $shared
  quietly cc -o cpu_reader_static $cflags reader.c $static
  quietly cc -o cpu_core_shared cpu.o example.o tets.o -Wl,--no-as-needed $core -lm
  quietly cc -o cpu_core_static cpu.o example.o tets.o -Wl,--no-as-needed $core_static
  [ -n "$nvcc" ] || return 0
  quietly "$nvcc" -c -arch="sm_$arch" -std=c++17 --extended-lambda $cflags laplace/gpu.cu
  quietly "$nvcc" -o gpu_shared -arch="sm_$arch" gpu.o example.o tets.o $shared
  quietly "$nvcc" -o gpu_static -arch="sm_$arch" gpu.o example.o tets.o $static
}

build_with_cmake() {
  quietly cmake -S . -B cmake -Dcolorsched_DIR="$lib/cmake/colorsched" "$@" \
    ${nvcc:+-DWITH_CUDA=1 -DCMAKE_CUDA_COMPILER="$nvcc" -DCMAKE_CUDA_ARCHITECTURES="$arch"}
  quietly cmake --build cmake -j "$(nproc)"
}

# Takes the sources, which it removes, the prefix, the libraries' folder, and options for CMake.
use_installed() {
  prefix=$2 lib=$2/$3
  export PKG_CONFIG_PATH="$lib/pkgconfig"
  cd "$(mktemp -d -p "$work")"
  cp -R "$1/examples/support" "$1/examples/laplace" "$1/tests/install/CMakeLists.txt" \
    "$1/tests/install/parent/reader.c" .
  rm -rf "$1"
  shift 3
  check_files
  build_with_pkg_config
  (export LD_LIBRARY_PATH="$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" && check_programs .)
  build_with_cmake "$@"
  check_programs cmake
}

make_in "$root" dist BUILD="$work"
mkdir "$work/tarball"
tar -xzf "$work"/colorsched-*.tar.gz -C "$work/tarball" --strip-components=1
make_in "$work/tarball" install PREFIX="$work/plain"
use_installed "$work/tarball" "$work/plain" lib -Dcolorsched_DIR= -DCMAKE_PREFIX_PATH="$work/plain"
echo "ok      the tarball, installed under PREFIX"

"$root/tests/install/embed.sh" "$work"/colorsched-*.tar.gz

mesh=$root/datasets/holes-small.msh
quietly "$work/plain/bin/colorsched" plan "$mesh" --method metis -o "$work/metis.plan"
mkdir "$work/no-metis"
echo '#error METIS=0 must not need this' >"$work/no-metis/metis.h"
echo 'not a library' >"$work/no-metis/libmetis.so"
export METIS=0 CPPFLAGS="-I$work/no-metis ${CPPFLAGS:-}" LDFLAGS="-L$work/no-metis ${LDFLAGS:-}"

quietly git clone "$root" "$work/clone"
odd="$work/Ann's R&D"
make_in "$work/clone" install PREFIX="$odd"
eval "set -- $(PKG_CONFIG_PATH="$odd/lib/pkgconfig" pkg-config --cflags colorsched)"
[ "$1" = "-I$odd/include" ] || fail "colorsched.pc garbles $odd into $1"
make_in "$work/clone" uninstall PREFIX="$odd"
! find "$odd" -mindepth 1 -name '*colorsched*' | grep . || fail "uninstall left these"
echo "ok      uninstall, and a PREFIX with a space and a quote"

make_in "$work/clone" install DESTDIR="$work/stage" PREFIX="$work/staged" LIBDIR="$work/staged/lib64"
[ ! -e "$work/staged" ] || fail "install wrote outside DESTDIR"
mv "$work/stage$work/staged" "$work/staged"
rm -r "$work/stage"
use_installed "$work/clone" "$work/staged" lib64
echo "ok      a git clone, staged in DESTDIR with its own LIBDIR"

! grep -ri metis "$lib/pkgconfig" "$lib/cmake" || fail "these name METIS"
! "$prefix/bin/colorsched" plan "$mesh" --method metis 2>"$work/log" || fail "METIS=0 took metis"
grep -q 'built without METIS' "$work/log" || fail "METIS=0 does not say why it refuses metis"
quietly "$prefix/bin/colorsched" verify "$mesh" --plan "$work/metis.plan"
echo "ok      METIS=0 refuses the method, and runs its saved plans"
[ -n "$nvcc" ] || echo "SKIPPED the CUDA programs: no nvcc, or CUDA=0"
