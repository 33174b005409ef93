"""PyTorch brings an OpenMP of its own, and so does the wheel."""

import importlib.util
import os
import subprocess
import sys

import pytest

JOB = """
torch.set_num_threads(2)
index = torch.arange(200_000) % 100
plan = colorsched.Plan(index)
for _ in range(3):
    values = torch.ones(200_000, 4) * 2
    assert (colorsched.scatter(values, index, 100, threads=2) == 4000).all()
    assert (plan.scatter(values, threads=2) == 4000).all()
"""


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
@pytest.mark.parametrize("modules", ["torch, colorsched", "colorsched, torch"])
def test_threads_of_both_work_whichever_loads_first(modules):
    command = [sys.executable, "-c", f"import {modules}\n{JOB}"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


PLACES = """
import ctypes
for path in {line.split()[-1] for line in open("/proc/self/maps") if "libgomp" in line}:
    print(ctypes.CDLL(path).omp_get_num_places())
"""


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
@pytest.mark.parametrize("modules", ["torch, colorsched", "colorsched, torch"])
def test_both_keep_all_cpus_when_threads_are_bound(modules):
    command = [sys.executable, "-c", f"import {modules}\n{PLACES}"]
    bound = {**os.environ, "OMP_PROC_BIND": "true", "OMP_PLACES": "threads"}
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, env=bound)
    assert set(result.stdout.split()) == {str(len(os.sched_getaffinity(0)))}, result.stderr
