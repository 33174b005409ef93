"""Bounded sums."""

import ctypes
import weakref
from typing import Any

from . import _c, _calls
from ._calls import call
from ._errors import BoundError, InputError
from ._packed import Packed
from ._plan import Array
from ._resident import Home


class Bound:
    """Rounds float64 values to whole ticks, so that any way of adding them gives the same bits.

    No value may be larger in magnitude than `largest`, which is checked. No sum may get more than
    `count` values, which is not.
    """

    def __init__(self, largest: float, count: int) -> None:
        self._numbers = self._create(
            _c.DEVICES.index("cpu"), largest, _calls.count("count", count, 1)
        )
        self._of_home: dict[Home, _c.Bound] = {}  # each has a report in its device's memory

    def _create(self, device: int, largest: float, count: int) -> _c.Bound:
        call("bound_create", device, ctypes.c_double(largest), count, made := _c.Bound())
        weakref.finalize(self, _c.library.colorsched_bound_destroy, made).atexit = False
        return made

    @property
    def largest(self) -> float:
        return float(self._numbers.largest)

    @property
    def count(self) -> int:
        return int(self._numbers.count)

    @property
    def tick(self) -> float:
        """A power of two, of about largest * count * 2^-51. Rounding errs by at most half of it."""
        return float(self._numbers.tick)

    def round_values(self, values: Array, *, check: bool | None = None) -> Array:
        """Rounds the array in place, and returns it.

        A value past the bound raises BoundError on the CPU, and on a GPU only with `check=True`,
        which waits. Otherwise the next check raises it.
        """
        self._round("values", values, check)
        return values

    def round_sums(self, sums: Array, *, check: bool | None = None) -> Array:
        """The same for what sums start from, which may reach `largest * count`."""
        self._round("sums", sums, check)
        return sums

    def _round(self, argument: str, given: Any, check: bool | None) -> None:
        array = Packed.to_write(argument, given)
        if array.dtype != "float64":
            raise TypeError(f"`{argument}` holds {array.dtype}; it must hold float64")
        home = array.home
        checks = home.checks(check)
        with home.entered() as stream:
            if home not in self._of_home:
                home.refuse_capture("a Bound's first use")
                self._of_home.setdefault(home, self._create(home.kind, self.largest, self.count))
            call(f"bound_round_{argument}", self._of_home[home], array.size, array, stream)
        if checks:
            self._check(home)

    def check(self) -> None:
        """Waits for the current stream, and raises BoundError for a fault since the last check."""
        for home in list(self._of_home):
            home.refuse_capture("check")
            self._check(home)

    def _check(self, home: Home) -> None:
        seen = ctypes.c_double()
        try:
            with home.entered() as stream:
                call("bound_status", self._of_home[home], seen, stream)
        except InputError as fault:
            passed = BoundError(*fault.args)
            passed.seen = seen.value
            raise passed from None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must not share the reports, which are freed with this object."""
        return type(self), (self.largest, self.count)

    def __repr__(self) -> str:
        return f"colorsched.Bound(largest={self.largest!r}, count={self.count})"
