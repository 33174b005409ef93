"""What the operators do with real tensors. Nothing here waits for a GPU, once a plan is warm."""

import torch
from torch import Tensor

from .._errors import InputError
from ._fetch import INDEX_TYPES, fetch
from ._plans import TORCH, planned
from ._rows import scatter_rows

REDUCTIONS = ("sum", "add", "mean", "min", "max")


class BadIndexError(InputError, IndexError):
    """An IndexError too, as from PyTorch's own operators."""


def in_torch_words(fault: InputError, index: Tensor, n_rows: int) -> InputError:
    if fault.element is None:
        return fault
    bad = int(index[fault.element])
    hint = ". To skip it as padding, pass padding=True" if bad == -1 else ""
    made = BadIndexError(
        f"`index` holds {bad} at position {fault.element}, but there are {n_rows} rows, "
        f"counting from 0{hint}"
    )
    vars(made).update(vars(fault))
    return made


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
    src: Tensor,
    index: Tensor | None,
    padding: bool,
    plan: int,
    dim: int,
    dim_size: int,
    reduce: str,
) -> Tensor:
    check_scatter(src, index, reduce)
    if dim_size < 0:
        raise ValueError(f"`dim_size` is {dim_size}; it must not be negative")
    out = src.new_zeros(resized(src, dim, dim_size))
    if index is None:
        known = planned(plan)
        check_length("src", src, dim, known.n_entries, "entries of the plan")
        if dim_size != known.n_rows:
            raise ValueError(f"`dim_size` is {dim_size}, but the plan has {known.n_rows} rows")
        threads = torch.get_num_threads() if src.is_cpu else 0
        known.scatterer.run(TORCH, src, out, dim, (reduce, True, "auto", threads))
    else:
        check_length("src", src, dim, index.numel(), "entries of `index`")
        try:
            scatter_rows(out, dim, index.contiguous(), src, reduce, True, not padding)
        except InputError as fault:
            raise in_torch_words(fault, index, dim_size) from None
    return out


def gather(
    x: Tensor, index: Tensor | None, padding: bool, plan: int, dim: int, n_entries: int
) -> Tensor:
    check_index("x", x, index)
    if not 0 <= dim < x.ndim:
        raise ValueError(f"`dim` is {dim}; it must be from 0 to {x.ndim - 1}")
    if index is None:
        known = planned(plan)
        check_length("x", x, dim, known.n_rows, "rows of the plan")
        rows, padding = known.index_on(x.get_device()), True
    else:
        rows = index.contiguous()
    out = x.new_empty(resized(x, dim, rows.numel()))
    try:
        fetch(x, rows, padding, dim, out)
    except InputError as fault:
        raise in_torch_words(fault, rows, x.shape[dim]) from None
    return out
