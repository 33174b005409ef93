"""PyTorch's ways of indexing, brought to rows and a flat index. The arguments have been checked."""

from collections.abc import Sequence
from math import prod

import torch
from torch import Tensor

from ._rows import Call, is_sparse, reduce_rows, scatter_rows

NO_ROW = -1


def reduce_along(
    out: Tensor, dim: int, index: Tensor, values: Tensor, reduce: str, include_self: bool
) -> Call | None:
    """`index` varies along one dimension at most, where it is contiguous.

    Returns the library's call, if that did it all.
    """
    n_entries = values.shape[dim]
    is_direct = reduce != "prod" and not (reduce == "mean" and include_self)
    if is_direct and not is_sparse(out, dim, n_entries):
        return scatter_rows(out, dim, index, values, reduce, not include_self, True)
    flat = index.as_strided((n_entries,), (1,))
    reduce_rows(out.movedim(dim, 0), flat, values.movedim(dim, 0), reduce, include_self)
    return None


def reduce_at(
    out: Tensor, indices: Sequence[Tensor], values: Tensor, reduce: str, include_self: bool
) -> None:
    """`indices` name the first dimensions of `out`. `values` has their shape, then the rest."""
    lengths, row = out.shape[: len(indices)], out.shape[len(indices) :]
    flat = flat_index(indices, lengths).contiguous().view(-1)
    rows = out.reshape(prod(lengths), *row)
    reduce_rows(rows, flat, values.reshape(len(flat), *row), reduce, include_self)
    if rows.data_ptr() != out.data_ptr():
        out.copy_(rows.view(out.shape))


def flat_index(indices: Sequence[Tensor], lengths: Sequence[int]) -> Tensor:
    """An index past one dimension's end must not pass for a row of the next."""
    if len(indices) == 1:
        return indices[0]
    flat = indices[0].long()
    is_good = flat.clamp(0, lengths[0] - 1) == flat
    for index, length in zip(indices[1:], lengths[1:], strict=True):
        index = index.long()
        flat = torch.add(index, flat, alpha=length)
        is_good = is_good & (index.clamp(0, length - 1) == index)
    return flat.where(is_good, NO_ROW)


def reduce_scattered(
    out: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, include_self: bool
) -> None:
    """As `scatter_reduce_` does. The dimensions in which `index` is expanded make up a row."""
    shape, strides = index.shape, index.stride()
    named = [d for d in range(len(shape)) if d == dim or (strides[d] and shape[d] > 1)]
    in_row = [d for d in range(len(shape)) if d not in named]
    src = src.as_strided(shape, src.stride())
    for d in in_row:
        out, index = out.narrow(d, 0, shape[d]), index.narrow(d, 0, 1)
    if len(named) == 1:
        reduce_along(out, dim, index.contiguous(), src, reduce, include_self)
        return
    lengths = [shape[d] for d in named]
    indices = [
        index.view(lengths)
        if d == dim
        else torch.arange(shape[d], device=out.device).view([-1 if e == d else 1 for e in named])
        for d in named
    ]
    order = named + in_row
    reduce_at(out.permute(order), indices, src.permute(order), reduce, include_self)


def add_indexed(out: Tensor, indices: dict[int, Tensor], values: Tensor) -> bool:
    """As `index_put_` accumulates, with an index for some dimensions. False if shapes disagree."""
    named = list(indices)
    from_start = [torch.add(index, index < 0, alpha=out.shape[d]) for d, index in indices.items()]
    dim, flat, shape = named[0], from_start[0], out.shape
    if len(named) == flat.ndim == 1 and values.shape == (
        *shape[:dim],
        len(flat),
        *shape[dim + 1 :],
    ):
        reduce_along(out, dim, flat, values, "add", True)  # the usual case, in fewer steps
        return True
    in_row = [d for d in range(out.ndim) if d not in indices]
    # Indices side by side keep their place in the shape of the values, and others come first.
    place = named[0] if named[-1] - named[0] == len(named) - 1 else 0
    row = [out.shape[d] for d in in_row]
    try:
        entries = torch.broadcast_tensors(*indices.values())[0].shape
        values = values.expand([*row[:place], *entries, *row[place:]])
    except RuntimeError:
        return False
    values = values.movedim(tuple(range(place, place + len(entries))), tuple(range(len(entries))))
    reduce_at(out.permute(named + in_row), from_start, values, "add", True)
    return True
