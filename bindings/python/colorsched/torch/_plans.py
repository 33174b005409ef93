"""What the operators keep for a Plan: runners and indices, all in PyTorch's memory."""

import ctypes
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from math import prod
from threading import Thread
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from .. import _c
from .._calls import call
from .._frameworks import CPU, GpuFramework, Torch, device_name
from .._placed import Home
from .._plan import PLAN_OF_KEY, Plan
from .._runner import Runner
from .._scatter import Scatterer
from .._sources import Source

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


class TorchRunner(Runner):
    """Each run has scratch of its own, so streams and graphs need not take turns."""

    def __init__(self, source: Source, device: int, options: _c.RunnerOptions) -> None:
        self._device = device
        tables = self._tables = Lasting(device)

        def allocate(context: object, n_bytes: int) -> int | None:
            try:
                return tables.add(TORCH.empty(device, (max(n_bytes, 1),), "uint8"))
            except RuntimeError:  # the library reports it as a lack of memory
                return None

        self._allocate = _c.ALLOCATE(allocate)
        options.allocate = ctypes.cast(self._allocate, ctypes.c_void_p)
        options.caller_scratch = True
        super().__init__(made_to_last(device, lambda: source.make_runner(device, options).handle))
        info = _c.RunnerInfo()
        call("runner_describe", self.handle, info)
        self._scratch_bytes: int = info.scratch_bytes

    def follow_other_streams(self, framework: GpuFramework, handle: int, stream: Any) -> None:
        self._tables.read_in(handle, stream)

    def scatter(self, values: _c.Array, out: _c.Array, stream: int | None) -> None:
        if n_bytes := self._scratch_bytes:
            scratch = TORCH.empty(self._device, (n_bytes,), "uint8")
            call("runner_set_scratch", self.handle, scratch.data_ptr(), n_bytes)
        super().scatter(values, out, stream)


class Planned:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._indices: dict[int, Lasting] = {}
        self.n_entries, self.n_rows = prod(source.shape), source.n_rows
        self.scatterer = Scatterer(partial(TorchRunner, source), (self.n_entries,), self.n_rows)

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
