"""Times a training step of four models with and without the switch, and checks that it repeats.

training_steps.py [--compile] [--hash] [MODEL...]

`--hash` only prints a hash of the gradients under the switch, to compare between processes. It
needs PyTorch Geometric. With no GPU it runs small cases on the CPU, as a check.
"""

import argparse
import hashlib
import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch
from mesh_network import MeshNetwork
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, global_add_pool

import colorsched.torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
N_NODES = 100_000 if DEVICE == "cuda" else 200
WIDTH = 128
STEPS_PER_ROUND = 10 if DEVICE == "cuda" else 1
ROUNDS = 5

Model = tuple[nn.Module, Callable[[nn.Module], Tensor]]  # and what gives its loss


class Classifier(nn.Module):
    def __init__(self, layer: Callable[[], nn.Module]) -> None:
        super().__init__()
        self.layers, self.out = nn.ModuleList(layer() for _ in range(3)), nn.Linear(WIDTH, 40)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(x, edges).relu()
        return self.out(x)


def classifier(layer: Callable[[], nn.Module]) -> Model:
    """Ten edges per node, with some hubs."""
    ends = torch.randperm(N_NODES)[(torch.rand(2, 9 * N_NODES) ** 2 * (N_NODES - 1)).long()]
    edges = torch.cat([ends, torch.arange(N_NODES).expand(2, -1)], 1).to(DEVICE)
    x, labels = torch.randn(N_NODES, WIDTH).to(DEVICE), torch.randint(40, (N_NODES,)).to(DEVICE)
    return Classifier(layer), lambda model: nn.functional.cross_entropy(model(x, edges), labels)


def mesh() -> Model:
    """A grid of triangles."""
    side = int((N_NODES / 10) ** 0.5)
    grid = torch.arange(side * side).view(side, side)
    pairs = (grid[1:], grid[:-1]), (grid[:, 1:], grid[:, :-1]), (grid[1:, 1:], grid[:-1, :-1])
    edges = torch.cat([torch.stack(pair).flatten(1) for pair in pairs], 1)
    edges = torch.cat([edges, edges.flip(0)], 1).to(DEVICE)
    points, heat = torch.rand(side * side, 3).to(DEVICE).split([2, 1], 1)
    return MeshNetwork(), lambda model: (model(heat, points, edges) - heat).square().mean()


class Potential(nn.Module):
    """Gives each molecule's energy, by continuous filters."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.out = nn.Embedding(10, WIDTH), nn.Linear(WIDTH, 1)
        self.filters = nn.ModuleList(nn.Linear(16, WIDTH) for _ in range(3))
        self.updates = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))

    def forward(self, kinds: Tensor, points: Tensor, pairs: Tensor, molecules: Tensor) -> Tensor:
        distances = (points[pairs[0]] - points[pairs[1]]).norm(dim=1, keepdim=True)
        basis = (-(distances - torch.linspace(0, 4, 16, device=DEVICE)).square()).exp()
        x = self.embed(kinds)
        for weigh, update in zip(self.filters, self.updates, strict=True):
            messages = x.index_select(0, pairs[0]) * weigh(basis)
            x = x + nn.functional.silu(update(global_add_pool(messages, pairs[1], len(x)) / 10))
        return global_add_pool(self.out(x), molecules, len(x) // 36)


def potential() -> Model:
    """Molecules of 36 atoms, with a loss on energies and forces."""
    molecules = torch.arange(max(N_NODES // 1500, 1)).repeat_interleave(36).to(DEVICE)
    pairs = (molecules[:, None] == molecules).fill_diagonal_(False).nonzero().T.contiguous()
    kinds = torch.randint(10, molecules.shape).to(DEVICE)
    points = torch.randn(len(kinds), 3).to(DEVICE)

    def loss(model: nn.Module) -> Tensor:
        def total(points: Tensor) -> tuple[Tensor, Tensor]:
            energies = model(kinds, points, pairs, molecules)
            return energies.sum(), energies

        # Unlike torch.autograd.grad with create_graph, this can be compiled.
        slopes, energies = torch.func.grad(total, has_aux=True)(points)
        return energies.square().mean() + slopes.square().mean()

    def eager_loss(model: nn.Module) -> Tensor:
        moved = points.clone().requires_grad_()
        energies = model(kinds, moved, pairs, molecules)
        (slopes,) = torch.autograd.grad(energies.sum(), moved, create_graph=True)
        return energies.square().mean() + slopes.square().mean()

    return Potential(), lambda model: (loss if torch.compiler.is_compiling() else eager_loss)(model)


MODELS: dict[str, Callable[[], Model]] = {
    "gcn": lambda: classifier(lambda: GCNConv(WIDTH, WIDTH, add_self_loops=False)),
    "gat": lambda: classifier(lambda: GATConv(WIDTH, WIDTH // 4, heads=4, add_self_loops=False)),
    "mesh": mesh,
    "potential": potential,
}


@contextmanager
def deterministic():
    torch.use_deterministic_algorithms(True)
    yield
    torch.use_deterministic_algorithms(False)


MODES: dict[str, Callable[[], AbstractContextManager]] = {
    "default": nullcontext,
    "deterministic": deterministic,
    "colorsched": colorsched.torch.enable,
}


def stepper(name: str, compiles: bool) -> Callable[[], tuple[Tensor, ...]]:
    torch.manual_seed(0)
    model, loss = MODELS[name]()
    parameters = list(model.to(DEVICE).parameters())
    if compiles:
        torch.compiler.reset()
        loss = torch.compile(loss, fullgraph=True)
    return lambda: torch.autograd.grad(loss(model), parameters)


def flat(gradients: tuple[Tensor, ...]) -> Tensor:
    return torch.cat([each.flatten() for each in gradients]).cpu()


def hashes(step: Callable[[], tuple[Tensor, ...]]) -> set[str]:
    return {hashlib.sha256(flat(step()).numpy()).hexdigest()[:16] for _ in range(ROUNDS)}


def milliseconds(step: Callable[[], tuple[Tensor, ...]]) -> float:
    def per_step() -> float:
        start = time.perf_counter()
        for _ in range(STEPS_PER_ROUND):
            gradients = step()
        gradients[0].cpu()
        return (time.perf_counter() - start) / STEPS_PER_ROUND

    return 1e3 * statistics.median(per_step() for _ in range(ROUNDS))


def compare(name: str, compiles: bool) -> None:
    print(f"{name}, {'compiled' if compiles else 'eager'}:", end="")
    gradients = {}
    for mode, context in MODES.items():
        with context():
            step = stepper(name, compiles)
            gradients[mode], distinct = flat(step()), len(hashes(step))
            print(f"  {mode} {milliseconds(step):.2f} ms, {distinct} distinct;", end="")
    print(flush=True)
    assert distinct == 1
    error = (gradients["colorsched"] - gradients["default"]).norm()
    assert error < 1e-3 * gradients["default"].norm()


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--hash", action="store_true")
    parser.add_argument("models", nargs="*", default=list(MODELS))
    options = parser.parse_args()
    for name in options.models:
        if options.hash:
            with colorsched.torch.enable():
                print(name, *sorted(hashes(stepper(name, options.compile))))
        else:
            compare(name, options.compile)


if __name__ == "__main__":
    main()
