"""Index arrays, checked and copied into write sets."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._calls import copy_of
from ._frameworks import to_numpy

Indices = NDArray[np.int32]


def integers(argument: str, given: ArrayLike) -> Indices:
    """A packed, read-only copy, so that nothing the caller does later reaches the library."""
    array = to_numpy(given)
    if array.size:
        if array.dtype.kind not in "iu":
            raise TypeError(f"`{argument}` must hold integers, not {array.dtype}")
        for extreme in int(array.min()), int(array.max()):
            if not -_c.MAX_COUNT - 1 <= extreme <= _c.MAX_COUNT:
                raise ValueError(f"`{argument}` holds {extreme}, which does not fit in 32 bits")
    return read_only(np.array(array, np.int32, order="C"))


def read_only(array: Indices) -> Indices:
    array.flags.writeable = False
    return array


def is_ragged(cells: Any) -> bool:
    return (
        isinstance(cells, list | tuple)
        and all(hasattr(cell, "__len__") for cell in cells)
        and len(set(map(len, cells))) > 1
    )


def flatten(cells: Any) -> tuple[ArrayLike, ArrayLike]:
    return [row for cell in cells for row in cell], np.cumsum([0, *map(len, cells)])


def check_cells_shape(cells: Any, offsets: Any | None) -> None:
    if cells.ndim not in (1, 2):
        raise ValueError(f"`cells` has shape {tuple(cells.shape)}; it must be (elements, arity)")
    if offsets is not None and (cells.ndim != 1 or offsets.ndim != 1):
        raise ValueError("with `offsets`, both it and `cells` must have one dimension")


def is_strict(strict: bool | None, cells: Any, offsets: Any | None) -> bool:
    """Flat indices have nothing to pad, so there a -1 is more likely meant as the last row."""
    return bool(cells.ndim == 1 and offsets is None if strict is None else strict)


def check_method_reads_points(method: str, points: Any | None) -> None:
    if points is not None and method not in ("grow", "quick"):
        raise ValueError(f"`points` are for the methods grow and quick; {method} reads none")


def check_offsets_ends(offsets: Any, n_entries: int) -> None:
    if not len(offsets) or int(offsets[0]) != 0 or int(offsets[-1]) != n_entries:
        raise ValueError(f"`offsets` must run from 0 to {n_entries}, the length of `cells`")


def check_points_shape(shape: tuple[int, ...], n_elements: int, n_rows: int) -> None:
    if len(shape) != 2 or shape[0] not in (n_elements, n_rows) or not 1 <= shape[1] <= 3:
        raise ValueError(
            f"`points` has shape {shape}; it must have 1 to 3 coordinates for each of "
            f"the {n_elements} elements, or of the {n_rows} rows"
        )


class Sets:
    """Owns the arrays that its C view points to."""

    def __init__(
        self, cells: ArrayLike, offsets: ArrayLike | None, n_rows: int | None, strict: bool | None
    ) -> None:
        if offsets is None and is_ragged(cells):
            cells, offsets = flatten(cells)
        self.cells = integers("cells", cells)
        self.offsets = None if offsets is None else integers("offsets", offsets)
        check_cells_shape(self.cells, self.offsets)
        self.strict = is_strict(strict, self.cells, self.offsets)
        if self.offsets is not None:
            check_offsets_ends(self.offsets, self.cells.size)
            if (falls := np.flatnonzero(self.offsets[1:] < self.offsets[:-1])).size:
                raise ValueError(f"`offsets` falls at element {falls[0]}")
        self.n_elements = len(self.cells) if self.offsets is None else len(self.offsets) - 1
        highest = int(self.cells.max(initial=-1))
        self.n_rows = highest + 1 if n_rows is None else operator.index(n_rows)

    def arities(self) -> Indices:
        if self.offsets is None:
            return np.full(self.n_elements, self.view().arity, np.int32)
        return np.diff(self.offsets)

    def element_points(self, given: ArrayLike) -> NDArray[np.float64]:
        """Points per element as they are, and points per row as each element's mean."""
        points = np.require(to_numpy(given), np.float64, ["C", "A"])
        check_points_shape(points.shape, self.n_elements, self.n_rows)
        if len(points) == self.n_elements:
            return points
        rows = self.cells.ravel()
        listed = (rows >= 0) & (rows < self.n_rows)
        elements, rows = np.repeat(np.arange(self.n_elements), self.arities())[listed], rows[listed]
        sums = [np.bincount(elements, axis[rows], self.n_elements) for axis in points.T]
        sizes = np.maximum(np.bincount(elements, minlength=self.n_elements), 1)
        return np.stack([total / sizes for total in sums], axis=1, dtype=np.float64)

    def view(self) -> _c.Sets:
        return _c.Sets(
            n_elements=self.n_elements,
            n_rows=self.n_rows,
            indices=self.cells.ctypes.data,
            offsets=None if self.offsets is None else self.offsets.ctypes.data,
            arity=self.cells.shape[1] if self.cells.ndim == 2 else 1,
            strict=self.strict,
        )


def copy_sets(lent: _c.Sets) -> tuple[Indices, Indices | None]:
    """The cells and offsets of the packed 32-bit sets that the library lends."""
    if lent.offsets:
        offsets = copy_of(lent.offsets, lent.n_elements + 1)
        return copy_of(lent.indices, int(offsets[-1])), offsets
    cells = copy_of(lent.indices, lent.n_elements * lent.arity)
    return cells.reshape(lent.n_elements, lent.arity), None
