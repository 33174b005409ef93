#!/bin/sh
# Builds each release's C examples against that release's headers, and runs them on today's shared
# library. The sources come from git history.
set -eu
cd "$(dirname "$0")/.."
library=$(realpath "${BUILD:-build}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OMP_WAIT_POLICY=passive

check_release() {
  version=$1 commit=$2
  if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
    echo "SKIPPED the examples of $version: this checkout lacks commit $commit"
    return
  fi
  old=$work/$version
  mkdir "$old"
  git archive "$commit" include examples | tar -x -C "$old"
  for source in "$old"/examples/*/*.c; do
    case $source in */support/*) continue ;; esac
    "${CC:-cc}" -std=c11 -D_XOPEN_SOURCE=700 -O2 -fopenmp -ffp-contract=off -I"$old/include" \
      -o "$old/example" "$source" "$old"/examples/support/*.c \
      -L"$library" -l:libcolorsched.so -Wl,-rpath,"$library" -lm
    "$old/example" >"$old/log" 2>&1 || { cat "$old/log"; echo "FAILED  ${source#"$work"/}"; exit 1; }
    echo "ok      ${source#"$work"/}"
  done
}

check_release 1.0.0 90c9ecc

# A program that compiled under these flags must go on compiling.
"${CC:-cc}" -std=c99 -Wall -Wextra -Wpedantic -Wdeclaration-after-statement -Werror -fsyntax-only \
  -Iinclude -include colorsched.h -x c /dev/null
