"""A plan's scatters. What follows from the arrays' forms is checked once and remembered, so a
repeated call checks little more than its addresses."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from . import _c
from ._calls import choice
from ._frameworks import (
    CPU,
    PER_THREAD_STREAM,
    Form,
    Framework,
    GpuFramework,
    device_name,
    framework_of,
    required_framework,
    type_name,
)
from ._layout import Layout, Shape, layout, row_shape, scalar_type
from ._runner import Runner

MAX_REMEMBERED_CALLS = 256

Settings = tuple[str, bool, str, int]  # op, replace, engine, threads
RunnerMaker = Callable[[int, _c.RunnerOptions], Runner]  # for a device, which is current


def op_number(op: str) -> int:
    choice("op", op, (*_c.OPS, "sum"))
    return _c.OPS.index("add" if op == "sum" else op)


def replaces(op: str, replace: bool, out: object) -> bool:
    """The zeros of a new `out` must not count towards a minimum or maximum."""
    return replace or (out is None and op in ("min", "max"))


def runner_options(device: str, dtype: str, width: int, settings: Settings) -> _c.RunnerOptions:
    op, replace, engine, threads = settings
    return _c.RunnerOptions(
        device=choice("device", device, _c.DEVICES),
        type=_c.TYPES.index(dtype),
        width=width,
        op=op_number(op),
        replace=bool(replace),
        engine=choice("engine", engine, _c.ENGINES),
        threads=threads,
    )


@dataclass(frozen=True)
class Call:
    runner: Runner  # its lock guards the layouts too
    values: Layout
    out: Layout
    itemsize: int

    def check_addresses(self, values: int, out: int) -> None:
        for argument, address in ("values", values), ("out", out):
            if not address:
                raise ValueError(f"`{argument}` has no memory of its own")
            if address % self.itemsize:
                raise ValueError(f"`{argument}` is not aligned to {self.itemsize} bytes")
        if values < out + self.out.span and out < values + self.values.span:
            raise ValueError("`values` and `out` overlap in memory")


class Scatterer:
    def __init__(self, make_runner: RunnerMaker, cells: Shape, n_rows: int) -> None:
        self._make_runner = make_runner
        self.cells = cells  # a DynamicPlan changes it
        self._n_rows = n_rows
        self._calls: dict[object, Call] = {}
        self._runners: dict[object, Runner] = {}
        self._making_runner = threading.Lock()

    def scatter(self, values: Any, out: Any, settings: Settings) -> Any:
        framework = required_framework("values", values)
        source, values_form = framework.inspect("values", values)
        if out is None:
            scalar_type("values", values_form[2])
            row = row_shape(self.cells, tuple(values_form[0]))
            out = framework.zeros((self._n_rows, *row), values)
        elif framework_of(out) is not framework:
            raise TypeError(f"`values` is a {type_name(values)}, but `out` is a {type_name(out)}")
        target, out_form = framework.inspect("out", out)

        device = values_form[3]
        gpu = framework if device != CPU and isinstance(framework, GpuFramework) else None
        if gpu and gpu.current_device() != device:
            with gpu.on_device(device):
                return self.scatter(values, out, settings)
        handle, stream = gpu.current_stream(device) if gpu else (0, None)
        # This one handle names another stream in each thread, so they cannot wait for each other.
        thread = threading.current_thread() if handle == PER_THREAD_STREAM else None

        key = (framework, self.cells, values_form, out_form, settings, thread)
        call = self._calls.get(key)
        if call is None:
            if len(self._calls) >= MAX_REMEMBERED_CALLS:
                self._calls.clear()
            call = self._calls[key] = self._prepare(*key)
        framework.will_write("out", out)
        if call.values.span and call.out.span:
            call.check_addresses(source, target)
            with call.runner.lock:
                if gpu:
                    call.runner.follow_other_streams(gpu, handle, stream)
                call.values.array.data = source
                call.out.array.data = target
                call.runner.scatter(call.values.array, call.out.array, handle)
        return out

    def _prepare(
        self,
        framework: Framework,
        cells: Shape,
        values: Form,
        out: Form,
        settings: Settings,
        thread: object,
    ) -> Call:
        dtype, device = scalar_type("values", values[2]), values[3]
        if (out_dtype := scalar_type("out", out[2])) != dtype:
            raise TypeError(f"`values` holds {dtype}, but `out` holds {out_dtype}")
        if out[3] != device:
            raise ValueError(
                f"`values` is on {device_name(device)}, but `out` is on {device_name(out[3])}"
            )
        out_shape = tuple(out[0])
        row = row_shape(cells, tuple(values[0]), out_shape)
        if out_shape != (self._n_rows, *row):
            raise ValueError(f"`out` has shape {out_shape}; it must be {(self._n_rows, *row)}")
        values_layout = layout("values", values, framework.strides_count_bytes, len(row))
        out_layout = layout("out", out, framework.strides_count_bytes, len(row))
        kind = "cpu" if device == CPU else "cuda"
        options = runner_options(kind, dtype, max(prod(row), 1), settings)
        runner = self._runner(framework, device, thread, options)
        return Call(runner, values_layout, out_layout, np.dtype(dtype).itemsize)

    def _runner(
        self, framework: Framework, device: int, thread: object, options: _c.RunnerOptions
    ) -> Runner:
        gpu = framework if device != CPU and isinstance(framework, GpuFramework) else None
        key = (gpu, device, thread, bytes(options))
        with self._making_runner:
            if key not in self._runners:
                if gpu and gpu.is_capturing(gpu.current_stream(device)[1]):
                    raise RuntimeError(
                        "the first scatter of its kind allocates, which a CUDA graph cannot "
                        "capture: make the same call once before the capture"
                    )
                self._runners[key] = self._make_runner(device, options)
            return self._runners[key]
