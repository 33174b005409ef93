"""Sparse matrix assembly as a scatter."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _c
from ._calls import Handle, call, copy_of
from ._sets import Indices, Sets, copy_sets


class PatternArrays(NamedTuple):
    indptr: Indices
    indices: Indices
    slots: Indices  # each element's matrix row by row, with -1 for a dropped entry
    slot_offsets: Indices | None  # set if the element matrices differ in size


class MatrixPattern(PatternArrays):
    """A CSR pattern under SciPy's names, and the place in its data of each element's entries.

    `indptr` and `indices` are new copies each time, because SciPy rewrites a matrix's in place.
    """

    __slots__ = ()

    @property
    def indptr(self) -> Indices:
        return self[0].copy()

    @property
    def indices(self) -> Indices:
        return self[1].copy()


def matrix_pattern(
    dofs: ArrayLike,
    *,
    offsets: ArrayLike | None = None,
    n_rows: int | None = None,
    strict: bool = False,
    block: int = 1,
    full_diagonal: bool = False,
) -> MatrixPattern:
    """The square pattern in which each element couples all of its `dofs`, given as Plan's `cells`.

    Index i stands for the `block` rows from i * block on, and a negative one drops its row and
    column, or with `strict` is refused. `full_diagonal` keeps the diagonal even in rows that no
    element writes.
    """
    sets = Sets(dofs, offsets, n_rows, strict)
    options = _c.MatrixOptions(
        row_block=block, column_block=block, full_diagonal=bool(full_diagonal)
    )
    matrix = Handle("matrix_create", sets.view(), None, options)
    pattern, slots = _c.Csr(), _c.Sets()
    call("matrix_pattern", matrix, pattern)
    call("matrix_slots", matrix, slots)
    indptr = copy_of(pattern.offsets, pattern.n_rows + 1)
    return MatrixPattern(indptr, copy_of(pattern.columns, int(indptr[-1])), *copy_sets(slots))
