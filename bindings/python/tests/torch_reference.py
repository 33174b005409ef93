"""PyTorch's own scatter and gather, which colorsched.torch is held against."""

import torch

REDUCTIONS = ["sum", "mean", "min", "max"]
GATHERED_TYPES = [torch.bool, torch.int8, torch.bfloat16, torch.float32, torch.complex128]


def scatter(src, index, dim=0, dim_size=None, reduce="sum"):
    kept = (index >= 0).nonzero().flatten()
    values = src.movedim(dim, -1)[..., kept]
    out = values.new_zeros(*values.shape[:-1], dim_size)
    name = {"min": "amin", "max": "amax"}.get(reduce, reduce)
    rows = index[kept].long().expand_as(values)
    return out.scatter_reduce(-1, rows, values, name, include_self=False).movedim(-1, dim)


def gather(x, index, dim=0):
    return (x.movedim(dim, -1)[..., index.clamp(min=0)] * (index >= 0)).movedim(-1, dim)


def assert_views_are_gathered(tested, dtype, device):
    whole = torch.randint(-2, 99, (3, 5, 4, 6), generator=torch.Generator().manual_seed(0))
    whole = whole.to(device, dtype) * (1j if dtype.is_complex else True)
    views = whole, whole[..., 1:4], whole[:, ::2], whole[..., 2], whole.transpose(1, 3)
    views += whole[:1, :, :1].expand(3, -1, 4, -1), whole[0, 0, 0, :1].expand(3, 3), whole.conj()
    index = torch.tensor([2, -1, 0, 2, 1, -1, 1], device=device)
    for x in views:
        for dim in range(x.ndim):
            for rows in index, index[:0]:
                assert torch.equal(tested(x, rows, dim), gather(x, rows, dim))
    assert tested(whole[:, :0], index).shape == (7, 0, 4, 6)
    assert torch.equal(tested(whole[:0], index[1:2]), torch.zeros_like(whole[:1]))


def with_gradient(function, given):
    given = given.detach().requires_grad_()
    out = function(given)
    weights = torch.arange(out.numel(), device=out.device).reshape(out.shape) % 7 - 3
    return out.detach(), torch.autograd.grad(out, given, weights.to(out.dtype))[0]
