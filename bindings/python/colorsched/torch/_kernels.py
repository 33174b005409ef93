"""What the operators do with real tensors. Nothing here waits for a GPU, once a plan is warm."""

import torch
from torch import Tensor

from .. import _order_free
from ._fetch import fetch
from ._plans import TORCH, planned

REDUCTIONS = ("sum", "add", "mean", "min", "max")
INDEX_TYPES = {torch.int64: "int64", torch.int32: "int32"}


def resized(tensor: Tensor, dim: int, length: int) -> list[int]:
    shape = list(tensor.shape)
    shape[dim] = length
    return shape


def check_index(argument: str, given: Tensor, index: Tensor | None) -> None:
    if index is None:
        return
    if index.dtype not in INDEX_TYPES:
        raise TypeError(f"`index` holds {index.dtype}; it must hold int64 or int32")
    if index.ndim != 1:
        raise ValueError(f"`index` has shape {tuple(index.shape)}; it must be flat")
    if index.device != given.device:
        raise ValueError(f"`{argument}` is on {given.device}, but `index` is on {index.device}")


def check_scatter(src: Tensor, index: Tensor | None, reduce: str) -> None:
    check_index("src", src, index)
    if reduce not in REDUCTIONS:
        raise ValueError(f"`reduce` is {reduce!r}; it must be one of {', '.join(REDUCTIONS)}")


def check_length(argument: str, given: Tensor, dim: int, wanted: int, what: str) -> None:
    if given.shape[dim] != wanted:
        raise ValueError(
            f"`{argument}` has shape {tuple(given.shape)}, but at dimension {dim} it must have "
            f"the {wanted} {what}"
        )


def scatter(
    src: Tensor, index: Tensor | None, plan: int, dim: int, dim_size: int, reduce: str
) -> Tensor:
    check_scatter(src, index, reduce)
    if dim_size < 0:
        raise ValueError(f"`dim_size` is {dim_size}; it must not be negative")
    on_cpu = src.is_cpu
    settings = reduce, True, "auto", torch.get_num_threads() if on_cpu else 0
    out = src.new_zeros(resized(src, dim, dim_size))
    if index is None:
        known = planned(plan)
        check_length("src", src, dim, known.n_entries, "entries of the plan")
        if dim_size != known.n_rows:
            raise ValueError(f"`dim_size` is {dim_size}, but the plan has {known.n_rows} rows")
        known.scatterer.run(TORCH, src, out, dim, settings)
    else:
        check_length("src", src, dim, index.numel(), "entries of `index`")
        index = index.contiguous()
        rows = _order_free.Index(index.data_ptr(), index.shape, INDEX_TYPES[index.dtype], False)
        _order_free.run(TORCH, src, rows, out, dim_size, dim, settings, on_cpu)
    return out


def gather(x: Tensor, index: Tensor | None, plan: int, dim: int, n_entries: int) -> Tensor:
    check_index("x", x, index)
    if not 0 <= dim < x.ndim:
        raise ValueError(f"`dim` is {dim}; it must be from 0 to {x.ndim - 1}")
    if index is None:
        known = planned(plan)
        check_length("x", x, dim, known.n_rows, "rows of the plan")
        rows = known.index_on(x.get_device())
    else:
        rows = index.contiguous()
    out = x.new_empty(resized(x, dim, rows.numel()))
    fetch(x, rows, dim, out, checks=index is not None)
    return out
