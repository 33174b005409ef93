"""Seeded inputs, and the serial loop that results are held against."""

import re
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
UFUNCS = {"add": np.add, "min": np.minimum, "max": np.maximum}


def banded_cells(n_elements: int = 600, arity: int = 4, seed: int = 0) -> np.ndarray:
    """Neighbors share rows, as in a mesh. Some rows repeat in an element."""
    nearby = np.random.default_rng(seed).integers(0, 12, (n_elements, arity))
    return nearby + np.arange(n_elements)[:, None] // 3


def whole_numbers(shape: tuple[int, ...], dtype: object = np.float64, seed: int = 0) -> np.ndarray:
    """None is 0, and their sums are exact in any order."""
    rng = np.random.default_rng(seed)
    return (rng.integers(1, 1000, shape) * rng.choice([-1, 1], shape)).astype(dtype)


def serial(cells: np.ndarray, values: np.ndarray, out: np.ndarray, op: str = "add") -> np.ndarray:
    rows, result = cells.ravel(), out.copy()
    UFUNCS[op].at(result, rows[rows >= 0], values.reshape(cells.size, *out.shape[1:])[rows >= 0])
    return result


def wide_reals(shape: tuple[int, ...], dtype: object = np.float64, seed: int = 0) -> np.ndarray:
    """Of many magnitudes, so that a plain sum depends on their order."""
    rng = np.random.default_rng(seed)
    return np.ldexp(rng.standard_normal(shape), rng.integers(-40, 40, shape)).astype(dtype)


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
