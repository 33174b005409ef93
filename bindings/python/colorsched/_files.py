"""Write sets from mesh, matrix and graph files."""

import ctypes
import itertools
import warnings
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._calls import Handle, StrPath, c_string, call, choice, copy_of
from ._sets import Indices, copy_sets


class Input:
    """What `read` found. The rows are those that some element writes, numbered from 0.

    A plan of `ties[cells]` keeps elements apart whose rows are tied.
    """

    cells: Indices  # (elements, arity), or flat if the arities differ
    offsets: Indices | None  # where each element starts in flat cells, and one more
    n_rows: int
    points: NDArray[np.float64] | None  # (n_rows, 3), if the file has coordinates
    format: str
    ties: NDArray[np.int32]  # per row, the lowest that it is tied to, or itself
    tied_rows: int  # those that are tied to another
    cells_left_out: int

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        sets = _c.library.colorsched_input_sets(handle).contents
        self.cells, self.offsets = copy_sets(sets)
        self.n_rows = sets.n_rows
        self._n_elements = sets.n_elements
        self.format = _c.library.colorsched_input_format(handle).decode()
        info = _c.InputInfo()
        call("input_describe", handle, info)
        self.tied_rows, self.cells_left_out = info.tied_rows, info.cells_left_out
        ties = _c.library.colorsched_input_ties(handle)
        self.ties = copy_of(ties, self.n_rows) if ties else np.arange(self.n_rows, dtype=np.int32)
        geometry = _c.Geometry()
        call("input_geometry", handle, geometry)
        self.points = None
        if geometry.points:
            self.points = copy_of(geometry.points, 3 * self.n_rows, np.float64).reshape(-1, 3)

    def row_names(self) -> list[str]:
        """The file's own name for each row."""
        return self._names(_c.library.colorsched_input_row_name, self.n_rows)

    def element_names(self) -> list[str]:
        """The file's own name for each element."""
        return self._names(_c.library.colorsched_input_element_name, self._n_elements)

    def _names(self, name_of: Any, count: int) -> list[str]:
        buffer = ctypes.create_string_buffer(_c.NAME_SIZE)
        return [name_of(self._handle, i, buffer).decode(errors="replace") for i in range(count)]


def read(
    path: StrPath,
    format: str | None = None,
    *,
    columns: str | None = None,
    skip_lines: int = 0,
    cells: Literal["auto", "highest", "all"] = "auto",
    strict: bool = False,
    padding: int | None = None,
    ties: bool = True,
) -> Input:
    """Reads any file that the command does. The options are those of the command, too."""
    options = _c.InputOptions(
        format=None if format is None else c_string(format),
        geometry=1,
        columns=None if columns is None else c_string(columns),
        skip_lines=skip_lines,
        cells=choice("cells", cells, _c.CELLS),
        strict=bool(strict),
        no_ties=not ties,
        has_padding=padding is not None,
        padding=0 if padding is None else padding,
    )
    handle = Handle("input_read", c_string(path), options)
    for index in itertools.count():
        if (warning := _c.library.colorsched_input_warning(handle, index)) is None:
            break
        warnings.warn(warning.decode(errors="replace"), stacklevel=2)
    return Input(handle)
