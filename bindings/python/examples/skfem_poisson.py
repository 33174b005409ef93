"""Assembles scikit-fem's own matrices from its element matrices, and solves Poisson's."""

from typing import Any

import numpy as np
import skfem
from skfem.models.poisson import laplace, unit_load

import colorsched


def assemble(form: skfem.BilinearForm, trial: skfem.Basis, test: skfem.Basis) -> Any:
    pattern = colorsched.matrix_pattern(test.element_dofs.T, column_dofs=trial.element_dofs.T)
    # scikit-fem stores (trial, test, element), and we take (element, test, trial).
    stored = form.elemental(trial, test).data.reshape(trial.Nbfun, test.Nbfun, -1)
    matrix = pattern.assemble(stored.T)
    expected = form.assemble(trial, test)
    difference = abs(matrix - expected).max() / abs(expected).max()
    assert difference < 1e-14, difference
    print(f"{matrix.shape}: {matrix.nnz} entries, within {difference:.1e} of scikit-fem's")
    return matrix


def main() -> None:
    basis = skfem.Basis(skfem.MeshTet().refined(3), skfem.ElementTetP2())
    # Advection is not symmetric, so it would show a transposed matrix.
    advection = skfem.BilinearForm(lambda u, v, _: u.grad[0] * v)
    assemble(advection, basis, basis)
    assemble(advection, basis, basis.with_element(skfem.ElementTetP1()))  # a rectangular block
    matrix = assemble(laplace, basis, basis)

    load = unit_load.assemble(basis)
    peak = skfem.solve(*skfem.condense(matrix, load, D=basis.get_dofs())).max()
    np.testing.assert_allclose(peak, 0.05621, rtol=5e-3)  # the series solution at the cube's center
    print(f"peak {peak:.5f}")


if __name__ == "__main__":
    main()
