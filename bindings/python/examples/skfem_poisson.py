"""Assembles scikit-fem's own matrices from its element matrices, and solves Poisson's."""

import numpy as np
import skfem
from skfem.models.poisson import laplace, unit_load

import colorsched


def main() -> None:
    basis = skfem.Basis(skfem.MeshTet().refined(3), skfem.ElementTetP2())
    pattern = colorsched.matrix_pattern(basis.element_dofs.T)

    # Advection is not symmetric, so it would show a transposed matrix.
    for form in skfem.BilinearForm(lambda u, v, _: u.grad[0] * v), laplace:
        # scikit-fem stores (trial, test, element), and we take (element, test, trial).
        matrix = pattern.assemble(
            form.elemental(basis).data.reshape(basis.Nbfun, basis.Nbfun, -1).T
        )
        expected = form.assemble(basis)
        difference = abs(matrix - expected).max() / abs(expected).max()
        assert difference < 1e-14, difference

    load = unit_load.assemble(basis)
    peak = skfem.solve(*skfem.condense(matrix, load, D=basis.get_dofs())).max()
    np.testing.assert_allclose(peak, 0.05621, rtol=5e-3)  # the series solution at the cube's center
    print(f"{matrix.nnz} entries, within {difference:.1e} of scikit-fem's; peak {peak:.5f}")


if __name__ == "__main__":
    main()
