"""Sparse matrix assembly as a scatter."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._calls import Handle, call, copy_of
from ._frameworks import to_numpy
from ._layout import scalar_type
from ._plan import Plan
from ._sets import Indices, Sets, copy_sets

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class PatternArrays(NamedTuple):
    indptr: Indices
    indices: Indices
    slots: Indices  # each element's matrix row by row, with -1 for a dropped entry
    slot_offsets: Indices | None  # set if the element matrices differ in size


class Shapes(NamedTuple):
    matrix: tuple[int, int]
    elements: Indices  # the rows and columns of each element's matrix


class MatrixPattern(PatternArrays):
    """A CSR pattern under SciPy's names, and the place in its data of each element's entries.

    `indptr` and `indices` are new copies each time, because SciPy rewrites a matrix's in place.
    """

    # No fields, since callers unpack the four.
    _shapes: Shapes | None = None
    _plan: Plan | None = None

    @property
    def indptr(self) -> Indices:
        return self[0].copy()

    @property
    def indices(self) -> Indices:
        return self[1].copy()

    @property
    def shape(self) -> tuple[int, int]:
        return self._known_shapes().matrix

    def assemble(self, element_matrices: ArrayLike, *, threads: int = 0) -> csr_matrix:
        """Sums the element matrices into a new SciPy matrix, whose arrays are its own.

        They are an (elements, rows, columns) array, a list of matrices, or all entries in the shape
        of `slots` or flat. The first call makes a plan, which later ones reuse.
        """
        from scipy.sparse import csr_matrix  # only this call needs SciPy

        entries = self._entries(element_matrices)
        if scalar_type("element_matrices", entries.dtype).endswith("float16"):
            raise TypeError(f"`element_matrices` holds {entries.dtype}, which SciPy does not take")
        if self._plan is None:
            self._plan = Plan(
                self.slots, offsets=self.slot_offsets, n_rows=len(self[1]), threads=threads
            )
        data = self._plan.scatter(np.require(entries, None, ["C", "A"]), threads=threads)
        return csr_matrix((data, self.indices, self.indptr), shape=self.shape)

    def __getstate__(self) -> dict[str, Any]:
        return {"_shapes": self._shapes}  # the plan would double the size

    def _known_shapes(self) -> Shapes:
        if self._shapes is None:
            raise ValueError("this pattern has no shape, since matrix_pattern did not make it")
        return self._shapes

    def _entries(self, matrices: Any) -> NDArray[Any]:
        wanted = self._known_shapes().elements
        if isinstance(matrices, list | tuple) and {np.ndim(each) for each in matrices} == {2}:
            shapes = np.array([np.shape(each) for each in matrices])
            entries = np.concatenate([to_numpy(each).ravel() for each in matrices])
        else:
            entries = to_numpy(matrices)
            if entries.shape in (self.slots.shape, (self.slots.size,)):
                return entries.ravel()
            if entries.ndim != 3:
                raise ValueError(
                    f"`element_matrices` has shape {entries.shape}; it must be "
                    f"({len(wanted)}, rows, columns) or ({self.slots.size},)"
                )
            shapes = np.broadcast_to(entries.shape[1:], (len(entries), 2))
        if len(shapes) != len(wanted):
            raise ValueError(f"there are {len(shapes)} matrices for {len(wanted)} elements")
        if (wrong := np.argwhere(shapes != wanted)).size:
            at = wrong[0, 0]
            given, needed = (tuple(each[at].tolist()) for each in (shapes, wanted))
            raise ValueError(f"the matrix of element {at} has shape {given}; it must be {needed}")
        return entries.ravel()


def matrix_pattern(
    dofs: ArrayLike,
    *,
    offsets: ArrayLike | None = None,
    n_rows: int | None = None,
    strict: bool | None = None,
    block: int = 1,
    full_diagonal: bool = False,
    column_dofs: ArrayLike | None = None,
    column_offsets: ArrayLike | None = None,
    n_columns: int | None = None,
    column_block: int | None = None,
) -> MatrixPattern:
    """The pattern in which each element couples all of its `dofs`, given as Plan's `cells`.

    Index i stands for the `block` rows from i * block on, and padding drops its row and column.
    `full_diagonal` keeps the diagonal even in rows that no element writes.

    With `column_dofs` it is rectangular: `dofs` give each element's rows, and these its columns.
    `column_offsets`, `n_columns` and `column_block` are to them as `offsets`, `n_rows` and `block`.
    """
    rows = columns = Sets(dofs, offsets, n_rows, strict)
    if column_dofs is not None:
        columns = Sets(column_dofs, column_offsets, n_columns, strict)
        column_block = 1 if column_block is None else column_block
    elif any(given is not None for given in (column_offsets, n_columns, column_block)):
        raise ValueError("`column_offsets`, `n_columns` and `column_block` need `column_dofs`")
    else:
        column_block = block
    options = _c.MatrixOptions(
        row_block=block, column_block=column_block, full_diagonal=bool(full_diagonal)
    )
    column_view = None if columns is rows else columns.view()
    matrix = Handle("matrix_create", rows.view(), column_view, options)
    pattern, slots = _c.Csr(), _c.Sets()
    call("matrix_pattern", matrix, pattern)
    call("matrix_slots", matrix, slots)
    indptr = copy_of(pattern.offsets, pattern.n_rows + 1)
    made = MatrixPattern(indptr, copy_of(pattern.columns, int(indptr[-1])), *copy_sets(slots))
    sizes = rows.arities() * block, columns.arities() * column_block
    made._shapes = Shapes((pattern.n_rows, pattern.n_columns), np.stack(sizes, axis=1))
    return made
