"""Memory in which a GPU keeps the sorts of the last few indices.

The GPU compares every index with the kept one, so choosing the wrong memory only costs time.
"""

import threading

import torch
from torch import Tensor

from .. import _c
from ._locks import fork_safe_lock
from ._plans import made_to_last

# Tuning, on an H200. Narrower rows are not sorted, and for fewer entries the host takes longer.
LEAST_ROW_BYTES = 32
LEAST_ENTRIES = 1 << 17
MOST_SORTS = 8
MOST_BYTES = 1 << 28

Owner = tuple[int, int, int]  # a device, a stream and a thread, whose calls take turns
Key = tuple[Owner, int, int, int]  # then an index's address, its length and the count of rows

_lock = fork_safe_lock()
_sorts: dict[Key, Tensor] = {}  # the last one was used last


def bytes_to_keep(n_entries: int, n_rows: int, row_bytes: int) -> int:
    """0 if it does not pay. A power of two lets one memory serve batches of varying sizes."""
    n_bytes: int = 1 << _c.library.colorsched_kept_sort_bytes(n_entries, n_rows).bit_length()
    pays = n_entries >= LEAST_ENTRIES and row_bytes >= LEAST_ROW_BYTES
    return n_bytes if pays and n_bytes <= MOST_BYTES else 0


def kept_sort(
    device: int, stream: int, index: Tensor, n_entries: int, n_rows: int, n_bytes: int
) -> Tensor | None:
    if torch.cuda.is_current_stream_capturing():  # the graph would outlive the memory
        return None
    owner = device, stream, threading.get_ident()
    key = owner, index.data_ptr(), n_entries, n_rows
    with _lock:
        memory = _sorts.pop(key, None)
        if memory is None:
            memory = make_room(owner, n_bytes)
        if memory is None:
            memory = allocate(device, n_bytes)
        if memory is not None:
            _sorts[key] = memory
    return memory


def make_room(owner: Owner, n_bytes: int) -> Tensor | None:
    """Drops the oldest sorts, and gives the memory of one that can serve again."""
    while (
        len(_sorts) >= MOST_SORTS or sum(map(Tensor.numel, _sorts.values())) + n_bytes > MOST_BYTES
    ):
        oldest = next(iter(_sorts))
        memory = _sorts.pop(oldest)
        if oldest[0] == owner and memory.numel() >= n_bytes:
            return memory
    return None


def allocate(device: int, n_bytes: int) -> Tensor | None:
    stream = torch.cuda.current_stream(device)

    def in_stream() -> Tensor:
        with torch.cuda.stream(stream):
            return torch.zeros(n_bytes, dtype=torch.uint8, device=stream.device)

    try:
        return made_to_last(device, in_stream)
    except torch.OutOfMemoryError:
        return None


def forget_sorts() -> None:
    with _lock:
        _sorts.clear()
