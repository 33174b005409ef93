#!/bin/sh
# The ranks share one GPU. Exits with 77 if there is none.
set -e
export OMPI_MCA_orte_execute_quiet=1
for n in 1 2 3 4; do
  bindings/mpi/tests/launch.sh $n "${BUILD:-build}/bindings/mpi_test" --device cuda
done
bindings/mpi/tests/one_checksum.sh '1 --device cuda' '3 --device cuda --shuffle'
