"""Lumped nodal volumes of a tetrahedral mesh that meshio reads: meshio_mesh.py [MESH]"""

import sys
from pathlib import Path

import meshio
import numpy as np

import colorsched

DEFAULT_MESH = Path(__file__).resolve().parents[3] / "datasets/holes-small.msh"


def main() -> None:
    mesh = meshio.read(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_MESH)
    cells = mesh.cells_dict["tetra"]
    corners = mesh.points[cells]
    volumes = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])) / 6
    shares = np.repeat(volumes[:, None] / 4, 4, axis=1)

    plan = colorsched.Plan(cells, n_rows=len(mesh.points))
    plan.verify()
    lumped = plan.scatter(shares)

    expected = np.zeros(len(mesh.points))
    np.add.at(expected, cells, shares)
    np.testing.assert_allclose(lumped, expected, rtol=1e-13)
    np.testing.assert_allclose(lumped.sum(), volumes.sum(), rtol=1e-12)

    # The cells of one color share no node, so NumPy's plain += loses no update.
    groups = colorsched.Plan(cells, method="greedy", effort=1).groups()
    by_color = np.zeros(len(mesh.points))
    for group in groups:
        by_color[cells[group]] += shares[group]
    np.testing.assert_allclose(by_color, expected, rtol=1e-13)

    print(f"{len(cells)} tetrahedra in {len(groups)} colors, of volume {lumped.sum():.6g}")


if __name__ == "__main__":
    main()
