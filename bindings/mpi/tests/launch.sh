#!/bin/sh
# launch.sh N PROGRAM ARGUMENT...: N ranks on this machine, also as root and on fewer cores.
# Only Open MPI needs to be told; MPICH ignores these variables.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
export OMP_NUM_THREADS="${OMP_NUM_THREADS:-2}" OMP_WAIT_POLICY=passive
# MPI's own leaks would drown ours.
export ASAN_OPTIONS="${ASAN_OPTIONS:-detect_leaks=0}"
exec timeout -k 5 300 "${MPIEXEC:-mpiexec}" -n "$@" </dev/null
