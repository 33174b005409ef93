"""The kernels that stand in for PyTorch's own.

Each takes only the calls that it knows to be valid. For any other it raises Declined before it has
written anything, and PyTorch's kernel then gives the result or the error.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import torch
from torch import Tensor

from .._c import MAX_COUNT
from .._frameworks import CPU
from .._layout import overlaps_itself
from .._scatter import MAX_REMEMBERED_CALLS
from ._fetch import INDEX_TYPES, fetch
from ._indexing import add_indexed, reduce_along, reduce_at, reduce_scattered
from ._rows import Call

REALS = frozenset((torch.float64, torch.float32, torch.float16, torch.bfloat16))
SUMMED = REALS | {torch.complex128, torch.complex64}
MASKS = (torch.bool, torch.uint8)
REDUCTIONS = {"sum": "add", "mean": "mean", "amin": "min", "amax": "max", "prod": "prod"}
LEAST_WIDE_ROW = 16  # in scalars, to PyTorch's CPU kernels

INTEGERS = "integers"
NOTHING_TO_ADD = "no values"
UNUSUAL = "unusual arguments"  # a mistake, or a single value

# Tuning, on an H200. PyTorch's index_select gives a whole block to each row of whole 16-byte words,
# which wastes most of it on a short one. For other rows, and for fewer, it is as fast.
LEAST_FETCHED_ROWS = 1 << 15
FETCHED_ROW_BYTES = range(16, 1024 + 1, 16)

share_memory = torch._C._is_alias_of  # type: ignore[attr-defined]


class Declined(Exception):
    """Its argument is the reason."""


def may_overlap_itself(out: Tensor) -> bool:
    return overlaps_itself(list(zip(out.shape, out.stride(), strict=True)), 1)


def check_operands(out: Tensor, values: Tensor, *indices: Tensor) -> None:
    dtype, device = out.dtype, out.get_device()
    if dtype not in SUMMED:
        raise Declined(str(dtype) if dtype.is_floating_point or dtype.is_complex else INTEGERS)
    if values.dtype is not dtype:
        raise Declined(UNUSUAL)
    for index in indices:
        if index.dtype not in INDEX_TYPES:
            raise Declined(UNUSUAL)
    for given in values, *indices:
        if given.get_device() != device:
            raise Declined(UNUSUAL)
        if not given.numel():
            raise Declined(NOTHING_TO_ADD)
        if share_memory(out, given):
            raise Declined("the output shares memory with an input")
    if not 0 < out.numel() <= MAX_COUNT or indices[0].numel() > MAX_COUNT:
        raise Declined("2^31 scalars or more" if out.numel() else UNUSUAL)
    if not out.is_contiguous() and may_overlap_itself(out):
        raise Declined("the output may overlap itself")


def check_range(index: Tensor, least: int, end: int) -> None:
    """On a GPU a bad index fails a device assertion instead, as it does in PyTorch's kernels."""
    if index.is_cpu:
        if 0 in (strides := index.stride()):
            lengths = [n if stride else 1 for n, stride in zip(index.shape, strides, strict=True)]
            index = index.as_strided(lengths, strides)
        lowest, highest = index.aminmax()
        if int(lowest) < least or int(highest) >= end:
            raise Declined(UNUSUAL)


def checked_dim(dim: int, ndim: int) -> int:
    if not -ndim <= dim < ndim:
        raise Declined(UNUSUAL)
    return dim % ndim


def checked_reduction(out: Tensor, reduce: str) -> str:
    if reduce not in REDUCTIONS:
        raise Declined(UNUSUAL)
    if out.is_complex():
        raise Declined(str(out.dtype))
    if reduce == "prod" and out.is_cpu:
        raise Declined("a product")
    return REDUCTIONS[reduce]


def checked_slices(out: Tensor, dim: int, index: Tensor, source: Tensor) -> int:
    check_operands(out, source, index)
    shape = list(out.shape)
    dim = checked_dim(dim, len(shape))
    n_rows, shape[dim] = shape[dim], index.numel()
    if index.ndim > 1 or list(source.shape) != shape:
        raise Declined(UNUSUAL)
    check_range(index, 0, n_rows)
    return dim


def remembering(update: Callable[..., Call | None]) -> Callable[..., None]:
    """Where `update` made just one call of the library, tensors of the same forms skip to it.

    Only the checks that forms do not settle are made again.
    """
    calls: dict[tuple[Any, ...], Call] = {}

    def kernel(out: Tensor, dim: int, index: Tensor, src: Tensor, *rest: Any, **named: Any) -> None:
        # fmt: off
        key = (
            out.shape, out.stride(), out.dtype, out.get_device(),
            index.shape, index.stride(), index.dtype, index.get_device(),
            src.shape, src.stride(), src.dtype, src.get_device(),
            dim, rest, *named.items(),
        )
        # fmt: on
        call = calls.get(key)
        if call and not share_memory(out, src) and not share_memory(out, index):
            if call.device == CPU:
                check_range(index, 0, call.n_rows)
            call.run(out, index, src)
        elif call := update(out, dim, index, src, *rest, **named):
            if len(calls) >= MAX_REMEMBERED_CALLS:
                calls.clear()
            calls[key] = call

    return kernel


def reduce_slices(
    out: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, include_self: bool
) -> Call | None:
    call = reduce_along(out, dim, index.contiguous(), source, reduce, include_self)
    return call if index.is_contiguous() else None


def index_add(
    out: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1
) -> Call | None:
    dim = checked_slices(out, dim, index, source)
    if alpha == 1:
        return reduce_slices(out, dim, index, source, "add", True)
    overflows = abs(alpha) > torch.finfo(out.dtype).max
    if overflows or (isinstance(alpha, complex) and not out.is_complex()):
        raise Declined(UNUSUAL)
    reduce_slices(out, dim, index, source * alpha, "add", True)
    return None


def index_reduce(
    out: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, *, include_self: bool = True
) -> Call | None:
    if reduce == "sum":
        raise Declined(UNUSUAL)
    dim = checked_slices(out, dim, index, source)
    return reduce_slices(out, dim, index, source, checked_reduction(out, reduce), include_self)


def scatters_slices(
    out: torch.Size, dim: int, index: torch.Size, strides: tuple[int, ...], src: torch.Size
) -> bool:
    """Whether a flat, contiguous index is expanded over all of `out` and `src`."""
    if not len(out) == len(index) == len(src):
        raise Declined(UNUSUAL)
    others = [d for d in range(len(out)) if d != dim]
    if any(index[d] > out[d] for d in others) or any(map(int.__gt__, index, src)):
        raise Declined(UNUSUAL)
    is_expanded = all(index[d] == out[d] and (out[d] == 1 or not strides[d]) for d in others)
    return is_expanded and index == src and strides[dim] == 1


def check_expanded_int32(out: Tensor, dim: int, index: Tensor, src: Tensor) -> None:
    """On the CPU, PyTorch has a kernel of its own for wide rows, which refuses int32."""
    if index.dtype is not torch.int32 or not out.is_cpu or out.is_complex():
        return
    row = index.shape[1:]
    if (
        dim not in (0, -out.ndim)
        or prod(row) < LEAST_WIDE_ROW
        or not row == out.shape[1:] == src.shape[1:]
    ):
        return
    is_expanded = index.stride(0) == 1 and not any(index[0].squeeze().stride())
    if is_expanded and out.is_contiguous() and src.is_contiguous():
        raise Declined("an expanded index of int32")


def scatter(
    out: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, include_self: bool
) -> Call | None:
    if not (out.ndim and index.ndim and src.ndim):
        out, index, src = torch.atleast_1d(out, index, src)
    shape = out.shape
    dim = checked_dim(dim, len(shape))
    by_slices = scatters_slices(shape, dim, index.shape, index.stride(), src.shape)
    check_range(index, 0, shape[dim])
    if by_slices:
        return reduce_along(out, dim, index, src, reduce, include_self)
    reduce_scattered(out, dim, index, src, reduce, include_self)
    return None


def scatter_add(out: Tensor, dim: int, index: Tensor, src: Tensor) -> Call | None:
    check_operands(out, src, index)
    check_expanded_int32(out, dim, index, src)
    return scatter(out, dim, index, src, "add", True)


def scatter_reduce(
    out: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Call | None:
    check_operands(out, src, index)
    check_expanded_int32(out, dim, index, src)
    return scatter(out, dim, index, src, checked_reduction(out, reduce), include_self)


def older_scatter(out: Tensor, dim: int, index: Tensor, src: Tensor, *, reduce: str) -> Call | None:
    check_operands(out, src, index)
    reduce = {"add": "sum", "multiply": "prod"}.get(reduce, "")
    return scatter(out, dim, index, src, checked_reduction(out, reduce), True)


def index_put(out: Tensor, listed: Sequence[Tensor | None], values: Tensor) -> None:
    indices: dict[int, Tensor] = {}
    dim = 0
    for index in listed:
        if index is None:
            dim += 1
            continue
        parts: Sequence[Tensor] = (index,)
        if index.dtype in MASKS:
            if index.dtype is not torch.bool:
                raise Declined("a mask of bytes")
            if index.shape != out.shape[dim : dim + index.ndim]:
                raise Declined(UNUSUAL)
            parts = index.nonzero().unbind(1)
        for part in parts:
            indices[dim] = part.to(out.device) if part.is_cpu else part
            dim += 1
    if not indices or max(dim, len(listed)) > out.ndim:
        raise Declined(UNUSUAL)
    if values.is_cpu and not values.ndim:
        values = values.to(out.device)
    check_operands(out, values, *indices.values())
    for dim, index in indices.items():
        check_range(index, -out.shape[dim], out.shape[dim])
    if not add_indexed(out, indices, values):
        raise Declined(UNUSUAL)


def put(out: Tensor, index: Tensor, source: Tensor) -> None:
    check_operands(out, source, index)
    if index.dtype is not torch.int64 or index.numel() != source.numel():
        raise Declined(UNUSUAL)
    check_range(index, -out.numel(), out.numel())
    flat = out.reshape(-1)
    reduce_at(flat, [torch.add(index, index < 0, alpha=len(flat))], source, "add", True)
    if flat.data_ptr() != out.data_ptr():
        out.copy_(flat.view(out.shape))


def embedding_gradient(
    grad: Tensor, index: Tensor, n_rows: int, padding_row: int, scales_by_frequency: bool
) -> Tensor:
    if grad.shape[:-1] != index.shape or not grad.ndim or n_rows < 1 or grad.dtype not in REALS:
        raise Declined(UNUSUAL)
    out = grad.new_zeros(n_rows, grad.shape[-1])
    check_operands(out, grad, index)
    check_range(index, 0, n_rows)
    index, reduce = index.contiguous().view(-1), "mean" if scales_by_frequency else "add"
    values = grad.reshape(len(index), -1)
    reduce_along(out, 0, index, values, reduce, not scales_by_frequency)
    if 0 <= padding_row < n_rows:
        out[padding_row].zero_()
    return out


def select_rows(x: Tensor, dim: int, index: Tensor) -> Tensor | None:
    """`index_select` on a GPU, or None where PyTorch's is as fast. Both give the same bits."""
    if dim not in (0, -x.ndim) or x.ndim < 2 or index.ndim != 1:
        return None
    (n_rows, *row), n_entries = x.shape, index.numel()
    if prod(row) * x.element_size() not in FETCHED_ROW_BYTES:
        return None
    if not 0 < n_rows <= MAX_COUNT or n_entries > MAX_COUNT or not x.is_contiguous():
        return None
    if x.dtype not in SUMMED or index.dtype not in INDEX_TYPES or index.device != x.device:
        return None
    out = x.new_empty(n_entries, *row)
    fetch(x, index.contiguous(), False, 0, out)
    return out
