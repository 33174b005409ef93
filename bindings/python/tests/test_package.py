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


@pytest.mark.parametrize(
    "how", [{"binary": False}, {"compression": None}, {}, {"header_type": "UInt64"}]
)
def test_read_takes_the_vtu_of_meshio(tmp_path, how):
    theirs = meshio.read(MESH)
    cells = theirs.cells_dict["tetra"]
    meshio.vtu.write(
        path := tmp_path / "a.vtu", meshio.Mesh(theirs.points, {"tetra": cells}), **how
    )
    ours = colorsched.read(path)
    np.testing.assert_allclose(ours.points[ours.cells], theirs.points[cells], atol=1e-11)
    colorsched.Plan(ours.cells, points=ours.points).verify()


def test_read_takes_the_options_of_the_command(tmp_path):
    (path := tmp_path / "edges.txt").write_text("3 2\n5 6 0.5\n6 7 2\n")
    assert colorsched.read(path, columns="1-2", skip_lines=1).cells.tolist() == [[0, 1], [1, 2]]
    path.write_text("*Element,type=S3\n1,1,2,3\n*Element,type=B31\n2,3,4\n")
    assert colorsched.read(path, cells="all").offsets.tolist() == [0, 3, 5]
    highest = colorsched.read(path, cells="highest")
    assert (highest.n_rows, highest.cells_left_out, colorsched.read(path).n_rows) == (3, 1, 4)
    path.write_text("1 2 0\n2 0 0\n")
    assert colorsched.read(path, padding=0).offsets.tolist() == [0, 2, 3]


def test_read_gives_the_ties(tmp_path):
    deck = "*Element,type=T2D2\n1,1,2\n2,2,3\n3,3,4\n*MPC\nTIE,4,1\n"
    (path := tmp_path / "ring.inp").write_text(deck)
    ring = colorsched.read(path)
    assert (ring.ties.tolist(), ring.tied_rows) == ([0, 1, 2, 0], 2)
    assert colorsched.Plan(ring.ties[ring.cells], method="greedy").info.colors == 3
    path.write_text(deck + "*Tie,name=T\n")
    assert colorsched.read(path, ties=False).ties.tolist() == [0, 1, 2, 3]
    with pytest.warns(UserWarning, match="not covered"):
        colorsched.read(path)


@pytest.mark.skipif(not Path("/usr/share/doc/libxxhash-dev").exists(), reason="it needs Debian")
@pytest.mark.parametrize(
    ("notice", "is_known"),
    [
        ("\n/* Copyright A\n * Redistributions in binary form must */", True),  # as in CUDA 12.1
        ("// SPDX-FileCopyrightText: Copyright A\n// SPDX-License-Identifier: BSD-3", True),
        ("// SPDX-FileCopyrightText: Copyright A\n// SPDX-License-Identifier: Other", False),
        (None, False),
    ],
)
def test_the_wheel_gets_the_terms_of_cub_or_is_not_made(tmp_path, notice, is_known):
    (headers := tmp_path / "include/cccl/cub/device").mkdir(parents=True)
    for name in ("scan", "radix_sort") if notice else ():
        (headers / f"device_{name}.cuh").write_text(f"{notice}\n\n#pragma once\n")
    toolkit = {"CUDA": "1", "CUDA_HOME": tmp_path, "CUDA_EULA": ROOT / "LICENSE", "METIS": "0"}
    command = [ROOT / "bindings/python/collect_licenses.sh", tmp_path / "out"]
    ended = subprocess.run(command, env=os.environ | toolkit, capture_output=True, text=True)
    assert ("licence of CUB" in ended.stderr) == bool(ended.returncode) != is_known
    if is_known:
        assert "Copyright A" in (copied := (tmp_path / "out/cub").read_text())
        assert "Redistributions in binary form" in copied


def test_a_missing_system_package_is_named(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    environment = {**os.environ, "CPPFLAGS": "-nostdinc"}
    result = subprocess.run(build, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode
    assert "without metis.h" in result.stderr
    assert "libmetis-dev" in result.stderr
