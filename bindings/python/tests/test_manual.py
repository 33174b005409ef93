"""Runs the Python blocks of the manual and the README, which assert their own results."""

import subprocess
import sys

import pytest
from samples import python_blocks


def run(blocks, folder):
    """In a process of its own, since a block may turn PyTorch's switch on."""
    assert blocks
    (program := folder / "program.py").write_text("\n".join(blocks))
    subprocess.run([sys.executable, program], check=True)


@pytest.mark.usefixtures("torch")
def test_the_page_runs_from_top_to_bottom_on_the_cpu(tmp_path):
    run([block for block in python_blocks("docs/python.md") if "cuda" not in block], tmp_path)


@pytest.mark.usefixtures("torch_cuda")
def test_the_page_runs_with_its_blocks_for_a_gpu(tmp_path):
    run(python_blocks("docs/python.md"), tmp_path)


def test_the_readmes_program_runs_as_pasted(tmp_path):
    run(python_blocks("README.md")[:1], tmp_path)
