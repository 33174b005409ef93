"""What the operators keep for a Plan: runners and indices, all in PyTorch's memory.

The C plan's own runners would not do: they take memory past PyTorch, and make streams take turns.
"""

import ctypes
from collections.abc import Callable
from concurrent.futures import Future
from math import prod
from threading import Lock, Thread
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from .. import _c
from .._calls import Handle, call
from .._frameworks import CPU, Torch, device_name
from .._placed import Home
from .._plan import PLAN_OF_KEY, Plan
from .._scatter import Run, Scatterer
from .._source import Source

TORCH = Torch(torch)
Made = TypeVar("Made")


def made_to_last(device: int, make: Callable[[], Made]) -> Made:
    """Another thread is outside the caller's modes, and the memory pool of a compiled graph."""

    made: Future[Made] = Future()

    def on_device() -> None:
        try:
            with Home(TORCH, device).entered():
                made.set_result(make())
        except BaseException as error:
            made.set_exception(error)

    # An executor would refuse work once the main thread has returned.
    thread = Thread(target=on_device)
    try:
        thread.start()
    except RuntimeError:  # then early versions of Python 3.12 start no thread either
        on_device()
    else:
        thread.join()
    return made.result()


class Lasting:
    """Tensors that outlive a call. Once freed, they are not reused before their readers end."""

    def __init__(self, device: int) -> None:
        self._device = device
        self._streams: set[int] = set()
        self.tensors: list[Tensor] = []

    def add(self, tensor: Tensor) -> int:
        if self._device != CPU:  # its memory may be in use, or not filled, until then
            torch.cuda.current_stream(self._device).synchronize()
        self.tensors.append(tensor)
        return tensor.data_ptr()

    def read_in(self, handle: int, stream: Any) -> None:
        if handle not in self._streams:
            self._streams.add(handle)
            for tensor in self.tensors:
                tensor.record_stream(stream)


class Runner:
    """Each run has scratch of its own, so streams and graphs need not take turns."""

    def __init__(self, plan: Handle, device: int, options: _c.RunnerOptions) -> None:
        self._device, self._lock = device, Lock()
        tables = self._tables = Lasting(device)

        def allocate(context: object, n_bytes: int) -> int | None:
            try:
                return tables.add(TORCH.empty(device, (max(n_bytes, 1),), "uint8"))
            except RuntimeError:  # the library reports it as a lack of memory
                return None

        self._allocate = _c.ALLOCATE(allocate)
        options.allocate = ctypes.cast(self._allocate, ctypes.c_void_p)
        options.caller_scratch = True
        self._handle = made_to_last(device, lambda: Handle("runner_create", plan, options))
        call("runner_describe", self._handle, info := _c.RunnerInfo())
        self._scratch_bytes: int = info.scratch_bytes

    def run(self, values: _c.Array, out: _c.Array, handle: int, stream: Any) -> None:
        with self._lock:
            if self._device != CPU:
                self._tables.read_in(handle, stream)
            if n_bytes := self._scratch_bytes:
                scratch = TORCH.empty(self._device, (n_bytes,), "uint8")
                call("runner_set_scratch", self._handle, scratch.data_ptr(), n_bytes)
            call("scatter_strided", self._handle, values, out, handle)


class Runners:
    def __init__(self, plan: Handle) -> None:
        self._plan, self._lock = plan, Lock()
        self._made: dict[object, Runner] = {}

    def bind(self, device: int, options: _c.RunnerOptions) -> Run:
        key = device, bytes(options)
        with self._lock:
            if key not in self._made:
                Home(TORCH, device).refuse_first_scatter()
                self._made[key] = Runner(self._plan, device, options)
            return self._made[key].run


class Planned:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._indices: dict[int, Lasting] = {}
        self.n_entries, self.n_rows = prod(source.shape), source.n_rows
        self.scatterer = Scatterer(Runners(source.handle).bind, (self.n_entries,), self.n_rows)

    def index_on(self, device: int) -> Tensor:
        if device not in self._indices:
            Home(TORCH, device).refuse_capture("a plan's first gather")
            self._indices.setdefault(device, made_to_last(device, lambda: self._upload(device)))
        index = self._indices[device]
        if device != CPU:
            index.read_in(*TORCH.current_stream(device))
        return index.tensors[0]

    def _upload(self, device: int) -> Lasting:
        index, cells = Lasting(device), self._source.sets.cells.ravel()
        index.add(torch.tensor(cells, dtype=torch.int64, device=device_name(device)))
        return index


_of_plan: WeakKeyDictionary[Plan, Planned] = WeakKeyDictionary()


def planned(key: int) -> Planned:
    plan = PLAN_OF_KEY.get(key)
    if plan is None:
        raise RuntimeError("the Plan is gone: keep it as long as a graph uses it")
    return _of_plan.get(plan) or _of_plan.setdefault(plan, Planned(plan._source))
