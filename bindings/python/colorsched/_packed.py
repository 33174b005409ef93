"""Arrays for the calls that take no strides."""

from dataclasses import dataclass
from math import prod
from typing import Any

from ._frameworks import device_name, required_framework, type_name
from ._layout import ITEMSIZES, Shape, scalar_type
from ._placed import Home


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
        framework.check(argument, given)
        device = framework.device_of(given)
        dtype = dtype or scalar_type(argument, given.dtype)
        home, array = Home(framework, device), framework.packed(given, dtype)
        if array is not given:
            framework.keep_for_graph(device, array)
        packed = Packed(array, home, dtype, framework.address(array))
        if packed.size and not packed.address:
            raise ValueError(f"`{argument}` has no memory of its own")
        if packed.size and packed.address % (itemsize := ITEMSIZES[dtype]):
            raise ValueError(f"`{argument}` is not aligned to {itemsize} bytes")
        return packed

    @staticmethod
    def to_write(argument: str, given: Any) -> "Packed":
        packed = Packed.to_read(argument, given)
        framework = packed.home.framework
        if packed.size and packed.address != framework.address(given):
            raise ValueError(f"`{argument}` is written in place: make it contiguous and aligned")
        framework.will_write(argument, given)
        return packed

    @staticmethod
    def empty(home: Home, shape: Shape, dtype: str) -> "Packed":
        array = home.framework.empty(home.device, shape, dtype)
        return Packed(array, home, dtype, home.framework.address(array))

    @staticmethod
    def workspace(home: Home, n_bytes: int) -> "Packed":
        """It may be freed before a GPU is done, since only the same stream gets the memory next."""
        made = Packed.empty(home, (n_bytes,), "uint8")
        home.framework.keep_for_graph(home.device, made.array)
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


def check_same_home(**pair: Any) -> None:
    (name, one), (other_name, other) = pair.items()
    home, other_home = Home.of(one), Home.of(other)
    if home.framework is not other_home.framework:
        kinds = type_name(one), type_name(other)
        raise TypeError(f"`{name}` is a {kinds[0]}, but `{other_name}` is a {kinds[1]}")
    if home != other_home:
        devices = device_name(home.device), device_name(other_home.device)
        raise ValueError(f"`{name}` is on {devices[0]}, but `{other_name}` is on {devices[1]}")
