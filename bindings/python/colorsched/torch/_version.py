"""Refuses a PyTorch that is older than the oldest one tested."""

import torch

LEAST = (2, 11)

if tuple(int(part) for part in torch.__version__.split(".")[:2]) < LEAST:
    raise ImportError(
        f"colorsched.torch needs PyTorch {LEAST[0]}.{LEAST[1]} or later, not {torch.__version__}"
    )
