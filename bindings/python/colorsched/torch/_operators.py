"""torch.ops.colorsched.scatter and gather: their schemas, shapes and gradients.

Each takes a flat `index` and whether it has padding, or else the key of a plan. `dim` is not
negative.
"""

from typing import Any

import torch
from torch import Tensor

from .._plan import PLAN_OF_KEY
from . import _kernels
from ._registration import register, register_composite

NO_PLAN = 0


def fake_scatter(
    src: Tensor,
    index: Tensor | None,
    padding: bool,
    plan: int,
    dim: int,
    dim_size: int,
    reduce: str,
) -> Tensor:
    _kernels.check_scatter(src, index, reduce)
    return src.new_empty(_kernels.resized(src, dim, dim_size))


def fake_gather(
    x: Tensor, index: Tensor | None, padding: bool, plan: int, dim: int, n_entries: int
) -> Tensor:
    _kernels.check_index("x", x, index)
    return x.new_empty(_kernels.resized(x, dim, n_entries))


def remember(
    ctx: Any,
    out: Tensor,
    given: Tensor,
    index: Tensor | None,
    padding: bool,
    plan: int,
    dim: int,
    *rest: Any,
) -> None:
    ctx.padding, ctx.plan, ctx.dim, ctx.length = padding, plan, dim, given.shape[dim]
    ctx.reduce = rest[1] if len(rest) > 1 else None
    ctx.save_for_backward(index, *((given, out) if ctx.reduce in ("min", "max") else ()))
    if index is None and isinstance(plan, int):
        ctx.kept_alive = PLAN_OF_KEY.get(plan)


def shared_among(grad: Tensor, counts: Tensor) -> Tensor:
    """A type of 16 bits cannot hold the counts."""
    wide = torch.promote_types(grad.dtype, torch.float32)
    return (grad.to(wide) / counts.clamp(min=1)).to(grad.dtype)


def scatter_gradient(ctx: Any, grad: Tensor) -> Tensor:
    index, *extremes = ctx.saved_tensors
    dim, n_rows = ctx.dim, grad.shape[ctx.dim]

    def gather(rows: Tensor) -> Tensor:
        return gather_op(rows, index, ctx.padding, ctx.plan, dim, ctx.length)

    def count(marks: Tensor) -> Tensor:
        return scatter_op(marks, index, ctx.padding, ctx.plan, dim, n_rows, "sum")

    if extremes:
        src, out = extremes
        extreme = gather(out.detach())
        wins = src == extreme
        shares = gather(shared_among(grad, count(wins.int()))).where(wins, 0)
        # As in scatter_reduce, a NaN reaches the gradient, where checks for overflow look for it.
        return shares.where(~extreme.isnan(), extreme)
    if ctx.reduce == "mean":
        shape = [ctx.length if axis == dim else 1 for axis in range(grad.ndim)]
        ones = grad.new_ones((), dtype=torch.int32).expand(shape)
        return gather(shared_among(grad, count(ones)))
    return gather(grad)


def gather_gradient(ctx: Any, grad: Tensor) -> Tensor:
    (index,) = ctx.saved_tensors
    return scatter_op(grad, index, ctx.padding, ctx.plan, ctx.dim, ctx.length, "sum")


scatter_op = register(
    "scatter",
    "Tensor src, Tensor? index, bool padding, SymInt plan, int dim, SymInt dim_size, str reduce",
    _kernels.scatter,
    fake_scatter,
    remember,
    scatter_gradient,
)
gather_op = register(
    "gather",
    "Tensor x, Tensor? index, bool padding, SymInt plan, int dim, SymInt n_entries",
    _kernels.gather,
    fake_gather,
    remember,
    gather_gradient,
)


def rows_named(index: Tensor) -> int:
    count: int = torch.sym_max(index.max().long().item() + 1, 0) if index.numel() else 0
    return count


def traced_scatter(
    src: Tensor, index: Tensor, padding: bool, dim: int, dim_size: Tensor | None, reduce: str
) -> Tensor:
    """A trace would keep an integer as a constant. There a size is a tensor, which it follows."""
    n_rows = rows_named(index) if dim_size is None else int(dim_size)
    return scatter_op(src, index, padding, NO_PLAN, dim, n_rows, reduce)


traced_scatter_op = register_composite(
    "traced_scatter",
    "Tensor src, Tensor index, bool padding, int dim, Tensor? dim_size, str reduce",
    traced_scatter,
)
