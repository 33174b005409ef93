"""Sparse matrices: a pattern that is made once, and assemblies into it."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _c
from ._calls import Handle, call, copy_of, count
from ._frameworks import CPU, Framework, lies_on_gpu, required_framework, to_numpy
from ._layout import scalar_type
from ._placed import Home
from ._plan import Plan
from ._sets import Indices, Sets, copy_sets


class MatrixPattern:
    """A CSR pattern under SciPy's names, which assembles element matrices.

    `indptr` and `indices` are new copies each time, because SciPy rewrites a matrix's in place:
    take them once before a loop over rows. It unpacks as those two, `slots` and `slot_offsets`.
    """

    def __init__(
        self, rows: Sets, columns: Sets, blocks: tuple[int, int], full_diagonal: bool
    ) -> None:
        self._rows, self._columns = rows, columns
        self._blocks, self._full_diagonal = blocks, full_diagonal
        self._placed: dict[tuple[Framework, int], tuple[Any, Any]] = {}
        options = _c.MatrixOptions(
            row_block=blocks[0], column_block=blocks[1], full_diagonal=full_diagonal
        )
        across = None if columns is rows else columns.view()
        self._matrix = Handle("matrix_create", rows.view(), across, options)
        call("matrix_pattern", self._matrix, pattern := _c.Csr())
        self.shape: tuple[int, int] = pattern.n_rows, pattern.n_columns
        self._indptr = copy_of(pattern.offsets, pattern.n_rows + 1)
        self._indices = copy_of(pattern.columns, int(self._indptr[-1]))
        self._sizes = np.stack([rows.arities() * blocks[0], columns.arities() * blocks[1]], axis=1)
        self._n_entries = int(self._sizes.prod(axis=1, dtype=np.int64).sum())
        self._has_one_size = bool((self._sizes == self._sizes[:1]).all())

    @property
    def indptr(self) -> Indices:
        return self._indptr.copy()

    @property
    def indices(self) -> Indices:
        return self._indices.copy()

    @property
    def slots(self) -> Indices:
        """The place in the data of each element's entries, row by row; -1 for a dropped one."""
        return self._slots[0]

    @property
    def slot_offsets(self) -> Indices | None:
        """Where each element's slots start, if the elements differ in size."""
        return self._slots[1]

    def assemble(self, element_matrices: ArrayLike, *, threads: int = 0) -> Any:
        """Sums the element matrices, in their order, into a new matrix whose arrays are its own.

        They are an (elements, rows, columns) array, a list of matrices, or all entries in the shape
        of `slots` or flat. The result is SciPy's, or for an array on a GPU its own library's.
        There the call joins the current stream, and the first one builds what it needs, and waits.
        """
        entries = self._entries(element_matrices)
        framework = required_framework("element_matrices", entries)
        dtype = scalar_type("element_matrices", entries.dtype)
        device = framework.device_of(entries)
        if dtype.endswith("float16"):
            raise TypeError(f"`element_matrices` holds {dtype}; a matrix needs 32 bits or more")
        entries = framework.packed(entries, dtype)
        if dtype.startswith("int"):
            data = self._slot_plan.scatter(entries.reshape(-1), threads=threads)
        else:
            data = self._sums(framework, entries, dtype, threads)
        if device == CPU:
            sparse = importlib.import_module("scipy.sparse")  # only this call needs SciPy
            return sparse.csr_matrix((data, self.indices, self.indptr), shape=self.shape)
        if (framework, device) not in self._placed:
            placed = framework.on(device, self._indptr), framework.on(device, self._indices)
            self._placed[framework, device] = placed
        indptr, indices = self._placed[framework, device]
        if framework.module.__name__ == "torch":
            return framework.module.sparse_csr_tensor(
                indptr.clone(), indices.clone(), data, self.shape, check_invariants=False
            )
        with entries.device:
            sparse = importlib.import_module("cupyx.scipy.sparse")
            return sparse.csr_matrix((data, indices.copy(), indptr.copy()), shape=self.shape)

    def __iter__(self) -> Iterator[Any]:
        yield from (self.indptr, self.indices)
        yield from self._slots

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._rows, self._columns, self._blocks, self._full_diagonal)

    @cached_property
    def _slots(self) -> tuple[Indices, Indices | None]:
        call("matrix_slots", self._matrix, slots := _c.Sets())
        return copy_sets(slots)

    @cached_property
    def _slot_plan(self) -> Plan:
        """For integers, which a matrix does not take, and which sum alike in any order."""
        return Plan(self.slots, offsets=self.slot_offsets, n_rows=len(self._indices))

    def _sums(self, framework: Framework, entries: Any, dtype: str, threads: int) -> Any:
        home = Home.of(entries)
        data = framework.empty(home.device, self._indices.shape, dtype)
        into = _c.Assembly(
            type=_c.TYPES.index(dtype),
            values=framework.address(data),
            threads=count("threads", threads, 0),
        )
        with home.entered() as stream:
            call("matrix_assemble", self._matrix, into, framework.address(entries), None, stream)
        framework.keep_for_graph(home.device, entries)
        return data

    def _entries(self, matrices: Any) -> Any:
        """Checks their shapes, and gives a NumPy array or one on a GPU."""
        wanted = self._sizes
        if isinstance(matrices, list | tuple) and {np.ndim(each) for each in matrices} == {2}:
            shapes = np.array([np.shape(each) for each in matrices])
            if all(map(lies_on_gpu, matrices)):
                module = required_framework("element_matrices", matrices[0]).module
                entries = module.concatenate([each.reshape(-1) for each in matrices])
            else:
                entries = np.concatenate([to_numpy(each).ravel() for each in matrices])
        else:
            entries = matrices if lies_on_gpu(matrices) else to_numpy(matrices)
            shapes = self._shapes_in(tuple(entries.shape))
        required_framework("element_matrices", entries).check("element_matrices", entries)
        if len(shapes) != len(wanted):
            raise ValueError(f"there are {len(shapes)} matrices for {len(wanted)} elements")
        if shapes is not wanted and (wrong := np.argwhere(shapes != wanted)).size:
            at = wrong[0, 0]
            given, needed = (tuple(each[at].tolist()) for each in (shapes, wanted))
            raise ValueError(f"the matrix of element {at} has shape {given}; it must be {needed}")
        return entries

    def _shapes_in(self, shape: tuple[int, ...]) -> Any:
        n = len(self._sizes)
        fitting: list[tuple[int, ...]] = [(self._n_entries,)]
        if self._has_one_size:
            fitting += [(n, self._n_entries // max(n, 1)), (n, *self._sizes[:1].ravel().tolist())]
        if shape in fitting:
            return self._sizes
        if len(shape) != 3:
            raise ValueError(
                f"`element_matrices` has shape {shape}; it must be "
                f"({n}, rows, columns) or ({self._n_entries},)"
            )
        return np.broadcast_to(shape[1:], (shape[0], 2))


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
    `full_diagonal` keeps the diagonal even in rows that no element writes. `n_rows` counts indices,
    and the pattern is built on the host, wherever they lie.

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
    return MatrixPattern(rows, columns, (block, column_block), bool(full_diagonal))
