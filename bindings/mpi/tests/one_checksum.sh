#!/bin/sh
# one_checksum.sh 'N OPTION...'...: each run of the Poisson example prints what one CPU rank does.
set -e
solve() {
  n=$1
  shift
  bindings/mpi/tests/launch.sh "$n" "${BUILD:-build}/bindings/mpi_poisson" "$@"
}
expected=$(solve 1) || { echo "$expected"; exit 1; }
echo "$expected" | grep -E '^right: .* checksum [0-9a-f]{16}$'
for run in "$@"; do
  # shellcheck disable=SC2086 # a run is several words
  if ! found=$(solve $run) || [ "$found" != "$expected" ]; then
    echo "but with -n $run: $found"
    exit 1
  fi
done
