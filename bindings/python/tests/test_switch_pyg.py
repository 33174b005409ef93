"""PyTorch Geometric under colorsched.torch.enable(), against its results without."""

import pytest

pytest.importorskip("torch_geometric")

import torch
from torch.testing import assert_close
from torch_geometric import EdgeIndex, nn

from colorsched.torch import enable, fallbacks

LAYERS = {
    "gcn": lambda: nn.GCNConv(4, 3),
    "sage": lambda: nn.SAGEConv(4, 3, aggr=["mean", "max", "min", "std", "softmax", "mul"]),
    "gat": lambda: nn.GATConv(4, 3, heads=2),
    "transformer": lambda: nn.TransformerConv(4, 3),
    "edge": lambda: nn.EdgeConv(torch.nn.Linear(8, 3)),
}
OF_BATCHES = {
    "graph norm": lambda: nn.GraphNorm(4),
    "layer norm": lambda: nn.LayerNorm(4),
    "instance norm": lambda: nn.InstanceNorm(4),
    "pair norm": nn.PairNorm,
    "sum": nn.SumAggregation,
    "mean": nn.MeanAggregation,
    "max": nn.MaxAggregation,
    "set2set": lambda: nn.Set2Set(4, 2),
}

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=["cpu", "cuda"])
def graph(request):
    """Features, edges, and the graph of each node."""
    if request.param == "cuda":
        request.getfixturevalue("torch_cuda")
    torch.manual_seed(0)
    made = torch.randn(30, 4).double(), torch.randint(29, (2, 200)), torch.arange(30) // 10
    return [each.to(request.param) for each in made]


def step(layer, x, *others):
    x = x.detach().requires_grad_()
    out = layer(x, *others)
    out = out[0] if isinstance(out, tuple) else out
    return out, *torch.autograd.grad(out.sin().sum(), [x, *layer.parameters()])


def assert_unchanged(layer, x, *others):
    expected = step(layer.to(x), x, *others)
    fallbacks(clear=True)
    with enable():
        assert_close(step(layer, x, *others), expected)
    assert {each.reason for each in fallbacks()} <= {"integers", "a product"}


@pytest.mark.parametrize("name", LAYERS)
def test_layers(name, graph):
    x, edges, _ = graph
    assert_unchanged(LAYERS[name](), x, edges)
    assert_unchanged(LAYERS[name](), x, EdgeIndex(edges, sparse_size=(30, 30)).sort_by("col")[0])


@pytest.mark.parametrize("name", OF_BATCHES)
def test_norms_and_global_pooling(name, graph):
    x, _, batch = graph
    assert_unchanged(OF_BATCHES[name](), x, batch)


@pytest.mark.parametrize("pooling", [nn.TopKPooling, nn.SAGPooling])
def test_pooling(pooling, graph):
    x, edges, batch = graph
    assert_unchanged(pooling(4), x, edges, None, batch)


@pytest.mark.parametrize("name", ["gcn", "edge"])
def test_scripted_layers(name, graph):
    x, edges, _ = graph
    with enable():
        scripted = torch.jit.script(LAYERS[name]())
    assert_unchanged(scripted, x, edges)


def test_the_order_of_edges_and_nodes_changes_no_bit(graph):
    x, edges, batch = graph
    with enable():
        layer = nn.SimpleConv("mean")
        assert_close(step(layer, x, edges), step(layer, x, edges.flip(1)), rtol=0, atol=0)
        norm = nn.InstanceNorm(4)
        flipped = [each.flip(0) for each in step(norm, x.flip(0), batch.flip(0))]
        assert_close(flipped, list(step(norm, x, batch)), rtol=0, atol=0)


@pytest.mark.parametrize("edge", [(-1, 1), (1, -1), (3, 1), (1, 3)])
def test_an_edge_to_no_node_raises_as_before(edge):
    def error():
        with pytest.raises((IndexError, RuntimeError, ValueError)) as raised:
            nn.SimpleConv("mean")(torch.ones(3, 1), torch.tensor(edge)[:, None])
        return raised.type, str(raised.value)

    expected = error()
    with enable():
        assert error() == expected
