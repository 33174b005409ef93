"""torch.ops.colorsched.scatter and gather: their schemas, shapes and gradients.

Each takes a flat `index`, or else the key of a plan, and a `dim` that is not negative.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._plan import PLAN_OF_KEY
from . import _kernels

NO_PLAN = 0

_library = torch.library.Library("colorsched", "DEF")


def define(
    name: str, arguments: str, kernel: Callable[..., Tensor], fake: Callable[..., Tensor]
) -> Callable[..., Tensor]:
    _library.define(f"{name}({arguments}) -> Tensor", tags=(torch.Tag.pt2_compliant_tag,))
    for device in "CPU", "CUDA":
        _library.impl(name, kernel, device)
    torch.library.register_fake(f"colorsched::{name}", fake, lib=_library)
    operator: Callable[..., Tensor] = getattr(torch.ops.colorsched, name).default
    return operator


def fake_scatter(
    src: Tensor, index: Tensor | None, plan: int, dim: int, dim_size: int, reduce: str
) -> Tensor:
    _kernels.check_scatter(src, index, reduce)
    return src.new_empty(_kernels.resized(src, dim, dim_size))


def fake_gather(x: Tensor, index: Tensor | None, plan: int, dim: int, n_entries: int) -> Tensor:
    _kernels.check_call("x", x, index)
    return x.new_empty(_kernels.resized(x, dim, n_entries))


scatter_op = define(
    "scatter",
    "Tensor src, Tensor? index, SymInt plan, int dim, SymInt dim_size, str reduce",
    _kernels.scatter,
    fake_scatter,
)
gather_op = define(
    "gather",
    "Tensor x, Tensor? index, SymInt plan, int dim, SymInt n_entries",
    _kernels.gather,
    fake_gather,
)


def remember(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    given, index, ctx.plan, ctx.dim = inputs[:4]
    ctx.length = given.shape[ctx.dim]
    ctx.reduce = inputs[5] if len(inputs) > 5 else None
    ctx.save_for_backward(index, *((given, output) if ctx.reduce in ("min", "max") else ()))
    if index is None and isinstance(ctx.plan, int):
        ctx.kept_alive = PLAN_OF_KEY.get(ctx.plan)


def shared_among(grad: Tensor, counts: Tensor) -> Tensor:
    """A type of 16 bits cannot hold the counts."""
    wide = torch.promote_types(grad.dtype, torch.float32)
    return (grad.to(wide) / counts.clamp(min=1)).to(grad.dtype)


def scatter_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    index, *extremes = ctx.saved_tensors
    dim, n_rows = ctx.dim, grad.shape[ctx.dim]

    def gather(rows: Tensor) -> Tensor:
        return gather_op(rows, index, ctx.plan, dim, ctx.length)

    def count(marks: Tensor) -> Tensor:
        return scatter_op(marks, index, ctx.plan, dim, n_rows, "sum")

    if extremes:
        src, out = extremes
        wins = src == gather(out.detach())
        result = gather(shared_among(grad, count(wins.int()))).where(wins, 0)
    elif ctx.reduce == "mean":
        shape = [ctx.length if axis == dim else 1 for axis in range(grad.ndim)]
        ones = grad.new_ones((), dtype=torch.int32).expand(shape)
        result = gather(shared_among(grad, count(ones)))
    else:
        result = gather(grad)
    return result, None, None, None, None, None


def gather_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    (index,) = ctx.saved_tensors
    return scatter_op(grad, index, ctx.plan, ctx.dim, ctx.length, "sum"), None, None, None, None


for _name, _backward in ("scatter", scatter_backward), ("gather", gather_backward):
    torch.library.register_autograd(
        f"colorsched::{_name}", _backward, setup_context=remember, lib=_library
    )
