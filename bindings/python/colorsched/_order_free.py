"""The scatter with no plan."""

import ctypes
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _c
from ._calls import call, checks, count
from ._frameworks import Form, Framework, framework_of, lies_on_gpu, required_framework
from ._layout import ITEMSIZES, Shape
from ._operands import Operands, checked_out
from ._packed import Packed, check_same_home
from ._placed import integer_type
from ._plan import Array, Op
from ._scatter import MAX_REMEMBERED_CALLS, replaces, scalar_options
from ._sets import is_strict

Settings = tuple[str, bool, int]  # op, replace, threads


def scatter(
    values: Array,
    index: ArrayLike,
    n_rows: int | None = None,
    *,
    out: Array | None = None,
    axis: int = 0,
    op: Op = "add",
    replace: bool = False,
    strict: bool | None = None,
    check: bool = True,
    threads: int = 0,
) -> Array:
    """Does `out[index[i]] += values[i]` with no plan, and returns `out`.

    A row's bits depend on its own values alone, and not on their order or the device. `index` is
    flat or (elements, arity), and `values`, `out`, `axis`, `op` and `replace` are as in
    Plan.scatter. Give `n_rows`, `out` or both. On a GPU the work joins the current stream.

    -1 is padding unless the call is `strict`, as it is by default for a flat `index`. Any other
    index that is no row raises InputError. On a GPU the call so waits; in a CUDA graph it fails a
    device assertion instead. With `check=False` it skips every such index, and never waits.
    """
    framework = required_framework("values", values)
    rows = packed_index(index, values)
    if checks(check):
        strict, on_bad_index = is_strict(strict, rows.array, None), _c.ON_BAD_FAIL
    elif strict:
        raise ValueError("strict=True refuses padding, but check=False skips it: pass one of them")
    else:
        strict, on_bad_index = False, _c.ON_BAD_SKIP
    settings = op, replaces(op, replace, out), threads
    if n_rows is not None:
        n_rows = count("n_rows", n_rows, 0)
    result: Array = checked_out(framework, values, out, rows.shape, n_rows, axis)
    listed = Index(rows.address, rows.shape, rows.dtype, strict, on_bad_index)
    run(framework, values, listed, result, n_rows, axis, settings)
    return result


def packed_index(index: Any, values: Any) -> Packed:
    on_host = not lies_on_gpu(values) and not lies_on_gpu(index)
    if on_host and not framework_of(index):
        index = np.asarray(index)
    required_framework("index", index)
    dtype = "int32" if integer_type("index", index) == "int32" else "int64"
    if index.ndim not in (1, 2):
        raise ValueError(
            f"`index` has shape {tuple(index.shape)}; it must be flat or (elements, arity)"
        )
    packed = Packed.to_read("index", index, dtype)
    if not on_host:
        check_same_home(values=values, index=index)
    return packed


class Index(NamedTuple):
    """A packed array of int32 or int64 beside the values."""

    address: int
    shape: Shape
    dtype: str
    strict: bool
    on_bad_index: int


@lru_cache(MAX_REMEMBERED_CALLS)
def prepare(
    framework: Framework,
    index: tuple[Shape, str, bool, int],
    forms: tuple[Form, Form],
    n_rows: int | None,
    axis: int,
    settings: Settings,
) -> tuple[Operands, _c.Sets, _c.OrderFreeOptions, int]:
    """What follows from shapes and options. The last is the workspace's size."""
    shape, dtype, strict, on_bad_index = index
    operands = Operands(framework, shape, n_rows, *forms, axis)
    width = max(operands.width, 1)
    how = _c.OrderFreeOptions(**scalar_options(operands.kind, operands.dtype, width, *settings))
    sets = _c.Sets(
        n_elements=shape[0],
        arity=prod(shape[1:]),
        n_rows=operands.n_rows,
        index_type=_c.TYPES.index(dtype),
        strict=strict,
        on_bad_index=on_bad_index,
        device=how.device,
    )
    n_bytes = ctypes.c_size_t()
    call("order_free_workspace", sets, how, n_bytes)
    return operands, sets, how, n_bytes.value


def run(
    framework: Framework,
    values: Any,
    index: Index,
    out: Any,
    n_rows: int | None,
    axis: int,
    settings: Settings,
) -> None:
    """For plain arrays of `framework`."""
    forms = framework.form(values), framework.form(out)
    device = forms[0][3]
    gpu = framework.gpu(device)
    if gpu and gpu.current_device() != device:
        with gpu.on_device(device):
            return run(framework, values, index, out, n_rows, axis, settings)
    operands, counts, how, n_bytes = prepare(framework, index[1:], forms, n_rows, axis, settings)

    def call_c(source: _c.Array, target: _c.Array) -> None:
        index_end = index.address + prod(index.shape) * ITEMSIZES[index.dtype]
        if operands.out and operands.out.reaches(target.data, index.address, index_end):
            raise ValueError("`index` and `out` overlap in memory")
        sets = _c.Sets.from_buffer_copy(counts)
        sets.indices = index.address
        stream = gpu.current_stream(device)[0] if gpu else 0
        # It may be freed before a GPU is done, since only the same stream gets the memory next.
        workspace = framework.empty(device, (n_bytes,), "uint8")
        framework.keep_for_graph(device, workspace)
        room = framework.address(workspace)
        call("order_free_scatter_strided", sets, how, source, target, room, n_bytes, stream)

    operands.run(values, out, call_c)
