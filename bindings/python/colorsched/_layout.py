"""From shapes and strides to the layouts that the library can walk."""

from math import prod
from typing import NamedTuple

from . import _c

Shape = tuple[int, ...]
Axes = list[tuple[int, int]]  # a length and a stride in bytes

ITEMSIZES = dict(zip(_c.TYPES, (8, 4, 4, 8, 2, 2, 16, 8), strict=True))


def scalar_type(argument: str, dtype: object) -> str:
    name = str(dtype).removeprefix("torch.")
    if name not in _c.TYPES:
        raise TypeError(f"`{argument}` holds {name}; it must hold one of {', '.join(_c.TYPES)}")
    return name


class Split(NamedTuple):
    """The shape of `values` or `out`, in three parts."""

    batch: Shape
    lead: Shape  # the entries of `values`, or the rows of `out`
    row: Shape

    @property
    def shape(self) -> Shape:
        return self.batch + self.lead + self.row

    @property
    def order(self) -> tuple[int, ...]:
        """The axes as the library sees them, for which a batch is part of each row."""
        start, end = len(self.batch), len(self.batch) + len(self.lead)
        return (*range(start, end), *range(start), *range(end, end + len(self.row)))


def split_values(cells: Shape, values: Shape, axis: int, out: Shape = ()) -> Split:
    if axis and not -len(values) <= axis < len(values):
        raise ValueError(f"`axis` is {axis}, but `values` has shape {values}")
    batch, rest = values[:axis], values[axis:]
    leads = (cells, (prod(cells),))
    per_element = ((cells[0], 1),) if len(cells) == 2 else ()
    splits = [
        Split(batch, lead, rest[len(lead) :])
        for lead in leads + per_element
        if rest[: len(lead)] == lead
    ]
    if not splits:
        wanted = " or ".join(map(str, dict.fromkeys(leads + per_element)))
        where = f"from axis {axis} " if axis else ""
        raise ValueError(f"`values` has shape {values}; {where}it must start with {wanted}")
    # With an arity of 1 several readings may fit, and `out` decides.
    return next((split for split in splits if split.row == out[len(batch) + 1 :]), splits[0])


def split_out(values: Split, out: Shape, n_rows: int | None) -> Split:
    grid = out[len(values.batch) : max(len(out) - len(values.row), 0)]
    split = values._replace(lead=grid)
    # With no count to check it against, a mistaken width would pass for a grid.
    has_rows = len(grid) == 1 if n_rows is None else bool(grid) and n_rows == prod(grid)
    if not has_rows or split.shape != out:
        wanted = (*values.batch, "n_rows" if n_rows is None else n_rows, *values.row)
        raise ValueError(
            f"`out` has shape {out}; it must be {wanted}, or have a given `n_rows` as a grid"
        )
    return split


def merged(axes: Axes) -> Axes:
    """Drops the axes of length 1, and joins those that step as one."""
    result: Axes = []
    for length, stride in axes:
        if length == 1:
            continue
        if result and result[-1][1] == length * stride:
            length *= result.pop()[0]
        result.append((length, stride))
    return result


def overlaps_itself(axes: Axes, itemsize: int) -> bool:
    reach = itemsize
    for stride, length in sorted((abs(stride), length) for length, stride in axes if length > 1):
        if stride < reach:
            return True
        reach += (length - 1) * stride
    return False


def packed_axes(shape: Shape, itemsize: int) -> Axes:
    return [(length, prod(shape[i + 1 :]) * itemsize) for i, length in enumerate(shape)]


class Layout(NamedTuple):
    array: _c.Array  # with no `data`
    start: int  # bytes from the array's address to its lowest scalar
    end: int  # and to past its highest


def layout(lead: Axes, row: Axes, dtype: str, most_lead_axes: int) -> Layout | None:
    """None if the library cannot walk these axes."""
    lead, row, itemsize = merged(lead), merged(row), ITEMSIZES[dtype]
    if len(lead) > most_lead_axes or len(row) > 1:
        return None
    if row and dtype.startswith("complex") and row[0][1] != itemsize:
        return None
    start, end, steps = 0, itemsize, []
    for length, stride in lead + row:
        if stride % itemsize:
            return None
        steps.append(stride // itemsize or _c.BROADCAST)
        start += (length - 1) * min(stride, 0)
        end += (length - 1) * max(stride, 0)
    array = _c.Array()
    array.component_stride = steps.pop() if row else 0
    array.element_stride, array.stride = [0, 0, *steps][-2:]
    return Layout(array, start, end)
