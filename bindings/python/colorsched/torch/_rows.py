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

    def __init__(self, forms: Any, index: Any, dim: int, op: str, replace: bool) -> None:
        self.device, self.n_entries, self.n_rows = forms[0][3], index[0][0], forms[1][0][dim]
        operands, sets, how, self._n_bytes = _order_free.prepare(
            TORCH, index, forms, self.n_rows, dim, (op, replace, 0)
        )
        self._kept_bytes = 0
        if self.device != CPU and op not in ("min", "max") and "int" not in operands.dtype:
            row_bytes = operands.width * ITEMSIZES[operands.dtype]
            self._kept_bytes = bytes_to_keep(self.n_entries, self.n_rows, row_bytes)
        walked = operands.values, operands.out
        arrays = [each.array for each in walked if each and not each.is_copied]
        self.is_in_place = len(arrays) == len(walked)
        self._structs = sets, how, *arrays, _c.Error()
        self._idle: list[list[Any]] = []  # copies of those, for calls to fill in

    def run(self, out: Tensor, index: Tensor, values: Tensor) -> None:
        """For a call that is in place."""
        device, n_bytes = self.device, self._n_bytes
        if device != CPU and torch._C._cuda_getDevice() != device:
            with torch.cuda.device(device):
                return self.run(out, index, values)
        try:  # no other thread has these structs meanwhile
            structs = self._idle.pop()
        except IndexError:
            structs = [type(each).from_buffer_copy(each) for each in self._structs]
        sets, how, source, target, error = structs
        sets.indices, source.data, target.data = index.data_ptr(), values.data_ptr(), out.data_ptr()
        if device == CPU:
            how.threads = torch.get_num_threads()
            # Unlike an empty tensor, a storage is not filled in PyTorch's deterministic mode.
            storage = torch.UntypedStorage(n_bytes, device=values.device)
            failed = _scatter(sets, how, source, target, storage.data_ptr(), n_bytes, 0, error)
        else:
            stream = torch._C._cuda_getCurrentRawStream(device)
            if kept_bytes := self._kept_bytes:
                kept = kept_sort(device, stream, index, self.n_entries, self.n_rows, kept_bytes)
                how.kept_sort = None if kept is None else kept.data_ptr()
                how.kept_sort_bytes = kept_bytes
            workspace = torch._C._cuda_cudaCachingAllocator_raw_alloc(n_bytes, stream)
            try:
                failed = _scatter(sets, how, source, target, workspace, n_bytes, stream, error)
            finally:  # only this stream gets the memory next
                torch._C._cuda_cudaCachingAllocator_raw_delete(workspace)
        if failed:
            raise exception(error)
        self._idle.append(structs)


remembered_call = lru_cache(MAX_REMEMBERED_CALLS)(Call)


def scatter_rows(
    out: Tensor, dim: int, index: Tensor, values: Tensor, op: str, replace: bool, strict: bool
) -> Call | None:
    """Combines the slices of `values` along `dim` into those of `out`, which lies apart from both.

    The rows are the scalars of `index`'s memory, from its first on, one for each slice. On a GPU a
    bad one fails a device assertion. Returns the call, if it can do the same for other tensors of
    these forms.
    """
    shape, dtype, device = values.shape, values.dtype, values.get_device()
    forms = (shape, values.stride(), dtype, device), (out.shape, out.stride(), dtype, device)
    kind = (shape[dim],), INDEX_TYPES[index.dtype], strict, _c.ON_BAD_ASSERT
    call = remembered_call(forms, kind, dim, op, replace)
    if call.is_in_place:
        call.run(out, index, values)
        return call
    settings = op, replace, torch.get_num_threads() if device == CPU else 0
    rows = _order_free.Index(index.data_ptr(), *kind)
    _order_free.run(TORCH, values, rows, out, call.n_rows, dim, settings)
    return None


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
