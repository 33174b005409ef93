"""Registers a Python function with torch.library, as an operator with a gradient.

torch.library.register_autograd would drop forward-mode tangents in silence, and double the time
that a call takes.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._C._dynamo import eval_frame
from torch.autograd.forward_ad import unpack_dual

Kernel = Callable[..., Tensor]

DEVICE_KEYS = (torch.DispatchKey.CPU, torch.DispatchKey.CUDA)

_library = torch.library.Library("colorsched", "DEF")


def hide_from_dynamo(kernel: Kernel) -> Kernel:
    """Where a compiled function runs an operator eagerly, Dynamo would compile its Python kernel.

    Unlike torch.compiler.disable, this adds nothing to each call, and does not import Dynamo.
    """
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(kernel.__code__, eval_frame._FrameExecStrategy(skip, skip))
    return kernel


def register(
    name: str,
    schema: str,
    kernel: Kernel,
    fake: Kernel,
    remember: Callable[..., None],
    gradient: Callable[[Any, Tensor], Tensor],
) -> Kernel:
    """Only the first argument has a gradient. `remember` gets the result, then the arguments."""
    _library.define(f"{name}({schema}) -> Tensor", tags=(torch.Tag.pt2_compliant_tag,))
    operator = getattr(torch.ops.colorsched, name).default
    is_plain: dict[int, bool] = {}

    def below_autograd(keys: Any, *arguments: Any) -> Any:
        # If no mode or subclass is left to see the call, a second dispatch would only cost time.
        if (bits := keys.raw_repr()) not in is_plain:
            left = keys & torch._C._after_autograd_keyset
            is_plain[bits] = left.highestPriorityTypeId() in DEVICE_KEYS
        if is_plain[bits]:
            return kernel(*arguments)
        with torch._C._AutoDispatchBelowAutograd():
            return operator.redispatch(keys & torch._C._after_autograd_keyset, *arguments)

    def forward(ctx: Any, given: Tensor, others: tuple[Any, ...], keys: Any) -> Any:
        result = below_autograd(keys, given, *others)
        remember(ctx, result, given, *others)
        return result

    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return gradient(ctx, grad), None, None

    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    function: Any = type(f"Colorsched{name.title()}", (torch.autograd.Function,), members)

    def with_autograd(keys: Any, given: Tensor, *others: Any) -> Any:
        if unpack_dual(given).tangent is not None:
            raise NotImplementedError(f"colorsched.torch.{name} does not support forward-mode AD")
        if given.requires_grad and torch.is_grad_enabled():
            return function.apply(given, others, keys)
        return below_autograd(keys, given, *others)

    for device in DEVICE_KEYS:
        _library.impl(name, hide_from_dynamo(kernel), device.name)
    _library.impl(name, hide_from_dynamo(with_autograd), "Autograd", with_keyset=True)
    torch.library.register_fake(operator, fake, lib=_library)
    registered: Kernel = operator
    return registered


def register_composite(name: str, schema: str, kernel: Kernel) -> Kernel:
    """For a kernel that only calls other operators, and so has their gradient."""
    _library.define(f"{name}({schema}) -> Tensor")
    _library.impl(name, hide_from_dynamo(kernel), "CompositeImplicitAutograd")
    registered: Kernel = getattr(torch.ops.colorsched, name).default
    return registered
