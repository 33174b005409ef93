"""From shapes and strides to the layouts that the library can walk."""

from dataclasses import dataclass
from math import prod

import numpy as np

from . import _c
from ._frameworks import Form

Shape = tuple[int, ...]
Axes = list[tuple[int, int]]  # a length and a stride in scalars


@dataclass(frozen=True)
class Layout:
    array: _c.Array  # its `data` is set for each run
    span: int  # bytes from the first scalar to past the last


def scalar_type(argument: str, dtype: object) -> str:
    name = str(dtype).removeprefix("torch.")
    if name not in _c.TYPES:
        raise TypeError(f"`{argument}` holds {name}; it must hold one of {', '.join(_c.TYPES)}")
    return name


def row_shape(cells: Shape, values: Shape, out: Shape | None = None) -> Shape:
    """The shape of what each entry adds to its row: what follows the entries' axes in `values`."""
    leads = (cells, (prod(cells),))
    rows = [values[len(lead) :] for lead in leads if values[: len(lead)] == lead]
    if not rows:
        wanted = " or ".join(map(str, dict.fromkeys(leads)))
        raise ValueError(f"`values` has shape {values}; it must start with {wanted}")
    # With an arity of 1 both readings may fit, and `out` decides.
    return out[1:] if out is not None and out[1:] in rows else rows[0]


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


def reach(axes: Axes) -> int:
    return 1 + sum((length - 1) * stride for length, stride in axes)


def overlaps_itself(axes: Axes) -> bool:
    ascending = sorted(axes, key=lambda axis: axis[1])
    return any(stride < reach(ascending[:i]) for i, (_, stride) in enumerate(ascending))


def layout(argument: str, form: Form, strides_count_bytes: bool, row_axes: int) -> Layout:
    shape, strides, dtype, _ = form
    if 0 in shape:
        return Layout(_c.Array(), 0)
    itemsize = np.dtype(scalar_type(argument, dtype)).itemsize
    unit = itemsize if strides_count_bytes else 1

    def refusal(reason: str) -> ValueError:
        return ValueError(f"`{argument}` has strides {strides}, {reason}: make it contiguous")

    axes = list(zip(shape, strides, strict=True))
    if any(length > 1 and (stride <= 0 or stride % unit) for length, stride in axes):
        raise refusal("which are not all positive multiples of a scalar")
    axes = [(length, stride // unit) for length, stride in axes]
    split = len(axes) - row_axes
    entries, components = merged(axes[:split]), merged(axes[split:])
    if len(components) > 1:
        raise refusal("so the scalars of a row are not evenly spaced")
    if argument == "out" and overlaps_itself(entries + components):
        raise refusal("so it may overlap itself")
    array = _c.Array(
        element_stride=entries[0][1] if len(entries) == 2 else 0,
        stride=entries[-1][1] if entries else 0,
        component_stride=components[0][1] if components else 0,
    )
    return Layout(array, reach(axes) * itemsize)
