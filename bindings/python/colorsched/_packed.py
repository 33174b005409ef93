"""Arrays for the calls that take no plan, and no strides."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from . import _c
from ._frameworks import device_name, required_framework, type_name
from ._layout import Shape, scalar_type
from ._resident import Home


@dataclass(frozen=True)
class Packed:
    """An array in C order. It passes to C as a pointer, and keeps the memory alive."""

    array: Any
    home: Home
    dtype: str
    address: int

    @staticmethod
    def to_read(argument: str, given: Any, dtype: str | None = None) -> "Packed":
        """Copies only an array that is not packed, or not of `dtype`."""
        framework = required_framework(argument, given)
        _, (_, _, given_dtype, device) = framework.inspect(argument, given)
        dtype = dtype or scalar_type(argument, given_dtype)
        home, array = Home(framework, device), framework.packed(given, dtype)
        if home.gpu and array is not given:
            home.gpu.keep_for_graph(device, array)
        packed = Packed(array, home, dtype, framework.inspect(argument, array)[0])
        if packed.size and not packed.address:
            raise ValueError(f"`{argument}` has no memory of its own")
        if packed.size and packed.address % (itemsize := np.dtype(dtype).itemsize):
            raise ValueError(f"`{argument}` is not aligned to {itemsize} bytes")
        return packed

    @staticmethod
    def to_write(argument: str, given: Any) -> "Packed":
        packed = Packed.to_read(argument, given)
        framework = packed.home.framework
        if packed.size and packed.address != framework.inspect(argument, given)[0]:
            raise ValueError(f"`{argument}` is written in place: make it contiguous and aligned")
        framework.will_write(argument, given)
        return packed

    @staticmethod
    def empty(home: Home, shape: Shape, dtype: str) -> "Packed":
        array = home.framework.empty(home.device, shape, dtype)
        return Packed(array, home, dtype, home.framework.inspect("empty", array)[0])

    @staticmethod
    def workspace(home: Home, n_bytes: int) -> "Packed":
        """It may be freed before a GPU is done, since only the same stream gets the memory next."""
        made = Packed.empty(home, (n_bytes,), "uint8")
        if home.gpu:
            home.gpu.keep_for_graph(home.device, made.array)
        return made

    @property
    def _as_parameter_(self) -> int:
        return self.address

    @property
    def shape(self) -> Shape:
        return tuple(self.array.shape)

    @property
    def size(self) -> int:
        return prod(self.array.shape)

    def options(self, **others: int) -> _c.RunnerOptions:
        return _c.RunnerOptions(device=self.home.kind, type=_c.TYPES.index(self.dtype), **others)

    def overlaps(self, other: "Packed") -> bool:
        ends = (each.address + each.size * np.dtype(each.dtype).itemsize for each in (self, other))
        return max(self.address, other.address) < min(ends)


def check_same_home(**pair: Packed) -> None:
    (name, one), (other_name, other) = pair.items()
    if one.home.framework is not other.home.framework:
        kinds = type_name(one.array), type_name(other.array)
        raise TypeError(f"`{name}` is a {kinds[0]}, but `{other_name}` is a {kinds[1]}")
    if one.home != other.home:
        devices = device_name(one.home.device), device_name(other.home.device)
        raise ValueError(f"`{name}` is on {devices[0]}, but `{other_name}` is on {devices[1]}")


def check_alike(**pair: Packed) -> None:
    check_same_home(**pair)
    (name, one), (other_name, other) = pair.items()
    if one.dtype != other.dtype:
        raise TypeError(f"`{name}` holds {one.dtype}, but `{other_name}` holds {other.dtype}")
