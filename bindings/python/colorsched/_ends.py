"""Where the sums of a Bound end. The caller adds them, so that is all that can be seen of them."""

import threading
import weakref
from typing import Any

from . import _c, _reductions
from ._placed import Home

MAX_HELD = 16


class Ends:
    """Knows arrays of sums for as long as they live.

    While values may be added to one it is held, so that even a temporary is seen before it dies.
    That ends with a check or, in a loop that makes none, with the next step's sums.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._held: dict[int, Any] = {}
        self._captured: list[Any] = []  # a replay adds to these unannounced
        self._peaks: dict[Home, Any] = {}  # not yet read from their devices
        self._step_has_values = False
        self._has_unchecked_values = False

    def note_sums(self, sums: Any, is_captured: bool) -> None:
        """Call it before they are rounded. It never waits."""
        with self._lock:
            if is_captured:
                self._captured.append(sums)
            elif self._step_has_values or len(self._held) >= MAX_HELD:
                self._find_peaks()
                self._held.clear()
                self._step_has_values = False
            self._known[id(sums)] = self._held[id(sums)] = sums

    def note_values(self) -> None:
        with self._lock:
            if not self._step_has_values:
                self._held.update(self._known)
            self._step_has_values = self._has_unchecked_values = True

    def read(self) -> list[float]:
        """Waits, and gives the largest magnitude on each device since it last did, or NaN."""
        with self._lock:
            self._held.update(self._known)
            self._find_peaks()
            peaks, self._peaks = self._peaks, {}
        return [float(peak) for peak in peaks.values()]

    def release(self) -> bool:
        """Ends a check. Tells whether values were rounded for which no sums are known."""
        with self._lock:
            is_blind = self._has_unchecked_values and not self._held
            self._held.clear()
            self._step_has_values = self._has_unchecked_values = False
        return is_blind

    def _find_peaks(self) -> None:
        for sums in self._held.values():
            home = Home.of(sums)
            maximum = home.framework.module.maximum
            with home.entered():
                flat = home.take(sums).reshape(-1)  # they may have come to require grad
                for start in range(0, len(flat), _c.MAX_COUNT):
                    part = flat[start : start + _c.MAX_COUNT]
                    peak = maximum(_reductions.max(part).value, -_reductions.min(part).value)
                    self._peaks[home] = maximum(self._peaks.get(home, peak), peak)
