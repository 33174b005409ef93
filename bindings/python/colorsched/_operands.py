"""The `values` and `out` of a scatter, with a plan or without, on their way to C."""

from collections.abc import Callable
from math import prod
from typing import Any

from . import _c
from ._frameworks import CPU, Form, Framework, device_name, framework_of, type_name
from ._layout import (
    ITEMSIZES,
    Axes,
    Layout,
    Shape,
    Split,
    layout,
    overlaps_itself,
    packed_axes,
    scalar_type,
    split_out,
    split_values,
)


def checked_out(
    framework: Framework, values: Any, out: Any, cells: Shape, n_rows: int | None, axis: int
) -> Any:
    """Refuses arrays that C must not touch, and gives the caller's `out` or a new one."""
    framework.check("values", values)
    if out is None:
        if n_rows is None:
            raise TypeError("scatter needs `n_rows` or `out`")
        scalar_type("values", values.dtype)
        batch, _, row = split_values(cells, tuple(values.shape), axis)
        return framework.zeros((*batch, n_rows, *row), values)
    if framework_of(out) is not framework:
        raise TypeError(f"`values` is a {type_name(values)}, but `out` is a {type_name(out)}")
    framework.check("out", out)
    framework.will_write("out", out)
    return out


class Operand:
    """How C walks the arrays of one form: in place, or else in a packed copy."""

    def __init__(
        self, argument: str, framework: Framework, form: Form, split: Split, lead: Shape
    ) -> None:
        shape, strides, dtype, self._device = form
        self._argument, self._framework = argument, framework
        self._dtype = dtype = scalar_type(argument, dtype)
        itemsize = ITEMSIZES[dtype]
        self._alignment = itemsize // 2 if dtype.startswith("complex") else itemsize
        self.order = split.order
        unit = 1 if framework.strides_count_bytes else itemsize
        axes = [(shape[axis], strides[axis] * unit) for axis in self.order]
        if argument == "out" and overlaps_itself(axes, itemsize):
            raise ValueError(f"`out` has strides {strides}, so it may overlap itself")

        def walk(axes: Axes) -> Layout | None:
            n_lead = len(split.lead)
            if n_lead == 2 and split.lead[1] != lead[1]:  # one value for all of an element
                axes[1] = (lead[1], 0)
            return layout(axes[:n_lead], axes[n_lead:], dtype, 1 if argument == "out" else 2)

        in_place = walk(axes)
        found = in_place or walk(packed_axes(split.lead + split.batch + split.row, itemsize))
        assert found
        self.is_copied = not in_place
        self.array, self.start, self.end = found
        self._last: tuple[int | None, _c.Array] = None, self.array

    def copy(self, given: Any) -> Any:
        copy = self._framework.packed(self._framework.permuted(given, self.order), self._dtype)
        self._framework.keep_for_graph(self._device, copy)
        return copy

    def reaches(self, address: int, start: int, end: int) -> bool:
        """Whether an array at `address` spans any of the bytes from `start` to `end`."""
        return address + self.start < end and start < address + self.end

    def at(self, address: int) -> _c.Array:
        """Do not change the result: a repeated call gets the same one."""
        last_address, array = self._last
        if address == last_address:
            return array
        if not address:
            raise ValueError(f"`{self._argument}` has no memory of its own")
        if address % self._alignment:
            raise ValueError(f"`{self._argument}` is not aligned to {self._alignment} bytes")
        array = _c.Array.from_buffer_copy(self.array)
        array.data = address
        self._last = address, array
        return array


class Operands:
    """All that follows from the forms of `values` and `out`. It is cached, and threads share it."""

    def __init__(
        self,
        framework: Framework,
        cells: Shape,
        n_rows: int | None,
        values: Form,
        out: Form,
        axis: int,
    ) -> None:
        self._framework = framework
        self.dtype, self.device = scalar_type("values", values[2]), values[3]
        if (out_dtype := scalar_type("out", out[2])) != self.dtype:
            raise TypeError(f"`values` holds {self.dtype}, but `out` holds {out_dtype}")
        if out[3] != self.device:
            raise ValueError(
                f"`values` is on {device_name(self.device)}, but `out` is on {device_name(out[3])}"
            )
        self.kind = "cpu" if self.device == CPU else "cuda"
        entries = split_values(cells, tuple(values[0]), axis, tuple(out[0]))
        rows = split_out(entries, tuple(out[0]), n_rows)
        self.n_rows, self.width = prod(rows.lead), prod(rows.batch + rows.row)
        self.values: Operand | None = None
        self.out: Operand | None = None
        if self.width and prod(cells):
            self.values = Operand("values", framework, values, entries, cells)
        if self.width and self.n_rows:
            self.out = Operand("out", framework, out, rows, rows.lead)

    def run(self, values: Any, out: Any, scatter: Callable[..., None], *rest: Any) -> None:
        """Calls `scatter` with both arrays as C takes them and `rest`, unless a row has no scalars.

        With no rows C still finds the bad indices, and with no values it may have rows to clear.
        """
        if not self.width:
            return
        framework, read, written = self._framework, self.values, self.out
        if read is None:  # C wants an address, since it cannot tell that offsets list nothing
            values = framework.zeros((self.width,), values)
            framework.keep_for_graph(self.device, values)
        elif read.is_copied:
            values = read.copy(values)
        address = framework.address(values)
        source = read.at(address) if read else _c.Array(data=address)
        if written is None:
            scatter(source, _c.Array(), *rest)
            return
        rows = written.copy(out) if written.is_copied else out
        target = written.at(framework.address(rows))
        if read and written.reaches(target.data, address + read.start, address + read.end):
            raise ValueError("`values` and `out` overlap in memory")
        try:
            scatter(source, target, *rest)
        finally:  # a bad index is reported after the other values were added
            if written.is_copied:
                framework.permuted(out, written.order)[...] = rows
