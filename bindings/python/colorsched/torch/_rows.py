"""From tensors to the order-free scatter, in as few steps of Python as each call allows."""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from .. import _c, _order_free
from .._calls import exception
from .._frameworks import CPU
from .._layout import ITEMSIZES
from .._scatter import MAX_REMEMBERED_CALLS
from ._fetch import INDEX_TYPES
from ._plans import TORCH
from ._sorts import bytes_to_keep, kept_sort

# The library passes over all rows and has workspace for each. Where they outnumber the entries by
# this much, in a large array, it gets only those that are touched.
SPARSE_ROWS_PER_ENTRY = 16
LARGE_SCALARS_ON_CPU = 1 << 15
LARGE_SCALARS_ON_GPU = 1 << 22

_scatter = _c.library.colorsched_order_free_scatter_strided


class Call:
    """What follows from the shapes, strides and options of a scatter."""

    def __init__(self, forms: Any, index: Any, dim: int, settings: _order_free.Settings) -> None:
        self.device, self.n_rows = forms[0][3], forms[1][0][dim]
        operands, self.sets, self.how, self.n_bytes = _order_free.prepare(
            TORCH, index, forms, self.n_rows, dim, settings
        )
        self.kept_bytes = 0
        if self.device != CPU and settings[0] not in ("min", "max") and "int" not in operands.dtype:
            row_bytes = operands.width * ITEMSIZES[operands.dtype]
            self.kept_bytes = bytes_to_keep(index[0][0], self.n_rows, row_bytes)
        self.arrays = None
        read, written = operands.values, operands.out
        if read and written and not read.is_copied and not written.is_copied:
            self.arrays = read.array, written.array


remembered_call = lru_cache(MAX_REMEMBERED_CALLS)(Call)


def scatter_rows(
    out: Tensor, dim: int, index: Tensor, values: Tensor, op: str, replace: bool, strict: bool
) -> None:
    """Combines the slices of `values` along `dim` into those of `out`, which lies apart from both.

    The rows are the scalars of `index`'s memory, from its first on, one for each slice. On a GPU a
    bad one fails a device assertion.
    """
    shape, dtype, device = values.shape, values.dtype, values.get_device()
    forms = (shape, values.stride(), dtype, device), (out.shape, out.stride(), dtype, device)
    kind = (shape[dim],), INDEX_TYPES[index.dtype], strict, _c.ON_BAD_ASSERT
    settings = op, replace, torch.get_num_threads() if device == CPU else 0
    call = remembered_call(forms, kind, dim, settings)
    if not call.arrays or (device != CPU and torch._C._cuda_getDevice() != device):
        rows = _order_free.Index(index.data_ptr(), *kind)
        _order_free.run(TORCH, values, rows, out, call.n_rows, dim, settings)
        return
    sets, error = _c.Sets.from_buffer_copy(call.sets), _c.Error()
    source = _c.Array.from_buffer_copy(call.arrays[0])
    target = _c.Array.from_buffer_copy(call.arrays[1])
    sets.indices, source.data, target.data = index.data_ptr(), values.data_ptr(), out.data_ptr()
    stream = 0 if device == CPU else torch._C._cuda_getCurrentRawStream(device)
    how = call.how
    if call.kept_bytes:
        kept = kept_sort(device, stream, index, shape[dim], call.n_rows, call.kept_bytes)
        if kept is not None:
            how = _c.OrderFreeOptions.from_buffer_copy(how)
            how.kept_sort, how.kept_sort_bytes = kept.data_ptr(), call.kept_bytes
    # Unlike an empty tensor, a storage is not filled in PyTorch's deterministic mode.
    workspace = torch.UntypedStorage(call.n_bytes, device=values.device)
    if _scatter(sets, how, source, target, workspace.data_ptr(), call.n_bytes, stream, error):
        raise exception(error)


def is_sparse(out: Tensor, dim: int, n_entries: int) -> bool:
    if out.shape[dim] < SPARSE_ROWS_PER_ENTRY * n_entries:
        return False
    return out.numel() >= (LARGE_SCALARS_ON_CPU if out.is_cpu else LARGE_SCALARS_ON_GPU)


def reduce_rows(
    out: Tensor, index: Tensor, values: Tensor, reduce: str, include_self: bool
) -> None:
    """PyTorch's `index_reduce_` along the first dimension, which here can also "add"."""
    if is_sparse(out, 0, len(index)):
        # A row's first place among the sorted ones stands for it. Unlike `unique`, none waits.
        rows = index.sort().values
        places = torch.searchsorted(rows, index)
        touched = out.index_select(0, rows)
        reduce_rows(touched, places, values, reduce, include_self)
        out.index_put_((index,), touched.index_select(0, places))
    elif reduce == "prod":
        degrees = count_rows(out, index)
        in_order = values.index_select(0, index.argsort(stable=True))
        products = torch.segment_reduce(in_order, "prod", lengths=degrees.view(-1), unsafe=True)
        out.copy_(out * products if include_self else products.where(degrees > 0, out))
    elif reduce == "mean" and include_self:
        scatter_rows(out, 0, index, values, "add", False, True)
        wide = torch.promote_types(out.dtype, torch.float32)  # 16 bits cannot hold the counts
        out.copy_(out.to(wide) / (count_rows(out, index) + 1))
    else:
        scatter_rows(out, 0, index, values, reduce, not include_self, True)


def count_rows(out: Tensor, index: Tensor) -> Tensor:
    """How many entries each row of `out` has, in a shape that broadcasts to it."""
    degrees = index.new_zeros(len(out), dtype=torch.int32)
    scatter_rows(degrees, 0, index, degrees.new_ones(()).expand(len(index)), "add", False, True)
    return degrees.view(-1, *[1] * (out.ndim - 1))
