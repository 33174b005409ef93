"""Trains a small mesh network on a new mesh each step, twice, to the same weights.

It needs PyTorch Geometric, and uses the GPU if there is one. Only `enable()` is colorsched's.
"""

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

import colorsched.torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
STEPS = 30
WIDTH = 32


def mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.SiLU(), nn.Linear(WIDTH, outputs))


class MeshLayer(MessagePassing):
    def __init__(self) -> None:
        super().__init__(aggr="mean")
        self.on_edges, self.on_nodes = mlp(2 * WIDTH + 2, WIDTH), mlp(2 * WIDTH, WIDTH)

    def forward(self, x: Tensor, points: Tensor, edges: Tensor) -> Tensor:
        received = self.propagate(edges, x=x, points=points)
        return x + self.on_nodes(torch.cat([x, received], 1))

    def message(self, x_i: Tensor, x_j: Tensor, points_i: Tensor, points_j: Tensor) -> Tensor:
        return self.on_edges(torch.cat([x_i, x_j, points_j - points_i], 1))


class MeshNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode, self.decode = mlp(1, WIDTH), mlp(WIDTH, 1)
        self.layers = nn.ModuleList([MeshLayer(), MeshLayer()])

    def forward(self, heat: Tensor, points: Tensor, edges: Tensor) -> Tensor:
        x = self.encode(heat)
        for layer in self.layers:
            x = layer(x, points, edges)
        return self.decode(x)


def random_mesh() -> tuple[Tensor, Tensor]:
    """A shaken grid, each of whose squares is cut along a random diagonal."""
    side = int(torch.randint(16, 32, ()))
    grid = torch.arange(side * side).reshape(side, side)
    points = torch.stack([grid // side, grid % side], -1).reshape(-1, 2)
    falling = torch.stack([grid[:-1, :-1], grid[1:, 1:]])
    rising = torch.stack([grid[1:, :-1], grid[:-1, 1:]])
    diagonals = torch.where(torch.rand(side - 1, side - 1) < 0.5, falling, rising)
    sides = torch.stack([grid[:-1], grid[1:]]), torch.stack([grid[:, :-1], grid[:, 1:]])
    edges = torch.cat([each.flatten(1) for each in (*sides, diagonals)], 1)
    return points + 0.5 * torch.rand(points.shape), torch.cat([edges, edges.flip(0)], 1)


def train() -> tuple[Tensor, list[float]]:
    """Learns to take the noise out of a smooth field."""
    torch.manual_seed(0)
    network = MeshNetwork().to(DEVICE)
    optimizer = torch.optim.Adam(network.parameters(), lr=5e-3)
    losses = []
    for _ in range(STEPS):
        points, edges = (each.to(DEVICE) for each in random_mesh())
        smooth = (points / 4).sin().sum(1, keepdim=True)
        loss = (network(smooth + torch.randn_like(smooth), points, edges) - smooth).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return nn.utils.parameters_to_vector(network.parameters()), losses


def main() -> None:
    colorsched.torch.enable()
    (first, losses), (second, _) = train(), train()
    assert losses[-1] < losses[0] / 2
    assert torch.equal(first, second)
    print(f"on {DEVICE} the loss fell from {losses[0]:.3f} to {losses[-1]:.3f} in {STEPS} steps")
    print(f"two runs gave the same {len(first)} weights, bit for bit")

    colorsched.torch.disable()
    print(f"without colorsched, {int((train()[0] != train()[0]).sum())} of them differ")


if __name__ == "__main__":
    main()
