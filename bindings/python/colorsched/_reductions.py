"""Reductions of whole arrays, whose bits depend on neither the order nor the device.

A result is a NumPy scalar, or else an array of no dimensions on the device of the values. On a GPU
the calls join the current stream without waiting, and can be captured.
"""

from typing import Any, NamedTuple

import numpy as np

from . import _c
from ._calls import call
from ._packed import Packed, check_same_home
from ._scatter import scalar_options


class Extremum(NamedTuple):
    value: Any
    position: Any  # the first that has the value, in the flattened array


def sum(values: Any, *, threads: int = 0) -> Any:
    """The exact sum of all the values, rounded once."""
    return reduce("add", reals("values", values), threads)


def dot(x: Any, y: Any, *, threads: int = 0) -> Any:
    """That sum of `x * y`, for arrays of one shape. Each product is first rounded to a float64."""
    first, second = reals("x", x), reals("y", y)
    check_same_home(x=x, y=y)
    if first.dtype != second.dtype:
        raise TypeError(f"`x` holds {first.dtype}, but `y` holds {second.dtype}")
    if first.shape != second.shape:
        raise ValueError(f"`x` has shape {first.shape}, but `y` has shape {second.shape}")
    return reduce("add", first, threads, factors=second)


def min(values: Any, *, threads: int = 0) -> Extremum:
    """The least of all the values, and where it is. A NaN wins, and -0 is below +0."""
    return extremum("min", reals("values", values), threads)


def max(values: Any, *, threads: int = 0) -> Extremum:
    """The greatest of all the values, and where it is. A NaN wins, and +0 is above -0."""
    return extremum("max", reals("values", values), threads)


def reals(argument: str, given: Any) -> Packed:
    packed = Packed.to_read(argument, given)
    if packed.dtype not in ("float64", "float32"):
        raise TypeError(f"`{argument}` holds {packed.dtype}; it must hold float64 or float32")
    return packed


def extremum(op: str, values: Packed, threads: int) -> Extremum:
    if not values.size:
        raise ValueError(f"`values` is empty, so it has no {op}imum")
    position = Packed.empty(values.home, (), "int64")
    value = reduce(op, values, threads, position=position)
    return Extremum(value, scalar(position))


def reduce(
    op: str,
    values: Packed,
    threads: int,
    factors: Packed | None = None,
    position: Packed | None = None,
) -> Any:
    home = values.home
    device = _c.DEVICES[home.kind]
    how = _c.OrderFreeOptions(**scalar_options(device, values.dtype, 1, op, False, threads))
    result = Packed.empty(home, (), values.dtype)
    workspace = Packed.workspace(home, _c.REDUCE_BYTES) if home.gpu else None
    with home.entered() as stream:
        if factors:
            call("dot", how, values.size, values, factors, result, workspace, stream)
        else:
            call("reduce", how, values.size, values, result, position, workspace, stream)
    if home.gpu:
        # The caller may keep just one of the value and the position.
        for written in filter(None, (result, position)):
            home.gpu.keep_for_graph(home.device, written.array)
    return scalar(result)


def scalar(result: Packed) -> Any:
    return result.array[()] if isinstance(result.array, np.ndarray) else result.array
