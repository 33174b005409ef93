"""A C runner, and the turns that threads and streams take on its scratch memory."""

import threading
from typing import Any

from . import _c
from ._calls import Handle, exception
from ._frameworks import GpuFramework

_scatter = _c.library.colorsched_scatter_strided


class Runner:
    def __init__(self, handle: Handle) -> None:
        self.lock = threading.Lock()
        self.handle = handle
        self._error = _c.Error()
        self._streams: dict[int, Any] = {}  # those whose runs the next one must follow

    def follow_other_streams(self, framework: GpuFramework, handle: int, stream: Any) -> None:
        """Orders the next run, in `stream`, after the earlier ones. Call it with the lock held."""
        if len(self._streams) == 1 and handle in self._streams:
            return
        self._streams.pop(handle, None)
        capturing = framework.is_capturing(stream)
        for other_handle, other in list(self._streams.items()):
            # CUDA forbids a wait across the edge of a graph capture.
            if framework.is_capturing(other) == capturing:
                framework.wait(stream, other)
                del self._streams[other_handle]
        self._streams[handle] = stream

    def scatter(self, values: _c.Array, out: _c.Array, stream: int | None) -> None:
        """Call it with the lock held."""
        if _scatter(self.handle, values, out, stream, self._error):
            raise exception(self._error)
