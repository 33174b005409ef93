"""What pip installed: the package, the command and the reader."""

import importlib.metadata
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import meshio
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import ROOT

import colorsched

COMMAND = Path(sysconfig.get_path("scripts"), "colorsched")
MESH = ROOT / "datasets/holes-small.msh"


def test_one_version_everywhere_and_types():
    assert importlib.metadata.version("colorsched") == colorsched.__version__
    assert colorsched.__version__ in subprocess.check_output([COMMAND, "--version"], text=True)
    assert Path(colorsched.__file__).with_name("py.typed").exists()


def test_the_command_and_the_package_share_plan_files(tmp_path):
    cells = colorsched.read(MESH).cells
    plan = colorsched.Plan(cells, method="greedy")
    plan.save(tmp_path / "ours.plan")
    subprocess.run([COMMAND, "verify", MESH, "--plan", tmp_path / "ours.plan"], check=True)
    subprocess.run([COMMAND, "plan", MESH, "-o", tmp_path / "its.plan"], check=True)
    assert_array_equal(colorsched.Plan.load(tmp_path / "its.plan", cells).colors, plan.colors)


def test_read_agrees_with_meshio():
    ours, theirs = colorsched.read(MESH), meshio.read(MESH)
    assert (ours.format, ours.offsets, ours.n_rows) == ("gmsh", None, len(ours.points))
    assert_array_equal(ours.points[ours.cells], theirs.points[theirs.cells_dict["tetra"]])


def test_read_gives_mixed_cells_names_and_errors(tmp_path):
    (path := tmp_path / "sets.dat").write_text("70 5\n900 5 70\n")
    found = colorsched.read(path, format="ws")
    assert np.array(found.row_names())[found.cells].tolist() == ["70", "5", "900", "5", "70"]
    assert (found.offsets.tolist(), found.points) == ([0, 2, 5], None)
    assert found.element_names() == ["0", "1"]
    path.write_text("1 2\n3 x\n")
    with pytest.raises(colorsched.InputError, match=r"sets\.dat:2: "):
        colorsched.read(path)


def test_a_missing_system_package_is_named(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    environment = {**os.environ, "CPPFLAGS": "-nostdinc"}
    result = subprocess.run(build, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode
    assert "without metis.h" in result.stderr
    assert "libmetis-dev" in result.stderr
