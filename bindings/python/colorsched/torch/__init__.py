"""Makes training repeat: one switch for PyTorch's own operators, and a scatter and a gather.

>>> colorsched.torch.enable()

>>> messages = gather(x, senders)
>>> x = scatter(messages, receivers, dim_size=len(x), reduce="mean")
"""

from math import prod
from typing import Literal

import torch
from torch import Tensor

from .._frameworks import type_name
from .._plan import Plan
from . import _version  # noqa: F401 - it refuses an old PyTorch before the others fail on it
from ._operators import NO_PLAN, gather_op, rows_named, scatter_op, traced_scatter_op
from ._overrides import Fallback
from ._switch import disable, enable, fallbacks

__all__ = ["Fallback", "disable", "enable", "fallbacks", "gather", "scatter"]


def scatter(
    src: Tensor,
    index: Tensor | Plan,
    dim: int = 0,
    dim_size: int | None = None,
    reduce: Literal["sum", "add", "mean", "min", "max"] = "sum",
    *,
    padding: bool = False,
) -> Tensor:
    """Reduces the slices of `src` along `dim` into the `dim_size` rows that `index` names.

    `index` is a flat tensor, or a Plan whose cells `src` has at `dim`, in their shape or flat. A
    row with no values is 0. For a tensor, `dim_size` is by default the highest index plus one,
    which waits for the GPU.

    An index that is no row raises IndexError, or on a GPU fails a device assertion. With `padding`,
    -1 is skipped. A Plan has settled that already, by its `strict`.

    Entries that tie for a minimum or maximum share its gradient, also at a result of 0, unlike in
    `scatter_reduce`. A NaN makes its row's gradients NaN. Under autocast the result has the dtype
    of `src`. `vmap` runs one member at a time, and a trace follows its input's sizes unless
    `dim_size` is a plain integer.
    """
    dim = _checked_dim("src", src, index, dim, padding)
    if isinstance(index, Tensor):
        if isinstance(dim_size, Tensor | None) and torch.jit.is_tracing():  # type: ignore
            return traced_scatter_op(src, index, padding, dim, dim_size, reduce)
        if dim_size is None:
            dim_size = rows_named(index)
        return scatter_op(src, index, padding, NO_PLAN, dim, dim_size, reduce)
    cells = index._source.shape
    if len(cells) == 2 and src.shape[dim : dim + 2] == cells:
        src = src.flatten(dim, dim + 1)
    n_rows = index.n_rows if dim_size is None else dim_size
    return scatter_op(src, None, False, index._key, dim, n_rows, reduce)


def gather(x: Tensor, index: Tensor | Plan, dim: int = 0, *, padding: bool = False) -> Tensor:
    """The slices of `x` along `dim` that `index` names, with 0 for padding.

    For a Plan, the shape of its cells takes the place of `dim`. Indices are as in `scatter`.
    `x` is copied unless its axes after `dim` are contiguous, and those before it evenly spaced.
    """
    dim = _checked_dim("x", x, index, dim, padding)
    if isinstance(index, Tensor):
        return gather_op(x, index, padding, NO_PLAN, dim, index.numel())
    cells = index._source.shape
    entries = gather_op(x, None, False, index._key, dim, prod(cells))
    return torch.unflatten(entries, dim, cells) if len(cells) == 2 else entries


def _checked_dim(argument: str, given: object, index: object, dim: int, padding: bool) -> int:
    if not isinstance(given, Tensor):
        raise TypeError(f"`{argument}` is a {type_name(given)}; it must be a tensor")
    if not isinstance(index, (Tensor, Plan)):
        raise TypeError(f"`index` is a {type_name(index)}; it must be a tensor or a Plan")
    if padding and isinstance(index, Plan):
        raise ValueError("`padding` is for a tensor: a Plan has padding unless it is `strict`")
    if not -given.ndim <= dim < given.ndim:
        raise ValueError(f"`dim` is {dim}, but `{argument}` has {given.ndim} dimensions")
    return dim % given.ndim
