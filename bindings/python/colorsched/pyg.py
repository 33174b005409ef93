"""Makes PyTorch Geometric's message passing repeat, with no change to a model.

>>> import colorsched.pyg
>>> colorsched.pyg.enable()
"""

import sys
from types import ModuleType
from typing import Any

import torch
from torch import Tensor
from torch_geometric import utils
from torch_geometric.nn import MessagePassing

from .torch import gather, scatter

__all__ = ["disable", "enable"]

_REDUCTIONS: dict[str, Any] = {
    **{name: name for name in ("sum", "add", "mean", "min", "max")},
    "amin": "min",
    "amax": "max",
}
_their_scatter, _their_softmax = utils.scatter, utils.softmax
_their_index_select = MessagePassing._index_select


def enable() -> None:
    """From now on, in the whole process, PyTorch Geometric scatters and gathers with colorsched.

    That covers its `scatter` and `softmax`, also where they were imported by name, and the `x_i`
    and `x_j` of every MessagePassing layer.
    """
    _rebind("scatter", _their_scatter, _scatter)
    _rebind("softmax", _their_softmax, _softmax)
    MessagePassing._index_select = _index_select


def disable() -> None:
    """Undoes `enable`."""
    _rebind("scatter", _scatter, _their_scatter)
    _rebind("softmax", _softmax, _their_softmax)
    MessagePassing._index_select = _their_index_select


def _rebind(name: str, old: object, new: object) -> None:
    """PyTorch Geometric has no hook for these, and each module holds its own reference."""
    for module in list(sys.modules.values()):
        if isinstance(module, ModuleType):
            names = object.__getattribute__(module, "__dict__")  # leaves a lazy module unloaded
            if names.get(name) is old:
                names[name] = new


def _scatter(
    src: Tensor, index: Tensor, dim: int = 0, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    # Integers give the same result in any order.
    if reduce in _REDUCTIONS and (src.is_floating_point() or src.is_complex()):
        return scatter(src, index, dim, dim_size, _REDUCTIONS[reduce])
    result: Tensor = _their_scatter(src, index, dim, dim_size, reduce)
    return result


def _softmax(
    src: Tensor,
    index: Tensor | None = None,
    ptr: Tensor | None = None,
    num_nodes: int | None = None,
    dim: int = 0,
) -> Tensor:
    if ptr is not None:
        num_nodes = len(ptr) - 1
        index = torch.repeat_interleave(ptr.diff(), output_size=src.shape[dim])
    if index is None:
        raise ValueError("softmax needs `index` or `ptr`")
    peaks = scatter(src.detach(), index, dim, num_nodes, "max")
    weights = torch.exp(src - gather(peaks, index, dim))
    return weights / gather(scatter(weights, index, dim, peaks.shape[dim]), index, dim)


def _index_select(self: Any, src: Tensor, index: Tensor) -> Tensor:
    return gather(src, index, self.node_dim)
