"""A plan's scatters. What follows from the arrays' forms is checked once and remembered, so a
repeated call checks little more than its addresses."""

from collections.abc import Callable
from typing import Any

from . import _c
from ._calls import choice
from ._frameworks import Framework, required_framework
from ._layout import Shape
from ._operands import Operands, checked_out

MAX_REMEMBERED_CALLS = 256

Settings = tuple[str, bool, str, int]  # op, replace, engine, threads
Run = Callable[[_c.Array, _c.Array, int, Any], None]  # values, out, a cudaStream_t and its object
Bind = Callable[[int, _c.RunnerOptions], Run]  # for a device, which is current


def op_number(op: str) -> int:
    choice("op", op, (*_c.OPS, "sum"))
    return _c.OPS.index("add" if op == "sum" else op)


def replaces(op: str, replace: bool, out: object) -> bool:
    """The zeros of a new `out` must not count towards a minimum or maximum."""
    return replace or (out is None and op in ("min", "max"))


def refuse_threads(threads: int) -> None:
    if threads:
        raise ValueError(f"`threads` is {threads}, but this call runs on a GPU: leave it out")


def scalar_options(
    device: str, dtype: str, width: int, op: str, replace: bool, threads: int
) -> dict[str, int]:
    """The fields that calls with and without a runner have in common."""
    if device == "cuda":
        refuse_threads(threads)
    return {
        "device": choice("device", device, _c.DEVICES),
        "type": _c.TYPES.index(dtype),
        "width": width,
        "op": op_number(op),
        "replace": bool(replace),
        "threads": threads,
    }


def runner_options(device: str, dtype: str, width: int, settings: Settings) -> _c.RunnerOptions:
    op, replace, engine, threads = settings
    common = scalar_options(device, dtype, width, op, replace, threads)
    return _c.RunnerOptions(**common, engine=choice("engine", engine, _c.ENGINES))


class Scatterer:
    def __init__(self, bind: Bind, cells: Shape, n_rows: int) -> None:
        self._bind = bind
        self.cells = cells  # a DynamicPlan changes it
        self._n_rows = n_rows
        self._calls: dict[object, tuple[Operands, Run]] = {}

    def scatter(self, values: Any, out: Any, axis: int, settings: Settings) -> Any:
        framework = required_framework("values", values)
        out = checked_out(framework, values, out, self.cells, self._n_rows, axis)
        self.run(framework, values, out, axis, settings)
        return out

    def run(
        self, framework: Framework, values: Any, out: Any, axis: int, settings: Settings
    ) -> None:
        """For plain arrays of `framework`."""
        forms = framework.form(values), framework.form(out)
        device = forms[0][3]
        gpu = framework.gpu(device)
        if gpu and gpu.current_device() != device:
            with gpu.on_device(device):
                return self.run(framework, values, out, axis, settings)
        key = (framework, self.cells, forms, axis, settings)
        call = self._calls.get(key)
        if call is None:
            if len(self._calls) >= MAX_REMEMBERED_CALLS:
                self._calls.clear()
            made = Operands(framework, self.cells, self._n_rows, *forms, axis)
            options = runner_options(made.kind, made.dtype, max(made.width, 1), settings)
            call = self._calls[key] = made, self._bind(device, options)
        operands, run = call
        handle, stream = gpu.current_stream(device) if gpu else (0, None)
        if self._n_rows:
            operands.run(values, out, run, handle, stream)
