"""Bounded sums."""

import ctypes
import weakref
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from . import _c, _calls
from ._calls import call, checks
from ._ends import Ends
from ._errors import BoundError, InputError, refusal
from ._packed import Packed
from ._placed import Home
from ._plan import Array

EXACT_TICKS = 2.0**53


class BoundUsage(NamedTuple):
    value: float  # the largest magnitude of a value
    sum: float  # and of a sum, where it started or ended
    share: float  # `largest` times this would have done


def passed(message: str, seen: float) -> BoundError:
    made = BoundError(message)
    made.seen = seen
    return made


class Bound:
    """Rounds float64 values to whole ticks, so that any way of adding them gives the same bits.

    No value may be larger in magnitude than `largest`, and there is room for sums of `count` such.
    With no `count`, `largest` bounds the sums too. Pass the sums through `round_sums`, add rounded
    values to them, and call `check`. With `check_sums=False` it looks at no sum's end.
    The error is absolute: up to half a tick for each value, however small.

    Only the ends of the sums are seen: their start in `round_sums`, and what those arrays hold at
    `check` or `usage`. A sum that leaves the exact range and comes back passes, and so do values
    that are added unrounded, or to another array. Call `check` before you scale or reuse the sums.

    A CUDA graph can capture a bound that has been used on its GPU before, and sums that are rounded
    in it are held as long as the bound. Keep that as long as the graph, and do not free it during a
    capture.
    """

    def __init__(
        self, largest: float, count: int | None = None, *, check_sums: bool = True
    ) -> None:
        count = _c.ANY_COUNT if count is None else _calls.count("count", count, 1)
        self._numbers = self._create(_c.DEVICES.index("cpu"), largest, count)
        self._of_home: dict[Home, _c.Bound] = {}  # each has a report in its device's memory
        self._ends = Ends() if check_sums else None
        self._used_end = 0.0  # since the last `usage`
        self._passed_end: float | None = None  # since the last `check`

    def _create(self, device: int, largest: float, count: int) -> _c.Bound:
        call("bound_create", device, ctypes.c_double(largest), count, made := _c.Bound())
        weakref.finalize(self, _c.library.colorsched_bound_destroy, made).atexit = False
        return made

    @property
    def largest(self) -> float:
        return float(self._numbers.largest)

    @property
    def count(self) -> int | None:
        return int(self._numbers.count) or None

    @property
    def tick(self) -> float:
        """A power of two, of about largest * count * 2^-51. Rounding errs by at most half of it."""
        return float(self._numbers.tick)

    def round_values(self, values: Array, *, check: bool = True) -> Array:
        """Rounds a contiguous array in place, and returns it.

        A value past the bound becomes NaN, and raises BoundError. On a GPU the call so waits. With
        `check=False`, or in a CUDA graph, it does not, and the next check raises.
        """
        self._round("values", values, check)
        return values

    def round_sums(self, sums: Array, *, check: bool = True) -> Array:
        """The same for what sums start from, which may reach `largest * count`.

        `check` and `usage` look at this very array for as long as it lives, so one call serves a
        whole loop; to keep many steps' sums, keep copies. A temporary is held until the next check,
        or until the next step's `round_sums` has looked at it.
        """
        self._round("sums", sums, check)
        return sums

    def _round(self, argument: str, given: Any, check: bool) -> None:
        array = Packed.to_write(argument, given)
        if array.dtype != "float64":
            raise TypeError(f"`{argument}` holds {array.dtype}; it must hold float64")
        home = array.home
        is_captured = home.is_capturing()
        reports = checks(check) and not is_captured
        with home.entered() as stream:
            if home not in self._of_home:
                home.refuse_capture("a Bound's first use")
                made = self._create(home.kind, self.largest, self._numbers.count)
                self._of_home.setdefault(home, made)
            if self._ends and argument == "sums":
                self._ends.note_sums(given, is_captured)
            elif self._ends:
                self._ends.note_values()
            with suppress(InputError):  # on the CPU a fault fails the call, but is in the report
                call(f"bound_round_{argument}", self._of_home[home], array.size, array, stream)
        if reports:
            self._report(home)

    def _report(self, home: Home) -> None:
        seen = ctypes.c_double()
        try:
            with home.entered() as stream:
                call("bound_status", self._of_home[home], seen, stream)
        except InputError as fault:
            raise passed(str(fault), seen.value) from None

    def _read_ends(self, caller: str) -> None:
        for home in list(self._of_home):
            home.refuse_capture(caller)
        for end in self._ends.read() if self._ends else ():
            if end > self._used_end:
                self._used_end = end
            if not end < EXACT_TICKS * self.tick:
                self._passed_end = end

    def check(self) -> None:
        """Waits for the current stream, and raises BoundError for a fault since the last check.

        That is a value or a start past the bound, or a sum that has ended outside the exact range.
        If values were rounded but no sums are known, it raises InputError.
        """
        self._read_ends("check")
        end, self._passed_end = self._passed_end, None
        is_blind = self._ends and self._ends.release()
        for home in list(self._of_home):
            self._report(home)
        if end is not None:
            raise passed(
                f"a sum ended at magnitude {end!r}, but additions are exact only below "
                f"{EXACT_TICKS * self.tick!r}: raise the bound's `largest` or `count`",
                end / (self.count or 1),
            )
        if is_blind:
            raise refusal(
                "invalid",
                "values were rounded, but the Bound knows no sums, so it cannot vouch for their "
                "start or range: pass the sums through round_sums first, or make it with "
                "check_sums=False",
            )

    def usage(self) -> BoundUsage:
        """Waits for the current stream, and tells how much was used since it last did."""
        self._read_ends("usage")
        end, self._used_end = self._used_end, 0.0
        share = end / (self.count or 1) / self.largest if self.largest else 0.0
        most = BoundUsage(0.0, end, share)
        for home, bound in list(self._of_home.items()):
            with home.entered() as stream:
                call("bound_used", bound, used := _c.BoundUsage(), stream)
            most = BoundUsage(*map(max, most, (used.value, used.sum, used.share)))
        return most

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must not share the reports, which are freed with this object."""
        return partial(type(self), check_sums=bool(self._ends)), (self.largest, self.count)

    def __repr__(self) -> str:
        unchecked = "" if self._ends else ", check_sums=False"
        return f"colorsched.Bound(largest={self.largest!r}, count={self.count}{unchecked})"
