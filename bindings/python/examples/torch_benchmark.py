"""Times PyTorch's scatters and `index_select`, as they are and under colorsched.torch.enable().

Each call makes its own result. Times are wall-clock, Python's part included. With no GPU it runs
small cases on the CPU, as a check.
"""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

import colorsched.torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
N_EDGES = 1_000_000 if DEVICE == "cuda" else 2000
N_GRAPHS = 12  # more than have their sorts kept
SECONDS_PER_ROUND = 0.015 if DEVICE == "cuda" else 0
ROUNDS = 5


class Case(NamedTuple):
    graph: str
    width: int
    dtype: torch.dtype = torch.float32
    n_edges: int = N_EDGES

    @property
    def n_nodes(self) -> int:
        return self.n_edges // 10


WIDTHS = 1, 16, 128
CASES = [
    *(Case(graph, width) for graph in ("uniform", "power law", "sorted") for width in WIDTHS),
    Case("uniform", 128, torch.bfloat16),
    *(Case("uniform", width, n_edges=N_EDGES // 100) for width in WIDTHS),
]


def receivers(case: Case) -> Tensor:
    if case.graph == "power law":  # the node of rank r gets edges in proportion to 1 / r
        ranks = (case.n_nodes ** torch.rand(case.n_edges, device=DEVICE)).long() - 1
        return torch.randperm(case.n_nodes, device=DEVICE)[ranks]
    index = torch.randint(case.n_nodes, (case.n_edges,), device=DEVICE)
    return index.sort().values if case.graph == "sorted" else index


def wait() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def microseconds(run: Callable[[Tensor], object], graphs: list[Tensor]) -> float:
    """The median of some rounds, whose calls take the graphs in turn."""

    def per_call(calls: int) -> float:
        wait()
        start = time.perf_counter()
        for call in range(calls):
            run(graphs[call % len(graphs)])
        wait()
        return (time.perf_counter() - start) / calls

    per_call(len(graphs))
    calls = max(int(SECONDS_PER_ROUND / per_call(len(graphs)) / len(graphs)), 1) * len(graphs)
    return 1e6 * statistics.median(per_call(calls) for _ in range(ROUNDS))


def measure_scatter(case: Case) -> str:
    graphs = [receivers(case) for _ in range(N_GRAPHS)]
    src = torch.randn(case.n_edges, case.width, device=DEVICE).to(case.dtype).squeeze(1)
    expanded = [each[:, None].expand_as(src) if src.ndim > 1 else each for each in graphs]
    shape = case.n_nodes, *src.shape[1:]

    def index_add(index: Tensor) -> Tensor:
        return src.new_zeros(shape).index_add_(0, index, src)

    def scatter_add(index: Tensor) -> Tensor:
        return src.new_zeros(shape).scatter_add_(0, index, src)

    def faster() -> float:
        return min(microseconds(index_add, graphs[:1]), microseconds(scatter_add, expanded[:1]))

    def segment_reduce(offsets: Tensor) -> Tensor:
        return torch.segment_reduce(src, "sum", offsets=offsets, unsafe=True)

    exact = src.new_zeros(shape, dtype=torch.float64).index_add_(0, graphs[0], src.double())
    theirs = [faster()]
    torch.use_deterministic_algorithms(True)
    theirs.append(faster())
    torch.use_deterministic_algorithms(False)
    if case.graph == "sorted":
        offsets = torch.searchsorted(graphs[0], torch.arange(case.n_nodes + 1, device=DEVICE))
        theirs.append(microseconds(segment_reduce, [offsets]))
    with colorsched.torch.enable():
        found = scatter_add(expanded[0])
        assert torch.equal(found, index_add(graphs[0]))
        same, new = microseconds(scatter_add, expanded[:1]), microseconds(scatter_add, expanded)
    torch.testing.assert_close(found.double(), exact, rtol=torch.finfo(case.dtype).eps, atol=1e-4)
    return f"{same:8.1f}{new:8.1f}" + "".join(f"{t:10.1f} {t / same:5.2f}x" for t in theirs)


def measure_gather(case: Case) -> str:
    graphs = [receivers(case) for _ in range(N_GRAPHS)]
    x = torch.randn(case.n_nodes, case.width, device=DEVICE).to(case.dtype).squeeze(1)
    expected = x.index_select(0, graphs[0])
    theirs = microseconds(lambda index: x.index_select(0, index), graphs)
    with colorsched.torch.enable():
        assert torch.equal(x.index_select(0, graphs[0]), expected)
        own = microseconds(lambda index: x.index_select(0, index), graphs)
    return f"{own:16.1f}{theirs:10.1f} {theirs / own:5.2f}x"


def show(case: Case, columns: str) -> None:
    dtype = str(case.dtype).removeprefix("torch.")
    print(f"{case.graph:10}{case.n_edges:8} {dtype:9}{case.width:4} {columns}", flush=True)


def main() -> None:
    torch.manual_seed(0)
    name = torch.cuda.get_device_name() if DEVICE == "cuda" else "CPU"
    print(f"{name}, PyTorch {torch.__version__}: microseconds per call, for ten edges per node")
    print("scatter_add_ under the switch, with the same index and with others in turn; then the")
    print("faster of index_add_ and scatter_add_, that in deterministic mode, and segment_reduce")
    for case in CASES:
        show(case, measure_scatter(case))
    print("index_select under the switch, and without")
    for case in CASES:
        if case.graph == "uniform":
            show(case, measure_gather(case))


if __name__ == "__main__":
    main()
