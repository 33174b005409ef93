"""Wide float32 rows on the CPU, beside PyTorch's index_add_: index_add_cpu.py [ENTRIES]

It checks each result against NumPy. If PyTorch is installed, it also times the two in turns, and
prints the least time of each. A million entries are a fair size; the default is a quick check.
"""

import math
import sys
import time
from collections.abc import Iterator

import numpy as np

import colorsched

try:
    import torch
except ImportError:
    torch = None

TURNS = 15


def hexahedra(side: int) -> np.ndarray:
    nodes = np.arange((side + 1) ** 3).reshape((side + 1,) * 3)
    return np.lib.stride_tricks.sliding_window_view(nodes, (2, 2, 2)).reshape(-1, 8)


def cases(entries: int) -> Iterator[tuple[str, np.ndarray]]:
    targets = np.random.default_rng(1).integers(entries // 10, size=entries)
    yield "random", targets
    yield "sorted", np.sort(targets)
    yield "mesh", hexahedra(round((entries / 8) ** (1 / 3)))


def compare_times(
    plan: colorsched.Plan, cells: np.ndarray, values: np.ndarray, threads: int
) -> str:
    index, source = torch.tensor(cells.ravel()), torch.from_numpy(values)
    out = source.new_zeros(plan.n_rows, source.shape[1])
    torch.set_num_threads(threads)
    rivals = (
        lambda: plan.scatter(source, out=out, threads=threads),
        lambda: out.index_add_(0, index, source),
    )
    least = [math.inf] * len(rivals)
    for _ in range(TURNS):
        for which, run in enumerate(rivals):
            start = time.perf_counter()
            run()
            least[which] = min(least[which], time.perf_counter() - start)
    ours, theirs = (1e3 * seconds for seconds in least)
    return f"  threads={threads}: scatter {ours:6.2f} ms, index_add_ {theirs:6.2f} ms"


def main() -> None:
    for name, cells in cases(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000):
        plan = colorsched.Plan(cells)
        for width in 64, 128:
            values = np.random.default_rng(2).random((cells.size, width), np.float32)
            sums = [np.bincount(cells.ravel(), column) for column in values.T]
            np.testing.assert_allclose(plan.scatter(values), np.transpose(sums), rtol=1e-5)
            print(f"{name}: {cells.size} entries into {plan.n_rows} rows of {width}, as in NumPy")
            for threads in (1, 2) if torch else ():
                print(compare_times(plan, cells, values, threads))
    if torch is None:
        print("the timings are skipped, as PyTorch is missing")


if __name__ == "__main__":
    main()
