"""Loads the libraries so that their OpenMP and PyTorch's both see all of the process's CPUs.

Under OMP_PROC_BIND, each copy of GCC's OpenMP takes its places from the CPUs that the loading
thread may run on, and then pins that thread to the first. So a later copy would find only one.
"""

import ctypes
import os
from pathlib import Path


def cpus_of_loaded_openmp() -> set[int]:
    try:
        openmp = ctypes.CDLL("libgomp.so.1", os.RTLD_NOLOAD)
    except OSError:
        return set()
    cpus: set[int] = set()
    for place in range(openmp.omp_get_num_places()):
        in_place = (ctypes.c_int * openmp.omp_get_place_num_procs(place))()
        openmp.omp_get_place_proc_ids(place, in_place)
        cpus.update(in_place)
    return cpus


def load(name: str) -> ctypes.CDLL:
    own = os.sched_getaffinity(0)
    if others := cpus_of_loaded_openmp() - own:
        os.sched_setaffinity(0, own | others)
    try:
        return ctypes.CDLL(str(Path(__file__).with_name(name)))
    finally:
        if os.sched_getaffinity(0) != own:
            os.sched_setaffinity(0, own)
