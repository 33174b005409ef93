"""Keeps compiled code from adding with atomics of its own, or in an order that timing chose."""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch._inductor import config
from torch._inductor.custom_graph_pass import CustomGraphPass, get_hash_for_files

aten = torch.ops.aten

# Inductor has decomposed `index_add` and the gradient of an embedding into these.
PUTS = (aten.index_put, aten.index_put_, aten._unsafe_index_put)
SCATTERS = (
    *(aten.scatter_add, aten.scatter_add_, aten.scatter_reduce, aten.scatter_reduce_),
    aten._unsafe_masked_index_put_accumulate,
)
OLDER_SCATTERS = (aten.scatter.reduce, aten.scatter_.reduce)


def depends_on_order(node: torch.fx.Node) -> bool:
    operator = getattr(node.target, "overloadpacket", None)
    if operator in PUTS:
        accumulates = node.args[3] if len(node.args) > 3 else node.kwargs.get("accumulate")
    else:
        accumulates = operator in SCATTERS or node.target in OLDER_SCATTERS
    if not accumulates:
        return False
    dtype = node.meta["val"].dtype
    return bool(dtype.is_floating_point or dtype.is_complex)


class CallKernels(CustomGraphPass):
    """Has Inductor call the operators that accumulate, after the passes that the user has set."""

    def __init__(self, earlier: Any) -> None:
        listed = earlier if isinstance(earlier, (list, tuple)) else [earlier]
        self._earlier = [each for each in listed if each is not None]

    def __call__(self, graph: torch.fx.Graph) -> None:
        for each in self._earlier:
            each(graph)
        for node in graph.nodes:
            if depends_on_order(node):
                node.meta["should_fallback"] = True

    def uuid(self) -> Any:
        """None keeps a graph out of Inductor's cache."""
        ids = [each.uuid() if isinstance(each, CustomGraphPass) else None for each in self._earlier]
        return (get_hash_for_files((__file__,)), *ids) if all(ids) else None


def add_pass() -> Callable[[], None]:
    """Returns what undoes it. In later versions of PyTorch, both reach the calling thread alone."""
    earlier = config.post_grad_custom_post_pass
    ours = config.post_grad_custom_post_pass = CallKernels(earlier)

    def undo() -> None:
        if config.post_grad_custom_post_pass is ours:
            config.post_grad_custom_post_pass = earlier

    return undo


def count_graphs() -> int:
    utilities = sys.modules.get("torch._dynamo.utils")
    return utilities.counters["stats"]["unique_graphs"] if utilities else 0


_graphs_when_last_on = 0
_was_deterministic = False


def force_choices() -> Callable[[], None]:
    """For all threads. Returns what undoes it."""
    global _was_deterministic
    if count_graphs() != _graphs_when_last_on:  # no guard would notice that they have atomics
        torch.compiler.reset()
    # Dynamo sets the plain value anew after each frame that it compiles.
    setting = config._config["deterministic"]  # type: ignore[attr-defined]
    forced, _was_deterministic = setting.env_value_force, config.deterministic
    setting.env_value_force = True

    def undo() -> None:
        global _graphs_when_last_on
        _graphs_when_last_on = count_graphs()
        setting.env_value_force = forced

    return undo


def fix_choices() -> Callable[[], None]:
    """Sets the plain value, of which each thread may have its own. Returns what undoes it."""
    config.deterministic = True

    def undo() -> None:
        config.deterministic = _was_deterministic or torch.are_deterministic_algorithms_enabled()

    return undo
