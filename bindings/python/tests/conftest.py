import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

import colorsched


@dataclass(frozen=True)
class Arrays:
    """Moves arrays from NumPy to one framework and device, and back."""

    put: Callable[[np.ndarray], Any]
    get: Callable[[Any], np.ndarray]
    on_gpu: bool = False


@pytest.fixture(scope="session")
def gpu() -> None:
    try:
        colorsched.Plan([[0]]).verify(device="cuda")
    except colorsched.DeviceError as error:
        pytest.skip(f"GPU tests skipped: {error}")


@pytest.fixture(scope="session")
def torch() -> Any:
    return pytest.importorskip("torch")


@pytest.fixture(scope="session")
def torch_cuda(gpu: None, torch: Any) -> Any:
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return torch


@pytest.fixture(scope="session")
def cupy(gpu: None) -> Any:
    if not importlib.util.find_spec("cupy"):
        pytest.skip("CuPy is not installed")
    return importlib.import_module("cupy")


@pytest.fixture(params=["numpy", "torch", "torch_cuda", "cupy"])
def arrays(request: pytest.FixtureRequest) -> Arrays:
    if request.param == "numpy":
        return Arrays(np.array, np.array)
    module = request.getfixturevalue(request.param)
    if request.param == "cupy":
        return Arrays(module.array, module.asnumpy, True)
    device = "cuda" if request.param == "torch_cuda" else "cpu"
    return Arrays(
        lambda array: module.tensor(array, device=device),
        lambda t: t.cpu().numpy(),
        device == "cuda",
    )
