"""Puts the kernels of _aten.py in the place of PyTorch's, below autograd and all other transforms.

Whatever they decline goes to the kernel that was there.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._errors import InputError
from . import _aten
from ._aten import Declined
from ._locks import fork_safe_lock
from ._registration import hide_from_dynamo

Kernel = Callable[..., Any]

# In place, with a new result, and with `out=`.
FAMILIES: dict[Kernel, tuple[str, str, str]] = {
    _aten.index_add: ("index_add_", "index_add", "index_add.out"),
    _aten.index_reduce: ("index_reduce_", "index_reduce", "index_reduce.out"),
    _aten.scatter_add: ("scatter_add_", "scatter_add", "scatter_add.out"),
    _aten.scatter_reduce: ("scatter_reduce_.two", "scatter_reduce.two", "scatter_reduce.two_out"),
    _aten.older_scatter: ("scatter_.reduce", "scatter.reduce", "scatter.reduce_out"),
}

# These need no deterministic mode, which has other errors, and fails for tensors of no dimensions.
IN_ANY_ORDER = _aten.INTEGERS, _aten.NOTHING_TO_ADD, _aten.UNUSUAL


class Fallback(NamedTuple):
    """A kind of call that went to PyTorch's own kernel."""

    operator: str
    device: str
    reason: str


fallback_counts: Counter[Fallback] = Counter()
_mode_lock = fork_safe_lock()


@contextmanager
def deterministic_mode() -> Iterator[None]:
    """The mode belongs to the process. It only warns, lest another thread's call fail meanwhile."""
    with _mode_lock:
        if torch.are_deterministic_algorithms_enabled():
            yield
            return
        warned_only = torch.is_deterministic_algorithms_warn_only_enabled()
        torch._C._set_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            torch._C._set_deterministic_algorithms(False, warn_only=warned_only)


def with_fallback(name: str, device: str, ours: Kernel) -> Kernel:
    """`ours` gets `theirs` and the keys for it, and then the operator's arguments."""

    def kernel(theirs: Kernel, keys: Any, *arguments: Any, **options: Any) -> Any:
        # As in a kernel of PyTorch's, no subclass or mode sees the steps.
        with torch._C.DisableTorchFunction():
            try:
                return ours(theirs, keys, *arguments, **options)
            except Declined as declined:
                reason: str = declined.args[0]
            except InputError:  # before any write, as for tensors that overlap in a NumPy array
                reason = "the library refuses the arrays"
            if reason in IN_ANY_ORDER:
                result = theirs(keys, *arguments, **options)
            else:
                with deterministic_mode():
                    result = theirs(keys, *arguments, **options)
            if reason != _aten.NOTHING_TO_ADD:
                fallback_counts[Fallback(name, device.lower(), reason)] += 1
            return result

    return kernel


def in_place(
    update: Kernel, theirs: Kernel, keys: Any, out: Tensor, *arguments: Any, **options: Any
) -> Tensor:
    update(out, *arguments, **options)
    return out


def on_copy(
    update: Kernel, theirs: Kernel, keys: Any, given: Tensor, *arguments: Any, **options: Any
) -> Tensor:
    out = given.clone(memory_format=torch.contiguous_format)
    update(out, *arguments, **options)
    return out


def into_out(
    update: Kernel, theirs: Kernel, keys: Any, *arguments: Any, out: Tensor, **options: Any
) -> Tensor:
    result = on_copy(update, theirs, keys, *arguments, **options)
    fits = (out.shape, out.dtype, out.device) == (result.shape, result.dtype, result.device)
    inputs = [given for given in arguments if isinstance(given, Tensor)]
    if not fits or not out.is_contiguous() or any(_aten.share_memory(out, x) for x in inputs):
        theirs(keys, *arguments, out=out, **options)  # to refuse `out`, or resize it
    return out.copy_(result)


def if_accumulating(
    update: Kernel, theirs: Kernel, keys: Any, out: Tensor, index: Any, values: Tensor, *flags: bool
) -> Any:
    if not flags or not flags[0]:
        return theirs(keys, out, index, values, *flags)
    update(out, index, values)
    return out


def embedding_gradient(theirs: Kernel, keys: Any, *arguments: Any) -> Tensor:
    return _aten.embedding_gradient(*arguments)


def index_select(theirs: Kernel, keys: Any, x: Tensor, dim: int, index: Tensor) -> Any:
    with torch._C.DisableTorchFunction():
        is_large = index.numel() >= _aten.LEAST_FETCHED_ROWS
        rows = _aten.select_rows(x, dim, index) if is_large else None
        return theirs(keys, x, dim, index) if rows is None else rows


def kernels_for(device: str) -> dict[str, Kernel]:
    """Each takes the kernel that it replaces first."""
    variants: tuple[Kernel, ...] = in_place, on_copy, into_out
    sums: dict[str, Kernel] = {
        name: partial(variant, _aten.remembering(update))
        for update, names in FAMILIES.items()
        for variant, name in zip(variants, names, strict=True)
    }
    sums["_index_put_impl_"] = partial(if_accumulating, _aten.index_put)
    sums["put_"] = partial(if_accumulating, _aten.put)
    sums["embedding_dense_backward"] = embedding_gradient
    kernels = {name: with_fallback(name, device, ours) for name, ours in sums.items()}
    if device == "CUDA":
        kernels["index_select"] = index_select
    return kernels


def override() -> Callable[[], None]:
    """Returns what undoes it."""
    library = torch.library.Library("aten", "IMPL")
    try:
        for device in ("CPU", "CUDA") if torch.version.cuda else ("CPU",):
            for name, ours in kernels_for(device).items():
                theirs = torch.library.get_kernel(f"aten::{name}", device).call_boxed
                kernel = partial(hide_from_dynamo(ours), theirs)
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered")
                    library.impl(name, kernel, device, with_keyset=True)
    except BaseException:
        library._destroy()
        raise
    return library._destroy
