"""enable, disable, and the list of what PyTorch kept."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

import torch

from . import _overrides
from ._overrides import Fallback
from ._sorts import forget_sorts


class Settings:
    """Changes to PyTorch that are made and undone together."""

    def __init__(self) -> None:
        self._undo: ExitStack | None = None

    def make(self, *changes: Callable[[], Callable[[], None]]) -> bool:
        """False if they were in force already."""
        if self._undo:
            return False
        with ExitStack() as undo:
            for change in changes:
                undo.callback(change())
            self._undo = undo.pop_all()
        return True

    def undo(self) -> None:
        undo, self._undo = self._undo, None
        if undo:
            undo.close()


class ThreadSettings(Settings, threading.local):
    """Each thread has its own."""


_lock = threading.RLock()
_of_process, _of_thread = Settings(), ThreadSettings()


def keep_backward_in_thread() -> Callable[[], None]:
    """Autograd orders a backward pass by counters that each thread keeps.

    A graph that a backward pass made on a GPU's thread, as for a force loss, would so have its
    gradients added in an order that depends on all that the process did before.
    """
    earlier = torch._C._is_multithreading_enabled()
    torch._C._set_multithreading_enabled(False)
    return lambda: torch._C._set_multithreading_enabled(earlier)


class Enabled(AbstractContextManager[None]):
    def __init__(self, made: list[Settings]) -> None:
        self._made = made

    def __enter__(self) -> None:
        pass

    def __exit__(self, *raised: object) -> None:
        with _lock:
            for settings in self._made:
                settings.undo()


def enable() -> AbstractContextManager[None]:
    """Makes PyTorch's own scatters repeat, in the whole process, from now on.

    As a context manager, it leaves things as it found them. Two of its settings belong to the
    calling thread, so call it in each thread that compiles or runs a backward pass.
    """
    from . import _compiler  # Inductor's settings are slow to import

    changes = {
        _of_process: (_overrides.override, _compiler.fix_choices, lambda: forget_sorts),
        _of_thread: (keep_backward_in_thread, _compiler.add_pass),
    }
    with _lock:
        return Enabled([settings for settings, each in changes.items() if settings.make(*each)])


def disable() -> None:
    """Undoes `enable`, and frees the kept sorts.

    No other thread may be inside one of the operators meanwhile.
    """
    with _lock:
        _of_thread.undo()
        _of_process.undo()
        forget_sorts()


def fallbacks(*, clear: bool = False) -> dict[Fallback, int]:
    """How often each kind of call has gone to PyTorch's own kernel, under `enable`."""
    counts = dict(_overrides.fallback_counts)
    if clear:
        _overrides.fallback_counts.clear()
    return counts
