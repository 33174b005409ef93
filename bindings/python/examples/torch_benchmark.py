"""Times colorsched.torch beside index_select, and index_add_ in both of its modes.

Each side makes its own result, and gets other indices than in its last call. Times are
wall-clock, Python's part included. With no GPU it runs small cases on the CPU, as a check.
"""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

import colorsched
from colorsched.torch import gather, scatter

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
N_EDGES = 1_000_000 if DEVICE == "cuda" else 2000
N_NODES = N_EDGES // 10
N_GRAPHS = 8
SECONDS_PER_ROUND = 0.015
ROUNDS = 3


class Case(NamedTuple):
    graph: str
    width: int
    dtype: torch.dtype
    planned: bool = False


DTYPES = torch.float32, torch.bfloat16
UNIFORM_CASES = [Case("uniform", width, dtype) for dtype in DTYPES for width in (1, 3, 64, 128)]
CASES = [
    *UNIFORM_CASES,
    *(Case("power law", width, torch.float32) for width in (1, 3, 64, 128)),
    *(Case("uniform", 128, dtype, planned=True) for dtype in DTYPES),
]


def receivers(graph: str) -> Tensor:
    if graph == "uniform":
        return torch.randint(N_NODES, (N_EDGES,), device=DEVICE)
    # The node of rank r gets edges in proportion to 1 / r.
    ranks = (N_NODES ** torch.rand(N_EDGES, device=DEVICE)).long() - 1
    return torch.randperm(N_NODES, device=DEVICE)[ranks]


def index_add(src: Tensor, index: Tensor) -> Tensor:
    return src.new_zeros(N_NODES, *src.shape[1:]).index_add_(0, index, src)


def wait() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def microseconds(run: Callable[[int], object]) -> float:
    """The median of some rounds. `run` takes the number of a graph."""

    def per_call(calls: int) -> float:
        wait()
        start = time.perf_counter()
        for call in range(calls):
            run((call + 1) % N_GRAPHS)
        wait()
        return (time.perf_counter() - start) / calls

    run(0)
    calls = max(int(SECONDS_PER_ROUND / per_call(1)), 2)
    return 1e6 * statistics.median(per_call(calls) for _ in range(ROUNDS))


def measure(case: Case, graphs: list[Tensor], ours: list[Tensor] | list[colorsched.Plan]) -> str:
    src = torch.randn(N_EDGES, case.width, device=DEVICE).to(case.dtype).squeeze(1)
    found = scatter(src, ours[0], dim_size=N_NODES)
    exact = index_add(src.double(), graphs[0])
    torch.testing.assert_close(found.double(), exact, rtol=torch.finfo(case.dtype).eps, atol=1e-4)
    assert torch.equal(found, scatter(src, ours[0], dim_size=N_NODES))

    own = microseconds(lambda graph: scatter(src, ours[graph], dim_size=N_NODES))
    columns = f"{own:10.1f}"
    for mode in "default", "error":  # the second is use_deterministic_algorithms(True)
        torch.set_deterministic_debug_mode(mode)
        theirs = microseconds(lambda graph: index_add(src, graphs[graph]))
        columns += f"{theirs:14.1f} {theirs / own:6.2f}x"
    torch.set_deterministic_debug_mode("default")
    return columns


def measure_gather(case: Case, graphs: list[Tensor]) -> str:
    x = torch.randn(N_NODES, case.width, device=DEVICE).to(case.dtype).squeeze(1)
    assert torch.equal(gather(x, graphs[0]), x.index_select(0, graphs[0]))
    own = microseconds(lambda graph: gather(x, graphs[graph]))
    theirs = microseconds(lambda graph: x.index_select(0, graphs[graph]))
    return f"{own:10.1f}{theirs:14.1f} {theirs / own:6.2f}x"


def show(case: Case, columns: str) -> None:
    label = case.graph + (", a plan" if case.planned else "")
    dtype = str(case.dtype).removeprefix("torch.")
    print(f"{label:20}{dtype:9}{case.width:5} {columns}", flush=True)


def main() -> None:
    torch.manual_seed(0)
    name = torch.cuda.get_device_name() if DEVICE == "cuda" else "CPU"
    print(f"{name}, PyTorch {torch.__version__}: {N_EDGES} edges to {N_NODES} nodes")
    print("microseconds per call, and how many times as long as colorsched; a plan has one graph")
    print(f"{'scatter':20}{'dtype':9}width{'colorsched':>11}{'default':>14}{'deterministic':>22}")
    graphs = {kind: [receivers(kind) for _ in range(N_GRAPHS)] for kind in ("uniform", "power law")}
    fixed = graphs["uniform"][0]
    plan = colorsched.Plan(fixed, n_rows=N_NODES, method="greedy")
    for case in CASES:
        if case.planned:
            columns = measure(case, [fixed] * N_GRAPHS, [plan] * N_GRAPHS)
        else:
            columns = measure(case, graphs[case.graph], graphs[case.graph])
        show(case, columns)
    print(f"{'gather':20}{'dtype':9}width{'colorsched':>11}{'index_select':>14}")
    for case in UNIFORM_CASES:
        show(case, measure_gather(case, graphs[case.graph]))


if __name__ == "__main__":
    main()
