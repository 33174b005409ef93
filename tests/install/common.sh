# What the tests of installing and of embedding share.
# shellcheck shell=sh disable=SC2034  # the scripts read these variables
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset BUILD MAKEFLAGS METIS SANITIZE
export OMP_WAIT_POLICY=passive
nvcc=${NVCC:-$(command -v nvcc || command -v /usr/local/cuda/bin/nvcc || true)}
[ "${CUDA:-1}" != 0 ] || nvcc=
arch=${CUDA_ARCHS:-80}
arch=${arch##* }

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

quietly() {
  "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2; fail "$*"; }
}

readers='lib\(colorsched_files\|expat\|z\.\|lz4\|lzma\|b64\)'

needs() {
  readelf -d "$1" | grep NEEDED | grep -q "$2"
}

# A CUDA program may say, with status 77, that there is no GPU.
check_programs() {
  for program in "$1"/cpu_* "$1"/gpu_*; do
    case $program in
      */cpu_*) quietly "$program"; ! needs "$program" 'libstdc++' || fail "$program needs C++" ;;
      *) [ -e "$program" ] || continue; "$program" >"$work/log" || [ $? = 77 ] || fail "$program" ;;
    esac
    case $program in
      *core*) ! needs "$program" "$readers" || fail "$program links the readers" ;;
    esac
    case $program in
      *_static) ! needs "$program" libcolorsched || fail "$program needs the shared library" ;;
      *) needs "$program" 'libcolorsched\.so\.[0-9]*]' || fail "$program lacks the soname" ;;
    esac
  done
}

# Takes the libraries' folder.
check_exports() {
  exported=$(nm -A -D --defined-only "$1/libcolorsched.so" "$1/libcolorsched_files.so" &&
    nm -A -g --defined-only "$1/libcolorsched.a" "$1/libcolorsched_files.a")
  ! needs "$1/libcolorsched.so" "$readers" || fail "the core links what only the readers need"
  [ "$(echo "$exported" | grep -c ' colorsched_plan_create$')" = 2 ] || fail "the API is hidden"
  ! echo "$exported" | grep -v ' colorsched_[a-z0-9_]*$' | grep ' ' || fail "other names are exported"
}
