"""A repeatable index_add_ for fixed indices: index_add.py [MESH]

It checks itself with NumPy, then with PyTorch if that is installed. On a GPU it also prints its
time beside those of PyTorch's deterministic and atomic index_add_.
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import colorsched

try:
    import torch
except ImportError:
    torch = None

DEFAULT_MESH = Path(__file__).resolve().parents[3] / "datasets/holes-small.msh"


def microseconds(run: Callable[[], object], calls: int = 200) -> tuple[float, float]:
    """Medians of the wall-clock time per call: until the GPU is done, and until Python is."""
    done, queued = [], []
    run()
    for _ in range(7):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            run()
        queued.append(time.perf_counter() - start)
        torch.cuda.synchronize()
        done.append(time.perf_counter() - start)
    return statistics.median(done) / calls * 1e6, statistics.median(queued) / calls * 1e6


def compare_times(plan: colorsched.Plan, index: "torch.Tensor", source: "torch.Tensor") -> None:
    out = source.new_zeros(plan.n_rows, *source.shape[1:])
    ours, host = microseconds(lambda: plan.scatter(source, out=out))
    print(f"  plan.scatter              {ours:8.1f} us, and the host is busy for {host:.1f}")
    for name, deterministic in ("deterministic", True), ("atomic", False):
        torch.use_deterministic_algorithms(deterministic)
        theirs, _ = microseconds(lambda: out.index_add_(0, index, source))
        print(f"  {name + ' index_add_':25} {theirs:8.1f} us, {theirs / ours:.2f} times as long")


def check(plan: colorsched.Plan, cells: np.ndarray, row: tuple[int, ...]) -> None:
    values = np.random.default_rng(1).standard_normal((cells.size, *row))
    result = plan.scatter(values)
    expected = np.zeros_like(result)
    np.add.at(expected, cells.ravel(), values)
    np.testing.assert_allclose(result, expected, atol=1e-12)
    assert plan.scatter(values, threads=1).tobytes() == result.tobytes()
    if torch is None:
        print(f"rows of shape {row}: repeatable with NumPy; PyTorch skipped, as it is missing")
        return

    device = "cuda" if torch.cuda.is_available() else "cpu"
    index = torch.tensor(cells.ravel(), dtype=torch.int64, device=device)
    source = torch.tensor(values, device=device)
    for _ in range(5):
        out = source.new_zeros(result.shape)
        plan.scatter(source, out=out)  # in place of out.index_add_(0, index, source)
        assert out.cpu().numpy().tobytes() == result.tobytes()
    torch.testing.assert_close(out, torch.zeros_like(out).index_add_(0, index, source))
    print(f"rows of shape {row}: the same float64 bits with NumPy and with PyTorch on {device}")
    if device == "cuda":
        compare_times(plan, index, source)


def main() -> None:
    mesh = colorsched.read(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_MESH)
    # index_add_ takes cells.ravel(). Plan the (elements, 4) array itself: it tells which entries
    # belong together, so that tiles can follow the mesh.
    plan = colorsched.Plan(mesh.cells, offsets=mesh.offsets)
    print(f"{plan.info.elements} elements, {plan.n_rows} rows")
    for row in (), (3,):
        check(plan, mesh.cells, row)


if __name__ == "__main__":
    main()
