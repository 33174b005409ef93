#!/bin/sh
set -e
for n in 1 2 4; do
  bindings/mpi/tests/launch.sh $n "${BUILD:-build}/bindings/mpi_test"
done
bindings/mpi/tests/launch.sh 3 "${BUILD:-build}/bindings/mpi_example"
