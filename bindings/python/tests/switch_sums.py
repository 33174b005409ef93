"""Sums by PyTorch's operators whose bits show whether the switch is on."""

import torch


def through_gradient(forward):
    def call(index, values):
        x = values.new_zeros(5, values.shape[1], requires_grad=True)
        return torch.autograd.grad(forward(x, index), x, values)[0]

    return call


def wide(index, like):
    return index[:, None].expand(-1, like.shape[1])


def zeros(values):
    return values.new_zeros(5, values.shape[1])


SUMS = {
    "index_add": lambda i, v: zeros(v).index_add(0, i, v),
    "index_add out": lambda i, v: torch.index_add(zeros(v), 0, i, v, out=zeros(v)),
    "scatter_add": lambda i, v: zeros(v).scatter_add_(0, wide(i, v), v),
    "scatter_add whole": lambda i, v: zeros(v).scatter_add_(0, wide(i, v).contiguous(), v),
    "scatter_reduce": lambda i, v: zeros(v).scatter_reduce(0, wide(i, v), v, "sum"),
    "index_put": lambda i, v: zeros(v).index_put_((i - 5,), v, accumulate=True),
    "gather": through_gradient(lambda x, i: x.gather(0, wide(i, x))),
    "index_select": through_gradient(lambda x, i: x.index_select(0, i)),
    "x[i]": through_gradient(lambda x, i: x[i]),
    "take": through_gradient(lambda x, i: x.take(torch.arange(x.numel()).to(i).view_as(x)[i])),
    "embedding": through_gradient(lambda x, i: torch.nn.functional.embedding(i, x)),
}


def hard_sums(device, width, n=4000):
    """The values lie on a grid that is coarser than the ticks, so their sums are rounded once."""
    index = torch.randint(5, (n,))
    values = torch.randint(-(2**24), 2**24, (n, width)).float()
    exact = torch.zeros(5, width).long().index_add_(0, index, values.long()).float()
    return index.to(device), values.to(device), exact.to(device)
