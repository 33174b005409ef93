"""Times an assembly on the CPU beside SciPy's sum of triplets."""

import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.sparse import coo_matrix

import colorsched


def milliseconds(work: Callable[[], object]) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=3))


def main() -> None:
    small = Path(__file__).resolve().parents[3] / "datasets/holes-small.msh"
    cells = colorsched.read(sys.argv[1] if sys.argv[1:] else small).cells
    arity = cells.shape[1]
    matrices = np.random.default_rng(1).random((len(cells), arity, arity))
    places = np.repeat(cells, arity, axis=1).ravel(), np.tile(cells, arity).ravel()
    pattern = colorsched.matrix_pattern(cells)

    def by_scipy() -> object:
        return coo_matrix((matrices.ravel(), places)).tocsr()

    assert abs(pattern.assemble(matrices) - by_scipy()).max() < 1e-12
    print(f"coo_matrix(...).tocsr()  {milliseconds(by_scipy):8.1f} ms")
    print(
        f"matrix_pattern           {milliseconds(lambda: colorsched.matrix_pattern(cells)):8.1f} ms"
    )
    print(f"assemble                 {milliseconds(lambda: pattern.assemble(matrices)):8.1f} ms")


if __name__ == "__main__":
    main()
