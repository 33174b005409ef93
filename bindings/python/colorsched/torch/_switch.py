"""enable, disable, and the list of what PyTorch kept."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

import torch

from . import _overrides
from ._locks import fork_safe_lock
from ._overrides import Fallback
from ._sorts import forget_sorts


class Settings:
    """Changes to PyTorch that are made and undone together."""

    def __init__(self) -> None:
        self._undo: ExitStack | None = None

    def make(self, *changes: Callable[[], Callable[[], None]]) -> None:
        """Does nothing if they are in force already."""
        if self._undo:
            return
        with ExitStack() as undo:
            for change in changes:
                undo.callback(change())
            self._undo = undo.pop_all()

    def undo(self) -> None:
        undo, self._undo = self._undo, None
        if undo:
            undo.close()


class ThreadSettings(Settings, threading.local):
    """Each thread has its own."""


_lock = fork_safe_lock()
_of_process, _of_thread = Settings(), ThreadSettings()
_holders: set[int] = set()  # the threads that have turned it on


def keep_backward_in_thread() -> Callable[[], None]:
    """Autograd orders a backward pass by counters that each thread keeps.

    A graph that a backward pass made on a GPU's thread, as for a force loss, would so have its
    gradients added in an order that depends on all that the process did before.
    """
    if not torch._C._is_multithreading_enabled():  # perhaps only until an inference mode ends
        return lambda: None
    torch._C._set_multithreading_enabled(False)
    return lambda: torch._C._set_multithreading_enabled(True)


class Enabled(AbstractContextManager[None]):
    def __init__(self, is_nested: bool) -> None:
        self._is_nested = is_nested

    def __enter__(self) -> None:
        pass

    def __exit__(self, *raised: object) -> None:
        if self._is_nested:
            return
        with _lock:
            _of_thread.undo()
            _holders.discard(threading.get_ident())
            if not _holders:
                _of_process.undo()


def enable() -> AbstractContextManager[None]:
    """Makes PyTorch's own scatters repeat, in the whole process, from now on.

    As a context manager, it leaves things as it found them once the last thread has left. Two of
    its settings belong to the calling thread, so call it in each thread that compiles or runs a
    backward pass.
    """
    from . import _compiler  # Inductor's settings are slow to import

    with _lock:
        _of_thread.undo()  # the user may have changed them since the last call
        _of_process.make(_overrides.override, _compiler.force_choices, lambda: forget_sorts)
        _of_thread.make(keep_backward_in_thread, _compiler.add_pass, _compiler.fix_choices)
        is_nested = threading.get_ident() in _holders
        _holders.add(threading.get_ident())
        return Enabled(is_nested)


def disable() -> None:
    """Undoes `enable`, and frees the kept sorts.

    No other thread may be inside one of the operators meanwhile.
    """
    with _lock:
        _of_thread.undo()
        _of_process.undo()
        _holders.clear()
        forget_sorts()


def fallbacks(*, clear: bool = False) -> dict[Fallback, int]:
    """How often each kind of call has gone to PyTorch's own kernel, under `enable`."""
    counts = dict(_overrides.fallback_counts)
    if clear:
        _overrides.fallback_counts.clear()
    return counts
