"""The scatter with no plan."""

import ctypes
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _c
from ._calls import call, count
from ._errors import InputError
from ._frameworks import framework_of, lies_on_gpu, required_framework
from ._layout import row_shape
from ._packed import Packed, check_alike, check_same_home
from ._plan import Array, Op
from ._resident import integer_type
from ._scatter import op_number, replaces


def scatter(
    values: Array,
    index: ArrayLike,
    n_rows: int | None = None,
    *,
    out: Array | None = None,
    op: Op = "add",
    replace: bool = False,
    strict: bool = False,
    check: bool | None = None,
    threads: int = 0,
) -> Array:
    """Does `out[index[i]] += values[i]` with no plan, and returns `out`.

    A row's bits depend on its own values alone, and not on their order or the device. `index` is
    flat or (elements, arity), and `values`, `out`, `op` and `replace` are as in Plan.scatter. Give
    `n_rows`, `out` or both. On a GPU the work joins the current stream, and can be captured.

    A negative index is skipped. So is a bad one: past the last row, or with `strict` negative. It
    then raises InputError on the CPU, and on a GPU only with `check=True`, which waits. With
    `check=False` it never does.
    """
    source = Packed.to_read("values", values)
    rows = packed_index(index, source)
    checks = source.home.checks(check)
    replace = replaces(op, replace, out)
    if n_rows is not None:
        n_rows = count("n_rows", n_rows, 0)
    if out is None:
        if n_rows is None:
            raise TypeError("scatter needs `n_rows` or `out`")
        out = source.home.framework.zeros((n_rows, *row_shape(rows.shape, source.shape)), values)
    target = Packed.to_write("out", out)
    check_out(target, source, rows, n_rows)
    width = prod(target.shape[1:])
    how = source.options(
        width=max(width, 1), op=op_number(op), replace=bool(replace), threads=threads
    )
    if width:
        run(how, source, rows, target, bool(strict), checks)
    return out


def packed_index(index: Any, values: Packed) -> Packed:
    on_host = not values.home.gpu and not lies_on_gpu(index)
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
        check_same_home(values=values, index=packed)
    return packed


def check_out(out: Packed, values: Packed, index: Packed, n_rows: int | None) -> None:
    check_alike(values=values, out=out)
    if n_rows is None:
        n_rows = out.shape[0] if out.shape else 1
    if out.shape != (wanted := (n_rows, *row_shape(index.shape, values.shape, out.shape))):
        raise ValueError(f"`out` has shape {out.shape}; it must be {wanted}")
    for argument, read in ("values", values), ("index", index):
        if read.overlaps(out):
            raise ValueError(f"`{argument}` and `out` overlap in memory")


def run(
    how: _c.RunnerOptions, values: Packed, index: Packed, out: Packed, strict: bool, checks: bool
) -> None:
    """The one call into C, for arrays that agree."""
    home = values.home
    sets = _c.Sets(
        n_elements=index.shape[0],
        arity=prod(index.shape[1:]),
        n_rows=out.shape[0],
        indices=index.address,
        index_type=_c.TYPES.index(index.dtype),
        strict=strict,
        device=home.kind,
    )
    n_bytes = ctypes.c_size_t()
    with home.entered() as stream:
        call("order_free_workspace", sets, how, n_bytes)
        workspace = Packed.workspace(home, n_bytes.value)
        try:
            call("order_free_scatter", sets, how, values, out, workspace, n_bytes, stream)
        except InputError as fault:
            # The CPU reports a bad index unasked. Only that fault names an element.
            if checks or fault.element is None:
                raise
        if checks and home.gpu:
            call("order_free_status", sets, workspace, stream)
