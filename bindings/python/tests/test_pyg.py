"""The drop-in, against PyTorch Geometric's own results."""

import pytest

pytest.importorskip("torch_geometric")

import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch_geometric import EdgeIndex, nn, utils
from torch_geometric.utils import scatter, softmax

import colorsched.pyg

EDGES = torch.randint(29, (2, 200), generator=torch.Generator().manual_seed(0))
LAYERS = {
    "gcn": lambda: nn.GCNConv(4, 3),
    "sage": lambda: nn.SAGEConv(4, 3, aggr=["mean", "max", "min", "std", "softmax"]),
    "gat": lambda: nn.GATConv(4, 3, heads=2),
    "transformer": lambda: nn.TransformerConv(4, 3),
    "edge": lambda: nn.EdgeConv(torch.nn.Linear(8, 3)),
}


@pytest.fixture(autouse=True)
def _disabled_afterwards():
    yield
    colorsched.pyg.disable()


class Atomics(TorchDispatchMode):
    """Notes the operators that add reals in no fixed order on a GPU."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        adds = ("scatter_add", "scatter_reduce", "index_add")
        # A degree adds only ones, so their order does not matter.
        if operator.__name__.startswith(adds) and (arguments[3] != 1).any():
            self.seen.add(operator.__name__)
        return operator(*arguments, **(keywords or {}))


def step(layer, x, edges):
    with Atomics() as atomics:
        out = nn.global_mean_pool(layer(x, edges), torch.arange(30) // 10)
        return (
            out,
            *torch.autograd.grad(out.square().sum(), [x, *layer.parameters()]),
        ), atomics.seen


@pytest.mark.parametrize("name", LAYERS)
def test_layers_give_the_same_results_with_no_atomics(name):
    torch.manual_seed(0)
    layer, x = LAYERS[name]().double(), torch.randn(30, 4, dtype=torch.float64, requires_grad=True)
    expected, atomics = step(layer, x, EDGES)
    assert atomics
    colorsched.pyg.enable()
    for edges in EDGES, EdgeIndex(EDGES, sparse_size=(30, 30)).sort_by("col")[0]:
        found, atomics = step(layer, x, edges)
        assert_close(found, expected)
        assert not atomics


def test_the_order_of_edges_changes_no_bit():
    colorsched.pyg.enable()
    layer, x = nn.SimpleConv("mean"), torch.randn(30, 4, requires_grad=True)
    assert_close(step(layer, x, EDGES)[0], step(layer, x, EDGES.flip(1))[0], rtol=0, atol=0)


@pytest.mark.parametrize("edge", [(-1, 1), (1, -1), (3, 1), (1, 3)])
def test_an_edge_to_no_node_raises(edge):
    colorsched.pyg.enable()
    with pytest.raises((IndexError, ValueError)):
        nn.SimpleConv("mean")(torch.ones(3, 1), torch.tensor(edge)[:, None])


def test_a_layer_compiles_whole():
    layer, x = nn.SAGEConv(4, 3), torch.randn(30, 4)
    expected = layer(x, EDGES)
    colorsched.pyg.enable()
    assert_close(torch.compile(layer, fullgraph=True, backend="aot_eager")(x, EDGES), expected)


def test_functions_imported_by_name_follow_and_come_back():
    src, index, ptr = torch.randn(200, 2), EDGES[0], torch.tensor([0, 50, 50, 200])

    def results():
        reductions = "add", "amax", "mul", "any"
        reduced = [scatter(src, index, reduce=reduce) for reduce in reductions]
        return *reduced, scatter(index, index, reduce="mean"), softmax(src, ptr=ptr)

    theirs, expected = scatter, results()
    colorsched.pyg.enable()
    colorsched.pyg.enable()
    assert scatter is utils.scatter is not theirs
    assert_close(results(), expected)
    colorsched.pyg.disable()
    assert scatter is utils.scatter is theirs
