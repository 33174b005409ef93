#!/bin/sh
set -e
# collectives.c must count every MPI call of the library's that is not known to be local or between
# two ranks.
harmless='Comm_(rank|size|test_inter)|Error_string|Finalized|Initialized|Irecv|Isend|Op_(create|free)|Testall|Type_.*|Waitall'
for call in $(nm -u "${BUILD:-build}/libcolorsched_mpi.a" | sed -n 's/.* MPI_//p' | grep -Evx "$harmless"); do
  grep -q "^COUNT($call," bindings/mpi/tests/collectives.c || { echo "MPI_$call is not counted"; exit 1; }
done
for n in 1 2 3 4; do
  bindings/mpi/tests/launch.sh $n "${BUILD:-build}/bindings/mpi_test"
done
bindings/mpi/tests/launch.sh 3 "${BUILD:-build}/bindings/mpi_example"
bindings/mpi/tests/one_checksum.sh 2 3 4 '1 --shuffle' '3 --shuffle' '4 --shuffle'
