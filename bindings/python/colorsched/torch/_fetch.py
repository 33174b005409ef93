"""From tensors to colorsched_fetch_rows."""

from math import prod

import torch
from torch import Tensor

from .. import _c
from .._calls import call
from .._errors import InputError
from ._plans import TORCH

# Copying these takes less time than filling new ones.
SETS_OF_TYPE = {
    torch.int64: _c.Sets(arity=1, index_type=_c.TYPES.index("int64")),
    torch.int32: _c.Sets(arity=1, index_type=_c.TYPES.index("int32")),
}
OPTIONS = _c.FetchOptions()


def fetch(x: Tensor, index: Tensor, dim: int, out: Tensor, checks: bool) -> None:
    """`index` and `out` are contiguous. With `checks`, a bad index fails a GPU's assertion."""
    device, shape, itemsize = x.get_device(), x.shape, x.element_size()
    gpu = TORCH.gpu(device)
    if gpu and gpu.current_device() != device:
        with gpu.on_device(device):
            return fetch(x, index, dim, out, checks)
    sets = _c.Sets.from_buffer_copy(SETS_OF_TYPE[index.dtype])
    sets.n_elements, sets.n_rows, sets.indices = index.numel(), shape[dim], index.data_ptr()
    n_batches, width = prod(shape[:dim]), prod(shape[dim + 1 :])
    options = _c.FetchOptions.from_buffer_copy(OPTIONS)
    options.n_batches, options.row_bytes = n_batches, width * itemsize
    if not x.is_contiguous():
        x = x.reshape(n_batches, shape[dim], width)
        if width > 1 and x.stride(2) != 1:
            x = x.contiguous()
        options.batch_stride_bytes = x.stride(0) * itemsize or _c.BROADCAST
        options.row_stride_bytes = x.stride(1) * itemsize or _c.BROADCAST
    if not gpu:
        options.threads = torch.get_num_threads()
        try:
            return call("fetch_rows", sets, options, x.data_ptr(), out.data_ptr(), None)
        except InputError as fault:
            if fault.row is None:
                raise
            raise IndexError(f"`index` holds {fault.row}, but `x` has {shape[dim]} rows") from None
    sets.device = _c.DEVICES.index("cuda")
    if checks:
        good = index.new_empty((), dtype=torch.int32)
        options.indices_are_good = good.data_ptr()
    call("fetch_rows", sets, options, x.data_ptr(), out.data_ptr(), gpu.current_stream(device)[0])
    if checks:
        torch._assert_async(good, "colorsched.torch.gather: an index is past the last row")
