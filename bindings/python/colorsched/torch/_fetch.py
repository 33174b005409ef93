"""From tensors to colorsched_fetch_rows."""

from math import prod

import torch
from torch import Tensor

from .. import _c
from .._calls import call
from .._frameworks import CPU

INDEX_TYPES = {torch.int64: "int64", torch.int32: "int32"}

# Copying these takes less time than filling new ones.
SETS_OF_INDEX = {
    (dtype, padding): _c.Sets(
        arity=1, index_type=_c.TYPES.index(name), strict=not padding, on_bad_index=_c.ON_BAD_ASSERT
    )
    for dtype, name in INDEX_TYPES.items()
    for padding in (False, True)
}
OPTIONS = _c.FetchOptions()


def fetch(x: Tensor, index: Tensor, padding: bool, dim: int, out: Tensor) -> None:
    """`index` and `out` are contiguous. On a GPU, a bad index fails a device assertion."""
    device, shape, itemsize = x.get_device(), x.shape, x.element_size()
    if device != CPU and torch._C._cuda_getDevice() != device:
        with torch.cuda.device(device):
            return fetch(x, index, padding, dim, out)
    sets = _c.Sets.from_buffer_copy(SETS_OF_INDEX[index.dtype, padding])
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
    if device != CPU:
        sets.device, stream = _c.DEVICES.index("cuda"), torch._C._cuda_getCurrentRawStream(device)
    else:
        options.threads, stream = torch.get_num_threads(), 0
    call("fetch_rows", sets, options, x.data_ptr(), out.data_ptr(), stream)
