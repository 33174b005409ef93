"""Crossing into C and back: statuses, owned objects, names, paths and lent arrays."""

import ctypes
import operator
import os
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._errors import EXCEPTION_OF_STATUS, PYTHON_WORDS, CaptureError, Error

StrPath = str | os.PathLike[str]


def exception(error: _c.Error) -> Error:
    status = _c.STATUSES[error.status]
    message = error.message.decode(errors="replace")
    for theirs, ours in PYTHON_WORDS.items():
        message = message.replace(theirs, ours)
    is_capture = status == "unsupported" and "before the capture" in message
    made = (CaptureError if is_capture else EXCEPTION_OF_STATUS.get(status, Error))(message)
    made.status = status
    made.element, made.other_element, made.row = (
        None if at == -1 else at for at in (error.element, error.other_element, error.row)
    )
    return made


def call(name: str, *arguments: Any) -> None:
    error = _c.Error()
    if getattr(_c.library, f"colorsched_{name}")(*arguments, error):
        raise exception(error)


class Handle:
    """What a call such as "plan_create" makes. It passes as a pointer, and frees itself."""

    def __init__(self, constructor: str, *arguments: Any) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        call(constructor, *arguments, self._as_parameter_)
        destroy = getattr(_c.library, f"colorsched_{constructor.split('_')[0]}_destroy")
        # At exit, a daemon thread may still be using it.
        weakref.finalize(self, destroy, self._as_parameter_).atexit = False


def choice(argument: str, name: str, names: tuple[str, ...]) -> int:
    if name not in names:
        raise ValueError(f"`{argument}` is {name!r}; it must be one of {', '.join(names)}")
    return names.index(name)


def count(argument: str, given: int, least: int) -> int:
    if not least <= operator.index(given) <= _c.MAX_COUNT:
        raise ValueError(f"`{argument}` is {given}; it must be from {least} to {_c.MAX_COUNT}")
    return operator.index(given)


def checks(check: bool) -> bool:
    """Only False turns a check off: None must not pass for it."""
    if check not in (True, False):
        raise TypeError(f"`check` is {check!r}; it must be True or False")
    return check


def c_string(text: StrPath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a null byte")
    return encoded


def copy_of(address: int | None, count: int, dtype: type[Any] = np.int32) -> NDArray[Any]:
    """Copies an array that the library lends."""
    array = np.empty(count, dtype)
    if count:
        ctypes.memmove(array.ctypes.data, address or 0, array.nbytes)
    return array
