"""The exceptions that stand for the library's statuses."""


class Error(Exception):
    """The library refused or failed. The attributes name what is at fault, where it knows.

    With the status "memory" it is also a MemoryError, and with "io" an OSError.
    """

    status: str = ""
    element: int | None = None
    other_element: int | None = None
    row: int | None = None


class InputError(Error, ValueError):
    """Bad indices, options or files: "invalid", "limit", "unsupported", "stale" or "damaged"."""


class BoundError(InputError):
    """A Bound was passed. `seen` is the `largest` that it needed, or NaN."""

    status = "limit"
    seen: float


class CaptureError(InputError, RuntimeError):
    """A first call allocates, which a CUDA graph cannot capture."""


class VerificationError(Error):
    """A schedule has a "conflict", or a result is a "mismatch"."""


class DeviceError(Error, RuntimeError):
    """There is no usable GPU, the package was built without CUDA, or a CUDA call failed."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class FileError(Error, OSError):
    """A write failed, or a read from a file that was open."""


def refusal(status: str, message: str) -> InputError:
    made = InputError(message)
    made.status = status
    return made


# Where the library's words would not tell a Python user what to do.
PYTHON_WORDS = {
    "`strict` allows no padding": (
        "-1 does not count from the end. To skip it as padding, pass strict=False"
    ),
    "offsets[0] is -1, not 0 or 1": (  # see PlacedSets.mark_bad_offsets
        "`offsets` must run from 0 to the length of `cells`, or to where only padding is left"
    ),
    "the runner's `max_": "the plan's `max_",
}

EXCEPTION_OF_STATUS: dict[str, type[Error]] = {
    **dict.fromkeys(("invalid", "limit", "unsupported", "stale", "damaged"), InputError),
    "conflict": VerificationError,
    "mismatch": VerificationError,
    "device": DeviceError,
    "memory": OutOfMemoryError,
    "io": FileError,
}
