"""colorsched.torch with -1 as padding, for a tensor and a Plan alike."""

from torch import Tensor

import colorsched.torch


def scatter(src, index, dim=0, dim_size=None, reduce="sum"):
    padding = isinstance(index, Tensor)
    return colorsched.torch.scatter(src, index, dim, dim_size, reduce, padding=padding)


def gather(x, index, dim=0):
    return colorsched.torch.gather(x, index, dim, padding=isinstance(index, Tensor))
