"""PyTorch's own scatter and gather, which colorsched.torch is held against."""

import torch

REDUCTIONS = ["sum", "mean", "min", "max"]


def scatter(src, index, dim=0, dim_size=None, reduce="sum"):
    kept = (index >= 0).nonzero().flatten()
    values = src.movedim(dim, -1)[..., kept]
    out = values.new_zeros(*values.shape[:-1], dim_size)
    name = {"min": "amin", "max": "amax"}.get(reduce, reduce)
    rows = index[kept].long().expand_as(values)
    return out.scatter_reduce(-1, rows, values, name, include_self=False).movedim(-1, dim)


def gather(x, index, dim=0):
    return (x.movedim(dim, -1)[..., index.clamp(min=0)] * (index >= 0)).movedim(-1, dim)


def with_gradient(function, given):
    given = given.detach().requires_grad_()
    out = function(given)
    weights = torch.arange(out.numel(), device=out.device).reshape(out.shape) % 7 - 3
    return out.detach(), torch.autograd.grad(out, given, weights.to(out.dtype))[0]
