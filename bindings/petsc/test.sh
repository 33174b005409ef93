#!/bin/sh
exec bindings/mpi/tests/launch.sh 1 "${BUILD:-build}/bindings/petsc_poisson" -side 12
