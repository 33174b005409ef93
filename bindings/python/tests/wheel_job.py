"""The main job, for wheel.sh to run where only the wheel and NumPy are installed."""

import os
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal
from samples import serial, whole_numbers

import colorsched

_, path, method = sys.argv
mesh = colorsched.read(path)
plan = colorsched.Plan(mesh.cells, method=method, tile_entries=256)
values = whole_numbers((*mesh.cells.shape, 3))
expected = serial(mesh.cells, values, np.zeros((mesh.n_rows, 3)))
assert_array_equal(plan.scatter(values), expected)
assert_array_equal(colorsched.scatter(values, mesh.cells, mesh.n_rows), expected)

try:
    plan.verify(device="cuda")
    gpu = "verified"
except colorsched.DeviceError as error:
    gpu = str(error)
assert ("built without CUDA" in gpu) == (os.environ["CUDA"] != "1"), gpu
print(f"on a GPU: {gpu}")

package = Path(colorsched.__file__).parent
bundled = [path.name.split("-")[0] for path in package.with_suffix(".libs").iterdir()]
assert "libjansson" in bundled
for library in bundled:
    assert any((package / "licenses").glob(f"{library}*")), f"{library} has no licence"
